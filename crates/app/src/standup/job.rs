//! What the steps of one run of the standup share.

use std::path::Path;
use std::time::Instant;

use jiff::Timestamp;
use scrumline_api::standup::RunStandup;
use scrumline_core::Result;
use scrumline_core::audit::{AuditEntry, Command};
use scrumline_core::team::Team;
use scrumline_store::{Store, audit_log};

use super::days::working_day;
use super::recall::Recall;
use crate::models::{Choice, Overrides};
use crate::{Session, audit, sync};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Posting {
    None,
    Once,
    /// Even if this working day's report has been posted.
    Again,
}

pub(super) struct Job<'a> {
    pub session: &'a mut Session,
    pub request: &'a RunStandup,
    pub posting: Posting,
    /// Keeps the audit in place of the store.
    pub ledger: Option<Store>,
    /// What the rows in the audit have in common, of the team that is being reported on.
    pub entry: AuditEntry,
    pub model: Choice,
    /// By when the model must have worded that team's reports. Set at its first call.
    pub deadline: Option<Instant>,
    /// Why some teams' work could not be fetched.
    pub unfetched: sync::Failures,
}

impl<'a> Job<'a> {
    pub fn new(
        session: &'a mut Session,
        request: &'a RunStandup,
        posting: Posting,
    ) -> Result<Self> {
        let overrides = Overrides {
            model: request.model.as_deref().map(str::parse).transpose()?,
            url: request.model_url.clone(),
        };
        overrides.require_allowed(session)?;
        let model = overrides
            .model
            .unwrap_or_else(|| session.workspace.settings.standup.model.clone());
        let ledger = match &request.ledger {
            Some(file) => Some(audit::open_ledger(&session.caller, Path::new(file))?),
            None => None,
        };
        let now = session.now();
        let entry = AuditEntry {
            as_of: request.at.unwrap_or(now),
            ..AuditEntry::new(
                Command::Standup,
                now,
                session.project_key().ok(),
                model.to_string(),
            )
        };
        Ok(Self {
            session,
            request,
            posting,
            ledger,
            entry,
            model,
            deadline: None,
            unfetched: sync::Failures::new(),
        })
    }

    /// Does `work` as if the caller had named this team, and its project.
    pub fn as_team<T>(&mut self, team: &Team, work: impl FnOnce(&mut Self) -> T) -> T {
        self.turn_to(team);
        let named_project = self.session.project.replace(team.project.key.clone());
        let named_team =
            std::mem::replace(&mut self.session.team, team.shown_name().map(str::to_owned));
        let outcome = work(self);
        self.session.project = named_project;
        self.session.team = named_team;
        outcome
    }

    pub fn recall<'t>(&mut self, team: &'t Team, at: Timestamp) -> Result<Recall<'t>> {
        let is_repeat = self.posting == Posting::Again;
        self.ledger()
            .read(|tx| Recall::load(tx, team, at, is_repeat))
    }

    /// Leaves behind all that belonged to the team before.
    pub fn turn_to(&mut self, team: &Team) {
        self.deadline = None;
        self.entry = AuditEntry {
            project: Some(team.project.key.clone()),
            team: team.shown_name().map(str::to_owned),
            team_id: team.own_id().map(|id| id.to_string()),
            working_day: Some(working_day(&team.calendar, self.entry.as_of)),
            channel: None,
            ..self.entry.clone()
        };
    }

    pub fn audit(&mut self, entry: &AuditEntry) -> Result<()> {
        self.ledger()
            .write(|tx| audit_log::record(tx, entry))
            .map(drop)
    }

    pub fn ledger(&mut self) -> &mut Store {
        self.ledger.as_mut().unwrap_or(&mut self.session.store)
    }
}
