//! What each of a team's sprints holds, or held at its close.

use std::cmp::Reverse;

use jiff::Timestamp;
use scrumline_api::insight::{
    CountedSprint, CountedSprints, GetClosedSprints, GetOpenSprints, ROWS_A_PAGE,
};
use scrumline_core::insight::{Capacity, Census, Forecaster, Ledger};
use scrumline_core::{Result, Sprint, SprintState};
use scrumline_store::gather::Part;

use crate::gate::{Admitted, Entry, Handler};

pub(super) const TOOLS: &[Entry] = &[
    Entry::of::<GetOpenSprints>(),
    Entry::of::<GetClosedSprints>(),
];

/// Little can be said of a sprint that is further off.
const MOST_WITH_CAPACITY: usize = 6;

impl Handler for GetOpenSprints {
    fn run(self, session: &mut Admitted) -> Result<Self::Output> {
        session.insight(None, |mut loader, context| {
            let open = Sprint::open_among(&loader.sprints);
            if open.is_empty() {
                return Ok(CountedSprints {
                    sprints: Vec::new(),
                    total: 0,
                });
            }
            for sprint in open.iter().take(MOST_WITH_CAPACITY) {
                loader = loader.members(Some(sprint), context.at)?;
            }
            let snapshot = loader
                .for_judging(open.iter().map(|it| it.id))?
                .snapshot()?;
            let forecaster = Forecaster::new(&snapshot, context.norms.calendar);
            let nearest = &open[..open.len().min(MOST_WITH_CAPACITY)];
            let capacities = Capacity::of_each(nearest, &forecaster, &snapshot);
            let mut sprints = count(open, &forecaster.ledger, snapshot.at);
            for (counted, capacity) in sprints.iter_mut().zip(capacities) {
                // The two are read side by side.
                counted.figures.unit = capacity.unit;
                counted.capacity = Some(capacity);
            }
            Ok(CountedSprints {
                total: sprints.len(),
                sprints,
            })
        })
    }
}

impl Handler for GetClosedSprints {
    fn run(self, session: &mut Admitted) -> Result<Self::Output> {
        session.insight(None, |mut loader, _| {
            let mut closed = loader.sprints.clone();
            closed.retain(|sprint| sprint.state == SprintState::Closed);
            closed.sort_by_key(|sprint| Reverse((sprint.finished(), sprint.id)));
            let total = closed.len();
            let shown = Vec::from_iter(closed.into_iter().skip(self.skip).take(ROWS_A_PAGE));
            let ids = Vec::from_iter(shown.iter().map(|sprint| sprint.id));
            loader.read_short_histories(&[Part::EverInSprints(&ids)])?;
            let snapshot = loader.snapshot()?;
            Ok(CountedSprints {
                sprints: count(shown, &Ledger::new(&snapshot), snapshot.at),
                total,
            })
        })
    }
}

fn count(sprints: Vec<Sprint>, ledger: &Ledger, now: Timestamp) -> Vec<CountedSprint> {
    let count = |sprint: Sprint| CountedSprint {
        figures: Census::of_sprint(&sprint, ledger, now).figures(),
        sprint,
        capacity: None,
        health: None,
    };
    sprints.into_iter().map(count).collect()
}
