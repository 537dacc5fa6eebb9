//! Syncing several projects as one round. They share a sign-in, and one that fails leaves the others synced.

use std::collections::BTreeMap;

use scrumline_api::Progress;
use scrumline_api::sync::{ProjectFailure, ProjectSynced};
use scrumline_core::{Code, Error, ProjectKey, Result, text};
use scrumline_jira::BoardList;
use scrumline_store::facts;

use super::contact::{Contact, admit};
use super::quiet::{self, Quiet};
use super::run::reading;
use super::state::{Coverage, note_outcome};
use super::survey::Due;
use super::{boards, named, whole};
use crate::Session;

/// Each list is in the order in which the projects were given.
#[derive(Debug, Default)]
pub struct Round {
    pub synced: Vec<ProjectSynced>,
    pub failures: Vec<ProjectFailure>,
    /// The boards and issues that could not be read.
    pub notes: Vec<String>,
}

struct Syncing<'a> {
    session: &'a mut Session,
    progress: &'a dyn Fn(Progress),
    outcomes: BTreeMap<ProjectKey, Result<ProjectSynced>>,
    notes: Vec<String>,
}

/// Also records how each project's sync ended, for `last_failure`. Only the store can make the round itself fail.
pub fn round(
    session: &mut Session,
    projects: &[ProjectKey],
    progress: &dyn Fn(Progress),
) -> Result<Round> {
    reading(session, |session| {
        let mut syncing = Syncing {
            session,
            progress,
            outcomes: BTreeMap::new(),
            notes: Vec::new(),
        };
        let mut admitted = Vec::new();
        for key in projects {
            match admit(syncing.session, key) {
                Ok(()) => admitted.push(key.clone()),
                Err(error) => _ = syncing.outcomes.insert(key.clone(), Err(error)),
            }
        }
        if !admitted.is_empty()
            && let Err(error) = syncing.sync(&admitted)
        {
            for key in &admitted {
                syncing
                    .outcomes
                    .entry(key.clone())
                    .or_insert_with(|| Err(error.clone()));
            }
        }
        syncing.record(&admitted)?;
        syncing.into_round(projects)
    })
}

impl Syncing<'_> {
    /// An error is that of every project that has no outcome yet.
    fn sync(&mut self, projects: &[ProjectKey]) -> Result<()> {
        let mut contact = Contact::afresh(self.session)?;
        let Quiet {
            projects: mut quiet,
            mut turns,
        } = Quiet::among(self.session, &contact, projects)?;
        for key in projects {
            let due = match turns.remove(key) {
                Some(boards) => Due::Only(boards, BoardList::Ask),
                None if quiet.contains(key) => continue,
                None => Due::All,
            };
            let round = self.not_failed(projects);
            let Some(outcome) = self.sync_one(&mut contact, key, due, &round).transpose() else {
                continue;
            };
            quiet.retain(|other| other != key);
            let may_be_an_outage = outcome.as_ref().is_err_and(may_be_an_outage);
            self.outcomes.insert(key.clone(), outcome);
            if may_be_an_outage && self.outcomes.len() < projects.len() {
                // The others need not each wait to learn that Jira is down.
                Contact::as_for(self.session, key)?;
            }
        }
        if !quiet.is_empty() {
            let round = self.not_failed(projects);
            quiet::finish(&mut self.session.store, &contact, &quiet, &round)?;
        }
        for key in quiet {
            let issues = self.session.store.read(|tx| whole::count(tx, &key))?;
            self.outcomes
                .insert(key.clone(), Ok(ProjectSynced::unchanged(key, issues)));
        }
        Ok(())
    }

    /// `None` if it was a quiet project's turn, and its issues can stay as they are.
    fn sync_one(
        &mut self,
        contact: &mut Contact,
        key: &ProjectKey,
        due: Due,
        round: &[ProjectKey],
    ) -> Result<Option<ProjectSynced>> {
        let is_quiet = matches!(due, Due::Only(..));
        let surveyed = contact.survey(self.session, key, due)?;
        let store = &mut self.session.store;
        let coverage = store.read(|tx| facts::get::<Coverage>(tx, key))?;
        if is_quiet && coverage.is_some_and(|coverage| coverage.rules.is_some()) {
            return surveyed.glimpse_boards(store, round).map(|()| None);
        }
        whole::read_all(store, surveyed, round, self.progress, &mut self.notes).map(Some)
    }

    /// A search goes wrong if it names a project that is not there.
    fn not_failed(&self, projects: &[ProjectKey]) -> Vec<ProjectKey> {
        let has_failed = |key: &ProjectKey| matches!(self.outcomes.get(key), Some(Err(_)));
        projects
            .iter()
            .filter(|key| !has_failed(key))
            .cloned()
            .collect()
    }

    /// A key that was mistyped leaves nothing behind.
    fn record(&mut self, projects: &[ProjectKey]) -> Result<()> {
        let mut known = Vec::new();
        for key in projects {
            known.extend(named::is_named(self.session, key)?.then_some(key));
        }
        let now = self.session.now();
        self.session.store.write(|tx| {
            known
                .iter()
                .try_for_each(|key| note_outcome(tx, key, self.outcomes[*key].as_ref().err(), now))
        })
    }

    fn into_round(mut self, projects: &[ProjectKey]) -> Result<Round> {
        let mut round = Round::default();
        for (key, outcome) in projects
            .iter()
            .filter_map(|key| self.outcomes.remove_entry(key))
        {
            match outcome {
                Ok(synced) => round.synced.push(synced),
                Err(error) => round.failures.push(ProjectFailure {
                    project: key,
                    error,
                }),
            }
        }
        for kept in self.session.store.read(boards::load)?.into_values() {
            let board = kept.board;
            let is_ours = round
                .synced
                .iter()
                .any(|synced| board.is_listed_under(&synced.project));
            if let Some(trouble) = board.trouble().filter(|_| is_ours) {
                round.notes.push(format!(
                    "The board {} could not be read ({trouble}).",
                    text::quoted(&board.name)
                ));
            }
        }
        round.notes.extend(self.notes);
        Ok(round)
    }
}

fn may_be_an_outage(error: &Error) -> bool {
    matches!(error.code, Code::JiraUnavailable | Code::JiraRateLimited)
}
