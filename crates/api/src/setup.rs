//! Checking how Scrumline is set up.

use std::path::PathBuf;

use schemars::JsonSchema;
use scrumline_core::{Error, Scope};
use serde::{Deserialize, Serialize};

use crate::tool::{Effect, Load, Tool};

/// Check the server's store, sources, chat and model, and say how to mend each. Nothing is changed or posted.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CheckSetup {}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Diagnosis {
    pub ok: bool,
    pub checks: Vec<Check>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Check {
    pub name: String,
    pub status: CheckStatus,
    pub message: String,
    /// The file that was checked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CheckStatus {
    Ok,
    /// An optional part that is not set up.
    Unused,
    /// It works, but answers will be partial.
    Warning,
    Failed,
}

/// What a check found, short of a fault.
pub enum Finding {
    Works(String),
    /// What answers will lack, and how to add it.
    Partial(String),
    /// How to set it up.
    Unused(&'static str),
}

impl Tool for CheckSetup {
    const NAME: &str = "check_setup";
    const EFFECT: Effect = Effect::Reads;
    const TAKES_A_NEW_TEAM: bool = true;
    const FOR_ALL_PROJECTS: bool = true;
    /// It names the server's files and services.
    const SCOPE: Scope = Scope::Write;
    const LOAD: Load = Load::Outside;
    type Output = Diagnosis;
}

impl Diagnosis {
    pub fn of(checks: Vec<Check>) -> Self {
        Self {
            ok: checks
                .iter()
                .all(|check| check.status != CheckStatus::Failed),
            checks,
        }
    }
}

impl Check {
    pub fn new(name: &str, finding: Result<Finding, Error>) -> Self {
        let (status, message, hint) = match finding {
            Ok(Finding::Works(message)) => (CheckStatus::Ok, message, None),
            Ok(Finding::Partial(message)) => (CheckStatus::Warning, message, None),
            Ok(Finding::Unused(hint)) => (
                CheckStatus::Unused,
                "not set up".to_owned(),
                Some(hint.to_owned()),
            ),
            Err(error) => (CheckStatus::Failed, error.message, error.hint),
        };
        Self {
            name: name.to_owned(),
            status,
            message,
            path: None,
            hint,
        }
    }
}
