//! How a repository and its pull requests are named.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use scrumline_core::{Code, Error, Result};
use serde::{Deserialize, Serialize};

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Forge {
    GitHub,
    GitLab,
}

/// Like `acme/web`. On GitLab there may be subgroups in between.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct RepositoryPath(String);

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Repository {
    pub forge: Forge,
    pub path: RepositoryPath,
}

impl Forge {
    pub fn token_variable(self) -> &'static str {
        match self {
            Self::GitHub => "GITHUB_TOKEN",
            Self::GitLab => "GITLAB_TOKEN",
        }
    }

    pub fn address_variable(self) -> &'static str {
        match self {
            Self::GitHub => "GITHUB_API_URL",
            Self::GitLab => "GITLAB_URL",
        }
    }

    /// As the forge writes it: `acme/web#12` or `acme/api!12`.
    pub(crate) fn request_name(self, repository: &str, number: u64) -> String {
        format!(
            "{repository}{}{number}",
            if self == Self::GitHub { '#' } else { '!' }
        )
    }
}

impl RepositoryPath {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn owner_and_name(&self) -> (&str, &str) {
        self.0.rsplit_once('/').expect("checked when it was made")
    }
}

impl FromStr for RepositoryPath {
    type Err = Error;

    fn from_str(path: &str) -> Result<Self> {
        let path = path.trim_end_matches(".git");
        let is_part = |part: &str| {
            !matches!(part, "" | "." | "..")
                && part
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        if !path.contains('/') || !path.split('/').all(is_part) {
            // It is not repeated, since an address may hold a token.
            return Err(Error::invalid(
                Code::BadName,
                "A repository is named by its owner and name, like \"acme/web\"",
            )
            .hint("For a server of your own, put its address in GITHUB_API_URL or GITLAB_URL"));
        }
        Ok(Self(path.to_owned()))
    }
}

impl TryFrom<String> for RepositoryPath {
    type Error = Error;

    fn try_from(path: String) -> Result<Self> {
        path.parse()
    }
}

impl fmt::Display for Forge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::GitHub => "GitHub",
            Self::GitLab => "GitLab",
        })
    }
}

impl fmt::Display for RepositoryPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The same whether a request is heard of by webhook or by asking, and after a rename.
pub(crate) fn request_id(url: &str, repository: impl fmt::Display, number: u64) -> String {
    let host = url::Url::parse(url)
        .ok()
        .and_then(|url| url.host_str().map(str::to_owned));
    format!("{}/{repository}/{number}", host.unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_checked_without_gits_ending() {
        assert_eq!(
            "acme/web.git".parse::<RepositoryPath>().unwrap().0,
            "acme/web"
        );
        assert!("acme/.git".parse::<RepositoryPath>().is_err());
    }
}
