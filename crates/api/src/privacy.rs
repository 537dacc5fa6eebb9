//! Projects from CSV files that do not tell which of their issues are restricted.

use schemars::JsonSchema;
use scrumline_core::{Code, Error, ProjectKey};
use serde::{Deserialize, Serialize};

use crate::tool::{Effect, Tool};

/// The projects that a person must vouch for before any of them is posted or sent to a hosted model.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListUnscreened {
    /// Look only at the project that the runner works on
    #[serde(default)]
    pub for_runner: bool,
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Unscreened {
    pub projects: Vec<ProjectKey>,
}

impl Tool for ListUnscreened {
    const NAME: &str = "list_unscreened";
    const EFFECT: Effect = Effect::Reads;
    const TAKES_A_NEW_TEAM: bool = true;
    type Output = Unscreened;
}

/// Say, as a person, that none of a project's issues has a security level. It is remembered.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct VouchForProject {
    pub project: ProjectKey,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Vouched {
    pub project: ProjectKey,
}

impl Tool for VouchForProject {
    const NAME: &str = "vouch_for_project";
    const EFFECT: Effect = Effect::Sets;
    const TAKES_A_NEW_TEAM: bool = true;
    type Output = Vouched;
}

pub fn unscreened(project: &ProjectKey) -> Error {
    let message = format!(
        "{project} came from a CSV file that does not tell which issues are restricted, so none of it was sent"
    );
    Error::refused(Code::MayBeRestricted, message).hint(format!(
        "Import all its issues with the Security Level column. Or, if none has a level, say so once: \
         `scrumline standup --project {project} --none-restricted`"
    ))
}
