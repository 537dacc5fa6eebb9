//! Which work does not follow its Epic into a release.

use std::collections::HashSet;

use scrumline_core::{Category, Item, Key, Level, Result, text};
use scrumline_store::Reader;
use scrumline_store::items::{self, Selection};

/// The items below the Epics among `keys` that name another release than `release`, and so stay out of it.
pub(super) fn staying_out(tx: &Reader, keys: &[Key], release: &str) -> Result<Vec<Key>> {
    let follows = |item: &Item| {
        item.releases.is_empty()
            || item
                .releases
                .iter()
                .any(|own| text::same_name(own, release))
    };
    let mut staying = Vec::new();
    let mut seen = HashSet::new();
    let mut generation = items::load(tx, Selection::Keys(keys))?;
    while !generation.is_empty() {
        // An import may have brought in a loop of parents.
        generation.retain(|item| {
            item.item_type.level == Level::Epic && follows(item) && seen.insert(item.key.clone())
        });
        let epics = Vec::from_iter(generation.into_iter().map(|item| item.key));
        generation = items::load(tx, Selection::ChildrenOf(&epics))?;
        let others = generation
            .iter()
            .filter(|item| !follows(item) && item.category() != Category::Removed);
        staying.extend(others.map(|item| item.key.clone()));
    }
    staying.sort();
    Ok(staying)
}
