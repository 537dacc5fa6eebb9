//! The variables that say where Jira is, and as whom to sign in.

use scrumline_core::{Code, Error, Result};
use scrumline_jira::Access;

use crate::Environment;

pub(crate) const URL: &str = "JIRA_URL";
pub(crate) const TOKEN: &str = "JIRA_API_TOKEN";
const EMAIL: &str = "JIRA_EMAIL";

/// Whether the user has begun to set up Jira.
pub fn is_set_up(environment: &Environment) -> bool {
    environment.get(URL).is_some() || environment.get(TOKEN).is_some()
}

pub(super) fn access(environment: &Environment) -> Result<Access> {
    let missing = |name| {
        Error::invalid(Code::JiraNotSetUp, format!("{name} is not set")).hint(format!(
            "Set {URL}, {TOKEN} and, for Jira Cloud, {EMAIL}; docs/jira.md says how to make a token"
        ))
    };
    let url = environment.get(URL).ok_or_else(|| missing(URL))?;
    Access::new(
        url,
        environment.get(EMAIL),
        &environment.secret(TOKEN).ok_or_else(|| missing(TOKEN))?,
    )
}
