//! The one place where an [`ItemQuery`] becomes SQL.

use scrumline_core::{
    ActorKind, Category, Item, ItemQuery, Key, ProjectKey, Result, Sprint, SprintChoice, State,
    text,
};

use super::select::select;
use crate::db::{Json, Param, Reader, ToParam};
use crate::work::Work;
use crate::{names, sprints};

/// No title is longer.
const LONGEST_WORDS: usize = 500;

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
    let mut conditions = Conditions::of(tx, work.into(), query)?;
    if let Some(state) = window.state {
        conditions.and("category = ?", Param::of(state.category));
        conditions.and("state = ?", Param::of(&state.name));
    }
    let order = match window.order {
        Order::Rank => "rank, number",
        Order::LatestFinished => "finished_at DESC, number",
        Order::Newest => "number DESC",
    };
    let most = conditions.bind(Param::of(window.most));
    let skip = conditions.bind(Param::of(window.skip));
    // Sorting ids alone spares reading whole rows that are then left out.
    let ids = format!(
        "SELECT id FROM items WHERE {} ORDER BY {order} LIMIT {most} OFFSET {skip}",
        conditions.sql
    );
    let found = select(
        tx,
        &format!("id IN ({ids}) ORDER BY {order}"),
        &conditions.params,
    )?;
    Ok(found.into_iter().map(|(_, item)| item).collect())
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
    let mut conditions = Conditions::of(tx, work.into(), query)?;
    let most = conditions.bind(Param::of(most));
    let sql = format!(
        "SELECT COUNT(*) FROM (SELECT 1 FROM items WHERE {} LIMIT {most}) AS found",
        conditions.sql
    );
    Ok(tx.number(&sql, &conditions.params)? as usize)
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

/// A `WHERE` clause whose `$1` is the project.
struct Conditions<'a> {
    sql: String,
    params: Vec<Param<'a>>,
}

impl<'a> Conditions<'a> {
    fn of(tx: &Reader, work: Work<'a>, query: &'a ItemQuery) -> Result<Self> {
        let project = work.project;
        let mut all = Self {
            sql: "project = $1 AND visibility <> 'gone'".to_owned(),
            params: vec![project.to_param()],
        };
        all.sql += &work.and_is_teams();
        if !query.reaches_finished() {
            all.sql += " AND finished_at IS NULL";
        }
        if let Some(time) = query.finished_after {
            all.and("finished_at > ?", Param::of(time));
        }
        if let Some(stage) = query.progress {
            let category = Category::from(stage);
            all.and("category = ?", Param::of(category));
            if category.is_finished() {
                // The index of finished items holds only these.
                all.sql += " AND finished_at IS NOT NULL";
            }
        }
        if let Some(name) = &query.state {
            all.and_named("state", name.trim());
        }
        if let Some(name) = &query.item_type {
            all.and_named("type", name.trim());
        }
        if query.without_epics {
            all.sql += " AND level <> 'epic'";
        }
        if let Some(name) = &query.assignee {
            all.and_holding("assignee", &format!("{{\"name\":{}", Json(name.trim())));
        }
        if let Some(holder) = query.held_by {
            let kind = Json(ActorKind::from(holder));
            all.and_holding("assignee", &format!("\"kind\":{kind}"));
        }
        if let Some(label) = &query.label {
            all.and_holding("labels", &Json(label.trim()).to_string());
        }
        if let Some(parent) = &query.parent {
            all.and("parent = ?", parent.to_param());
        }
        if let Some(sprint) = &query.sprint {
            all.and_in_sprint(tx, work, sprint)?;
        }
        if let Some(release) = &query.release {
            all.and_in_release(release);
        }
        if let Some(words) = &query.words {
            match words.parse::<Key>() {
                Ok(key) if key.is_in(project) => all.and("key = ?", Param::of(key)),
                _ => all.and_holding("title", &text::shorten(words, LONGEST_WORDS)),
            }
        }
        Ok(all)
    }

    fn and_in_sprint(&mut self, tx: &Reader, work: Work, choice: &SprintChoice) -> Result<()> {
        let (test, ids) = match choice {
            SprintChoice::Any => return Ok(()),
            SprintChoice::Id(id) => ("IN", vec![*id]),
            SprintChoice::Named(name) => {
                let sprints = work.sprints(tx)?;
                let found = Sprint::named(&sprints, name)?;
                // Each of the project's teams may have a sprint of that name.
                let is_of_all = work.team.is_none() && text::same_name(&found.name, name);
                let meant = sprints.iter().filter(|sprint| {
                    sprint.id == found.id || (is_of_all && sprint.name == found.name)
                });
                ("IN", meant.map(|sprint| sprint.id).collect())
            }
            SprintChoice::Unplanned => {
                let sprints = sprints::unclosed(tx, work.project)?;
                ("NOT IN", sprints.iter().map(|sprint| sprint.id).collect())
            }
        };
        if !ids.is_empty() {
            self.sql += &format!(
                " AND id {test} (SELECT item_id FROM sprint_items
                    WHERE project = $1 AND sprint_id IN ({}) AND present = 1)",
                text::list(ids)
            );
        }
        Ok(())
    }

    /// As readiness counts it: an item that names no release is in that of the Epic above it.
    fn and_in_release(&mut self, name: &str) {
        let (names_it, pattern) = holding("releases", &Json(name).to_string());
        let condition = format!(
            "key IN (WITH RECURSIVE held (key, level) AS (
                SELECT key, level FROM items WHERE project = $1 AND releases <> '[]' AND {names_it}
                UNION SELECT child.key, child.level FROM held JOIN items AS child ON child.parent = held.key
                WHERE held.level = 'epic' AND child.releases = '[]') SELECT key FROM held)"
        );
        self.and(&condition, pattern);
    }

    fn and_named(&mut self, column: &str, name: &str) {
        let condition = format!("{} = ?", names::folded(column, name));
        self.and(&condition, Param::of(text::folded(name)));
    }

    fn and_holding(&mut self, column: &str, sought: &str) {
        let (condition, pattern) = holding(column, sought);
        self.and(&condition, pattern);
    }

    /// `param` takes the place of the `?` in `condition`.
    fn and(&mut self, condition: &str, param: Param<'a>) {
        let condition = condition.replace('?', &self.bind(param));
        self.sql += &format!(" AND {condition}");
    }

    fn bind(&mut self, param: Param<'a>) -> String {
        self.params.push(param);
        format!("${}", self.params.len())
    }
}

/// The condition that a column holds `sought` in any letter case, and the pattern for its `?`.
fn holding(column: &str, sought: &str) -> (String, Param<'static>) {
    let escaped = text::folded(sought)
        .replace('!', "!!")
        .replace('%', "!%")
        .replace('_', "!_");
    (
        format!("{} LIKE ? ESCAPE '!'", names::folded(column, sought)),
        Param::of(format!("%{escaped}%")),
    )
}
