//! Syncing several of a site's projects. They share a sign-in.

use scrumline_api::sync::ProjectSynced;
use scrumline_core::{Code, Error, ProjectKey, Result, text};
use scrumline_jira::BoardList;
use scrumline_store::facts;

use super::contact::Contact;
use super::quiet::{self, Quiet};
use super::state::Coverage;
use super::survey::Due;
use super::{boards, whole};
use crate::Session;
use crate::sync::source::Tally;
use crate::sync::write;

struct Syncing<'a, 'b> {
    session: &'a mut Session,
    tally: &'a mut Tally<'b>,
}

pub(super) fn sync(
    session: &mut Session,
    projects: &[ProjectKey],
    tally: &mut Tally,
) -> Result<()> {
    let first_note = tally.notes.len();
    let mut syncing = Syncing { session, tally };
    let outcome = syncing.sync(projects);
    let boards = syncing.failing_boards()?;
    tally.notes.splice(first_note..first_note, boards);
    outcome
}

impl Syncing<'_, '_> {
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
            self.tally.outcomes.insert(key.clone(), outcome);
            if may_be_an_outage
                && projects
                    .iter()
                    .any(|key| !self.tally.outcomes.contains_key(key))
            {
                // The others need not each wait to learn that Jira is down.
                Contact::as_for(self.session, key)?;
            }
        }
        if !quiet.is_empty() {
            let round = self.not_failed(projects);
            quiet::finish(&mut self.session.store, &contact, &quiet, &round)?;
        }
        for key in quiet {
            let issues = self.session.store.read(|tx| write::count(tx, &key))?;
            self.tally
                .outcomes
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
        whole::read_all(
            store,
            surveyed,
            round,
            self.tally.progress,
            &mut self.tally.notes,
        )
        .map(Some)
    }

    /// A search goes wrong if it names a project that is not there.
    fn not_failed(&self, projects: &[ProjectKey]) -> Vec<ProjectKey> {
        let has_failed = |key: &ProjectKey| matches!(self.tally.outcomes.get(key), Some(Err(_)));
        projects
            .iter()
            .filter(|key| !has_failed(key))
            .cloned()
            .collect()
    }

    /// A note on each, among the boards of the projects that were synced.
    fn failing_boards(&mut self) -> Result<Vec<String>> {
        let mut notes = Vec::new();
        for kept in self.session.store.read(boards::load)?.into_values() {
            let board = kept.board;
            let mut synced = self.tally.outcomes.values().flatten();
            let is_ours = synced.any(|synced| board.is_listed_under(&synced.project));
            if let Some(trouble) = board.trouble().filter(|_| is_ours) {
                let name = text::quoted(&board.name);
                notes.push(format!("The board {name} could not be read ({trouble})."));
            }
        }
        Ok(notes)
    }
}

fn may_be_an_outage(error: &Error) -> bool {
    matches!(error.code, Code::JiraUnavailable | Code::JiraRateLimited)
}
