//! The one place where an [`ItemQuery`] becomes SQL.

use scrumline_core::item_query::{
    Bounds, DueChoice, EpicChoice, PointsChoice, is_none, name_asked_for,
};
use scrumline_core::{
    ActorKind, Category, Code, Error, ItemQuery, Key, ProjectKey, Result, Sprint, SprintChoice,
    SprintId, text,
};

use crate::db::{Json, Param, Reader, ToParam};
use crate::work::Work;
use crate::{names, sprints};

/// No title is longer.
const LONGEST_WORDS: usize = 500;
const MOST_WORDS: usize = 20;

/// A `WHERE` clause whose `$1` is the project.
pub(super) struct Conditions {
    pub sql: String,
    pub params: Vec<Param<'static>>,
}

impl Conditions {
    /// Whatever depends on the day or on a team's rules must have been put in other terms.
    pub fn of(tx: &Reader, work: Work, query: &ItemQuery) -> Result<Self> {
        if query.blocked {
            return Err(unsettled("what is blocked"));
        }
        let mut all = Self {
            sql: "project = $1 AND visibility <> 'gone'".to_owned(),
            params: vec![Param::of(work.project)],
        };
        all.sql += &work.and_is_teams();
        all.and_progress(query);
        all.and_names(query);
        all.and_amounts(query)?;
        all.and_family(query);
        if let Some(sprint) = &query.sprint {
            all.and_in_sprint(tx, work, sprint)?;
        }
        if let Some(words) = &query.words {
            all.and_titled(work.project, words);
        }
        if let Some(keys) = &query.keys {
            let ours = keys.iter().filter(|key| key.is_in(work.project));
            match text::list(ours.map(Key::number)).as_str() {
                "" => all.sql += " AND FALSE",
                numbers => all.sql += &format!(" AND number IN ({numbers})"),
            }
        }
        Ok(all)
    }

    fn and_progress(&mut self, query: &ItemQuery) {
        if !query.reaches_finished() {
            self.sql += " AND finished_at IS NULL";
        }
        if let Some(time) = query.finished_after {
            self.and("finished_at > ?", Param::of(time));
        }
        if let Some(stage) = query.progress {
            let category = Category::from(stage);
            self.and_in_category(category);
            // There is an index of finished items, and one of the others.
            self.sql += if category.is_finished() {
                " AND finished_at IS NOT NULL"
            } else {
                " AND finished_at IS NULL"
            };
        }
        if query.flagged {
            self.sql += " AND flagged = 1";
        }
    }

    /// Some indexes hold one category. SQLite would not use them if it were given as a parameter.
    pub fn and_in_category(&mut self, category: Category) {
        self.sql += &format!(" AND category = '{}'", category.as_str());
    }

    fn and_names(&mut self, query: &ItemQuery) {
        if let Some(name) = &query.state {
            self.and_matching(named("state", name));
        }
        if let Some(name) = &query.item_type {
            self.and_matching(named("type", name));
        }
        if let Some(name) = &query.priority {
            let (mut condition, param) = named("priority", name);
            // A source's priority that is called None means just that.
            if is_none(name) {
                condition = format!("(priority IS NULL OR {condition})");
            }
            self.and(&condition, param);
        }
        match query.assignee.as_deref().map(name_asked_for) {
            None => {}
            Some(None) => self.sql += " AND assignee IS NULL",
            Some(Some(name)) => {
                let start = format!("{{\"name\":{}", Json(name.trim()));
                self.and_matching(holding("assignee", &start));
            }
        }
        if let Some(holder) = query.held_by {
            let kind = Json(ActorKind::from(holder));
            self.and_matching(holding("assignee", &format!("\"kind\":{kind}")));
        }
        match query.label.as_deref().map(name_asked_for) {
            None => {}
            Some(None) => self.sql += " AND labels = '[]'",
            Some(Some(label)) => {
                self.and_matching(holding("labels", &Json(label.trim()).to_string()))
            }
        }
    }

    fn and_amounts(&mut self, query: &ItemQuery) -> Result<()> {
        match query.points {
            None => {}
            Some(PointsChoice::None) => self.sql += " AND points IS NULL",
            Some(PointsChoice::Within(bounds)) => self.and_within("points", bounds),
        }
        match query.due {
            None => {}
            Some(DueChoice::None) => self.sql += " AND due IS NULL",
            Some(DueChoice::Within(bounds)) => self.and_within("due", bounds),
            Some(DueChoice::Overdue | DueChoice::InDays(_)) => {
                return Err(unsettled("what day it is"));
            }
        }
        Ok(())
    }

    fn and_within(&mut self, column: &str, bounds: Bounds<impl ToParam>) {
        self.sql += &format!(" AND {column} IS NOT NULL");
        if let Some(least) = bounds.least {
            self.and(&format!("{column} >= ?"), Param::of(least));
        }
        if let Some(most) = bounds.most {
            self.and(&format!("{column} <= ?"), Param::of(most));
        }
    }

