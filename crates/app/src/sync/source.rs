//! All that sync, the standup, approvals, the doctor and the schedule ask of a source.

use std::collections::{BTreeMap, BTreeSet};

use jiff::{SignedDuration, Timestamp};
use scrumline_api::Progress;
use scrumline_api::setup::Finding;
use scrumline_api::sync::ProjectSynced;
use scrumline_core::team::{Board, Glimpse, Shortfall, Team, TeamId};
use scrumline_core::{Error, Item, Key, ProjectKey, Result, SourceName, State};
use scrumline_source::Writer;
use scrumline_store::{Reader, Store};

use crate::{Environment, Session, Workspace};

pub(crate) trait Source: Sync {
    fn name(&self) -> SourceName;

    /// Whether the user has begun to give it credentials.
    fn is_set_up(&self, environment: &Environment) -> bool;

    /// Refuses a project that cannot be read as things are set up, before the source is asked anything.
    fn require_access(&self, workspace: &Workspace, project: &ProjectKey) -> Result<()>;

    /// How long one request may take.
    fn timeout(&self, workspace: &Workspace) -> SignedDuration;

    /// Reads projects whole. An error is that of every project that has no outcome yet.
    fn sync(&self, session: &mut Session, projects: &[ProjectKey], tally: &mut Tally)
    -> Result<()>;

    /// Reads what the `chosen` teams' reports need of some projects. Reading may discover teams.
    fn refresh(
        &self,
        session: &mut Session,
        projects: &[ProjectKey],
        chosen: Chosen,
        focus: Focus,
    ) -> Result<Failures>;

    fn visit<'a>(&self, session: &'a mut Session, issue: &Key) -> Result<Box<dyn Visit + 'a>>;

    /// Refuses a move that the mirror already shows to be impossible. It asks the source nothing.
    fn check_move(&self, _: &Reader, _issue: &Item, _to: &State) -> Result<()> {
        Ok(())
    }

    /// Stores nothing.
    fn check(&self, workspace: &Workspace) -> Look;
}

/// A visit to the source about one issue, around a write to it. It does not move the mirror's cursor.
pub(crate) trait Visit {
    /// Brings the mirror's copy up to date.
    fn reread(&mut self) -> Result<()>;

    fn writer(&self) -> Result<Box<dyn Writer>>;

    fn store(&mut self) -> &mut Store;
}

/// Gives the teams that a call is about, as far as they are known.
pub(crate) type Chosen<'a> = &'a dyn Fn(&mut Session) -> Result<Vec<Team>>;

/// Why each of some teams could not be brought up to date.
pub(crate) type Failures = BTreeMap<TeamId, Error>;

/// What a report is going to be about.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Focus<'a> {
    /// A past time, in place of now.
    pub at: Option<Timestamp>,
    /// One sprint, in place of those running.
    pub sprint: Option<&'a str>,
    /// On a Kanban board, work finished before this is of no interest.
    pub since: Timestamp,
}

/// How a round of syncs is going.
pub(crate) struct Tally<'a> {
    pub progress: &'a dyn Fn(Progress),
    pub outcomes: BTreeMap<ProjectKey, Result<ProjectSynced>>,
    /// The boards and issues that could not be read.
    pub notes: Vec<String>,
}

/// What the doctor saw at a source.
#[derive(Default)]
pub(crate) struct Look {
    /// That of the sign-in and a project first. Empty for a source that is not worth a line.
    pub findings: Vec<Result<Finding>>,
    /// Those whose boards were surveyed.
    pub projects: Vec<ProjectKey>,
    /// As a sync would store them.
    pub boards: Vec<Board>,
}

/// How much of a project its mirror holds.
pub(crate) struct MirrorState {
    pub source: SourceName,
    /// A whole sync has run to its end.
    pub complete: bool,
    /// Every change to a held issue before this time has been read.
    pub cursor: Timestamp,
    /// Those of its workflows, or none if the source did not tell.
    pub states: Vec<State>,
    /// The issues on which the source failed when it was last asked for them, with what little it told.
    pub unread: Vec<(Key, Option<Glimpse>)>,
    /// The Epics that may have children in other projects, for all that we know.
    pub unchecked_epics: BTreeSet<Key>,
    pub shortfalls: Vec<Shortfall>,
}

/// The same error for each team that works in one of some projects.
pub(super) fn fail_all(teams: &[Team], projects: &[ProjectKey], error: &Error) -> Failures {
    let works_there = |team: &&Team| team.projects.iter().any(|key| projects.contains(key));
    let failed = teams.iter().filter(works_there);
    failed.map(|team| (team.id(), error.clone())).collect()
}

/// A mirror is kept for everyone, so `read` sees every project. What it stored before a failure may have erased text too.
pub(super) fn reading<T>(
    session: &mut Session,
    read: impl FnOnce(&mut Session) -> Result<T>,
) -> Result<T> {
    let outcome = session.seeing_all(read);
    let finished = session.finish_erasures();
    outcome.and_then(|value| finished.map(|()| value))
}
