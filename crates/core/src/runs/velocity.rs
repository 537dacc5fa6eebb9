//! How much a team gets done in a sprint, and so how much it may commit to.

use super::Run;
use crate::Points;

const FIRST_CAPACITY: Points = Points::whole(13);
/// The largest story always fits, so that one bad sprint cannot lock the team out.
const LEAST_CAPACITY: Points = Points::whole(8);
const WINDOW: usize = 5;

/// What a team's sprints show.
#[derive(Debug, Default)]
pub struct Velocity {
    /// The merged points of the sprints that count, oldest first.
    merged: Vec<Points>,
    /// Whether any sprint has had more work than the team could finish.
    has_met_its_limit: bool,
}

impl Velocity {
    /// Of sprints that are given oldest first.
    pub fn of(runs: &[Run]) -> Self {
        let mut velocity = Self::default();
        for run in runs {
            if run.finished_early() {
                velocity.count_at_least(run.merged_points());
            } else {
                velocity.count(run.merged_points());
            }
        }
        velocity
    }

    /// Of the latest sprints that count.
    pub fn mean(&self) -> Option<Points> {
        let recent = &self.merged[self.merged.len().saturating_sub(WINDOW)..];
        let total: Points = recent.iter().copied().sum();
        (!recent.is_empty())
            .then(|| Points::from_thousandths(total.thousandths() / recent.len() as i64))
    }

    /// The most that the team may commit to.
    pub fn capacity(&self) -> Points {
        let least = if self.has_met_its_limit {
            LEAST_CAPACITY
        } else {
            FIRST_CAPACITY
        };
        self.mean().unwrap_or_default().max(least)
    }

    fn count(&mut self, merged: Points) {
        self.merged.push(merged);
        self.has_met_its_limit = true;
    }

    /// A team that ran out of work might have done more, so its sprint cannot show that it has slowed.
    fn count_at_least(&mut self, merged: Points) {
        let before = self.mean();
        self.merged.push(merged);
        if self.mean() < before {
            self.merged.pop();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(sprints: &[u32]) -> Velocity {
        let mut velocity = Velocity::default();
        for points in sprints {
            velocity.count(Points::whole(*points));
        }
        velocity
    }

    #[test]
    fn capacity_is_the_mean_of_five_sprints_and_has_a_floor() {
        assert_eq!(after(&[]).capacity(), Points::whole(13));
        assert_eq!(after(&[0]).capacity(), Points::whole(8));
        assert_eq!(
            after(&[90, 10, 10, 20, 10, 10]).capacity(),
            Points::whole(12)
        );
    }

    #[test]
    fn finishing_early_can_only_raise_it() {
        for history in [&[][..], &[0], &[24], &[40, 10, 10, 10, 10]] {
            let before = after(history).capacity();
            for points in 0..=60 {
                let mut velocity = after(history);
                velocity.count_at_least(Points::whole(points));
                assert!(velocity.capacity() >= before, "{history:?} {points}");
                assert!(points < 60 || velocity.capacity() > before, "{history:?}");
            }
        }
    }
}
