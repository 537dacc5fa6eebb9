use schemars::JsonSchema;
use scrumline_core::{Key, Result, Scope};
use serde::{Deserialize, Serialize};

use super::{Admitted, Effect, Tool};
use crate::approval::{self, Written};

/// Comment on any item. Its brief shows the comment to whoever takes it.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AddComment {
    pub key: Key,
    pub text: String,
}

impl Tool for AddComment {
    const NAME: &'static str = "add_comment";
    const EFFECT: Effect = Effect::Adds;
    const SCOPE: Scope = Scope::Propose;
    type Output = Written;

    fn run(self, session: &mut Admitted) -> Result<Written> {
        approval::comment(session, &self.key, &self.text)
    }
}