    /// What depends on the items above it.
    fn and_family(&mut self, query: &ItemQuery) {
        if query.without_epics {
            self.sql += " AND level <> 'epic'";
        }
        if let Some(parent) = &query.parent {
            self.and("parent = ?", Param::of(parent));
        }
        match &query.epic {
            None => {}
            Some(EpicChoice::None) => self.and_below_no_epic(),
            Some(EpicChoice::Below(epic)) => {
                let limit = if query.nearest_epic {
                    "WHERE child.level <> 'epic'"
                } else {
                    ""
                };
                let condition = format!(
                    "parent IN (WITH RECURSIVE below (key) AS (SELECT key FROM items WHERE key = ?
                        UNION SELECT child.key FROM below JOIN items AS child ON child.parent = below.key {limit})
                     SELECT key FROM below)"
                );
                self.and(&condition, Param::of(epic));
            }
        }
        match query.release.as_deref().map(name_asked_for) {
            None => {}
            Some(None) => self.and_in_no_release(),
            Some(Some(name)) => self.and_in_release(name),
        }
    }

    /// Most items have no parent or an Epic for one, so only the rest are followed upward.
    fn and_below_no_epic(&mut self) {
        self.sql += " AND (parent IS NULL OR (
            parent NOT IN (SELECT key FROM items WHERE project = $1 AND level = 'epic')
            AND NOT EXISTS (WITH RECURSIVE above (parent, level) AS (
                SELECT near.parent, near.level FROM items AS near WHERE near.key = items.parent
                UNION SELECT far.parent, far.level FROM above JOIN items AS far ON far.key = above.parent)
            SELECT 1 FROM above WHERE level = 'epic')))";
    }

    fn and_in_no_release(&mut self) {
        self.sql += " AND releases = '[]' AND (parent IS NULL OR parent NOT IN (WITH RECURSIVE held (key) AS (
            SELECT key FROM items WHERE project = $1 AND level = 'epic' AND releases <> '[]'
            UNION SELECT child.key FROM held JOIN items AS child ON child.parent = held.key WHERE child.level = 'epic')
            SELECT key FROM held))";
    }

    /// Each word may be anywhere in the title.
    fn and_titled(&mut self, project: &ProjectKey, words: &str) {
        match words.parse::<Key>() {
            Ok(key) if key.is_in(project) => self.and("key = ?", Param::of(key)),
            _ => {
                for word in text::shorten(words, LONGEST_WORDS)
                    .split_whitespace()
                    .take(MOST_WORDS)
                {
                    self.and_matching(holding("title", word));
                }
            }
        }
    }

    fn and_in_sprint(&mut self, tx: &Reader, work: Work, choice: &SprintChoice) -> Result<()> {
        let condition = match choice {
            SprintChoice::Any => return Ok(()),
            SprintChoice::Id(id) => in_any_of(&[*id]),
            SprintChoice::Named(name) => {
                let sprints = work.sprints(tx)?;
                let found = Sprint::named(&sprints, name)?;
                // Each of the project's teams may have a sprint of that name.
                let is_of_all = work.team.is_none() && text::same_name(&found.name, name);
                let meant = sprints.iter().filter(|sprint| {
                    sprint.id == found.id || (is_of_all && sprint.name == found.name)
                });
                in_any_of(&Vec::from_iter(meant.map(|sprint| sprint.id)))
            }
            SprintChoice::Unplanned => format!("NOT {}", in_any_of(&unclosed_sprints(tx, work)?)),
        };
        self.sql += &format!(" AND {condition}");
        Ok(())
    }

    /// What [`SprintChoice::Unplanned`] leaves out.
    pub fn and_planned(&mut self, tx: &Reader, work: Work) -> Result<()> {
        self.sql += &format!(" AND {}", in_any_of(&unclosed_sprints(tx, work)?));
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

    fn and_matching(&mut self, (condition, param): Match) {
        self.and(&condition, param);
    }

    /// `param` takes the place of the `?` in `condition`.
    pub fn and(&mut self, condition: &str, param: Param<'static>) {
        let condition = condition.replace('?', &self.bind(param));
        self.sql += &format!(" AND {condition}");
    }

    pub fn bind(&mut self, param: Param<'static>) -> String {
        self.params.push(param);
        format!("${}", self.params.len())
    }
}

/// A condition, and the value for its `?`.
type Match = (String, Param<'static>);

fn unclosed_sprints(tx: &Reader, work: Work) -> Result<Vec<SprintId>> {
    let sprints = sprints::unclosed(tx, work.project)?;
    Ok(sprints.iter().map(|sprint| sprint.id).collect())
}

fn in_any_of(sprints: &[SprintId]) -> String {
    if sprints.is_empty() {
        return "FALSE".to_owned();
    }
    format!(
        "id IN (SELECT item_id FROM sprint_items WHERE project = $1 AND sprint_id IN ({}) AND present = 1)",
        text::list(sprints)
    )
}

fn unsettled(what: &str) -> Error {
    Error::failed(Code::Internal, format!("The store was asked {what}"))
}

fn named(column: &str, name: &str) -> Match {
    let name = name.trim();
    (
        format!("{} = ?", names::folded(column, name)),
        Param::of(text::folded(name)),
    )
}

/// That a column holds `sought` in any letter case.
fn holding(column: &str, sought: &str) -> Match {
    let escaped = text::folded(sought)
        .replace('!', "!!")
        .replace('%', "!%")
        .replace('_', "!_");
    (
        format!("{} LIKE ? ESCAPE '!'", names::folded(column, sought)),
        Param::of(format!("%{escaped}%")),
    )
}
