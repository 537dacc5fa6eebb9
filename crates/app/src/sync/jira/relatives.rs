//! The issues that a report needs because of those that it is about.

use std::collections::{BTreeSet, HashMap};

use jiff::Timestamp;
use scrumline_core::blocker::BlockerRules;
use scrumline_core::{Item, Key, Level, Result, Visibility};
use scrumline_jira::{Content, Found};
use scrumline_store::Reader;
use scrumline_store::items::{self, Selection};

/// From an item to its sub-tasks, to their blockers, to theirs.
pub(super) const DEPTH: usize = 3;

/// Some items with their sub-tasks, parents and blockers, and theirs, as far as we hold them in the same project.
pub(super) fn family(
    tx: &Reader,
    shown: Vec<Item>,
    rules: &BlockerRules,
) -> Result<HashMap<Key, Item>> {
    let mut family = HashMap::new();
    let mut next = shown;
    for _ in 0..DEPTH {
        next.retain(|item| item.visibility != Visibility::Gone && !family.contains_key(&item.key));
        let wholes = next
            .iter()
            .filter(|item| item.item_type.level == Level::Standard);
        let wholes = Vec::from_iter(wholes.map(|item| item.key.clone()));
        let near = next
            .iter()
            .flat_map(|item| named_by(item, rules).filter(|key| key.is_in(&item.key.project())));
        let near = Vec::from_iter(BTreeSet::from_iter(near.cloned()));
        family.extend(next.into_iter().map(|item| (item.key.clone(), item)));
        next = items::load(tx, Selection::ChildrenOf(&wholes))?;
        next.extend(items::load(tx, Selection::Keys(&near))?);
    }
    next.retain(|item| item.visibility != Visibility::Gone);
    family.extend(next.into_iter().map(|item| (item.key.clone(), item)));
    Ok(family)
}

/// Those of an issue that has just been read, now and `at` a past time.
pub(super) fn of_found(found: &Found, at: Option<Timestamp>, rules: &BlockerRules) -> Vec<Key> {
    let mut keys = found.subtasks.clone();
    if let Content::Whole(full_item) = &found.content {
        let then = at.and_then(|at| full_item.history.item_at(at));
        for item in then.as_deref().into_iter().chain([&full_item.history.item]) {
            keys.extend(named_by(item, rules).cloned());
        }
    }
    keys
}

/// The parents and blockers in other projects that we lack, or hold in another state than their links show.
pub(super) fn behind_elsewhere(
    tx: &Reader,
    family: &HashMap<Key, Item>,
    rules: &BlockerRules,
) -> Result<BTreeSet<Key>> {
    let mut states = HashMap::new();
    for item in family.values() {
        let parent = item.parent.iter().map(|key| (key, None));
        let blockers = rules
            .blocking_links(item)
            .map(|link| (&link.key, link.state.as_ref()));
        states.extend(
            parent
                .chain(blockers)
                .filter(|(key, _)| !key.is_in(&item.key.project())),
        );
    }
    let mut keys = BTreeSet::from_iter(states.keys().copied().cloned());
    for held in items::load(tx, Selection::Keys(&Vec::from_iter(keys.iter().cloned())))? {
        if states[&held.key].is_none_or(|shown| shown.name == held.state.name) {
            keys.remove(&held.key);
        }
    }
    Ok(keys)
}

fn named_by<'a>(item: &'a Item, rules: &'a BlockerRules) -> impl Iterator<Item = &'a Key> {
    rules
        .blocking_links(item)
        .map(|link| &link.key)
        .chain(&item.parent)
}
