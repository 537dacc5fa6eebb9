//! Reading a large part of a project quickly: each item once, and no more of its history than is needed.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use jiff::Timestamp;
use scrumline_core::{Actor, Comment, Event, History, Key, ProjectKey, Result, SprintId, text};

use crate::db::{Param, Reader, params};
use crate::events;
use crate::items::row::ItemId;
use crate::items::{among, select};

/// The kinds of change that say where an item stood, what it weighed and whether it was blocked.
const OUTLINE: &str = "'state', 'sprints', 'points', 'type', 'flagged', 'unflagged', 'labels', 'linked', 'unlinked'";

/// Which of a project's items to read.
#[derive(Debug, Clone, Copy)]
pub enum Part<'a> {
    Keys(&'a [Key]),
    ChildrenOf(&'a [Key]),
    EverInSprints(&'a [SprintId]),
    FinishedAfter(Timestamp),
    UpdatedAfter(Timestamp),
    Open,
    /// Open, and either changed after this time, or ever started or moved out of its first state.
    OpenAndStirred(Timestamp),
}

/// How much of an item's history to read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    /// No events.
    Bare,
    /// Enough to rewind it as far as this time, and from before that only what sprint and flow figures go by.
    /// It does not say who did anything.
    Outline(Timestamp),
    Full,
}

/// Reads in rounds. An item keeps the depth of the first round that finds it.
pub struct Gathering<'a> {
    tx: &'a Reader,
    project: &'a ProjectKey,
    seen: HashSet<ItemId>,
}

impl<'a> Gathering<'a> {
    pub fn new(tx: &'a Reader, project: &'a ProjectKey) -> Self {
        Self { tx, project, seen: HashSet::new() }
    }

    /// The items of `parts` that no earlier round gave, those that are gone from their source included.
    pub fn read(&mut self, parts: &[Part], depth: Depth) -> Result<Vec<History>> {
        let mut ids = Vec::new();
        for part in parts {
            ids.extend(self.ids(*part)?);
        }
        ids.retain(|id| self.seen.insert(*id));
        // In the order that they lie on disk.
        ids.sort_unstable();
        let items = among(&ids, |list, params| select(self.tx, &format!("id IN ({list})"), params))?;
        let mut events = match depth {
            Depth::Full => return events::attach(self.tx, items),
            Depth::Outline(from) => self.outlines(&ids, from)?,
            Depth::Bare => HashMap::new(),
        };
        Ok(items
            .into_iter()
            .map(|(id, item)| History { item, events: events.remove(&id).unwrap_or_default() })
            .collect())
    }

    fn ids(&self, part: Part) -> Result<Vec<ItemId>> {
        let query = |sql: &str, params: &[Param]| self.tx.query(sql, params, |row| row.take());
        let items =
            |condition: &str, params: &[Param]| query(&format!("SELECT id FROM items WHERE {condition}"), params);
        let project = self.project;
        match part {
            Part::Keys(keys) => among(keys, |list, params| items(&format!("key IN ({list})"), params)),
            Part::ChildrenOf(keys) => among(keys, |list, params| items(&format!("parent IN ({list})"), params)),
            Part::EverInSprints([]) => Ok(Vec::new()),
            Part::EverInSprints(sprints) => query(
                &format!(
                    "SELECT item_id FROM sprint_items WHERE project = $1 AND sprint_id IN ({})",
                    text::list(sprints)
                ),
                &params![project],
            ),
            Part::FinishedAfter(time) => items("project = $1 AND finished_at > $2", &params![project, time]),
            Part::UpdatedAfter(time) => items("project = $1 AND updated_at > $2", &params![project, time]),
            Part::Open => items("project = $1 AND finished_at IS NULL", &params![project]),
            Part::OpenAndStirred(time) => items(
                "project = $1 AND finished_at IS NULL
                 AND (updated_at > $2 OR started_at IS NOT NULL OR state_since <> created_at)",
                &params![project, time],
            ),
        }
    }

    fn outlines(&self, ids: &[ItemId], from: Timestamp) -> Result<HashMap<ItemId, Vec<Event>>> {
        let mut found: HashMap<ItemId, Vec<Event>> = HashMap::with_capacity(ids.len());
        among(ids, |list, params| {
            let sql = format!(
                "SELECT item_id, at, change FROM events WHERE item_id IN ({list})
                 AND (kind IN ({OUTLINE}) OR at > {}) ORDER BY item_id, id",
                from.as_millisecond()
            );
            self.tx.query(&sql, params, |row| {
                let events = found.entry(row.take()?).or_default();
                events.push(Event { at: row.take()?, actor: Actor::person(""), change: row.take_json()? });
                Ok(())
            })
        })?;
        Ok(found)
    }
}

/// Every item that has a child.
pub fn parents(tx: &Reader) -> Result<Vec<Key>> {
    tx.query("SELECT DISTINCT parent FROM items WHERE parent IS NOT NULL", &[], |row| row.take())
}

/// The items of each release that any item names.
pub fn releases(tx: &Reader, project: &ProjectKey) -> Result<BTreeMap<String, Vec<Key>>> {
    let mut releases: BTreeMap<String, Vec<Key>> = BTreeMap::new();
    let sql = "SELECT key, releases FROM items WHERE project = $1 AND releases <> '[]' AND visibility <> 'gone'";
    tx.each(sql, &params![project], |row| {
        let key: Key = row.take()?;
        for name in row.take_json::<BTreeSet<String>>()? {
            releases.entry(name).or_default().push(key.clone());
        }
        Ok(())
    })?;
    Ok(releases)
}

/// The comments that were made on these items after `since` and up to `until`.
pub fn comments(tx: &Reader, keys: &[Key], since: Timestamp, until: Timestamp) -> Result<Vec<(Key, Comment)>> {
    among(keys, |list, params| {
        let sql = format!(
            "SELECT key, at, author, text FROM items JOIN comments ON item_id = items.id
             WHERE key IN ({list}) AND at > {} AND at <= {}",
            since.as_millisecond(),
            until.as_millisecond()
        );
        tx.query(&sql, params, |row| {
            Ok((row.take()?, Comment { at: row.take()?, author: row.take_json()?, text: row.take()? }))
        })
    })
}
