//! What the board says about whether a team may work on an item.

use std::collections::BTreeMap;

use scrumline_core::scrum::lint::{self, Context, Standing};
use scrumline_core::{Actor, Item, Key, Level, Origin, ProjectKey, Result};
use scrumline_store::{Reader, documents, items, projects};

use super::{Impediment, runs};
use crate::Workspace;
use crate::board::{open_descendants, ready};

/// A team holds its stories under one name, since its agents come and go.
pub(super) fn team_actor(team: &str) -> Actor {
    Actor { name: format!("runner:{team}"), ..Actor::system() }
}

#[derive(Clone, Copy)]
pub(super) struct Readiness<'a> {
    pub tx: &'a Reader,
    pub workspace: &'a Workspace,
    pub project: &'a ProjectKey,
    pub team: &'a str,
}

impl Readiness<'_> {
    /// Unknown items are left out.
    pub fn standings<'k>(self, keys: impl IntoIterator<Item = &'k Key>) -> Result<BTreeMap<Key, Standing>> {
        let mut standings = BTreeMap::new();
        for key in keys {
            if let Some(item) = items::get(self.tx, key)? {
                standings.insert(key.clone(), self.standing(&item)?);
            }
        }
        Ok(standings)
    }

    pub fn standing(self, item: &Item) -> Result<Standing> {
        let (tx, key) = (self.tx, &item.key);
        let unavailable = |why: String| Ok(Standing::Unavailable(why));
        if item.category().is_finished() {
            return Ok(Standing::Finished);
        }
        if projects::get(tx, &key.project())?.is_some_and(|project| project.origin == Origin::Mirror) {
            return unavailable(format!("is Jira's; make a local item of it with `scrumline adopt {key}`"));
        }
        if !key.is_in(self.project) {
            return unavailable(format!("is not in the project {}", self.project));
        }
        if item.item_type.level == Level::Epic {
            return unavailable("groups other work; list its Stories or Tasks".to_owned());
        }
        let parts = items::load(tx, items::Selection::Keys(&open_descendants(tx, key)?))?;
        let team = team_actor(self.team);
        if let Some(holder) =
            [item].into_iter().chain(&parts).filter_map(|it| it.assignee.as_ref()).find(|holder| !holder.is(&team))
        {
            return unavailable(format!("is held by {}", holder.name));
        }
        let waiting = ready::waiting_on(tx, item)?;
        if !waiting.is_empty() {
            return Ok(Standing::Waits(waiting));
        }
        // A flag of the runner's own only shows people that a ruling is wanted.
        let is_our_flag = item.flagged
            && documents::open::<Impediment>(tx, self.project)?.iter().any(|open| open.value.key.as_ref() == Some(key));
        let unflagged = Item { flagged: item.flagged && !is_our_flag, ..item.clone() };
        match ready::obstacle(tx, &unflagged, &self.workspace.settings.blockers)? {
            Some(_) => unavailable("is marked as blocked".to_owned()),
            None => Ok(Standing::Free),
        }
    }

    pub fn lint_context<'k>(self, keys: impl IntoIterator<Item = &'k Key>) -> Result<Context> {
        let rules = |name: &String| {
            self.workspace.repository(name).map(|it| it.merge_rules()).map_err(|error| error.to_string())
        };
        let mut items = self.standings(keys)?;
        // A Story that is worked through its Tasks finishes with the last of them.
        let listed: Vec<Key> = items.keys().cloned().collect();
        for key in &listed {
            if let Some(part) = open_descendants(self.tx, key)?.into_iter().find(|part| listed.contains(part)) {
                items.insert(key.clone(), Standing::Unavailable(format!("includes {part}, which is listed too")));
            }
        }
        for standing in items.values_mut() {
            if let Standing::Waits(keys) = standing {
                *keys = keys.iter().map(|key| self.work_in(key, &listed)).collect::<Result<Vec<_>>>()?.concat();
            }
        }
        Ok(Context {
            now: self.workspace.environment.now(),
            capacity: lint::capacity(&runs::merged_points(&runs::wrapped(self.tx, self.project, Some(self.team))?)),
            items,
            repositories: self.workspace.settings.repositories.keys().map(|name| (name.clone(), rules(name))).collect(),
            pending: runs::pending(self.tx, self.project)?.into_iter().map(|run| run.backlog).collect(),
        })
    }

    /// What has to be done for an item to finish: its open parts, unless it is `listed` as a whole or has none.
    pub fn work_in(self, key: &Key, listed: &[Key]) -> Result<Vec<Key>> {
        let is_committed = runs::pending(self.tx, self.project)?
            .iter()
            .any(|run| run.backlog.stories.iter().any(|story| story.key == *key));
        let parts = if is_committed || listed.contains(key) { Vec::new() } else { open_descendants(self.tx, key)? };
        Ok(if parts.is_empty() { vec![key.clone()] } else { parts })
    }
}
