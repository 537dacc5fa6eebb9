//! Saying who is away.

use schemars::JsonSchema;
use scrumline_core::absence::Absence;
use serde::{Deserialize, Serialize};

use crate::tool::{Effect, Tool};

/// Say that someone is away, so that their silence does not count and the standup does not notify them.
/// It replaces any absence of theirs that it overlaps.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SetAway {
    /// An entry of [people], or an assignee's name or account id
    pub name: String,
    /// The first day away, like 2027-01-11. Default: today
    pub from: Option<String>,
    /// The last day away
    pub until: String,
}

impl Tool for SetAway {
    const NAME: &str = "set_away";
    const EFFECT: Effect = Effect::Overwrites;
    const COMMANDS: &[&str] = &["away"];
    type Output = Absence;
}

/// Say that someone is back, and drop the absences that they have ahead.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CancelAway {
    /// As for set_away
    pub name: String,
    /// Only the absence that covers this day
    pub from: Option<String>,
}

impl Tool for CancelAway {
    const NAME: &str = "cancel_away";
    const EFFECT: Effect = Effect::Overwrites;
    /// Those that were cancelled.
    type Output = AbsenceList;
}

/// Who is away now, or will be.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ListAway {
    /// Only this person's, as for set_away
    pub name: Option<String>,
}

impl Tool for ListAway {
    const NAME: &str = "list_away";
    const EFFECT: Effect = Effect::Reads;
    type Output = AbsenceList;
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct AbsenceList {
    /// Earliest first.
    pub absences: Vec<Absence>,
}
