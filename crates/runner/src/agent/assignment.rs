//! What one run of an agent is given, and whom it answers to.

use std::path::Path;

use scrumline_api::runs::agents::RunAgent;
use scrumline_core::runs::{Backlog, Role, StoryCard, Windows};

use crate::sandbox::Access;

pub(crate) struct Assignment<'a> {
    pub role: Role,
    /// Differs from run to run.
    pub name: String,
    pub card: Option<&'a StoryCard>,
    /// To its worktree, and all else that the repository gives it.
    pub access: Access,
    pub prompt: String,
    pub log: &'a Path,
}

/// A run's ties to whoever started it.
pub(crate) trait Supervisor {
    /// What the record knows the run as.
    fn agent(&self) -> RunAgent;
    fn wants_stop(&self) -> bool;
    /// Of the sprint that the run is part of.
    fn backlog(&self) -> Option<&Backlog>;
    fn windows_changed(&self, role: Role, windows: Windows);
}
