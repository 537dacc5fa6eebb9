use schemars::JsonSchema;
use scrumline_forge::RepositoryPath;
use serde::Deserialize;

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ProjectSettings {
    /// The repository whose [issues](github.md) it mirrors, like `"acme/web"`. They are read with `GITHUB_TOKEN`.
    #[schemars(with = "Option<String>")]
    pub github: Option<RepositoryPath>,
    /// The GitHub Project that gives those issues their status, iteration and points, like `"acme/7"`.
    pub github_project: Option<String>,
    /// The key of the [Linear team](linear.md) that it mirrors, like `"ENG"`. It is read with `LINEAR_API_KEY`.
    pub linear: Option<String>,
    /// The runner [adopts](runner.md#issues-from-a-source) the project's ready issues that have this label.
    pub adopt_label: Option<String>,
}

impl ProjectSettings {
    pub(super) fn fault(&self) -> Option<&'static str> {
        if self.github.is_some() && self.linear.is_some() {
            Some("names both `github` and `linear`, and a project has one source")
        } else if self.github_project.is_some() && self.github.is_none() {
            Some(
                "has `github_project`, so it needs `github` too: the repository whose issues it holds",
            )
        } else {
            None
        }
    }
}
