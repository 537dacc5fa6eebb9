//! Looking at a standup, running it and posting it.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::report::Standups;
use crate::tool::{Effect, Load, Tool};

/// The standup as the record has it now, in plain wording. Nothing is posted.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetStandup {}

impl Tool for GetStandup {
    const NAME: &str = "get_standup";
    const EFFECT: Effect = Effect::Reads;
    const LOAD: Load = Load::Analysis;
    type Output = Standups;
}

/// The standup of each team, after asking its source what is new. It is audited, and nothing is posted.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RunStandup {
    /// Report as it would have been at this past time
    #[schemars(with = "Option<scrumline_core::schema::Time>")]
    pub at: Option<Timestamp>,
    /// Report on this sprint alone
    pub sprint: Option<String>,
    /// Use the mirror as it is, without asking its source
    pub offline: bool,
    /// rules, or a model like ollama:NAME. Default: the settings'
    pub model: Option<String>,
    /// The model's server. Refused through a server
    pub model_url: Option<String>,
    /// Keep the audit in this file in place of the store. Refused through a server
    pub ledger: Option<String>,
}

impl Tool for RunStandup {
    const NAME: &str = "run_standup";
    const EFFECT: Effect = Effect::Reads;
    const TAKES_A_NEW_TEAM: bool = true;
    const COMMANDS: &[&str] = &["standup"];
    const LOAD: Load = Load::Outside;
    type Output = Standups;
}

/// Run each team's standup and post it to that team's channel, once a working day.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PostStandup {
    /// As for run_standup
    pub standup: RunStandup,
    /// Post even if this working day's report has been posted
    pub force: bool,
}

impl Tool for PostStandup {
    const NAME: &str = "post_standup";
    const EFFECT: Effect = Effect::Adds;
    const LOAD: Load = Load::Outside;
    type Output = Standups;
}
