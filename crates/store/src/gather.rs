//! Reading a large part of a team's work quickly: each item once, and no more of its history than is needed.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashMap;
use jiff::Timestamp;
use jiff::civil::Date;
use scrumline_core::team::BoardId;
use scrumline_core::{Comment, History, Key, ProjectKey, Result, ShortHistory, SprintId};

use crate::db::batches::{among, each_by_id};
use crate::db::{Dialect, Reader, damaged, params, placeholders};
use crate::items::id::ItemId;
use crate::items::select;
use crate::team_work::{TeamWork, id_and_key, key_range};
use crate::{events, short_histories};

const IN_A_RELEASE: &str = "releases <> '[]' AND visibility <> 'gone'";

/// Which items to read. The first three may find anyone's, and the rest find only the team's.
#[derive(Debug, Clone, Copy)]
pub enum Part<'a> {
    Keys(&'a [Key]),
    ChildrenOf(&'a [Key]),
    SubtasksOf(&'a [Key]),
    EverInSprints(&'a [SprintId]),
    /// Enough of that to tell who had work in each of the sprints at a time, and who comes first by rank.
    HoldersInSprints(&'a [SprintId], Timestamp),
    FinishedAfter(Timestamp),
    UpdatedAfter(Timestamp),
    Open,
    /// Open, and either with a due date or of one of these types. It may give other open items too.
    OpenAndDueOrOfType(&'a [String]),
    /// Open, and in progress now or before.
    Started,
    InProgress,
}

/// Whose events to read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    /// Enough to rewind each item as far as this time: one that has not changed since gets no events.
    BackTo(Timestamp),
    Full,
}

/// The items that name a release.
#[derive(Debug, Clone, Default)]
pub struct Release {
    pub has_open_work: bool,
    /// The values of `items.releases` that name it.
    lists: Vec<String>,
}

/// What one round found.
pub struct Gathered {
    pub own: Vec<History>,
    /// Not the team's. They come with all their events.
    pub others: Vec<History>,
}

/// Reads in rounds. An item keeps the depth of the first round that finds it.
pub struct Gathering<'a> {
    tx: &'a Reader,
    work: Arc<TeamWork>,
    /// Both in order.
    with_history: Vec<ItemId>,
    with_short_history: Vec<ItemId>,
}

#[derive(Default)]
struct Ids {
    own: Vec<ItemId>,
    others: Vec<ItemId>,
}

impl<'a> Gathering<'a> {
    pub fn new(tx: &'a Reader, work: Arc<TeamWork>) -> Self {
        Self {
            tx,
            work,
            with_history: Vec::new(),
            with_short_history: Vec::new(),
        }
    }

    /// Those of `parts` that no earlier round gave, items that are gone from their source included.
    pub fn histories(&mut self, parts: &[Part], depth: Depth) -> Result<Gathered> {
        let ids = self.ids(parts)?;
        Ok(Gathered {
            own: self.load(ids.own, depth)?,
            others: self.load(ids.others, Depth::Full)?,
        })
    }

    /// Likewise, but only those that are not the team's.
    pub fn others(&mut self, parts: &[Part]) -> Result<Vec<History>> {
        let ids = self.ids(parts)?;
        self.load(ids.others, Depth::Full)
    }

    /// The team's own among `parts` that no earlier round gave.
    pub fn short_histories(&mut self, parts: &[Part]) -> Result<Vec<ShortHistory>> {
        let ids = self.ids(parts)?;
        short_histories::load(self.tx, &unread(ids.own, &mut self.with_short_history))
    }

    fn load(&mut self, ids: Vec<ItemId>, depth: Depth) -> Result<Vec<History>> {
        let ids = unread(ids, &mut self.with_history);
        let items = among(&ids, |list, params| {
            select(self.tx, &format!("id IN ({list})"), params)
        })?;
        let (resting, changed): (Vec<_>, Vec<_>) = items
            .into_iter()
            .partition(|(_, item)| matches!(depth, Depth::BackTo(time) if item.updated <= time));
        let mut histories = events::attach(self.tx, changed)?;
        histories.extend(resting.into_iter().map(|(_, item)| History {
            item,
            events: Vec::new(),
        }));
        Ok(histories)
    }

    fn ids(&self, parts: &[Part]) -> Result<Ids> {
        let tx = self.tx;
        let work = &self.work;
        let find = |keys: &[Key], column: &str, and: &str| {
            among(keys, |list, params| {
                let sql = format!("SELECT id, key FROM items WHERE {column} IN ({list}) {and}");
                tx.query(&sql, params, id_and_key)
            })
        };
        let mut ids = Ids::default();
        let mut named = Vec::new();
        for part in parts {
            match *part {
                Part::Keys(keys) => named.extend(find(keys, "key", "")?),
                Part::ChildrenOf(keys) => named.extend(find(keys, "parent", "")?),
                Part::SubtasksOf(keys) => {
                    named.extend(find(keys, "parent", "AND level = 'subtask'")?)
                }
                Part::EverInSprints(sprints) => ids.own.extend(work.ever_in(tx, sprints)?),
                Part::HoldersInSprints(sprints, time) => {
                    let all = work.ever_in(tx, sprints)?;
                    ids.own.extend(one_for_each_holder(tx, all, time)?)
                }
                Part::FinishedAfter(time) => ids.own.extend(work.finished_after(tx, time)?),
                Part::UpdatedAfter(time) => {
                    ids.own
                        .extend(work.items(tx, "updated_at > $1", &params![time])?)
                }
                Part::Open => ids.own.extend(work.open(tx, "", &[])?),
                Part::OpenAndDueOrOfType(types) => {
                    let or_of_type = (!types.is_empty())
                        .then(|| format!("OR type IN ({})", placeholders(1, types.len())));
                    let condition =
                        format!("AND (due IS NOT NULL {})", or_of_type.unwrap_or_default());
                    ids.own.extend(work.open(tx, &condition, types)?)
                }
                Part::Started => {
                    ids.own
                        .extend(work.open(tx, "AND started_at IS NOT NULL", &[])?)
                }
                Part::InProgress => {
                    ids.own
                        .extend(work.open(tx, "AND category = 'in_progress'", &[])?)
                }
            }
        }
        let own = work.among(tx, named.iter().map(|(_, key)| key))?;
        for (id, key) in named {
            if own.contains(&key) {
                ids.own.push(id);
            } else {
                ids.others.push(id);
            }
        }
        Ok(ids)
    }
}

/// Of the items that have the same assignee and sprints, the first by rank stands for all. None can stand for a
/// sub-task, whose sprints are its parent's, or for an item that has changed since `time`.
fn one_for_each_holder(tx: &Reader, mut ids: Vec<ItemId>, time: Timestamp) -> Result<Vec<ItemId>> {
    let mut apart = Vec::new();
    let mut firsts: HashMap<String, (String, i64, ItemId)> = HashMap::default();
    let columns = format!(
        "CASE WHEN level <> 'subtask' AND visibility <> 'gone' AND updated_at <= {}
         THEN project || sprints || COALESCE(assignee, '') ELSE '' END, rank, number FROM items",
        time.as_millisecond()
    );
    ids.sort_unstable();
    ids.dedup();
    each_by_id(tx, "id", &columns, &ids, |id, row| {
        let (likeness, rank, number) = (row.take_str()?, row.take_str()?, row.take()?);
        let is_first = |first: &(String, i64, _)| (rank, number) < (&first.0, first.1);
        if likeness.is_empty() {
            apart.push(id);
        } else if firsts.get(likeness).is_none_or(is_first) {
            firsts.insert(likeness.to_owned(), (rank.to_owned(), number, id));
        }
        Ok(())
    })?;
    apart.extend(firsts.into_values().map(|(.., id)| id));
    Ok(apart)
}

/// In order, which is also how they lie on disk. They are then added to `seen`.
fn unread(mut ids: Vec<ItemId>, seen: &mut Vec<ItemId>) -> Vec<ItemId> {
    ids.sort_unstable();
    ids.dedup();
    ids.retain(|id| seen.binary_search(id).is_err());
    seen.extend(&ids);
    seen.sort();
    ids
}

/// What a board's filter finds in one project, whether or not we hold it.
pub fn listed_in(tx: &Reader, board: BoardId, project: &ProjectKey) -> Result<Vec<Key>> {
    tx.query(
        "SELECT key FROM board_items WHERE board_id = $1 AND project = $2",
        &params![board.0, project],
        |row| row.take(),
    )
}

/// The items that we do not hold, and that lie under one of a project's.
pub fn glimpsed_under(tx: &Reader, project: &ProjectKey) -> Result<Vec<Key>> {
    let [first, beyond] = key_range(project);
    tx.query(
        "SELECT key FROM glimpses WHERE parent > $1 AND parent < $2
         AND NOT EXISTS (SELECT 1 FROM items WHERE items.key = glimpses.key)",
        &params![first, beyond],
        |row| row.take(),
    )
}

/// A project's open stories, tasks and bugs, whoever's they are.
pub fn open_work(tx: &Reader, project: &ProjectKey) -> Result<Vec<Key>> {
    open_at(tx, project, "standard")
}

/// A project's open Epics and Features, whoever's they are.
pub fn open_epics(tx: &Reader, project: &ProjectKey) -> Result<Vec<Key>> {
    open_at(tx, project, "epic")
}

fn open_at(tx: &Reader, project: &ProjectKey, level: &'static str) -> Result<Vec<Key>> {
    let sql = format!(
        "SELECT number FROM items
         WHERE project = $1 AND finished_at IS NULL AND level = '{level}' AND visibility <> 'gone'"
    );
    tx.query(&sql, &params![project], |row| {
        Ok(Key::new(project, row.take::<i64>()? as u32))
    })
}

/// Each release that any item names.
pub fn releases(tx: &Reader, project: &ProjectKey) -> Result<BTreeMap<String, Release>> {
    let lists = |sql: &str| {
        tx.query(sql, &params![project], |row| row.take::<String>())
            .map(BTreeSet::from_iter)
    };
    let from = format!("FROM items WHERE project = $1 AND {IN_A_RELEASE}");
    let all = lists(&match tx.dialect() {
        // It leaps from one list to the next in their index, so finished items cost nothing each.
        Dialect::Sqlite => format!(
            "WITH RECURSIVE lists (list) AS (
                SELECT '' UNION ALL
                SELECT (SELECT releases {from} AND releases > list ORDER BY releases LIMIT 1) FROM lists WHERE list IS NOT NULL
             ) SELECT list FROM lists WHERE list <> ''"
        ),
        Dialect::Postgres => format!("SELECT DISTINCT releases {from}"),
    })?;
    // Adding nothing to the list keeps the planner from walking through that index for these.
    let open = lists(
        "SELECT DISTINCT releases || '' FROM items
         WHERE project = $1 AND finished_at IS NULL AND releases || '' <> '[]' AND visibility <> 'gone'",
    )?;
    let mut releases: BTreeMap<String, Release> = BTreeMap::new();
    for list in all {
        let names: BTreeSet<String> = serde_json::from_str(&list).map_err(damaged)?;
        for name in names {
            let release = releases.entry(name).or_default();
            release.has_open_work |= open.contains(&list);
            release.lists.push(list.clone());
        }
    }
    Ok(releases)
}

/// For each release, the latest due date of the items that name it and are not removed, and whose it is.
pub fn latest_dues(tx: &Reader, project: &ProjectKey) -> Result<BTreeMap<String, (Date, Key)>> {
    let mut latest = BTreeMap::new();
    let sql = format!(
        "SELECT releases, due, key FROM items
         WHERE project = $1 AND {IN_A_RELEASE} AND due IS NOT NULL AND category <> 'removed' ORDER BY due, id DESC"
    );
    tx.each(&sql, &params![project], |row| {
        let (names, due): (Vec<String>, (Date, Key)) =
            (row.take_json()?, (row.take()?, row.take()?));
        latest.extend(names.into_iter().map(|name| (name, due.clone())));
        Ok(())
    })?;
    Ok(latest)
}

pub fn members(tx: &Reader, project: &ProjectKey, release: &Release) -> Result<Vec<Key>> {
    among(&release.lists, |list, params| {
        let last = params.len() + 1;
        let sql = format!(
            "SELECT key FROM items WHERE releases IN ({list}) AND project = ${last} AND {IN_A_RELEASE}"
        );
        tx.query(&sql, &[params, &params![project]].concat(), |row| {
            row.take()
        })
    })
}

/// The comments that were made on these items after `since` and up to `until`.
pub fn comments(
    tx: &Reader,
    keys: &[Key],
    since: Timestamp,
    until: Timestamp,
) -> Result<Vec<(Key, Comment)>> {
    among(keys, |list, params| {
        let sql = format!(
            "SELECT key, at, author, text FROM items JOIN comments ON item_id = items.id
             WHERE key IN ({list}) AND at > {} AND at <= {}",
            since.as_millisecond(),
            until.as_millisecond()
        );
        tx.query(&sql, params, |row| {
            Ok((
                row.take()?,
                Comment {
                    at: row.take()?,
                    author: row.take_json()?,
                    text: row.take()?,
                },
            ))
        })
    })
}
