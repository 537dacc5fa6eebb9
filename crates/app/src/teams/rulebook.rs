//! By whose rules an item is blocked: a team may have `[blockers]` of its own.

use std::collections::HashMap;

use scrumline_core::blocker::BlockerRules;
use scrumline_core::team::Team;
use scrumline_core::{Key, Result};
use scrumline_store::Reader;

use super::directory::Directory;
use crate::{Session, Workspace};

pub(crate) struct Rulebook<'a> {
    usual: &'a BlockerRules,
    teams: Vec<Team>,
    /// Each item's place among `teams`.
    owners: HashMap<Key, usize>,
}

impl<'a> Rulebook<'a> {
    /// An item goes by the `named` team if it is that team's work, and otherwise by its owner.
    pub fn load(
        tx: &Reader,
        workspace: &'a Workspace,
        named: Option<&Team>,
        keys: &[Key],
    ) -> Result<Self> {
        let mut book = Self {
            usual: &workspace.settings.blockers,
            teams: Vec::new(),
            owners: HashMap::new(),
        };
        if !teams_differ(workspace) {
            return Ok(book);
        }
        let directory = Directory::load(tx, workspace)?;
        let mut rest = keys.to_vec();
        if let Some(team) = named {
            for key in directory.work(tx, team)?.among(tx, keys)? {
                book.give(key, team);
            }
            rest.retain(|key| !book.owners.contains_key(key));
        }
        for (key, team) in directory.owners(tx, &rest)? {
            book.give(key, team);
        }
        Ok(book)
    }

    /// `None` where it makes no difference, or the item is no team's.
    pub fn team(&self, key: &Key) -> Option<&Team> {
        self.owners.get(key).map(|place| &self.teams[*place])
    }

    pub fn rules(&self, key: &Key) -> &BlockerRules {
        self.team(key).map_or(self.usual, |team| &team.rules)
    }

    fn give(&mut self, key: Key, team: &Team) {
        let known = self.teams.iter().position(|known| known.name == team.name);
        self.owners.insert(key, known.unwrap_or(self.teams.len()));
        self.teams.extend(known.is_none().then(|| team.clone()));
    }
}

/// As [`Rulebook`], for one item.
pub(crate) fn rules_for(
    tx: &Reader,
    workspace: &Workspace,
    named: Option<&Team>,
    key: &Key,
) -> Result<BlockerRules> {
    let book = Rulebook::load(tx, workspace, named, std::slice::from_ref(key))?;
    Ok(book.rules(key).clone())
}

impl Session {
    /// The team that the caller named, if that could matter to a [`Rulebook`].
    pub(crate) fn team_for_rules(&mut self) -> Result<Option<Team>> {
        if self.team.is_none() || !teams_differ(&self.workspace) {
            return Ok(None);
        }
        self.team().map(Some)
    }
}

/// Finding whose an item is takes time, which most installations can be spared.
fn teams_differ(workspace: &Workspace) -> bool {
    let settings = &workspace.settings;
    settings
        .teams
        .values()
        .any(|team| team.blockers != settings.blockers)
}
