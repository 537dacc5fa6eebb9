//! Where the rules of readiness find other items: in the store or, to judge a whole backlog, in memory.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap, HashSet};

use jiff::Timestamp;
use scrumline_core::blocker::BlockerRules;
use scrumline_core::team::Glimpse;
use scrumline_core::{Item, Key, ProjectKey, Result};
use scrumline_store::items::{self, Selection};
use scrumline_store::{Reader, Writer, glimpses};

/// Both answer in rank order, as far as the caller may see the items.
pub(crate) trait Lookup {
    /// Unknown keys are left out.
    fn items(&self, keys: &[Key]) -> Result<Vec<Item>>;

    /// Records are no part of their parent's work, and are left out.
    fn open_children(&self, parents: &[Key]) -> Result<Vec<Key>>;
}

impl Lookup for Reader {
    fn items(&self, keys: &[Key]) -> Result<Vec<Item>> {
        let mut found = items::load(self, Selection::Keys(keys))?;
        // A blocker's state is all that is needed of it, and all that may be known of a hidden one.
        let sight = self.sight();
        let hidden = Vec::from_iter(keys.iter().filter(|key| !sight.sees_item(key)).cloned());
        let outline = |seen: Glimpse| Item::new(seen.key, "", seen.state, Timestamp::UNIX_EPOCH);
        found.extend(glimpses::of(self, &hidden)?.into_iter().map(outline));
        Ok(found)
    }

    fn open_children(&self, parents: &[Key]) -> Result<Vec<Key>> {
        let children = items::load(self, Selection::ChildrenOf(parents))?;
        Ok(children
            .into_iter()
            .filter(|child| child.category().is_open() && !child.is_record())
            .map(|child| child.key)
            .collect())
    }
}

impl Lookup for Writer {
    fn items(&self, keys: &[Key]) -> Result<Vec<Item>> {
        Reader::items(self, keys)
    }

    fn open_children(&self, parents: &[Key]) -> Result<Vec<Key>> {
        Reader::open_children(self, parents)
    }
}

/// Reads each item from the store once, for judging a screenful of items that share parents and blockers.
pub(crate) struct Remembering<'a> {
    tx: &'a Reader,
    known: RefCell<HashMap<Key, Option<Item>>>,
}

impl<'a> Remembering<'a> {
    /// Begins by reading the parents and blockers of `items` together.
    pub fn around<'i>(
        tx: &'a Reader,
        items: impl IntoIterator<Item = &'i Item>,
        rules: &BlockerRules,
    ) -> Result<Self> {
        let lookup = Self {
            tx,
            known: RefCell::default(),
        };
        let related = |item: &'i Item| {
            rules
                .blocking_links(item)
                .map(|link| &link.key)
                .chain(&item.parent)
        };
        lookup.read(items.into_iter().flat_map(related))?;
        Ok(lookup)
    }

    fn read<'k>(&self, keys: impl IntoIterator<Item = &'k Key>) -> Result<()> {
        let mut known = self.known.borrow_mut();
        // In order, so that the same keys make the same query.
        let new: BTreeSet<&Key> = keys
            .into_iter()
            .filter(|key| !known.contains_key(key))
            .collect();
        let new: Vec<Key> = new.into_iter().cloned().collect();
        let found = self.tx.items(&new)?;
        known.extend(new.into_iter().map(|key| (key, None)));
        known.extend(found.into_iter().map(|item| (item.key.clone(), Some(item))));
        Ok(())
    }
}

impl Lookup for Remembering<'_> {
    fn items(&self, keys: &[Key]) -> Result<Vec<Item>> {
        self.read(keys)?;
        let known = self.known.borrow();
        Ok(ranked(keys.iter().filter_map(|key| known[key].as_ref()))
            .into_iter()
            .cloned()
            .collect())
    }

    fn open_children(&self, parents: &[Key]) -> Result<Vec<Key>> {
        self.tx.open_children(parents)
    }
}

/// A project's open items, with all that is above them or blocks them.
pub(crate) struct OpenWork {
    /// The open ones come first, in rank order.
    items: Vec<Item>,
    open: usize,
    places: HashMap<Key, usize>,
    children: HashMap<Key, Vec<usize>>,
}

impl OpenWork {
    pub fn load(tx: &Reader, project: &ProjectKey, rules: &BlockerRules) -> Result<Self> {
        let mut items = items::load(tx, Selection::Open(project))?;
        let (open, mut children) = (items.len(), HashMap::<Key, Vec<usize>>::new());
        for (place, item) in items.iter().enumerate() {
            item.parent
                .iter()
                .for_each(|parent| children.entry(parent.clone()).or_default().push(place));
        }
        let mut places = HashMap::with_capacity(open);
        let mut followed = 0;
        while followed < items.len() {
            places.extend(
                items[followed..]
                    .iter()
                    .map(|item| item.key.clone())
                    .zip(followed..),
            );
            let related = items[followed..].iter().flat_map(|item| {
                item.parent.iter().chain(
                    rules
                        .blocking_links(item)
                        .map(|link| &link.key)
                        .filter(|_| item.category().is_open()),
                )
            });
            let missing: HashSet<Key> = related
                .filter(|key| !places.contains_key(*key))
                .cloned()
                .collect();
            followed = items.len();
            items.extend(tx.items(&Vec::from_iter(missing))?);
        }
        Ok(Self {
            items,
            open,
            places,
            children,
        })
    }

    /// In rank order.
    pub fn open(&self) -> &[Item] {
        &self.items[..self.open]
    }

    fn ranked(&self, places: impl Iterator<Item = usize>) -> Vec<&Item> {
        ranked(places.map(|place| &self.items[place]))
    }
}

impl Lookup for OpenWork {
    fn items(&self, keys: &[Key]) -> Result<Vec<Item>> {
        Ok(self
            .ranked(keys.iter().filter_map(|key| self.places.get(key)).copied())
            .into_iter()
            .cloned()
            .collect())
    }

    fn open_children(&self, parents: &[Key]) -> Result<Vec<Key>> {
        let places = parents
            .iter()
            .filter_map(|parent| self.children.get(parent))
            .flatten();
        Ok(self
            .ranked(places.copied())
            .into_iter()
            .filter(|child| !child.is_record())
            .map(|child| child.key.clone())
            .collect())
    }
}

/// The unfinished items below one, nearest first.
pub(crate) fn open_descendants(among: &impl Lookup, key: &Key) -> Result<Vec<Key>> {
    let mut found = Vec::new();
    let mut generation = vec![key.clone()];
    while !generation.is_empty() {
        generation = among.open_children(&generation)?;
        // An import may have brought in a loop of parents, which can only lead back to the start.
        generation.retain(|child| child != key);
        found.extend_from_slice(&generation);
    }
    Ok(found)
}

fn ranked<'a>(items: impl Iterator<Item = &'a Item>) -> Vec<&'a Item> {
    let mut found: Vec<&Item> = items.collect();
    found.sort_by_key(|item| item.place());
    found.dedup_by_key(|item| &item.key);
    found
}
