//! A file may hold only one end of a link. The other, if it is stored, must follow.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;
use scrumline_core::imported_item::Known;
use scrumline_core::{Change, ImportedItem, Item, Key, Link, Result};
use scrumline_source::batches::batches;

use crate::transfer::import::target::Target;

/// The links that were made and dropped, by the item that the file does not hold.
#[derive(Default)]
pub(super) struct FarEnds(BTreeMap<Key, Vec<FarEnd>>);

struct FarEnd {
    link: Link,
    exists: bool,
    at: Timestamp,
}

impl FarEnds {
    pub fn note(
        &mut self,
        issue: &ImportedItem,
        known: Option<&Known>,
        is_in_file: impl Fn(&Key) -> bool,
    ) {
        let item = &issue.full_item.history.item;
        let links_before = known.map_or(&[][..], |known| &known.baseline.item.links);
        if item.links == links_before {
            return;
        }
        for change in Change::between(
            &Item {
                links: links_before.to_vec(),
                ..item.clone()
            },
            item,
        ) {
            let exists = matches!(change, Change::Linked { .. });
            if let Change::Linked { relation, key } | Change::Unlinked { relation, key } = change
                && let Some(inverse) = relation.inverse()
                && key.is_in(&item.key.project())
                && !is_in_file(&key)
            {
                let link = Link::new(inverse, item.key.clone());
                self.0.entry(key).or_default().push(FarEnd {
                    link,
                    exists,
                    at: item.updated,
                });
            }
        }
    }

    /// As if the file had held those items too, with nothing else changed.
    pub fn mend(self, target: &mut Target) -> Result<()> {
        let keys: Vec<Key> = self.0.keys().cloned().collect();
        for batch in batches(target.batch_size(), keys.iter().map(|_| 0)) {
            let known = target.known(&keys[batch.clone()])?;
            let stored = keys[batch]
                .iter()
                .filter_map(|key| Some((known.get(key)?, &self.0[key])));
            let changed = stored
                .filter_map(|(known, ends)| with_ends(known, ends))
                .collect();
            target.take_in(changed, &known)?;
        }
        Ok(())
    }
}

/// `None` if the item has them already.
fn with_ends(known: &Known, ends: &[FarEnd]) -> Option<ImportedItem> {
    let mut imported_item = ImportedItem::of(known);
    let item = &mut imported_item.full_item.history.item;
    // Of several words on one link, the last counts.
    let last_words = HashMap::<_, _>::from_iter(
        ends.iter()
            .map(|end| ((&end.link.relation, &end.link.key), end)),
    );
    item.links
        .retain(|link| !last_words.contains_key(&(&link.relation, &link.key)));
    let existing = last_words.values().filter(|end| end.exists);
    item.links.extend(existing.map(|end| end.link.clone()));
    item.updated = ends.iter().map(|end| end.at).fold(item.updated, Ord::max);
    item.sort_links();
    (item.links != known.baseline.item.links).then_some(imported_item)
}
