//! Which items are a team's, and which of them it counts as finished.

use std::collections::{BTreeSet, HashSet};

use jiff::Timestamp;
use scrumline_core::team::{BoardId, Counting, Members, Team};
use scrumline_core::{Key, ProjectKey, Result, SprintId, text};

use crate::db::batches::among;
use crate::db::{Param, Reader, Row, ToParam, params, placeholders};
use crate::items::id::ItemId;
use crate::items::{self, Selection};
use crate::sprints;

pub struct TeamWork {
    pub counting: Counting,
    projects: Vec<ProjectKey>,
    /// The board whose filter lists it.
    board: Option<BoardId>,
    /// Its sprints count what they ever held, whether or not the board still lists it.
    owns_sprints: bool,
    /// For a team that is told by its labels, or by its sprints.
    marked: Option<Marked>,
}

/// The items that have a team's label or were ever in its sprints, and all that lies under them.
#[derive(Default)]
struct Marked {
    ids: HashSet<ItemId>,
    keys: HashSet<Key>,
}

impl TeamWork {
    /// `projects` are those of the team's that may be read. Where its board is not known, all of its home is its work.
    pub fn of(
        tx: &Reader,
        team: &Team,
        mut projects: Vec<ProjectKey>,
        counting: Counting,
    ) -> Result<Self> {
        let mut listed_by = None;
        match &team.board {
            Some(board) => match board.members {
                Members::Listed => listed_by = Some(board.id),
                Members::WholeProject => projects.retain(|key| *key == board.project),
                Members::Unknown => projects.retain(|key| *key == team.project.key),
            },
            None if team.missing_board.is_some() => projects.retain(|key| *key == team.project.key),
            None => {}
        }
        let marked = if team.is_only_its_sprints() {
            Some(Marked::in_sprints(tx, team)?)
        } else if team.labels.is_empty() {
            None
        } else {
            Some(Marked::by_label(tx, &projects, team)?)
        };
        Ok(Self {
            counting,
            board: listed_by,
            owns_sprints: team.has_standalone_board(),
            marked,
            projects,
        })
    }

    /// It is less than all of its projects.
    pub fn is_narrowed(&self) -> bool {
        self.board.is_some() || self.marked.is_some()
    }

    pub fn includes(&self, tx: &Reader, key: &Key) -> Result<bool> {
        Ok(!self.among(tx, [key])?.is_empty())
    }

