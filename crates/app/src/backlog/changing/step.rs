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
    /// In the order they were saved.
    pub edits: Vec<Edit>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Edit {
    pub key: Key,
    /// Our own rules made it in turn, as when a part starts the item that it is part of.
    pub is_by_rule: bool,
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
        let events = recent_events::since(editor.tx, mark)?;
        let mut edits = Vec::new();
        for of_one_item in events.chunk_by(|a, b| a.0 == b.0 && a.1.actor == b.1.actor) {
            let (key, first) = &of_one_item[0];
            let changes = Vec::from_iter(of_one_item.iter().map(|(_, event)| event.change.clone()));
            let is_ranked = *key == named.key && changes.contains(&Change::Ranked);
            let rank = is_ranked.then(|| RankChange {
                from: old_rank.clone(),
                to: named.rank.clone(),
            });
            edits.push(Edit {
                key: key.clone(),
                is_by_rule: first.actor.kind == ActorKind::System,
                changes,
                rank,
            });
        }
        Ok(Self {
            key: named.key.clone(),
            edits,
        })
    }
}
