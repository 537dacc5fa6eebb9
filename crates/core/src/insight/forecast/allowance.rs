//! The team's capacity, which a sprint that has not begun is forecast by.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::model::Outlook;
use crate::insight::ledger::{Amount, Unit};

/// However alike a team's sprints have been, the next may fall this far short.
const STEADIEST: f64 = 0.85;
/// Real teams' sprints differ mostly by the odd very large one, so more spread does not take the 85% figure below
/// this part of the 50% one.
pub const LEAST_PART: f64 = 0.4;

/// The figures that `capacity` gives for the sprint.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "SprintAllowance")]
pub struct Allowance {
    pub unit: Unit,
    pub p50: f64,
    pub p85: Option<f64>,
    /// Open in sprints that are running, and not counted in this one.
    pub still_open: f64,
}

impl Allowance {
    pub(super) fn outlook(&self, open: Amount) -> Outlook {
        let p85 = self.p85.unwrap_or(self.p50 * LEAST_PART);
        let p85 = p85.min(self.p50 * STEADIEST);
        // All of it may lack an estimate.
        let open = open.number(self.unit).max(f64::EPSILON);
        Outlook::through(self.p50 / open, p85 / open)
    }

    pub(super) fn is_exceeded_by(&self, open: Amount) -> bool {
        open.number(self.unit) > self.p50
    }
}
