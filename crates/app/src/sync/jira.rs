//! Jira as a source. Only here are a project's boards found and read one at a time, and a first standup read in part.
//!
//! `crates/jira` knows what to ask and what the answers mean. These files decide what is worth asking, from what the
//! store already holds.

mod batch;
mod boards;
mod check;
mod contact;
mod credentials;
mod holdings;
mod named;
mod outside;
mod part;
mod quiet;
mod refresh;
mod relatives;
mod round;
mod run;
mod state;
mod survey;
mod visit;
mod whole;

use jiff::SignedDuration;
use scrumline_core::team::Team;
use scrumline_core::{Key, ProjectKey, Result, SourceName};
use scrumline_jira::Rules;
use scrumline_store::{Reader, facts};

pub use self::credentials::is_set_up;
pub(crate) use self::credentials::{TOKEN, URL};
use self::state::Coverage;
pub(crate) use self::state::is_ours;
use self::visit::IssueVisit;
use super::source::{Chosen, Failures, Focus, Look, MirrorState, Source, Tally, Visit};
use crate::{Environment, Session, Workspace};

pub(super) struct Jira;

impl Source for Jira {
    fn name(&self) -> SourceName {
        state::name()
    }

    fn is_set_up(&self, environment: &Environment) -> bool {
        is_set_up(environment)
    }

    fn require_access(&self, workspace: &Workspace, _: &ProjectKey) -> Result<()> {
        require_access(&workspace.environment)
    }

    fn timeout(&self, workspace: &Workspace) -> SignedDuration {
        SignedDuration::from_secs(workspace.settings.jira.timeout_seconds.get().into())
    }

    fn sync(
        &self,
        session: &mut Session,
        projects: &[ProjectKey],
        tally: &mut Tally,
    ) -> Result<()> {
        round::sync(session, projects, tally)
    }

    fn refresh(
        &self,
        session: &mut Session,
        projects: &[ProjectKey],
        chosen: Chosen,
        focus: Focus,
    ) -> Result<Failures> {
        refresh::refresh(session, projects, chosen, focus)
    }

    fn visit<'a>(&self, session: &'a mut Session, issue: &Key) -> Result<Box<dyn Visit + 'a>> {
        Ok(Box::new(IssueVisit::begin(session, issue)?))
    }

    fn check(&self, workspace: &Workspace) -> Look {
        check::check(workspace)
    }
}

pub(super) fn require_access(environment: &Environment) -> Result<()> {
    credentials::access(environment).map(drop)
}

pub(super) fn mirror_state(tx: &Reader, project: &ProjectKey) -> Result<Option<MirrorState>> {
    let Some(coverage) = facts::get::<Coverage>(tx, project)? else {
        return Ok(None);
    };
    let unread = coverage.unread.into_iter();
    Ok(Some(MirrorState {
        source: state::name(),
        complete: coverage.complete,
        cursor: coverage.cursor,
        states: coverage
            .rules
            .iter()
            .flat_map(Rules::states)
            .cloned()
            .collect(),
        unread: unread
            .filter_map(|it| Some((it.issue.key?, it.glimpse)))
            .collect(),
        unchecked_epics: coverage.unchecked_epics,
        shortfalls: Vec::new(),
    }))
}

/// Whether some teams need a board of these projects that no sync has read as a team's.
pub(super) fn lacks_boards(tx: &Reader, projects: &[ProjectKey], teams: &[Team]) -> Result<bool> {
    for key in projects {
        if facts::get::<Coverage>(tx, key)?.is_some_and(|coverage| coverage.whole.is_none()) {
            return Ok(true);
        }
    }
    let known = boards::load(tx)?;
    let lacks_board = |team: &Team| match &team.board {
        Some(board) => known
            .get(&board.id)
            .is_some_and(|kept| !kept.board.is_a_teams()),
        None => team.missing_board.is_some(),
    };
    let mut at_home = teams
        .iter()
        .filter(|team| projects.contains(&team.project.key));
    Ok(at_home.any(lacks_board))
}

/// For a mirror that is not whole: whether a standup has read what it needs of the team's work there.
pub(crate) fn has_read_for_a_report(
    tx: &Reader,
    team: &Team,
    project: &ProjectKey,
) -> Result<bool> {
    let Some(coverage) = facts::get::<Coverage>(tx, project)? else {
        return Ok(false);
    };
    if coverage.is_reported || !coverage.searched.is_empty() {
        return Ok(true);
    }
    let known = boards::load(tx)?;
    let kept = team.board.as_ref().and_then(|board| known.get(&board.id));
    Ok(kept.is_some_and(|kept| kept.progress.contains_key(project)))
}
