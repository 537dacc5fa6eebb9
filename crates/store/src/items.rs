//! Reading items, with or without their events.

mod conditions;
pub(crate) mod id;
mod query;
pub(crate) mod row;
mod select;
mod sketch;
mod upstream;
pub mod values;

use jiff::Timestamp;
use scrumline_core::{History, Item, Key, ProjectKey, Result, SprintId, State, text};

use self::id::ItemId;
use crate::db::batches::{KEYS_AT_ONCE, among};
use crate::db::{Param, Reader, Writer, params};
use crate::events;

pub use self::query::{
    Order, Window, count, count_by_state, count_up_to, is_empty, matching, sketches,
};
pub(crate) use self::select::{at_hand, select};
pub use self::sketch::Sketch;
pub use self::upstream::{Upstream, upstream};

/// Which items to read. Only `Keys` gives items that are gone from their source.
#[derive(Debug, Clone, Copy)]
pub enum Selection<'a> {
    Keys(&'a [Key]),
    All(&'a ProjectKey),
    Open(&'a ProjectKey),
    /// Open, and linked to another item in any way.
    OpenAndLinked(&'a ProjectKey),
    /// Started and still open, or finished after this time.
    UnderWaySince(&'a ProjectKey, Timestamp),
    /// In one of these sprints, now or at any time before.
    EverInSprints(&'a ProjectKey, &'a [SprintId]),
    ChildrenOf(&'a [Key]),
}

pub fn get(tx: &Reader, key: &Key) -> Result<Option<Item>> {
    tx.reach(key)?;
    if let Some(mut found) = at_hand(tx, std::slice::from_ref(key), |_, it| {
        it.history.item.clone()
    }) {
        return Ok(found.pop());
    }
    Ok(select(tx, "key = $1", &params![key])?
        .pop()
        .map(|(_, item)| item))
}

/// In rank order.
pub fn load(tx: &Reader, selection: Selection) -> Result<Vec<Item>> {
    Ok(selected(tx, selection)?
        .into_iter()
        .map(|(_, item)| item)
        .collect())
}

/// Those that were last finished after `from`, and by `to`.
pub fn finished_between(
    tx: &Reader,
    project: &ProjectKey,
    from: Timestamp,
    to: Timestamp,
) -> Result<Vec<Key>> {
    let sql = "SELECT key FROM items WHERE project = $1 AND finished_at > $2 AND finished_at <= $3";
    tx.query(sql, &params![project, from, to], |row| row.take())
}

/// The states that the items of `like`'s project are in: those of its type first, and the commonest first.
pub fn states(tx: &Reader, like: &Item) -> Result<Vec<State>> {
    tx.query(
        "SELECT state, category FROM items WHERE project = $1 GROUP BY state, category
         ORDER BY SUM(CASE WHEN type = $2 THEN 1 ELSE 0 END) DESC, COUNT(*) DESC, state",
        &params![like.key.project(), like.item_type.name],
        |row| {
            Ok(State {
                name: row.take()?,
                category: row.take()?,
            })
        },
    )
}

/// The open ones in rank order, and then those that were finished last.
pub fn epics(
    tx: &Reader,
    project: &ProjectKey,
    most_open: usize,
    most_finished: usize,
) -> Result<Vec<Item>> {
    let read = |rest: &str, most: usize| {
        let condition =
            format!("project = $1 AND level = 'epic' AND visibility <> 'gone' AND {rest} LIMIT $2");
        select(tx, &condition, &params![project, most])
    };
    // Adding nothing to the rank keeps the planner from walking through all open work for the sake of its order.
    let open = read("finished_at IS NULL ORDER BY rank || '', number", most_open)?;
    let finished = read(
        "finished_at IS NOT NULL ORDER BY finished_at DESC, number",
        most_finished,
    )?;
    Ok(open
        .into_iter()
        .chain(finished)
        .map(|(_, item)| item)
        .collect())
}

/// After a migration or a restore.
pub(crate) fn recount_values(tx: &Writer) -> Result<()> {
    let mut tally = values::Tally::default();
    let ids: Vec<ItemId> = tx.query("SELECT id FROM items", &[], |row| row.take())?;
    for ids in ids.chunks(KEYS_AT_ONCE) {
        let some = among(ids, |list, params| {
            select(tx, &format!("id IN ({list})"), params)
        })?;
        some.iter().for_each(|(_, item)| tally.add(item));
    }
    tx.execute("DELETE FROM item_values", &[])?;
    tally.store(tx)
}

/// In rank order.
pub fn histories(tx: &Reader, selection: Selection) -> Result<Vec<History>> {
    if let Selection::Keys(keys) = selection
        && let Some(found) = at_hand(tx, keys, |_, it| it.history.clone())
    {
        return Ok(found);
    }
    events::attach(tx, selected(tx, selection)?)
}

pub(crate) fn selected(tx: &Reader, selection: Selection) -> Result<Vec<(ItemId, Item)>> {
    if let Selection::Keys(keys) = selection {
        keys.iter().try_for_each(|key| tx.reach(key))?;
        if let Some(found) = at_hand(tx, keys, |id, it| (id, it.history.item.clone())) {
            return Ok(found);
        }
    }
    let present = |condition: &str, params: &[Param]| {
        select(tx, &format!("visibility <> 'gone' AND {condition}"), params)
    };
    let open = |condition: &str, project: &ProjectKey| {
        present(
            &format!("project = $1 AND finished_at IS NULL {condition}"),
            &params![project],
        )
    };
    let mut items = match selection {
        Selection::Keys(keys) => among(keys, |list, params| {
            select(tx, &format!("key IN ({list})"), params)
        })?,
        Selection::ChildrenOf(keys) => among(keys, |list, params| {
            present(&format!("parent IN ({list})"), params)
        })?,
        Selection::All(project) => present("project = $1", &params![project])?,
        Selection::Open(project) => open("", project)?,
        Selection::OpenAndLinked(project) => open("AND links <> '[]'", project)?,
        Selection::UnderWaySince(project, time) => {
            let mut items = present("project = $1 AND finished_at > $2", &params![project, time])?;
            items.extend(open("AND started_at IS NOT NULL", project)?);
            items
        }
        Selection::EverInSprints(_, []) => Vec::new(),
        Selection::EverInSprints(project, sprints) => {
            let members = format!(
                "SELECT item_id FROM sprint_items WHERE project = $1 AND sprint_id IN ({})",
                text::list(sprints)
            );
            present(&format!("id IN ({members})"), &params![project])?
        }
    };
    items.sort_by(|(_, a), (_, b)| a.place().cmp(&b.place()));
    items.dedup_by_key(|(id, _)| *id);
    Ok(items)
}
