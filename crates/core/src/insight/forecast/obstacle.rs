//! Why a sprint has no forecast.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Sprint;
use crate::insight::ledger::Tally;

/// What can still be said of a sprint that cannot be forecast.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct NoForecast {
    /// The sprint's name.
    pub name: String,
    /// Whose it is, in an answer about several teams.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub team: Option<String>,
    pub obstacle: Obstacle,
    /// In our own words only, with no final full stop.
    pub reason: String,
    pub holds: Box<Tally>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Obstacle {
    Empty,
    /// It is running, and there is no telling how much time is left.
    Undated,
    /// Its planned end has passed, and it has not been closed.
    Ended,
    /// It may hold work that cannot be seen.
    Unseen,
}

impl NoForecast {
    pub(super) fn new(sprint: &Sprint, obstacle: Obstacle, holds: Tally) -> Self {
        let obstacle = if holds.held().items == 0 && obstacle != Obstacle::Unseen {
            Obstacle::Empty
        } else {
            obstacle
        };
        let progress = holds.progress();
        let reason = match obstacle {
            Obstacle::Empty => "the sprint holds no work".to_owned(),
            Obstacle::Undated => {
                format!("{progress}, and the sprint has no dates to judge that by")
            }
            Obstacle::Unseen => "not all of the sprint's work can be seen".to_owned(),
            Obstacle::Ended => format!("{progress}, and the sprint is past its end but not closed"),
        };
        Self {
            name: sprint.name.clone(),
            team: None,
            obstacle,
            reason,
            holds: Box::new(holds),
        }
    }
}
