//! Refuses links and parents that would leave work waiting for itself.
//!
//! An item starts after its blockers finish and its parent may start. It finishes after it
//! starts and its children finish. A loop through these waits can never be worked off.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet, VecDeque};

use scrumline_core::blocker::BlockerRules;
use scrumline_core::{Code, Error, Item, Key, Result};
use scrumline_store::Reader;
use scrumline_store::items::{self, Selection, Upstream};

use super::{Editor, children, ready};

/// Most searches end sooner. On PostgreSQL each step is a round trip, so a longer one reads the rest of its way at once.
const STEPS_BEFORE_READING_AHEAD: usize = 12;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
enum Moment {
    Start(Key),
    Finish(Key),
}

/// What each moment waits for, as far as that has been read ahead.
type Waits = HashMap<Moment, Vec<Moment>>;

impl Editor<'_> {
    pub(super) fn refuse_parent_loop(&self, child: &Key, parent: &Item) -> Result<()> {
        let ancestors = ready::ancestors(self.tx, parent)?;
        let line: Vec<&Key> = [child, &parent.key]
            .into_iter()
            .chain(ancestors.iter().map(|ancestor| &ancestor.key))
            .collect();
        match line.iter().rposition(|key| *key == child) {
            Some(end @ 1..) => Err(cycle("parents, each under the next", &line[..=end])),
            _ => Ok(()),
        }
    }

    /// Call once `new` is stored: the refusal rolls it back.
    pub(super) fn refuse_cycles(&self, old: &Item, new: &Item) -> Result<()> {
        let is_moved = new.parent.is_some() && new.parent != old.parent;
        let rules = &self.workspace.settings.blockers;
        let known = HashSet::<&Key>::from_iter(rules.blocking_links(old).map(|link| &link.key));
        let gained_blocker = rules
            .blocking_links(new)
            .any(|link| !known.contains(&link.key));
        let moments = [
            (is_moved || gained_blocker, Moment::Start(new.key.clone())),
            (is_moved, Moment::Finish(new.key.clone())),
        ];
        for (_, moment) in moments
            .into_iter()
            .filter(|(has_new_wait, _)| *has_new_wait)
        {
            // A loop may pass through a project that the caller may not see.
            if let Some(keys) = self
                .tx
                .seeing_all(|| loop_through(self.tx, &moment, rules))?
            {
                return Err(cycle(
                    "work, each waiting for the next",
                    &keys.iter().collect::<Vec<_>>(),
                ));
            }
        }
        Ok(())
    }
}

fn cycle(of: &str, keys: &[&Key]) -> Error {
    let mut names: Vec<_> = keys.iter().map(ToString::to_string).collect();
    if names.len() > 20 {
        let left_out = format!("({} more)", names.len() - 16);
        names.splice(8..names.len() - 8, [left_out]);
    }
    Error::refused(Code::Cycle, format!("That would make a cycle of {of}: {}", names.join(" → "))).hint(
        "Remove one of those links or parents first. A parent waits for its children, and they wait for its blockers",
    )
}

/// The shortest loop from a moment back to itself, as keys.
fn loop_through(tx: &Reader, origin: &Moment, rules: &BlockerRules) -> Result<Option<Vec<Key>>> {
    let mut reached_from: HashMap<Moment, Moment> = HashMap::new();
    let mut queue = VecDeque::from([origin.clone()]);
    let mut known = Waits::new();
    for step in 0.. {
        let Some(moment) = queue.pop_front() else {
            break;
        };
        if step == STEPS_BEFORE_READING_AHEAD {
            known = origin.read_ahead(tx, rules)?;
        }
        let waits = known.remove(&moment);
        for next in waits.map_or_else(|| moment.waits_for(tx, rules), Ok)? {
            if next == *origin {
                let back = std::iter::successors(Some(&moment), |moment| reached_from.get(moment));
                let mut keys: Vec<Key> = [origin]
                    .into_iter()
                    .chain(back)
                    .map(|moment| moment.key().clone())
                    .collect();
                keys.reverse();
                keys.dedup();
                return Ok(Some(keys));
            }
            if let Entry::Vacant(entry) = reached_from.entry(next.clone()) {
                entry.insert(moment.clone());
                queue.push_back(next);
            }
        }
    }
    Ok(None)
}

impl Moment {
    fn key(&self) -> &Key {
        let (Self::Start(key) | Self::Finish(key)) = self;
        key
    }

    fn waits_for(&self, tx: &Reader, rules: &BlockerRules) -> Result<Vec<Self>> {
        Ok(match self {
            Self::Start(key) => items::get(tx, key)?
                .map(|item| Self::before_start(&item, rules))
                .unwrap_or_default(),
            Self::Finish(key) => Self::before_finish(key, children(tx, key)?),
        })
    }

    fn read_ahead(&self, tx: &Reader, rules: &BlockerRules) -> Result<Waits> {
        let is_finish = matches!(self, Self::Finish(_));
        let Upstream { starts, finishes } = items::upstream(tx, self.key(), is_finish)?;
        let mut families: HashMap<Option<Key>, Vec<Item>> = HashMap::new();
        for child in items::load(tx, Selection::ChildrenOf(&finishes))? {
            families
                .entry(child.parent.clone())
                .or_default()
                .push(child);
        }
        let mut known = Waits::new();
        for key in finishes {
            let children = families.remove(&Some(key.clone())).unwrap_or_default();
            known.insert(
                Self::Finish(key.clone()),
                Self::before_finish(&key, children),
            );
        }
        for item in items::load(tx, Selection::Keys(&starts))? {
            known.insert(
                Self::Start(item.key.clone()),
                Self::before_start(&item, rules),
            );
        }
        Ok(known)
    }

    fn before_start(item: &Item, rules: &BlockerRules) -> Vec<Self> {
        rules
            .blocking_links(item)
            .map(|link| Self::Finish(link.key.clone()))
            .chain(item.parent.clone().map(Self::Start))
            .collect()
    }

    fn before_finish(key: &Key, children: Vec<Item>) -> Vec<Self> {
        children
            .into_iter()
            .map(|child| Self::Finish(child.key))
            .chain([Self::Start(key.clone())])
            .collect()
    }
}
