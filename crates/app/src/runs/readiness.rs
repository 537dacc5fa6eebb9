//! What the board says about whether a team may work on an item.

use std::collections::{BTreeMap, BTreeSet};

use scrumline_core::runs::lint::{Context, Standing};
use scrumline_core::runs::{Backlog, Impediment};
use scrumline_core::{Actor, Item, Key, Level, Origin, ProjectKey, Result, Visibility};
use scrumline_store::{Reader, documents, projects};

use super::stored;
use crate::Workspace;
use crate::backlog::{Lookup, open_descendants, ready};

/// A team holds its stories under one name, since its agents come and go.
pub(super) fn team_actor(team: &str) -> Actor {
    Actor::runner(team)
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
    pub fn standings<'k>(
        self,
        keys: impl IntoIterator<Item = &'k Key>,
    ) -> Result<BTreeMap<Key, Standing>> {
        let keys = Vec::from_iter(keys.into_iter().cloned());
        let impeded = self.impeded()?;
        let standing = |item: Item| Ok((item.key.clone(), self.standing(&item, &impeded)?));
        self.tx.items(&keys)?.into_iter().map(standing).collect()
    }

    /// The runner's stories that wait for a ruling.
    pub fn impeded(self) -> Result<BTreeSet<Key>> {
        Ok(documents::open::<Impediment>(self.tx, self.project)?
            .into_iter()
            .filter(|open| open.value.is_of_a_run())
            .filter_map(|open| open.value.key)
            .collect())
    }

    fn standing(self, item: &Item, impeded: &BTreeSet<Key>) -> Result<Standing> {
        let tx = self.tx;
        let key = &item.key;
        let unavailable = |why: String| Ok(Standing::Unavailable(why));
        if item.category().is_finished() {
            return Ok(Standing::Finished);
        }
        if projects::get(tx, &key.project())?
            .is_some_and(|project| project.origin == Origin::Mirror)
        {
            return unavailable(format!(
                "is mirrored; make a local item of it with `scrumline adopt {key}`"
            ));
        }
        if !key.is_in(self.project) {
            return unavailable(format!("is not in the project {}", self.project));
        }
        self.standing_among(tx, item, impeded)
    }

    /// For an open item of our own local project.
    pub fn standing_among(
        self,
        others: &impl Lookup,
        item: &Item,
        impeded: &BTreeSet<Key>,
    ) -> Result<Standing> {
        let unavailable = |why: String| Ok(Standing::Unavailable(why));
        if item.item_type.level == Level::Epic {
            return unavailable("groups other work; list its Stories or Tasks".to_owned());
        }
        if item.visibility != Visibility::Visible {
            return unavailable("is restricted, so its text and holder are unknown".to_owned());
        }
        let parts = others.items(&open_descendants(others, &item.key)?)?;
        let team = team_actor(self.team);
        if let Some(holder) = [item]
            .into_iter()
            .chain(&parts)
            .filter_map(|it| it.assignee.as_ref())
            .find(|holder| !holder.is(&team))
        {
            return unavailable(format!("is held by {}", holder.name));
        }
        let rules = &self.workspace.settings.blockers;
        let now = self.workspace.environment.now();
        let waiting = ready::waiting_on(others, item, rules)?;
        // A flag of the runner's own only shows people that a ruling is wanted.
        let unflagged = Item {
            flagged: item.flagged && !impeded.contains(&item.key),
            ..item.clone()
        };
        // Before its blockers, since planning those too would not free it.
        Ok(match ready::hold(others, &unflagged, rules, now)? {
            Some(hold) => Standing::Unavailable(hold.reason().to_owned()),
            None if waiting.is_empty() => Standing::Free,
            None => Standing::Waits(waiting.into_iter().map(|wait| wait.key).collect()),
        })
    }

    pub fn lint_context<'k>(self, keys: impl IntoIterator<Item = &'k Key>) -> Result<Context> {
        let rules = |name: &String| {
            self.workspace
                .repository(name)
                .map(|it| it.merge_rules())
                .map_err(|error| error.to_string())
        };
        let mut items = self.standings(keys)?;
        // A Story that is worked through its Tasks finishes with the last of them.
        let listed: BTreeSet<Key> = items.keys().cloned().collect();
        for key in &listed {
            if let Some(part) = open_descendants(self.tx, key)?
                .into_iter()
                .find(|part| listed.contains(part))
            {
                items.insert(
                    key.clone(),
                    Standing::Unavailable(format!("includes {part}, which is listed too")),
                );
            }
        }
        let pending: Vec<Backlog> = stored::pending(self.tx, self.project)?
            .into_iter()
            .map(|run| run.backlog)
            .collect();
        let mut wholes = listed;
        wholes.extend(
            pending
                .iter()
                .flat_map(|backlog| &backlog.stories)
                .map(|story| story.key.clone()),
        );
        for standing in items.values_mut() {
            if let Standing::Waits(keys) = standing {
                *keys = keys
                    .iter()
                    .map(|key| work_in(self.tx, key, &wholes))
                    .collect::<Result<Vec<_>>>()?
                    .concat();
            }
        }
        Ok(Context {
            now: self.workspace.environment.now(),
            capacity: stored::velocity(self.tx, self.project, self.team, None)?.capacity(),
            items,
            repositories: self
                .workspace
                .settings
                .repositories
                .keys()
                .map(|name| (name.clone(), rules(name)))
                .collect(),
            pending,
        })
    }
}

/// What has to be done for an item to finish: its open parts, unless it has none or is among those planned as `wholes`.
pub(super) fn work_in(others: &impl Lookup, key: &Key, wholes: &BTreeSet<Key>) -> Result<Vec<Key>> {
    let parts = if wholes.contains(key) {
        Vec::new()
    } else {
        open_descendants(others, key)?
    };
    Ok(if parts.is_empty() {
        vec![key.clone()]
    } else {
        parts
    })
}
