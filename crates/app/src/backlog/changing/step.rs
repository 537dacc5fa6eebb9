//! What changing one item did, to it and to others.

use scrumline_core::{ActorKind, Change, Item, Key, Rank, Result};
use scrumline_store::recent_events::{self, Mark};
use serde::{Deserialize, Serialize};

use crate::backlog::editor::Editor;

/// It is made, and taken back, whole or not at all.
#[derive(Serialize, Deserialize)]
pub(super) struct Step {
    /// The item that was named.
    pub key: Key,
    /// In the order they were saved. What our own rules did in turn is left out: they do it again on the way back.
    pub edits: Vec<Edit>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Edit {
    pub key: Key,
    pub changes: Vec<Change>,
    /// The event of a new rank does not say what it was.
    pub rank: Option<RankChange>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct RankChange {
    pub from: Rank,
    pub to: Rank,
}

impl Step {
    /// All that has been saved since `mark`, when `named` had the rank `old_rank`.
    pub fn since(editor: &Editor, mark: Mark, named: &Item, old_rank: Rank) -> Result<Self> {
        let mut events = recent_events::since(editor.tx, mark)?;
        events.retain(|(_, event)| event.actor.kind != ActorKind::System);
        let mut edits = Vec::new();
        for of_one_item in events.chunk_by(|(a, _), (b, _)| a == b) {
            let key = of_one_item[0].0.clone();
            let changes = Vec::from_iter(of_one_item.iter().map(|(_, event)| event.change.clone()));
            let is_ranked = key == named.key && changes.contains(&Change::Ranked);
            let rank = is_ranked.then(|| RankChange {
                from: old_rank.clone(),
                to: named.rank.clone(),
            });
            edits.push(Edit { key, changes, rank });
        }
        Ok(Self {
            key: named.key.clone(),
            edits,
        })
    }
}
