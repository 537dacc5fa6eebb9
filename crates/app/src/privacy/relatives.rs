//! The items here into which an issue's words may have gone.

use std::collections::BTreeSet;

use scrumline_core::{FullItem, Key, Origin, Result, prose};
use scrumline_store::items::{self, Selection};
use scrumline_store::{Reader, erasures, full_items, projects, search};

const MOST_MENTIONS: usize = 1000;

/// The items that name one of `keys` or are linked to it, and all that is above or below any of these.
/// Elsewhere, the same words are more likely a template than a quote.
pub(super) fn of(tx: &Reader, keys: &[Key]) -> Result<BTreeSet<Key>> {
    let mut editable = projects::all(tx)?;
    editable.retain(|project| project.origin != Origin::Mirror);
    let mut near = BTreeSet::from_iter(keys.iter().cloned());
    for item in items::load(tx, Selection::Keys(keys))? {
        near.extend(item.links.into_iter().map(|link| link.key));
    }
    for key in keys {
        near.extend(erasures::plans_naming(tx, key)?);
        for project in &editable {
            let hits = search::find(tx, &project.key, key.as_str(), MOST_MENTIONS)?;
            let hits = Vec::from_iter(hits.into_iter().map(|item| item.key));
            let naming = full_items::load(tx, Selection::Keys(&hits))?
                .into_iter()
                .filter(|hit| names(hit, key));
            near.extend(naming.map(|hit| hit.history.item.key));
        }
    }
    let is_editable = |key: &Key| editable.iter().any(|project| key.is_in(&project.key));
    near.retain(is_editable);

    let mut all = reach(&near, |keys| {
        let children = items::load(tx, Selection::ChildrenOf(keys))?;
        Ok(children.into_iter().map(|child| child.key).collect())
    })?;
    all.extend(reach(&near, |keys| {
        let items = items::load(tx, Selection::Keys(keys))?;
        Ok(items.into_iter().filter_map(|item| item.parent).collect())
    })?);
    all.retain(is_editable);
    Ok(all)
}

fn names(item: &FullItem, key: &Key) -> bool {
    let comments = item.comments.iter().map(|comment| &comment.text);
    let mut texts = comments.chain([&item.history.item.title, &item.description]);
    texts.any(|text| prose::keys(text).any(|(_, named)| named == *key))
}

fn reach(from: &BTreeSet<Key>, step: impl Fn(&[Key]) -> Result<Vec<Key>>) -> Result<BTreeSet<Key>> {
    let mut reached = from.clone();
    let mut edge = Vec::from_iter(from.iter().cloned());
    while !edge.is_empty() {
        edge = step(&edge)?;
        edge.retain(|key| reached.insert(key.clone()));
    }
    Ok(reached)
}
