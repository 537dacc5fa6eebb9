use schemars::JsonSchema;
use scrumline_core::{Change, Key, Result};
use serde::Deserialize;

use super::{Admitted, Effect, Tool};
use crate::board::input;
use crate::view::ItemView;

/// Set or confirm a Feature's one-line status.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SetStatus {
    pub key: Key,
    pub status: String,
}

impl Tool for SetStatus {
    const NAME: &'static str = "set_status";
    const EFFECT: Effect = Effect::Adds;
    type Output = ItemView;

    fn run(self, session: &mut Admitted) -> Result<ItemView> {
        let line = input::line("A status line", &self.status, 500)?;
        session.change_item(&self.key, |board, draft| {
            board.check_feature(draft)?;
            draft.note(Change::StatusSet { line });
            Ok(())
        })
    }
}
