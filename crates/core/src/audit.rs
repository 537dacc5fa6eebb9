//! What is recorded of each standup and each question.

use jiff::Timestamp;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::budget::Cost;
use crate::{Key, ProjectKey, SprintId};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct AuditEntry {
    #[schemars(with = "crate::schema::Time")]
    pub at: Timestamp,
    pub command: Command,
    pub project: Option<ProjectKey>,
    /// The team's name, unless it is the whole project.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub team: Option<String>,
    /// What its posts are kept under, which outlasts a new name for its board.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub team_id: Option<String>,
    pub sprint_id: Option<SprintId>,
    pub sprint: Option<String>,
    /// The time that the report describes.
    #[schemars(with = "crate::schema::Time")]
    pub as_of: Timestamp,
    /// The working day whose report this is.
    #[schemars(with = "Option<crate::schema::Day>")]
    pub working_day: Option<Date>,
    pub tickets: usize,
    pub blockers: usize,
    pub channel: Option<String>,
    pub model: String,
    pub tokens: usize,
    /// `None` if the model has no prices.
    pub cost: Option<Cost>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<Step>,
    /// What came of using the model, or why it was not used.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    pub outcome: Outcome,
    pub detail: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Command {
    Standup,
    Ask,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Step {
    Model {
        model: String,
        input_tokens: usize,
        output_tokens: usize,
        cost: Option<Cost>,
        outcome: String,
    },
    Tool {
        tool: String,
        key: Option<Key>,
        outcome: String,
    },
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Outcome {
    Printed,
    Posted,
    /// The service queued it, and does not say whether it then appeared.
    Accepted,
    /// It may or may not be in the channel. Written before sending, so that a crash leaves it so.
    Unknown,
    /// Not sent, because this working day's report already was, or may have been.
    Skipped,
    #[strum(serialize = "no active sprint")]
    NoSprint,
    Answered,
    Failed,
}

impl AuditEntry {
    /// It counts as failed until more is known.
    pub fn new(
        command: Command,
        at: Timestamp,
        project: Option<ProjectKey>,
        model: String,
    ) -> Self {
        Self {
            at,
            command,
            project,
            team: None,
            team_id: None,
            sprint_id: None,
            sprint: None,
            as_of: at,
            working_day: None,
            tickets: 0,
            blockers: 0,
            channel: None,
            model,
            tokens: 0,
            cost: Some(Cost::default()),
            steps: Vec::new(),
            note: None,
            outcome: Outcome::Failed,
            detail: None,
        }
    }

    pub fn add(&mut self, step: Step) {
        if let Step::Model {
            input_tokens,
            output_tokens,
            cost,
            ..
        } = step
        {
            self.tokens += input_tokens + output_tokens;
            self.cost = [self.cost, cost].into_iter().sum();
        }
        self.steps.push(step);
    }
}

impl Outcome {
    /// The report is in the channel, or may be.
    pub fn was_sent(self) -> bool {
        matches!(self, Self::Posted | Self::Accepted | Self::Unknown)
    }

    /// What became of a post, as it follows "The report".
    pub fn fate(self, channel: &str) -> String {
        match self {
            Self::Posted => format!("was posted to {channel}"),
            Self::Accepted => format!("was accepted by {channel}"),
            Self::Unknown => format!("may or may not have reached {channel}"),
            Self::NoSprint => "was not needed, as no sprint was running".to_owned(),
            _ => format!("failed to reach {channel}"),
        }
    }

    pub fn label(self) -> &'static str {
        self.into()
    }
}