    /// Those of `keys` that are the team's.
    pub fn among<'k>(
        &self,
        tx: &Reader,
        keys: impl IntoIterator<Item = &'k Key>,
    ) -> Result<HashSet<Key>> {
        let could_be = |key: &&Key| {
            self.projects.iter().any(|project| key.is_in(project))
                && self.marked.as_ref().is_none_or(|it| it.keys.contains(key))
        };
        let keys = Vec::from_iter(keys.into_iter().filter(could_be));
        let Some(board) = self.board else {
            return Ok(keys.into_iter().cloned().collect());
        };
        let listed = among(&keys, |list, params| {
            let last = params.len() + 1;
            let sql =
                format!("SELECT key FROM board_items WHERE key IN ({list}) AND board_id = ${last}");
            tx.query(&sql, &[params, &params![board.0]].concat(), |row| {
                row.take()
            })
        })?;
        Ok(listed.into_iter().collect())
    }

    /// The team's items that have a child anywhere, and perhaps other items of its projects.
    pub fn parents(&self, tx: &Reader) -> Result<Vec<Key>> {
        if let Some(board) = self.board {
            let sql = "SELECT key FROM board_items WHERE board_id = $1
                       AND EXISTS (SELECT 1 FROM items WHERE parent = board_items.key)";
            return tx.query(sql, &params![board.0], |row| row.take());
        }
        let mut parents = Vec::new();
        for project in &self.projects {
            let [first, beyond] = key_range(project);
            parents.extend(tx.query(
                "SELECT DISTINCT parent FROM items WHERE parent > $1 AND parent < $2",
                &params![first, beyond],
                |row| row.take::<Key>(),
            )?);
        }
        Ok(parents)
    }

    /// Those of a project's sprints that ever held work with the team's labels. `None` for a team without labels.
    pub fn labelled_sprints(
        &self,
        tx: &Reader,
        project: &ProjectKey,
    ) -> Result<Option<BTreeSet<SprintId>>> {
        let Some(marked) = &self.marked else {
            return Ok(None);
        };
        let held: Vec<(ItemId, SprintId)> = tx.query(
            "SELECT item_id, sprint_id FROM sprint_items WHERE project = $1",
            &params![project],
            |row| Ok((row.take()?, row.take()?)),
        )?;
        let ours = held.into_iter().filter(|(id, _)| marked.ids.contains(id));
        Ok(Some(ours.map(|(_, sprint)| sprint).collect()))
    }

    /// As [`among`](Self::among), to follow a condition on one project's rows of `items`.
    pub(crate) fn and_is_among(&self, project: &ProjectKey) -> String {
        if !self.projects.contains(project)
            || self
                .marked
                .as_ref()
                .is_some_and(|marked| marked.ids.is_empty())
        {
            return " AND FALSE".to_owned();
        }
        let mut condition = String::new();
        if let Some(board) = self.board {
            condition += &format!(
                " AND EXISTS (SELECT 1 FROM board_items WHERE board_id = {board} AND board_items.key = items.key)"
            );
        }
        if let Some(marked) = &self.marked {
            condition += &format!(
                " AND items.id IN ({})",
                text::list(BTreeSet::from_iter(&marked.ids))
            );
        }
        condition
    }

    /// Open as the team counts it, and meeting `condition`, which begins with `AND` unless it is empty, and has `values`.
    pub(crate) fn open(
        &self,
        tx: &Reader,
        condition: &str,
        values: &[String],
    ) -> Result<Vec<ItemId>> {
        let Counting { done, unfinished } = &self.counting;
        let mut is_open = format!("finished_at IS NULL {condition}");
        if !done.is_empty() {
            is_open += &format!(
                " AND state NOT IN ({})",
                placeholders(values.len() + 1, done.len())
            );
        }
        let mut ids = self.items(tx, &is_open, &[as_params(values), as_params(done)].concat())?;
        if !unfinished.is_empty() {
            let states = placeholders(1, unfinished.len());
            let is_held_back = format!("category = 'done' AND state IN ({states})");
            ids.extend(self.items(tx, &is_held_back, &as_params(unfinished))?);
        }
        Ok(ids)
    }

    /// Where a board counts in its own way, any move could have been the finish, so this gives some open items too.
    pub(crate) fn finished_after(&self, tx: &Reader, time: Timestamp) -> Result<Vec<ItemId>> {
        let mut ids = self.items(tx, "finished_at > $1", &params![time])?;
        if !self.counting.is_plain() {
            ids.extend(self.items(tx, "updated_at > $1 AND state_since > $1", &params![time])?);
        }
        Ok(ids)
    }

    pub(crate) fn items(
        &self,
        tx: &Reader,
        condition: &str,
        params: &[Param],
    ) -> Result<Vec<ItemId>> {
        self.select(tx, params, self.board, |project, board| {
            // As a join, the planner can begin with the board or with the condition, whichever finds less.
            let join = board.map(|board| {
                format!("JOIN board_items ON board_items.key = items.key AND board_id = {board}")
            });
            let join = join.unwrap_or_default();
            format!("SELECT id FROM items {join} WHERE items.project = {project} AND {condition}")
        })
    }

    pub(crate) fn ever_in(&self, tx: &Reader, sprints: &[SprintId]) -> Result<Vec<ItemId>> {
        if sprints.is_empty() {
            return Ok(Vec::new());
        }
        let sprints = text::list(sprints);
        let board = self.board.filter(|_| !self.owns_sprints);
        self.select(tx, &[], board, |project, board| {
            let all = format!(
                "SELECT item_id FROM sprint_items WHERE project = {project} AND sprint_id IN ({sprints})"
            );
            let Some(board) = board else { return all };
            // No filter finds an item that is gone. It was the team's if the rest of its sprint is.
            format!(
                "{all} AND EXISTS (SELECT 1 FROM items JOIN board_items ON board_items.key = items.key
                                   WHERE items.id = item_id AND board_id = {board})
                 UNION ALL {all} AND CASE (SELECT visibility FROM items WHERE items.id = item_id)
                 WHEN 'gone' THEN NOT EXISTS (
                     SELECT 1 FROM sprint_items AS rest JOIN items ON items.id = rest.item_id
                     WHERE rest.project = sprint_items.project AND rest.sprint_id = sprint_items.sprint_id
                     AND level = 'standard' AND visibility <> 'gone'
                     AND NOT EXISTS (SELECT 1 FROM board_items WHERE board_id = {board} AND board_items.key = items.key))
                 ELSE FALSE END"
            )
        })
    }

    /// Runs a statement for each project. `write` is given the placeholders of the project and of the board.
    fn select(
        &self,
        tx: &Reader,
        params: &[Param],
        board: Option<BoardId>,
        write: impl Fn(String, Option<String>) -> String,
    ) -> Result<Vec<ItemId>> {
        let sql = write(
            placeholders(params.len() + 1, 1),
            board.map(|_| placeholders(params.len() + 2, 1)),
        );
        let mut ids = Vec::new();
        for project in &self.projects {
            let mut params = params.to_vec();
            params.push(project.to_param());
            params.extend(board.map(|board| Param::of(board.0)));
            ids.extend(tx.query(&sql, &params, |row| row.take::<ItemId>())?);
        }
        if let Some(marked) = &self.marked {
            ids.retain(|id| marked.ids.contains(id));
        }
        Ok(ids)
    }
}

