//! A source whose crate does all its own reading, as a `Reader` that fills a `Mirror`.

use jiff::SignedDuration;
use scrumline_api::setup::Finding;
use scrumline_core::{Code, Error, Item, Key, ProjectKey, Result, SourceName, State};
use scrumline_source::{Extent, Notes, Reader, Writer};
use scrumline_store::Store;

use super::named::require_source;
use super::source::{Chosen, Failures, Focus, Look, Source, Tally, Visit, fail_all, reading};
use super::stored::{self, StoredMirror};
use crate::settings::ProjectSettings;
use crate::{Environment, Session, Workspace};

const LONGEST_REQUEST: SignedDuration = SignedDuration::from_secs(30);

#[derive(Clone, Copy)]
pub(super) struct Tracker {
    /// It is stored.
    pub name: &'static str,
    pub token_variable: &'static str,
    /// Whether a project's section of the settings names it.
    pub serves: fn(&ProjectSettings) -> bool,
    /// Of all the projects that it serves. It asks nothing until it is used.
    pub reader: fn(&Workspace) -> Result<Box<dyn Reader>>,
    pub writer: fn(&Workspace) -> Result<Box<dyn Writer>>,
    /// Refuses to move an issue to a state, if the reader's notes show that it cannot be done.
    pub check_move: fn(&Notes, &Item, &State) -> Result<()>,
}

struct IssueVisit<'a> {
    tracker: Tracker,
    reader: Box<dyn Reader>,
    session: &'a mut Session,
    key: Key,
}

impl Source for Tracker {
    fn name(&self) -> SourceName {
        SourceName(self.name.to_owned())
    }

    fn is_set_up(&self, environment: &Environment) -> bool {
        environment.get(self.token_variable).is_some()
    }

    fn require_access(&self, workspace: &Workspace, project: &ProjectKey) -> Result<()> {
        if workspace
            .settings
            .projects
            .get(project)
            .is_some_and(self.serves)
        {
            return Ok(());
        }
        let message = format!(
            "{project} is a mirror of {}, and the settings no longer say of what",
            self.name
        );
        Err(Error::invalid(Code::BadSettings, message).hint(format!(
            "Put [projects.{project}] back in scrumline.toml. `standup --offline` reports on what was last read"
        )))
    }

    fn timeout(&self, _: &Workspace) -> SignedDuration {
        LONGEST_REQUEST
    }

    fn sync(
        &self,
        session: &mut Session,
        projects: &[ProjectKey],
        tally: &mut Tally,
    ) -> Result<()> {
        let mut reader = (self.reader)(&session.workspace)?;
        for key in projects {
            let mut mirror = StoredMirror::open(session, self.name(), key, tally.progress);
            let outcome = reader.sync(key, Extent::Whole, &mut mirror);
            let outcome = outcome.and_then(|()| mirror.into_outcome(&mut tally.notes));
            tally.outcomes.insert(key.clone(), outcome);
        }
        Ok(())
    }

    fn refresh(
        &self,
        session: &mut Session,
        projects: &[ProjectKey],
        chosen: Chosen,
        focus: Focus,
    ) -> Result<Failures> {
        let mut reader = (self.reader)(&session.workspace)?;
        let mut errors = Vec::new();
        for key in needed(session, projects, chosen) {
            let outcome = reading(session, |session| {
                require_source(session, &key)?;
                let mut mirror = StoredMirror::open(session, self.name(), &key, &|_| {});
                let extent = mirror.aim_for_report(focus)?;
                reader.sync(&key, extent, &mut mirror)
            });
            errors.extend(outcome.err().map(|error| (key, error)));
        }
        let mut failures = Failures::new();
        for (key, error) in errors {
            let teams = chosen(session).map_err(|_| error.clone())?;
            failures.extend(fail_all(&teams, &[key], &error));
        }
        Ok(failures)
    }

    fn visit<'a>(&self, session: &'a mut Session, issue: &Key) -> Result<Box<dyn Visit + 'a>> {
        Ok(Box::new(IssueVisit {
            tracker: *self,
            reader: (self.reader)(&session.workspace)?,
            session,
            key: issue.clone(),
        }))
    }

    fn check_move(&self, tx: &scrumline_store::Reader, issue: &Item, to: &State) -> Result<()> {
        (self.check_move)(&stored::notes(tx, &issue.key.project())?, issue, to)
    }

    fn check(&self, workspace: &Workspace) -> Look {
        let entries = workspace.settings.projects.iter();
        let served = Vec::from_iter(entries.filter(|(_, entry)| (self.serves)(entry)));
        let mut look = Look::default();
        if served.is_empty() {
            return look;
        }
        match (self.reader)(workspace) {
            Err(error) => look.findings.push(Err(error)),
            Ok(mut reader) => {
                for (key, _) in served {
                    look.findings.extend(findings(reader.check(key)));
                }
            }
        }
        look
    }
}

impl Visit for IssueVisit<'_> {
    fn reread(&mut self) -> Result<()> {
        let project = self.key.project();
        self.session.seeing_all(|session| {
            let mut mirror = StoredMirror::open(session, self.tracker.name(), &project, &|_| {});
            self.reader.reread(&self.key, &mut mirror)
        })
    }

    fn writer(&self) -> Result<Box<dyn Writer>> {
        (self.tracker.writer)(&self.session.workspace)
    }

    fn store(&mut self) -> &mut Store {
        &mut self.session.store
    }
}

/// Those that the teams work in. One that has never been read may turn out to share a board with them.
fn needed(session: &mut Session, projects: &[ProjectKey], chosen: Chosen) -> Vec<ProjectKey> {
    let mut needed = projects.to_vec();
    if let Ok(teams) = chosen(session) {
        let on_board = |key: &ProjectKey| {
            let mut boards = teams.iter().filter_map(|team| team.board.as_ref());
            boards.any(|board| board.projects.contains(key))
        };
        needed.retain(|key| on_board(key) || teams.iter().any(|team| team.projects.contains(key)));
    }
    needed
}

fn findings(look: Result<scrumline_source::Look>) -> Vec<Result<Finding>> {
    match look {
        Err(error) => vec![Err(error)],
        Ok(look) => {
            let warnings = look.warnings.into_iter().map(Finding::Partial);
            [Finding::Works(look.found)]
                .into_iter()
                .chain(warnings)
                .map(Ok)
                .collect()
        }
    }
}
