//! Finds work that may be ready, from indexes. The rules in `core` have the last word.

use jiff::Timestamp;
use scrumline_core::{
    Actor, Category, History, Item, Key, ProjectKey, Relation, Result, SprintId, text, waiting,
};

use crate::db::{Json, Param, Reader, ToParam, params, placeholders};
use crate::items::select;
use crate::work::Work;
use crate::{events, names};

const HAS_CHILD: &str = "EXISTS (SELECT 1 FROM items AS child WHERE child.parent = items.key)";
const HAS_OPEN_CHILD: &str = "EXISTS (SELECT 1 FROM items AS child WHERE child.parent = items.key
    AND child.finished_at IS NULL AND child.level <> 'record' AND child.visibility <> 'gone')";

#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    pub work: Work<'a>,
    /// With none, the whole backlog.
    pub sprints: &'a [SprintId],
    /// With none, anything that does not merely group other work.
    pub item_type: Option<&'a str>,
    /// Only this item's descendants.
    pub within: Option<&'a Key>,
    /// The kinds of link that block.
    pub blocking: &'a [Relation],
    /// Items that are deferred beyond this are left out.
    pub now: Timestamp,
}

/// Unassigned, unstarted items that the stored count does not show to be blocked: the next `most` in rank order `after` one.
pub fn candidates(
    tx: &Reader,
    wanted: Wanted,
    after: Option<&Item>,
    most: usize,
) -> Result<Vec<Item>> {
    let (rank, number) = after.map_or(("", -1), |item| {
        (item.rank.as_str(), i64::from(item.key.number()))
    });
    let (mut sql, mut params) = unheld(wanted, "proposed");
    let next = params.len() + 1;
    sql += &format!(
        " AND (rank, number) > (${next}, ${}) ORDER BY rank, number LIMIT ${}",
        next + 1,
        next + 2
    );
    params.extend(params![rank, number, most]);
    Ok(select(tx, &sql, &params)?
        .into_iter()
        .map(|(_, item)| item)
        .collect())
}

/// As [`candidates`], for started items that have children. In no order.
pub fn started_wholes(tx: &Reader, wanted: Wanted) -> Result<Vec<History>> {
    let (sql, params) = unheld(wanted, "in_progress");
    events::attach(tx, select(tx, &format!("{sql} AND {HAS_CHILD}"), &params)?)
}

/// The category is written out, so that the planner can use a partial index.
fn unheld<'a>(wanted: Wanted<'a>, category: &str) -> (String, Vec<Param<'a>>) {
    let mut params = vec![wanted.work.project.to_param()];
    // A restricted item's assignee is withheld, so it is not known to be free.
    let mut sql = format!(
        "project = $1 AND category = '{category}' AND assignee IS NULL AND visibility = 'visible'"
    );
    sql += &wanted.work.and_is_teams();
    sql += if waiting::is_blocking(&Relation::BlockedBy, wanted.blocking) {
        " AND open_blockers = 0"
    } else {
        // The count is of links that do not block in this project.
        " AND finished_at IS NULL"
    };
    if !wanted.sprints.is_empty() {
        let sprints = text::list(wanted.sprints);
        sql += &format!(
            " AND id IN (SELECT item_id FROM sprint_items WHERE project = $1 AND sprint_id IN ({sprints}) AND present = 1)"
        );
    }
    if let Some(ancestor) = wanted.within {
        params.push(ancestor.to_param());
        sql += " AND key IN (WITH RECURSIVE family (key) AS (
            SELECT key FROM items WHERE parent = $2
            UNION SELECT child.key FROM items AS child JOIN family ON child.parent = family.key) SELECT key FROM family)";
    }
    params.push(Param::of(wanted.now));
    sql += &format!(
        " AND level <> 'record' AND (deferred_until IS NULL OR deferred_until <= ${})",
        params.len()
    );
    match wanted.item_type {
        Some(item_type) => {
            params.push(Param::of(text::folded(item_type)));
            sql += &format!(
                " AND {} = ${}",
                names::folded("type", item_type),
                params.len()
            );
        }
        None => sql += &format!(" AND level <> 'epic' AND NOT {HAS_OPEN_CHILD}"),
    }
    (sql, params)
}

/// The open items that are assigned to one actor, each kind in rank order.
pub struct Held {
    pub started: Vec<History>,
    pub unstarted: Vec<Item>,
}

pub fn held_by(tx: &Reader, work: Work, actor: &Actor) -> Result<Held> {
    let sql = format!(
        "assignee = $1 AND project = $2 AND finished_at IS NULL{}",
        work.and_is_teams()
    );
    let mut open = Vec::new();
    for spelling in names::spellings(tx, actor)? {
        open.extend(select(tx, &sql, &params![Json(&spelling), work.project])?);
    }
    open.sort_by(|(_, a), (_, b)| a.place().cmp(&b.place()));
    let (started, unstarted): (Vec<_>, Vec<_>) = open
        .into_iter()
        .partition(|(_, item)| item.category() == Category::InProgress);
    Ok(Held {
        started: events::attach(tx, started)?,
        unstarted: unstarted.into_iter().map(|(_, item)| item).collect(),
    })
}

/// Open items on which anyone has ever raised or answered an impediment.
pub fn ever_impeded(tx: &Reader, project: &ProjectKey) -> Result<Vec<History>> {
    let sql = "id IN (SELECT item_id FROM events WHERE kind IN ('impeded', 'answered')) AND project = $1 AND finished_at IS NULL";
    events::attach(tx, select(tx, sql, &params![project])?)
}

/// The first `most` started items in these states, less those held under exactly `actor`'s name.
pub fn in_states(
    tx: &Reader,
    work: Work,
    states: &[String],
    actor: &Actor,
    most: usize,
) -> Result<Vec<History>> {
    let actor = Json(actor);
    let params: Vec<_> = params![work.project, most, actor]
        .into_iter()
        .chain(states.iter().map(ToParam::to_param))
        .collect();
    let sql = format!(
        "project = $1 AND category = 'in_progress' AND state IN ({}) AND COALESCE(assignee, '') <> $3{}
         ORDER BY state, id LIMIT $2",
        placeholders(4, states.len()), work.and_is_teams()
    );
    events::attach(tx, select(tx, &sql, &params)?)
}
