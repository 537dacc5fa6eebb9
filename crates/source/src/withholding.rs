//! Our audience is wider than a source's permissions, so some issues are kept as a key and a state.

use std::sync::LazyLock;

use scrumline_core::blocker::BlockerRules;
use scrumline_core::prose::WITHHELD;
use scrumline_core::{Actor, Change, FullItem, Item, ItemType, Level, Relation, Visibility};

/// A team's own labels and links are its words, so only the stock ones are kept.
static STOCK: LazyLock<BlockerRules> = LazyLock::new(BlockerRules::default);

/// Drops every word, name and figure. What stays places the item in its sprints and shows when it was
/// worked on and whether it is blocked, so that it is counted and judged as any other. One that is gone
/// keeps its points, since what past sprints committed to must not change.
pub fn withhold(full_item: &mut FullItem, visibility: Visibility) {
    let old = &full_item.history.item;
    let level = old.item_type.level;
    let mut item = Item {
        item_type: ItemType::new(
            if level == Level::Subtask {
                "Sub-task"
            } else {
                "Issue"
            },
            level,
        ),
        parent: old.part_of().cloned(),
        rank: old.rank.clone(),
        sprints: old.sprints.clone(),
        updated: old.updated,
        visibility,
        ..Item::new(old.key.clone(), "", old.state.clone(), old.created)
    };
    // One that is gone leaves every list, and so is neither blocked nor blocking.
    let is_reported = visibility != Visibility::Gone;
    if is_reported {
        item.flagged = old.flagged;
        item.labels = blocking(&old.labels);
        item.links = old
            .links
            .iter()
            .filter(|link| is_blocking(&link.relation))
            .cloned()
            .collect();
    } else {
        item.points = old.points;
    }
    full_item.history.item = item;
    full_item.description.clear();
    full_item.comments.clear();
    full_item.history.events.retain_mut(|event| {
        let is_activity = event.is_activity();
        event.actor = Actor::withheld(event.actor.kind);
        let is_kept = match &mut event.change {
            Change::Created
            | Change::State { .. }
            | Change::Sprints { .. }
            | Change::Visibility { .. } => true,
            Change::Points { .. } => !is_reported,
            Change::Flagged | Change::Unflagged => is_reported,
            Change::Linked { relation, .. } | Change::Unlinked { relation, .. } => {
                is_reported && is_blocking(relation)
            }
            Change::Labels { from, to } => {
                (*from, *to) = (blocking(from), blocking(to));
                is_reported && from != to
            }
            _ => false,
        };
        if !is_kept {
            event.change = Change::Edited {
                field: WITHHELD.to_owned(),
            };
        }
        is_kept || is_activity
    });
}

fn blocking(labels: &[String]) -> Vec<String> {
    labels
        .iter()
        .filter(|label| STOCK.is_blocking_label(label))
        .cloned()
        .collect()
}

fn is_blocking(relation: &Relation) -> bool {
    matches!(relation, Relation::BlockedBy | Relation::Blocks)
}
