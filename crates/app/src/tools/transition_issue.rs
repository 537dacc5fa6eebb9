use schemars::JsonSchema;
use scrumline_core::{Key, Result, Scope};
use serde::Deserialize;

use super::{Admitted, Effect, Tool};
use crate::approval::{self, Written};

/// Move an item to a state. For a Jira issue, a person must approve.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TransitionIssue {
    pub key: Key,
    pub state: String,
}

impl Tool for TransitionIssue {
    const NAME: &'static str = "transition_issue";
    const EFFECT: Effect = Effect::Sets;
    const SCOPE: Scope = Scope::Propose;
    type Output = Written;

    fn run(self, session: &mut Admitted) -> Result<Written> {
        approval::transition(session, &self.key, &self.state)
    }
}
