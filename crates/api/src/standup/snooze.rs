//! Snoozing an item.

use schemars::JsonSchema;
use scrumline_core::Key;
use scrumline_core::snooze::Snooze;
use serde::{Deserialize, Serialize};

use crate::tool::{Effect, Tool};

/// Stop the standup from asking about an item for a while. It stays listed, and nothing is written to its source.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SnoozeItem {
    pub key: Key,
    /// The last day on which nobody is asked, like 2027-01-15
    pub until: String,
    /// Why, in a line. The standup shows it
    pub note: Option<String>,
}

impl Tool for SnoozeItem {
    const NAME: &str = "snooze_item";
    const EFFECT: Effect = Effect::Overwrites;
    const COMMANDS: &[&str] = &["snooze"];
    type Output = Snooze;
}

/// Let the standup ask about a snoozed item again.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CancelSnooze {
    pub key: Key,
}

impl Tool for CancelSnooze {
    const NAME: &str = "cancel_snooze";
    const EFFECT: Effect = Effect::Overwrites;
    /// The one that was cancelled, if there was one.
    type Output = SnoozeList;
}

/// The open items that are snoozed.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListSnoozes {}

impl Tool for ListSnoozes {
    const NAME: &str = "list_snoozes";
    const EFFECT: Effect = Effect::Reads;
    type Output = SnoozeList;
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct SnoozeList {
    /// Soonest to end first.
    pub snoozes: Vec<Snooze>,
}
