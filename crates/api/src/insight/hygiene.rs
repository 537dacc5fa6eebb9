//! What in a backlog should be put right before refinement.

use schemars::JsonSchema;
use scrumline_core::insight::Finding;
use serde::{Deserialize, Serialize};

use super::answer::Insight;
use crate::tool::{Effect, Load, Tool};

/// Backlog items to put right before refinement: unestimated, oversized, undescribed, repeated, orphaned or forgotten.
#[derive(Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct GetHygiene {
    /// The most findings of each kind. Default: all
    pub limit: Option<usize>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct HygieneReport {
    /// By kind, and then in rank order.
    pub findings: Vec<Finding>,
    /// How many there are, beyond the limit too.
    pub total: usize,
}

impl Tool for GetHygiene {
    const NAME: &str = "get_hygiene";
    const EFFECT: Effect = Effect::Reads;
    const COMMANDS: &[&str] = &["hygiene"];
    const LOAD: Load = Load::Analysis;
    type Output = Insight<HygieneReport>;
}
