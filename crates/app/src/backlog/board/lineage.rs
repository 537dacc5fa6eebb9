//! Which Epic and which releases an item has through the items above it.

use std::collections::{HashMap, HashSet};

use scrumline_core::{Item, Key, Level, ProjectKey, Result};
use scrumline_store::Reader;
use scrumline_store::items::{self, Selection};

pub(super) struct Lineage(HashMap<Key, Item>);

impl Lineage {
    /// Reads these parents, and all that is above them.
    pub fn load<'a>(tx: &Reader, parents: impl IntoIterator<Item = &'a Key>) -> Result<Self> {
        let mut known = HashMap::new();
        let mut wanted: HashSet<Key> = parents.into_iter().cloned().collect();
        while !wanted.is_empty() {
            let found = items::load(tx, Selection::Keys(&Vec::from_iter(wanted)))?;
            wanted = found
                .iter()
                .filter_map(|item| item.parent.clone())
                .collect();
            known.extend(found.into_iter().map(|item| (item.key.clone(), item)));
            wanted.retain(|key| !known.contains_key(key));
        }
        Ok(Self(known))
    }

    /// The nearest Epic or Feature.
    pub fn epic(&self, parent: Option<&Key>) -> Option<&Item> {
        self.upward_from(parent).find(|item| is_epic(item))
    }

    /// Those of an item that names none. As readiness counts it, they pass down from Epics alone.
    pub fn releases(&self, project: &ProjectKey, parent: Option<&Key>) -> &[String] {
        let mut epics = self.upward_from(parent).take_while(|item| is_epic(item));
        let naming = epics.find(|epic| !epic.releases.is_empty());
        naming
            .filter(|epic| epic.key.is_in(project))
            .map_or(&[], |epic| &epic.releases)
    }

    fn upward_from(&self, parent: Option<&Key>) -> impl Iterator<Item = &Item> + use<'_> {
        let first = parent.and_then(|key| self.0.get(key));
        // An import may have brought in a loop of parents.
        std::iter::successors(first, |item| self.0.get(item.parent.as_ref()?)).take(self.0.len())
    }
}

fn is_epic(item: &Item) -> bool {
    item.item_type.level == Level::Epic
}
