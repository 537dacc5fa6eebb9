//! The merge queue's strategy. Car n's tree is the branch with cars 1 to n merged, so one check speaks for them all.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tested {
    Unknown,
    Running,
    Passed,
    /// It failed, but not often enough to rule out chance.
    Suspect,
    /// As `Suspect`, and being checked again.
    Retrying,
    Failed,
}

impl Tested {
    pub fn has_failed(self) -> bool {
        matches!(self, Self::Suspect | Self::Retrying | Self::Failed)
    }

    pub fn wants_check(self) -> bool {
        matches!(self, Self::Unknown | Self::Suspect)
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Seat {
    pub approved: bool,
    pub tested: Tested,
    /// A push with it was refused, so it goes alone, to show whether it is the cause.
    pub alone: bool,
}

/// The last car that can merge now, taking those ahead of it along.
pub fn landable(cars: &[Seat]) -> Option<usize> {
    let together = cars
        .iter()
        .position(|car| car.alone)
        .map_or(cars.len(), |place| place.max(1));
    cars[..approved(cars).min(together)]
        .iter()
        .rposition(|car| car.tested == Tested::Passed)
}

/// Only the first car can be blamed: behind it, a failure may be the fault of any car ahead.
pub fn first_has_failed(cars: &[Seat]) -> bool {
    cars.first().is_some_and(|car| car.tested.has_failed())
}

/// The cars from this one on stand on a failure, so their checks can teach nothing.
fn doomed_from(cars: &[Seat]) -> usize {
    cars.iter()
        .position(|car| car.tested.has_failed())
        .unwrap_or(cars.len())
}

/// The car that is most worth checking next.
pub fn next_to_check(cars: &[Seat]) -> Option<usize> {
    let end = doomed_from(cars);
    let unknown = |place: &usize| cars[*place].tested == Tested::Unknown;
    let passed = cars[..end]
        .iter()
        .rposition(|car| car.tested == Tested::Passed);
    // Approved cars must not wait for the review of one that was checked along with them.
    let last_approved = approved(&cars[..end])
        .checked_sub(1)
        .filter(|last| Some(*last) < passed)
        .filter(unknown);
    let frontier = if end == cars.len() {
        end.checked_sub(1).filter(unknown)
    } else {
        middle_of_widest_gap(cars, passed.map_or(0, |passed| passed + 1), end)
    };
    let ends_a_push = |place: &usize| cars[*place..].iter().take(2).any(|car| car.alone);
    (0..end)
        .filter(ends_a_push)
        .find(unknown)
        .or(last_approved)
        .or(frontier)
}

/// Splits a failing batch. Each spare check splits what the running ones leave open.
fn middle_of_widest_gap(cars: &[Seat], from: usize, to: usize) -> Option<usize> {
    let places: Vec<usize> = (from..to).collect();
    let gaps = places.split(|place| cars[*place].tested != Tested::Unknown);
    gaps.rev()
        .max_by_key(|gap| gap.len())
        .and_then(|gap| gap.get(gap.len().saturating_sub(1) / 2).copied())
}

/// How many cars at the front are approved.
fn approved(cars: &[Seat]) -> usize {
    cars.iter().take_while(|car| car.approved).count()
}
