//! Our audience is wider than Jira's permissions, so some issues are kept as a key and a state.

use scrumline_core::{Actor, Change, Dossier, Item, ItemType, Level, Visibility};

/// Drops every word, name and figure. What stays places the item in its sprints and shows when it
/// was worked on, so that it is counted and is not called stale by mistake.
pub fn withhold(dossier: &mut Dossier, visibility: Visibility) {
    let old = &dossier.history.item;
    let level = old.item_type.level;
    dossier.history.item = Item {
        item_type: ItemType::new(if level == Level::Subtask { "Sub-task" } else { "Issue" }, level),
        parent: old.part_of().cloned(),
        rank: old.rank.clone(),
        sprints: old.sprints.clone(),
        updated: old.updated,
        visibility,
        ..Item::new(old.key.clone(), "", old.state.clone(), old.created)
    };
    dossier.description.clear();
    dossier.comments.clear();
    dossier.history.events.retain_mut(|event| {
        let is_activity = event.is_activity();
        event.actor = Actor { kind: event.actor.kind, ..Actor::person("(withheld)") };
        if matches!(
            event.change,
            Change::Created | Change::State { .. } | Change::Sprints { .. } | Change::Visibility { .. }
        ) {
            return true;
        }
        event.change = Change::Edited { field: "(withheld)".to_owned() };
        is_activity
    });
}
