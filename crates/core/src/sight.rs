//! Which projects a caller may see.

use std::collections::BTreeSet;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Code, Error, Key, ProjectKey, Result, text};

/// The projects that someone may see. Null stands for all, those still to come included.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Sight(Option<BTreeSet<ProjectKey>>);

impl Sight {
    pub const ALL: Self = Self(None);

    pub fn only(projects: impl IntoIterator<Item = ProjectKey>) -> Self {
        Self(Some(projects.into_iter().collect()))
    }

    pub fn is_all(&self) -> bool {
        self.0.is_none()
    }

    /// `None` if there is no limit.
    pub fn projects(&self) -> Option<&BTreeSet<ProjectKey>> {
        self.0.as_ref()
    }

    pub fn sees(&self, project: &ProjectKey) -> bool {
        self.projects().is_none_or(|only| only.contains(project))
    }

    pub fn sees_item(&self, key: &Key) -> bool {
        self.projects()
            .is_none_or(|only| only.iter().any(|project| key.is_in(project)))
    }

    /// Whether this sees all that `other` does.
    pub fn covers(&self, other: &Self) -> bool {
        match other.projects() {
            Some(theirs) => theirs.iter().all(|project| self.sees(project)),
            None => self.is_all(),
        }
    }

    /// The refusal is the same whether or not there is such a project.
    pub fn require(&self, project: &ProjectKey) -> Result<()> {
        if self.sees(project) {
            return Ok(());
        }
        let message = format!("This caller may see only {self}, and not {project}");
        Err(Error::refused(Code::OutOfSight, message).hint(format!(
            "Ask for a token or a login whose --only includes {project}"
        )))
    }

    /// The refusal of a post that would read otherwise if this saw every project.
    pub fn too_narrow_to_post(&self) -> Error {
        let message = format!(
            "This caller may see only {self}, and the report depends on work in other projects"
        );
        Error::refused(Code::OutOfSight, message)
            .hint("Leave the post to the server's schedule, or to someone who sees those projects")
    }

    /// For `what` concerns every project at once.
    pub fn require_all(&self, what: &str) -> Result<()> {
        if self.is_all() {
            return Ok(());
        }
        let message = format!("This caller may see only {self}, and {what} concerns every project");
        Err(Error::refused(Code::OutOfSight, message)
            .hint("Run it on the server's machine, or with a token that was made without --only"))
    }
}

impl fmt::Display for Sight {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.projects() {
            Some(only) => f.write_str(&text::list(only)),
            None => f.write_str("all projects"),
        }
    }
}
