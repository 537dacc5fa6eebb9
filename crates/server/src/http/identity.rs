//! A known caller.

use scrumline_app::Caller;
use scrumline_core::ProjectKey;

#[derive(Clone)]
pub(crate) struct Identity {
    pub caller: Caller,
    /// From `?project=`.
    pub project: Option<ProjectKey>,
    /// From `?team=`.
    pub team: Option<String>,
    /// From `?default_project=`: the one in a client's settings. Unlike `project`, it narrows no list of all projects.
    pub default_project: Option<ProjectKey>,
}
