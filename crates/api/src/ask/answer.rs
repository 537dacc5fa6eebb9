//! A question, and the delivery agent's answer.

use std::fmt;

use schemars::JsonSchema;
use scrumline_core::budget::Cost;
use scrumline_core::proposal::{Proposal, Status};
use scrumline_core::{Code, Error};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::tool::{Effect, Load, Tool};

/// Ask the delivery agent, which here may only read. It uses the model of the settings.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Ask {
    /// Default: a delivery assessment
    pub question: Option<String>,
}

impl Tool for Ask {
    const NAME: &str = "ask";
    const EFFECT: Effect = Effect::Reads;
    const COMMANDS: &[&str] = &["ask"];
    const LOAD: Load = Load::Model;
    type Output = Answer;
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Answer {
    /// A model's text, so show it as text.
    pub answer: String,
    /// False where there was no model to read the question, and the rules could not.
    #[serde(default)]
    pub understood: bool,
    /// In our own words: what was and was not written, and what not to trust.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// Why this is the plain answer and not the model's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fallback: Option<Error>,
    pub steps: Vec<Step>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub proposals: Vec<Proposal>,
    pub mode: Mode,
    pub model: String,
    pub tokens: usize,
    /// Null if the model has no prices.
    pub cost: Option<Cost>,
}

// Doc comments on the variants would make the schema a union, which some clients refuse.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "AskMode")]
pub enum Mode {
    #[default]
    Read,
    Approve,
}

/// One tool that was picked, and what came of it.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "AskStep")]
pub struct Step {
    pub tool: String,
    /// As the model gave them, so they may be any JSON.
    pub arguments: Value,
    pub outcome: StepOutcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

/// `ok`, a proposal's status, or an error's code.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum StepOutcome {
    Ok,
    #[serde(untagged)]
    Proposed(Status),
    #[serde(untagged)]
    Failed(Code),
}

impl fmt::Display for StepOutcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ok => f.write_str("ok"),
            Self::Proposed(status) => f.write_str(status.as_str()),
            Self::Failed(code) => code.fmt(f),
        }
    }
}
