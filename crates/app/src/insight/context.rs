//! The team and the time that an answer is about.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use jiff::Timestamp;
use scrumline_core::team::{Norms, Team, Topic, Unseen};
use scrumline_core::{Code, Error, Project, ProjectKey, Result};

use crate::teams::Directory;

pub(crate) struct Context<'a> {
    pub directory: &'a Directory,
    pub team: &'a Team,
    /// Those whose projects an Epic, a release or a backlog is looked for in. The team is among them.
    pub teams: &'a [Team],
    /// The team's home.
    pub project: &'a Project,
    pub at: Timestamp,
    pub norms: Norms<'a>,
    /// All that reading for the answer has found it cannot see.
    pub unseen: RefCell<Unseen>,
    /// Decides which of that is told.
    pub topic: Cell<Topic>,
    /// The project that the caller named, where it named no team.
    pub named_project: Option<&'a ProjectKey>,
    /// The projects in which an Epic or a release was found to have work that is not the team's.
    pub drawn_on: RefCell<BTreeSet<ProjectKey>>,
}

impl<'a> Context<'a> {
    pub fn new(directory: &'a Directory, team: &'a Team, at: Timestamp) -> Self {
        Self {
            directory,
            team,
            teams: std::slice::from_ref(team),
            project: &team.project,
            at,
            norms: team.norms(),
            unseen: RefCell::default(),
            topic: Cell::default(),
            named_project: None,
            drawn_on: RefCell::default(),
        }
    }

    /// Those of all its teams that may be shown, beginning with the team's home.
    pub fn projects(&self) -> Vec<&'a Project> {
        let mut projects = Vec::new();
        let keys = self.teams.iter().flat_map(|team| &team.projects);
        for project in keys.filter_map(|key| self.directory.project(key)) {
            if !projects.contains(&project) {
                projects.push(project);
            }
        }
        projects
    }

    pub fn note(&self, unseen: &Unseen) {
        let gaps = unseen.gaps().iter().cloned();
        self.unseen.borrow_mut().extend(gaps);
    }
}

pub(crate) fn require_past(at: Timestamp, now: Timestamp) -> Result<()> {
    if at > now {
        return Err(
            Error::invalid(Code::FutureTime, format!("{at} has not come yet"))
                .hint("Give a past time, or none for the present"),
        );
    }
    Ok(())
}
