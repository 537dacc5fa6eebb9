//! What several sections say together of repositories and their accounts.

use std::collections::BTreeMap;

use scrumline_core::ProjectKey;
use scrumline_core::pull_request::AccountKind;
use scrumline_forge::{Forge, Repository};

use super::Settings;
use super::project::ProjectSettings;

impl Settings {
    /// Those under `[pull_requests]` and those whose issues are mirrored, each once.
    pub fn pull_request_repositories(&self) -> Vec<Repository> {
        let mut all = self.pull_requests.repositories();
        for path in self.projects.values().filter_map(|it| it.github.clone()) {
            let is_it = |it: &Repository| {
                it.forge == Forge::GitHub && it.path.as_str().eq_ignore_ascii_case(path.as_str())
            };
            if !all.iter().any(is_it) {
                all.push(Repository {
                    forge: Forge::GitHub,
                    path,
                });
            }
        }
        all
    }

    /// The projects that name the same GitHub Project as this one, itself included.
    pub(crate) fn on_github_project_of(
        &self,
        key: &ProjectKey,
    ) -> Vec<(&ProjectKey, &ProjectSettings)> {
        let board = self
            .projects
            .get(key)
            .and_then(|it| it.github_project.as_ref());
        let is_on_it =
            |entry: &ProjectSettings| board.is_some() && entry.github_project.as_ref() == board;
        self.projects
            .iter()
            .filter(|(_, entry)| is_on_it(entry))
            .collect()
    }

    /// The accounts of which the settings know better than a forge does, by their logins in small letters.
    pub(crate) fn account_kinds(&self, forge: Forge) -> BTreeMap<String, AccountKind> {
        let people = self.people.values().filter_map(|person| match forge {
            Forge::GitHub => person.github.as_ref(),
            Forge::GitLab => person.gitlab.as_ref(),
        });
        let bots = self
            .pull_requests
            .bots
            .iter()
            .map(|it| (it, AccountKind::Bot));
        let agents = self
            .pull_requests
            .agents
            .iter()
            .map(|it| (it, AccountKind::Agent));
        let bare = |login: &str| {
            login
                .trim()
                .trim_start_matches('@')
                .trim_end_matches("[bot]")
                .to_lowercase()
        };
        let listed = bots
            .chain(agents)
            .chain(people.map(|it| (it, AccountKind::Person)));
        listed.map(|(login, kind)| (bare(login), kind)).collect()
    }
}
