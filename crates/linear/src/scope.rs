//! Which teams may be read, and what we call their issues.

use std::collections::{BTreeMap, BTreeSet};

use scrumline_core::{Code, Error, Key, ProjectKey, Result};

/// Before the key of a team whose own cannot be used.
const PREFIX: &str = "LINEAR_";

/// What the settings say.
#[derive(Debug, Clone, Default)]
pub struct Scope {
    /// The key of the team that each project mirrors.
    pub teams: BTreeMap<ProjectKey, String>,
    /// Projects that are something else, so that no team's issues may pass for theirs.
    pub other_projects: BTreeSet<ProjectKey>,
    /// The ids, addresses and names by which `[people]` knows its people.
    pub people: Vec<String>,
}

impl Scope {
    /// Linear's keys are in capitals.
    pub(crate) fn team_of(&self, project: &ProjectKey) -> Result<String> {
        let team = self.teams.get(project).ok_or_else(|| {
            Error::invalid(
                Code::BadSettings,
                format!("The settings name no Linear team for {project}"),
            )
            .hint(format!("Put `linear = \"KEY\"` under [projects.{project}]"))
        })?;
        Ok(team.trim().to_uppercase())
    }

    /// Our key for an identifier like `ENG-12`, as an issue of `home` names it.
    pub(crate) fn key(&self, home: &ProjectKey, identifier: &str) -> Option<Key> {
        let (team, number) = identifier.rsplit_once('-')?;
        let mirrors_it = |project: &&ProjectKey| {
            let mirrored = self.teams.get(*project);
            mirrored.is_some_and(|key| key.trim().eq_ignore_ascii_case(team))
        };
        let mirror = [home].into_iter().chain(self.teams.keys()).find(mirrors_it);
        let is_free =
            |key: &ProjectKey| !self.teams.contains_key(key) && !self.other_projects.contains(key);
        let project = mirror
            .cloned()
            .or_else(|| team.parse().ok().filter(is_free))
            .or_else(|| format!("{PREFIX}{team}").parse().ok())?;
        Some(Key::new(&project, number.parse().ok()?))
    }
}
