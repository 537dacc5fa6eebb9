//! What needs attention: the risks, and what changed.

use jiff::Timestamp;
use schemars::JsonSchema;
use scrumline_core::insight::{Changes, Risk};
use serde::{Deserialize, Serialize};

use super::answer::Insight;
use crate::set::Set;
use crate::tool::{Effect, Load, Tool};

/// The biggest risks first, each with why, what it holds up and a next step.
#[derive(Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct GetRisks {
    pub team: Option<String>,
    pub limit: Option<usize>,
    /// A past time, RFC 3339
    #[schemars(with = "Option<String>")]
    pub at: Option<Timestamp>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Risks {
    pub risks: Vec<Risk>,
    /// How many there are, beyond the limit too.
    pub total: usize,
}

impl Tool for GetRisks {
    const NAME: &str = "get_risks";
    const EFFECT: Effect = Effect::Reads;
    const SETS: &[Set] = &[Set::Delivery];
    const COMMANDS: &[&str] = &["risks"];
    const LOAD: Load = Load::Analysis;
    type Output = Insight<Risks>;
}

/// What finished, started, got blocked or moved; notable comments; forecast changes.
#[derive(Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct GetChanges {
    pub team: Option<String>,
    /// 12h, 3d, a date or a time. Default: last working day
    pub since: Option<String>,
    // Likewise, but a date stands for its end. The default is now.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub until: Option<String>,
    // Rows per list.
    pub limit: Option<usize>,
}

impl Tool for GetChanges {
    const NAME: &str = "get_changes";
    const EFFECT: Effect = Effect::Reads;
    const SETS: &[Set] = &[Set::Delivery];
    const COMMANDS: &[&str] = &["changes"];
    const LOAD: Load = Load::SideAnalysis;
    type Output = Insight<Changes>;
}
