use std::collections::BTreeMap;

use schemars::JsonSchema;
use scrumline_core::Category;
use scrumline_forge::RepositoryPath;
use scrumline_github::BoardName;
use serde::Deserialize;

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ProjectSettings {
    /// The repository whose [issues](github.md) it mirrors, like `"acme/web"`. They are read with `GITHUB_TOKEN`.
    #[schemars(with = "Option<String>")]
    pub github: Option<RepositoryPath>,
    /// The GitHub Project that gives those issues their status, iteration and points, like `"acme/7"`.
    #[schemars(with = "Option<String>")]
    pub github_project: Option<BoardName>,
    /// What those of that Project's [statuses](github.md#statuses) mean that are not stock, like `{ "In QA" = "in_progress" }`.
    pub statuses: BTreeMap<String, Category>,
    /// The name of its number field that holds points. Unset: one called Estimate or the like, or the only one.
    pub points_field: Option<String>,
    /// The name of its iteration field that holds sprints. Unset: one called Sprint or Iteration, or the only one.
    pub iteration_field: Option<String>,
    /// The key of the [Linear team](linear.md) that it mirrors, like `"ENG"`. It is read with `LINEAR_API_KEY`.
    pub linear: Option<String>,
    /// Each sync [adopts](sources.md#handing-issues-to-agents) the project's ready issues that have this label.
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
        } else if self.github_project.is_none()
            && (!self.statuses.is_empty()
                || self.points_field.is_some()
                || self.iteration_field.is_some())
        {
            Some("speaks of a GitHub Project's fields, so it needs `github_project` too")
        } else {
            None
        }
    }
}