impl Marked {
    fn by_label(tx: &Reader, projects: &[ProjectKey], team: &Team) -> Result<Self> {
        let mut found = Vec::new();
        for project in projects {
            let sql = "SELECT id, key, labels FROM items WHERE project = $1 AND labels <> '[]'";
            tx.each(sql, &params![project], |row| {
                let item = id_and_key(row)?;
                let labels: Vec<String> = row.take_json()?;
                found.extend(team.has_a_label_among(&labels).then_some(item));
                Ok(())
            })?;
        }
        Self::with_all_under(tx, found)
    }

    fn in_sprints(tx: &Reader, team: &Team) -> Result<Self> {
        let project = &team.project.key;
        let sprints = sprints::all(tx, project)?;
        let own = Vec::from_iter(
            sprints
                .iter()
                .filter(|sprint| team.works_in(sprint))
                .map(|sprint| sprint.id),
        );
        let held = items::selected(tx, Selection::EverInSprints(project, &own))?;
        Self::with_all_under(
            tx,
            held.into_iter().map(|(id, item)| (id, item.key)).collect(),
        )
    }

    fn with_all_under(tx: &Reader, mut found: Vec<(ItemId, Key)>) -> Result<Self> {
        let mut marked = Self::default();
        while !found.is_empty() {
            found.retain(|(id, _)| marked.ids.insert(*id));
            let keys = Vec::from_iter(found.into_iter().map(|(_, key)| key));
            found = among(&keys, |list, params| {
                let sql = format!("SELECT id, key FROM items WHERE parent IN ({list})");
                tx.query(&sql, params, id_and_key)
            })?;
            marked.keys.extend(keys);
        }
        Ok(marked)
    }
}

/// The texts between which all of a project's keys sort. The full stop is the character after the hyphen.
pub(crate) fn key_range(project: &ProjectKey) -> [String; 2] {
    ['-', '.'].map(|mark| format!("{project}{mark}"))
}

pub(crate) fn id_and_key(row: &mut Row) -> Result<(ItemId, Key)> {
    Ok((row.take()?, row.take()?))
}

fn as_params(names: &[String]) -> Vec<Param<'_>> {
    names.iter().map(ToParam::to_param).collect()
}
