use schemars::JsonSchema;
use scrumline_forge::{Forge, Repository, RepositoryPath};
use serde::Deserialize;

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PullRequestSettings {
    /// Repositories on GitHub, like `"acme/web"`. They are read with `GITHUB_TOKEN`.
    #[schemars(with = "Vec<String>")]
    pub github: Vec<RepositoryPath>,
    /// Projects on GitLab, like `"acme/platform/api"`. They are read with `GITLAB_TOKEN`.
    #[schemars(with = "Vec<String>")]
    pub gitlab: Vec<RepositoryPath>,
    /// The logins of bots that look like people. What they do is no activity.
    pub bots: Vec<String>,
    /// The logins of coding agents that look like bots. What they do is activity.
    pub agents: Vec<String>,
}

impl PullRequestSettings {
    /// Each once.
    pub fn repositories(&self) -> Vec<Repository> {
        let on = |forge| {
            move |path: &RepositoryPath| Repository {
                forge,
                path: path.clone(),
            }
        };
        let mut all = Vec::from_iter(
            self.github
                .iter()
                .map(on(Forge::GitHub))
                .chain(self.gitlab.iter().map(on(Forge::GitLab))),
        );
        all.sort();
        all.dedup();
        all
    }
}
