//! An item as a row of `items`, and the rows derived from it.

use scrumline_core::{History, Item, ItemType, Milestones, Priority, Result, State, text};

use super::id::ItemId;
use super::values::Tally;
use crate::db::{Json, Param, Row, ToParam, Writer, params};
use crate::short_histories;

pub(crate) const COLUMNS: &str = "key, type, level, title, state, category, priority, urgency, points, rank, assignee, parent, \
    labels, due, deferred_until, releases, sprints, links, flagged, visibility, created_at, updated_at";
const DERIVED: &str = "project, number, started_at, finished_at, state_since, source_id, id";
const WRITTEN: usize = 29;

pub(crate) fn read(row: &mut Row) -> Result<Item> {
    Ok(Item {
        key: row.take()?,
        item_type: ItemType {
            name: row.take()?,
            level: row.take()?,
        },
        title: row.take()?,
        state: State {
            name: row.take()?,
            category: row.take()?,
        },
        priority: Option::zip(row.take()?, row.take()?)
            .map(|(name, urgency)| Priority { name, urgency }),
        points: row.take()?,
        rank: row.take()?,
        assignee: row.take::<Option<Json<_>>>()?.map(|json| json.0),
        parent: row.take()?,
        labels: row.take_json()?,
        due: row.take()?,
        deferred_until: row.take()?,
        releases: row.take_json()?,
        sprints: row.take_json()?,
        links: row.take_json()?,
        flagged: row.take()?,
        visibility: row.take()?,
        created: row.take()?,
        updated: row.take()?,
    })
}

/// What is written for one item. Its events must all be there.
#[derive(Clone, Copy)]
pub(crate) struct ItemRow<'a> {
    pub id: ItemId,
    pub history: &'a History,
    pub source_id: &'a Option<String>,
}

pub(crate) fn insert(tx: &Writer, rows: &[ItemRow]) -> Result<()> {
    tx.insert(
        &format!("items ({COLUMNS}, {DERIVED})"),
        rows.iter().map(|row| row.params()),
    )?;
    short_histories::insert(tx, rows.iter().map(|row| (row.id, row.history)))?;
    let mut tally = Tally::default();
    rows.iter().for_each(|row| tally.add(&row.history.item));
    tally.store(tx)?;
    insert_memberships(tx, rows)
}

/// Sets only the columns that differ, since setting one rewrites every index that holds it.
pub(crate) fn update(tx: &Writer, old: ItemRow, new: ItemRow) -> Result<()> {
    let columns = COLUMNS
        .split(", ")
        .chain(DERIVED.split(", "))
        .zip(new.params())
        .zip(old.params());
    let (names, mut values): (Vec<_>, Vec<_>) = columns
        .filter(|((_, new), old)| new != old)
        .map(|(new, _)| new)
        .unzip();
    if !names.is_empty() {
        let settings = text::list(
            names
                .iter()
                .zip(1..)
                .map(|(name, place)| format!("{name} = ${place}")),
        );
        values.push(Param::of(new.id));
        tx.execute(
            &format!("UPDATE items SET {settings} WHERE id = ${}", values.len()),
            &values,
        )?;
    }
    if names.contains(&"sprints") || old.history.sprints_ever() != new.history.sprints_ever() {
        tx.execute(
            "DELETE FROM sprint_items WHERE item_id = $1",
            &params![new.id],
        )?;
        insert_memberships(tx, &[new])?;
    }
    let mut tally = Tally::default();
    tally.remove(&old.history.item);
    tally.add(&new.history.item);
    tally.store(tx)?;
    short_histories::update(tx, new.id, new.history)
}

fn insert_memberships(tx: &Writer, rows: &[ItemRow]) -> Result<()> {
    let memberships = rows.iter().flat_map(|row| {
        let item = &row.history.item;
        let member = |sprint| {
            params![
                row.id,
                item.key.project(),
                sprint,
                item.sprints.contains(&sprint)
            ]
            .map(Param::into_owned)
        };
        row.history.sprints_ever().into_iter().map(member)
    });
    tx.insert(
        "sprint_items (item_id, project, sprint_id, present)",
        memberships,
    )
}

impl<'a> ItemRow<'a> {
    fn params(self) -> [Param<'a>; WRITTEN] {
        let item = &self.history.item;
        let Milestones {
            started,
            finished,
            state_since,
            ..
        } = self.history.milestones();
        [
            item.key.to_param(),
            item.item_type.name.to_param(),
            item.item_type.level.to_param(),
            item.title.to_param(),
            item.state.name.to_param(),
            item.state.category.to_param(),
            Param::of(item.priority.as_ref().map(|priority| &priority.name)),
            Param::of(item.priority.as_ref().map(|priority| priority.urgency)),
            item.points.to_param(),
            item.rank.to_param(),
            Param::of(item.assignee.as_ref().map(Json)),
            item.parent.to_param(),
            Param::of(Json(&item.labels)),
            item.due.to_param(),
            item.deferred_until.to_param(),
            Param::of(Json(&item.releases)),
            Param::of(Json(&item.sprints)),
            Param::of(Json(&item.links)),
            item.flagged.to_param(),
            item.visibility.to_param(),
            item.created.to_param(),
            item.updated.to_param(),
            Param::of(item.key.project()),
            Param::of(item.key.number()),
            Param::of(started),
            Param::of(finished),
            Param::of(state_since),
            self.source_id.to_param(),
            Param::of(self.id),
        ]
    }
}
