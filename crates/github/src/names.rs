//! The keys of issues, in repositories that the settings name and in others.

use scrumline_core::{Key, ProjectKey};

use crate::settings::Settings;
use crate::wire::IssueRef;

/// Stands for a blocker of which the token is told only that it exists.
const HIDDEN: &str = "HIDDEN_ON_GITHUB-0";
const LONGEST_KEY: usize = 60;

#[derive(Clone, Copy)]
pub(crate) struct Names<'a> {
    pub settings: &'a Settings,
    pub project: &'a ProjectKey,
    /// What its repository is called now. The settings may have an earlier name.
    pub repository: &'a str,
}

impl Names<'_> {
    pub fn is_own(self, repository: &str) -> bool {
        repository.eq_ignore_ascii_case(self.repository)
    }

    /// The project that mirrors a repository.
    pub fn project_of(self, repository: &str) -> Option<ProjectKey> {
        let mut projects = self.settings.projects.iter();
        let named =
            projects.find(|(_, it)| it.repository.as_str().eq_ignore_ascii_case(repository));
        if self.is_own(repository) {
            Some(self.project.clone())
        } else {
            named.map(|(key, _)| key.clone())
        }
    }

    /// Whether a repository's issues are mirrored as work of the same board.
    pub fn shares_board(self, repository: &str) -> bool {
        let board_of = |key: &ProjectKey| self.settings.projects.get(key).map(|it| &it.board);
        self.project_of(repository)
            .is_some_and(|key| board_of(&key) == board_of(self.project))
    }

    pub fn reads_pulls_of(self, repository: &str) -> bool {
        let mut read = self.settings.pull_repositories.iter();
        self.is_own(repository) || read.any(|it| it.as_str().eq_ignore_ascii_case(repository))
    }

    pub fn key_of(self, issue: &IssueRef) -> Key {
        let repository = &issue.repository.name_with_owner;
        Key::new(
            &self
                .project_of(repository)
                .unwrap_or_else(|| made_up_project(repository)),
            issue.number,
        )
    }
}

pub(crate) fn hidden_key() -> Key {
    HIDDEN.parse().expect("a key")
}

/// `ACME_LIB` for `acme/lib`.
fn made_up_project(repository: &str) -> ProjectKey {
    let letters = repository
        .chars()
        .map(|c| if c.is_ascii_alphanumeric() { c } else { '_' });
    let name = String::from_iter(letters.take(LONGEST_KEY));
    name.parse()
        .or_else(|_| format!("GH_{name}").parse())
        .expect("it begins with a letter")
}
