use schemars::JsonSchema;
use scrumline_core::{Key, Result};
use serde::{Deserialize, Serialize};

use super::{Admitted, Effect, Tool};
use crate::view::ItemView;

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
    type Output = ItemView;

    fn run(self, session: &mut Admitted) -> Result<ItemView> {
        session.change_item(&self.key, |_, draft| draft.comment(&self.text))
    }
}
