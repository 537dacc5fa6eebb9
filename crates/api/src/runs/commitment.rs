//! Checking a backlog file, and freezing it for the runner.

use jiff::Timestamp;
use schemars::JsonSchema;
use scrumline_core::runs::lint::Severity;
use scrumline_core::{Code, Error, Points, text};
use serde::{Deserialize, Serialize};

use crate::{Effect, Set, Tool};

/// Find every fault in a backlog file.
#[derive(Debug, Deserialize, JsonSchema, Serialize)]
#[serde(deny_unknown_fields)]
pub struct LintBacklog {
    pub toml: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Linted {
    pub faults: Vec<LineProblem>,
    pub warnings: Vec<LineProblem>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct LineProblem {
    pub line: usize,
    pub severity: Severity,
    pub message: String,
}

impl Tool for LintBacklog {
    const NAME: &str = "lint_backlog";
    const EFFECT: Effect = Effect::Reads;
    const TAKES_A_NEW_TEAM: bool = true;
    const SETS: &[Set] = &[Set::Sprint];
    const COMMANDS: &[&str] = &["sprint lint"];
    type Output = Linted;
}

/// Lint a backlog file and freeze it for the runner. Quote only decisions that a person made.
#[derive(Debug, Deserialize, JsonSchema, Serialize)]
#[serde(deny_unknown_fields)]
pub struct CommitBacklog {
    pub toml: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Committed {
    pub name: String,
    pub team: String,
    #[schemars(with = "scrumline_core::schema::Time")]
    pub start: Timestamp,
    #[schemars(with = "scrumline_core::schema::Time")]
    pub end: Timestamp,
    pub stories: usize,
    pub points: Points,
    pub warnings: Vec<LineProblem>,
}

impl Tool for CommitBacklog {
    const NAME: &str = "commit_backlog";
    const EFFECT: Effect = Effect::Sets;
    const TAKES_A_NEW_TEAM: bool = true;
    const SETS: &[Set] = &[Set::Sprint];
    const COMMANDS: &[&str] = &["sprint commit"];
    type Output = Committed;
}

/// Take back a committed backlog that has not begun.
#[derive(Debug, Deserialize, JsonSchema, Serialize)]
#[serde(deny_unknown_fields)]
pub struct WithdrawBacklog {
    pub name: String,
}

impl Tool for WithdrawBacklog {
    const NAME: &str = "withdraw_backlog";
    const EFFECT: Effect = Effect::Overwrites;
    const COMMANDS: &[&str] = &["sprint withdraw"];
    type Output = Committed;
}

impl Linted {
    /// Names every fault.
    pub fn refusal(&self) -> Error {
        let faults: String = self
            .faults
            .iter()
            .map(|fault| {
                format!(
                    "\n  line {}: {}",
                    fault.line,
                    text::one_line(&fault.message)
                )
            })
            .collect();
        Error::refused(
            Code::BacklogFaults,
            format!(
                "The backlog has {}:{faults}",
                text::count(self.faults.len(), "fault")
            ),
        )
        .hint("Mend the file, and lint it again")
    }
}
