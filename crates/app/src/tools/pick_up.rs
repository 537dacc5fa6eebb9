use schemars::JsonSchema;
use scrumline_core::{Error, Key, Result};
use serde::Deserialize;

use super::{Admitted, Effect, Tool};
use crate::board::Taking;
use crate::board::ready::{self, Among};
use crate::view::ItemView;

/// Claim an item and start it. Without a key, takes the next ready one.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PickUp {
    pub key: Option<Key>,
    #[serde(rename = "type")]
    pub item_type: Option<String>,
    pub parent: Option<Key>,
    /// People only: take it from its holder
    pub take_over: bool,
}

impl Tool for PickUp {
    const NAME: &'static str = "pick_up";
    const EFFECT: Effect = Effect::Adds;
    type Output = ItemView;

    fn run(self, session: &mut Admitted) -> Result<ItemView> {
        let taking = if self.take_over { Taking::Over } else { Taking::IfFree };
        if let Some(key) = &self.key {
            return session.change_item(key, |board, draft| board.pick_up(draft, taking));
        }
        let project = session.project()?;
        // Finding and taking share a transaction, so two callers never get the same item.
        session.change(|board| {
            board.own(&project)?;
            let among = Among { item_type: self.item_type.as_deref(), parent: self.parent.as_ref() };
            let next =
                ready::find(board.tx, &project, among, &board.workspace.settings, 1)?.pop().ok_or_else(|| {
                    Error::refused("nothing_ready", "Nothing is ready to pick up")
                        .hint("All open work is held, blocked or outside the running sprint; `scrumline list` shows it")
                })?;
            board.view(&board.update(&next.key, |draft| board.pick_up(draft, taking))?)
        })
    }
}
