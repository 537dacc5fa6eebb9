use schemars::JsonSchema;
use scrumline_core::{Key, Result};
use serde::Deserialize;

use super::{Admitted, Effect, Tool};
use crate::view::ItemView;

/// Return your item to the pool, with a note for whoever is next.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct HandBack {
    pub key: Key,
    pub note: Option<String>,
}

impl Tool for HandBack {
    const NAME: &'static str = "hand_back";
    const EFFECT: Effect = Effect::Adds;
    type Output = ItemView;

    fn run(self, session: &mut Admitted) -> Result<ItemView> {
        session.change_item(&self.key, |board, draft| {
            board.hand_back(draft)?;
            draft.remark(self.note.as_deref())
        })
    }
}
