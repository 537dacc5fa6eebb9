//! What the settings say of the projects that mirror GitHub.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use scrumline_core::pull_request::AccountKind;
use scrumline_core::{Calendar, Category, Code, Error, ProjectKey, Result};
use scrumline_forge::RepositoryPath;
use serde::Deserialize;

#[derive(Debug, Clone, Default)]
pub struct Settings {
    pub projects: BTreeMap<ProjectKey, Mirrored>,
    /// A board's team is at home in this project if it is on the board, and otherwise in the first.
    pub usual_project: Option<ProjectKey>,
    /// Those whose pull requests are read.
    pub pull_repositories: Vec<RepositoryPath>,
    /// Accounts that are not what they look like, by their logins in small letters.
    pub account_kinds: BTreeMap<String, AccountKind>,
}

#[derive(Debug, Clone)]
pub struct Mirrored {
    pub repository: RepositoryPath,
    pub board: Option<BoardName>,
    /// An iteration has only dates, and these say when its days begin and which are worked.
    pub calendar: Calendar,
    /// What people have said that statuses mean, each under its [`status_key`](crate::status_key).
    pub statuses: BTreeMap<String, Category>,
    pub points_field: Option<String>,
    pub iteration_field: Option<String>,
}

/// A GitHub Project, like `acme/7`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct BoardName {
    /// In small letters.
    pub(crate) owner: String,
    pub(crate) number: u32,
}

impl Settings {
    pub(crate) fn of(&self, project: &ProjectKey) -> Result<&Mirrored> {
        self.projects.get(project).ok_or_else(|| {
            Error::invalid(
                Code::BadSettings,
                format!("The settings name no repository for {project}"),
            )
            .hint(format!(
                "Add [projects.{project}] with github = \"OWNER/NAME\" to scrumline.toml"
            ))
        })
    }

    /// The projects that are on a board, its team's home first.
    pub(crate) fn on_board(&self, board: &BoardName) -> Vec<(&ProjectKey, &Mirrored)> {
        let mut projects = Vec::from_iter(
            self.projects
                .iter()
                .filter(|(_, it)| it.board.as_ref() == Some(board)),
        );
        projects.sort_by_key(|(key, _)| self.usual_project.as_ref() != Some(*key));
        projects
    }
}

impl FromStr for BoardName {
    type Err = Error;

    fn from_str(given: &str) -> Result<Self> {
        let is_login = |owner: &str| {
            !owner.is_empty()
                && owner
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
        };
        let parts = given
            .trim()
            .split_once('/')
            .filter(|(owner, _)| is_login(owner));
        let name = parts.and_then(|(owner, number)| {
            Some(Self {
                owner: owner.to_ascii_lowercase(),
                number: number.parse().ok()?,
            })
        });
        // It is not repeated, since an address may hold a token.
        name.ok_or_else(|| {
            Error::invalid(
                Code::BadName,
                "A GitHub Project is named by its owner and its number, like \"acme/7\"",
            )
            .hint("Both are in its address, like github.com/orgs/acme/projects/7")
        })
    }
}

impl TryFrom<String> for BoardName {
    type Error = Error;

    fn try_from(given: String) -> Result<Self> {
        given.parse()
    }
}

impl fmt::Display for BoardName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.owner, self.number)
    }
}
