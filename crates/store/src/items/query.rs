//! Reading and counting the items that match an [`ItemQuery`].

use scrumline_core::item_query::{Grouping, Sort, SortField};
use scrumline_core::{Item, ItemQuery, ProjectKey, Result, SprintChoice, State};

use super::conditions::Conditions;
use super::select::select;
use super::sketch::{self, Sketch};
use super::values;
use crate::db::{Param, Reader, ToParam};
use crate::work::Work;

/// Which of the matching items to read.
#[derive(Debug, Clone, Copy)]
pub struct Window<'a> {
    /// One of the groups that [`count_by_state`] gives.
    pub state: Option<&'a State>,
    pub order: Order,
    pub skip: usize,
    pub most: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Rank,
    LatestFinished,
    Newest,
    By(Sort),
}

impl Order {
    /// The query's own, or else `usual`.
    pub fn of(query: &ItemQuery, usual: Self) -> Self {
        match query.sort {
            None => usual,
            Some(Sort {
                field: SortField::Rank,
                is_reversed: false,
            }) => Self::Rank,
            Some(sort) => Self::By(sort),
        }
    }

    fn sql(self) -> String {
        let Sort { field, is_reversed } = match self {
            Self::Rank => return "rank, number".to_owned(),
            Self::LatestFinished => return "finished_at DESC, number".to_owned(),
            Self::Newest => return "number DESC".to_owned(),
            Self::By(sort) => sort,
        };
        let way = if is_reversed { "DESC" } else { "ASC" };
        let then_by_rank = |value: &str| format!("{value} {way} NULLS LAST, rank, number");
        match field {
            SortField::Key => format!("number {way}"),
            SortField::Rank => format!("rank {way}, number {way}"),
            SortField::Created => format!("created_at {way}, number {way}"),
            SortField::Updated => format!("updated_at {way}, id {way}"),
            SortField::Points => then_by_rank("points"),
            SortField::Due => then_by_rank("due"),
            SortField::Title => then_by_rank("LOWER(title)"),
            // Its JSON begins with the name.
            SortField::Assignee => then_by_rank("LOWER(assignee)"),
            SortField::Priority => then_by_rank(
                "CASE urgency WHEN 'highest' THEN 0 WHEN 'high' THEN 1 WHEN 'medium' THEN 2 \
                 WHEN 'low' THEN 3 WHEN 'lowest' THEN 4 END",
            ),
            SortField::State => then_by_rank(&format!(
                "CASE category WHEN 'proposed' THEN 0 WHEN 'in_progress' THEN 1 WHEN 'done' THEN 2 ELSE 3 END {way}, state"
            )),
        }
    }
}

impl Window<'_> {
    /// In rank order.
    pub fn first(most: usize) -> Self {
        Self {
            state: None,
            order: Order::Rank,
            skip: 0,
            most,
        }
    }
}

pub fn matching<'a>(
    tx: &Reader,
    work: impl Into<Work<'a>>,
    query: &ItemQuery,
    window: Window,
) -> Result<Vec<Item>> {
    // Sorting ids alone spares reading whole rows that are then left out.
    let (ids, params) = statement(tx, work.into(), query, window, "id")?;
    let found = select(
        tx,
        &format!("id IN ({ids}) ORDER BY {}", window.order.sql()),
        &params,
    )?;
    Ok(found.into_iter().map(|(_, item)| item).collect())
}

/// As [`matching`], with only what grouping them takes.
pub fn sketches(
    tx: &Reader,
    work: Work,
    query: &ItemQuery,
    window: Window,
    by: Grouping,
) -> Result<Vec<Sketch>> {
    let (sql, params) = statement(tx, work, query, window, &sketch::columns(by))?;
    tx.query(&sql, &params, |row| sketch::read(row, work.project, by))
}

fn statement(
    tx: &Reader,
    work: Work,
    query: &ItemQuery,
    window: Window,
    columns: &str,
) -> Result<(String, Vec<Param<'static>>)> {
    let mut conditions = Conditions::of(tx, work, query)?;
    if let Some(state) = window.state {
        conditions.and_in_category(state.category);
        conditions.and("state = ?", Param::of(&state.name));
    }
    let most = conditions.bind(Param::of(window.most));
    let skip = conditions.bind(Param::of(window.skip));
    let sql = format!(
        "SELECT {columns} FROM items WHERE {} ORDER BY {} LIMIT {most} OFFSET {skip}",
        conditions.sql,
        window.order.sql()
    );
    Ok((sql, conditions.params))
}

pub fn count<'a>(tx: &Reader, work: impl Into<Work<'a>>, query: &ItemQuery) -> Result<usize> {
    count_up_to(tx, work, query, usize::MAX)
}

pub fn count_up_to<'a>(
    tx: &Reader,
    work: impl Into<Work<'a>>,
    query: &ItemQuery,
    most: usize,
) -> Result<usize> {
    let work = work.into();
    if let Some(count) = count_from_states(tx, work, query)? {
        return Ok(count.min(most));
    }
    let mut conditions = Conditions::of(tx, work, query)?;
    let most = conditions.bind(Param::of(most));
    let sql = format!(
        "SELECT COUNT(*) FROM (SELECT 1 FROM items WHERE {} LIMIT {most}) AS found",
        conditions.sql
    );
    Ok(tx.number(&sql, &conditions.params)? as usize)
}

/// The longest lists are those with no filter, and the stored count of each state tells their length.
fn count_from_states(tx: &Reader, work: Work, query: &ItemQuery) -> Result<Option<usize>> {
    let unfiltered = ItemQuery {
        all: query.all,
        open: query.open,
        progress: query.progress,
        sort: query.sort,
        sprint: query.sprint.clone().filter(|it| !it.is_one_sprint()),
        ..ItemQuery::default()
    };
    if *query != unfiltered || !work.and_is_teams().is_empty() {
        return Ok(None);
    }
    let total = values::count_in_states(tx, work.project, |category| {
        (category.is_open() || query.reaches_finished())
            && query.progress.is_none_or(|it| category == it.into())
    })?;
    if query.sprint != Some(SprintChoice::Unplanned) {
        return Ok(Some(total));
    }
    let mut planned = Conditions::of(
        tx,
        work,
        &ItemQuery {
            sprint: None,
            ..unfiltered
        },
    )?;
    planned.and_planned(tx, work)?;
    let sql = format!("SELECT COUNT(*) FROM items WHERE {}", planned.sql);
    Ok(Some(
        total.saturating_sub(tx.number(&sql, &planned.params)? as usize),
    ))
}

pub fn count_by_state<'a>(
    tx: &Reader,
    work: impl Into<Work<'a>>,
    query: &ItemQuery,
) -> Result<Vec<(State, usize)>> {
    let conditions = Conditions::of(tx, work.into(), query)?;
    let sql = format!(
        "SELECT state, category, COUNT(*) FROM items WHERE {}
         GROUP BY category, state ORDER BY category, state",
        conditions.sql
    );
    tx.query(&sql, &conditions.params, |row| {
        let state = State {
            name: row.take()?,
            category: row.take()?,
        };
        Ok((state, row.take()?))
    })
}

pub fn is_empty(tx: &Reader, project: &ProjectKey) -> Result<bool> {
    Ok(select(tx, "project = $1 LIMIT 1", &[project.to_param()])?.is_empty())
}
