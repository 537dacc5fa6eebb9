//! The retrospective's findings, and whether their fixes helped.

use std::fmt;

use schemars::JsonSchema;
use scrumline_core::runs::{Ending, Finding};
use scrumline_core::{Key, text};
use serde::{Deserialize, Serialize};

use crate::{Effect, Set, Tool};

/// List retrospective findings, or end one in an item, a fix or a reason.
#[derive(Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Retrospect {
    /// Its name, or the words of a new one
    pub finding: Option<String>,
    pub item: Option<Key>,
    pub fix: Option<String>,
    /// That the fix should move
    pub metric: Option<String>,
    pub reason: Option<String>,
    pub team: Option<String>,
}

impl Retrospect {
    pub fn only_lists(&self) -> bool {
        matches!(
            self,
            Self {
                finding: None,
                item: None,
                fix: None,
                reason: None,
                metric: None,
                team: _
            }
        )
    }
}

impl Tool for Retrospect {
    const NAME: &str = "retrospect";
    const EFFECT: Effect = Effect::Overwrites;
    const TAKES_A_NEW_TEAM: bool = true;
    const ONLY_READS: Option<fn(&Self) -> bool> = Some(Self::only_lists);
    const SETS: &[Set] = &[Set::Sprint];
    const COMMANDS: &[&str] = &["sprint retro"];
    type Output = Findings;
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Findings {
    pub findings: Vec<FindingView>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct FindingView {
    #[serde(flatten)]
    pub finding: Finding,
    /// Once a sprint has run since a fix that names a metric.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moved: Option<Movement>,
}

/// A metric's mean before and after a fix.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Movement {
    pub before: f64,
    pub after: f64,
    pub verdict: Trend,
    /// Those that `after` is the mean of.
    pub sprints: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Trend {
    Better,
    Unmoved,
    Worse,
}

impl fmt::Display for FindingView {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Finding {
            name,
            text,
            sprints,
            ending,
            ..
        } = &self.finding;
        let name = if name == text {
            String::new()
        } else {
            format!("{name}, ")
        };
        write!(
            f,
            "{text} ({name}{}). ",
            text::count(sprints.len(), "sprint")
        )?;
        match (ending, &self.moved) {
            (Ending::Item(key), _) => write!(f, "Item: {key}"),
            (Ending::Reason(reason), _) => write!(f, "Reason: {reason}"),
            (
                Ending::Fix {
                    text,
                    metric: Some(metric),
                    ..
                },
                Some(moved),
            ) => write!(f, "Fix: {text}; {metric} {moved}"),
            (
                Ending::Fix {
                    text,
                    metric: Some(metric),
                    ..
                },
                None,
            ) => {
                write!(
                    f,
                    "Fix: {text}; the next sprints will show whether {metric} moves"
                )
            }
            (Ending::Fix { text, .. }, _) => write!(f, "Fix: {text}"),
        }
    }
}

impl fmt::Display for Movement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "is {}: {:.1} to {:.1} over {}",
            self.verdict,
            self.before,
            self.after,
            text::count(self.sprints.len(), "sprint")
        )
    }
}
