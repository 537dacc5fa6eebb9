//! Reading from Jira what the standups of one team or several need, board by board.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use scrumline_core::team::Team;
use scrumline_core::{Key, ProjectKey, Result, text};
use scrumline_jira::{Board, BoardList};
use scrumline_store::projects;

use super::contact::Contact;
use super::part::{self, Scope};
use super::quiet::FEW_TEAMS;
use super::run::SyncRun;
use super::state::is_ours;
use super::survey::{Due, Surveyed};
use super::{boards, named};
use crate::Session;
use crate::sync::named::require_source;
use crate::sync::source::{Chosen, Failures, Focus, reading};

struct Refresh {
    contact: Contact,
    /// Those that the call names. A team may also work in other mirrors.
    projects: Vec<ProjectKey>,
    /// The call's teams, as far as they are known.
    teams: Vec<Team>,
    surveys: BTreeMap<ProjectKey, Result<Rc<Surveyed>>>,
}

/// `chosen` is asked again once the boards are known.
pub(super) fn refresh(
    session: &mut Session,
    projects: &[ProjectKey],
    chosen: Chosen,
    focus: Focus,
) -> Result<Failures> {
    let teams = chosen(session).unwrap_or_default();
    require_source(session, &projects[0])?;
    let contact = Contact::as_for(session, &projects[0])?;
    let mut refresh = Refresh {
        contact,
        projects: projects.to_vec(),
        teams,
        surveys: BTreeMap::new(),
    };
    let errors = Vec::from_iter(
        projects
            .iter()
            .filter_map(|key| refresh.survey(session, key).err()),
    );
    refresh.teams = chosen(session).map_err(|error| errors.into_iter().next().unwrap_or(error))?;

    let teams = refresh.teams.clone();
    let mut failures = Failures::new();
    for team in &teams {
        if let Err(error) = refresh.read_for(session, team, focus) {
            failures.insert(team.id(), error);
        }
    }
    Ok(failures)
}

impl Refresh {
    fn read_for(&mut self, session: &mut Session, team: &Team, focus: Focus) -> Result<()> {
        let mut surveys = Vec::new();
        for key in &team.projects {
            let stored = session.store.read(|tx| projects::get(tx, key))?;
            if self.projects.contains(key) || stored.is_some_and(|stored| is_ours(&stored)) {
                surveys.push(self.survey(session, key)?);
            }
        }
        if surveys.is_empty() {
            return Ok(());
        }
        require_board(team, &surveys)?;
        let elsewhere = reading(session, |session| {
            let scope = session.store.read(|tx| Scope::of(tx, team, focus))?;
            let mut elsewhere = BTreeSet::new();
            for surveyed in &surveys {
                elsewhere.extend(part::read(&mut session.store, surveyed, team, &scope)?);
            }
            Ok(elsewhere)
        })?;
        for project in BTreeSet::from_iter(elsewhere.iter().map(Key::project)) {
            let outcome = self.read_keys(session, &project, &elsewhere);
            // Of another team's issue, the link still tells the key and the state.
            if team.projects.contains(&project) {
                outcome?;
            }
        }
        Ok(())
    }

    /// Does nothing unless the project is a mirror of Jira.
    fn read_keys(
        &mut self,
        session: &mut Session,
        project: &ProjectKey,
        keys: &BTreeSet<Key>,
    ) -> Result<()> {
        // A blocker must be as fresh for one caller as for another.
        let stored = session
            .store
            .read(|tx| tx.seeing_all(|| projects::get(tx, project)))?;
        if !stored.is_some_and(|stored| is_ours(&stored)) {
            return Ok(());
        }
        let surveyed = self.survey(session, project)?;
        reading(session, |session| {
            let mut run = SyncRun::begin(&mut session.store, surveyed)?;
            run.want_keys(keys.clone())?;
            run.fetch(&|_| {}, |_| {})?;
            run.finish(|_| {}, |_| Ok(()))
        })
    }

    /// Each project is surveyed once.
    fn survey(&mut self, session: &mut Session, key: &ProjectKey) -> Result<Rc<Surveyed>> {
        if let Some(known) = self.surveys.get(key) {
            return known.clone();
        }
        let surveyed = session.seeing_all(|session| {
            require_source(session, key)?;
            let due = self.due(session, key)?;
            let surveyed = self.contact.survey(session, key, due)?;
            let read = match &self.teams[..] {
                [team] if team.projects.contains(key) => &team.projects,
                _ => std::slice::from_ref(key),
            };
            surveyed.glimpse_boards(&mut session.store, read)?;
            Ok(Rc::new(surveyed))
        });
        self.surveys.insert(key.clone(), surveyed.clone());
        surveyed
    }

    /// The boards of the call's teams. Among few, also those that could have become a team's or been mended.
    fn due(&self, session: &mut Session, key: &ProjectKey) -> Result<Due> {
        let teams = Vec::from_iter(self.teams.iter().filter(|team| team.projects.contains(key)));
        if self.teams.is_empty() || teams.iter().any(|team| team.board.is_none()) {
            return Ok(Due::All);
        }
        let mut due = BTreeSet::from_iter(
            teams
                .iter()
                .filter_map(|team| Some(team.board.as_ref()?.id)),
        );
        let known = session.store.read(boards::load)?;
        let listed = Vec::from_iter(
            boards::all_of(&known)
                .into_iter()
                .filter(|board| board.is_listed_under(key)),
        );
        let is_small = listed.len() <= FEW_TEAMS && !teams.is_empty();
        if is_small {
            let may_matter = |board: &&Board| board.belongs_to(key) || board.trouble().is_some();
            due.extend(listed.into_iter().filter(may_matter).map(|board| board.id));
        }
        let list = if is_small || teams.len() > 1 {
            BoardList::Ask
        } else {
            BoardList::Remembered
        };
        Ok(Due::Only(due, list))
    }
}

/// A report on a board that we could not read would be about old sprints, or about other people's work.
fn require_board(team: &Team, surveys: &[Rc<Surveyed>]) -> Result<()> {
    if let Some(given) = &team.missing_board {
        let setting = format!("`board` from the team {}", text::quoted(&team.name));
        return Err(named::unknown_board(
            given,
            &setting,
            surveys[0].tour.boards.values(),
        ));
    }
    let Some(board) = &team.board else {
        return Ok(());
    };
    let Some(failure) = surveys
        .iter()
        .find_map(|surveyed| surveyed.tour.failures.get(&board.id))
    else {
        return Ok(());
    };
    Err(failure.of_board(&board.name).into())
}
