//! Posts a report at most once a working day.

use scrumline_api::standup::Report;
use scrumline_core::audit::{AuditEntry, Outcome};
use scrumline_core::message::{Line, Message};
use scrumline_core::standup::{Archived, Memory};
use scrumline_core::team::Team;
use scrumline_core::{AGENT_TAG, Addresses, Error, Key, Result, Sight};
use scrumline_store::audit_log::{self, RunId};
use scrumline_store::{projects, standups};

use super::build::Agenda;
use super::days::working_day;
use super::job::{Job, Posting};
use crate::chat::{Chat, Delivery, no_channel};
use crate::models;
use crate::privacy::Audience;

const UNSETTLED: &str = "Sending began, and no outcome has been recorded";

impl Job<'_> {
    /// Where to post for this team, if we are to.
    pub(super) fn chat(&mut self, team: &Team) -> Result<Option<Chat>> {
        if self.posting == Posting::None {
            return Ok(None);
        }
        // Part of a report would take the place of the whole for that day.
        let sight = self.session.caller.sight();
        team.hidden_projects
            .iter()
            .try_for_each(|project| sight.require(project))?;
        let chat =
            Chat::of_team(&self.session.workspace, team)?.ok_or_else(|| no_channel(Some(team)))?;
        self.entry.channel = Some(chat.name());
        Ok(Some(chat))
    }

    /// What is posted must not depend on who asks. A blocker in a hidden project, say, may be done by its own board.
    pub(super) fn require_same_for_all(
        &mut self,
        team: &Team,
        agenda: &Agenda,
        audience: Audience,
    ) -> Result<()> {
        if self.posting == Posting::None || self.session.caller.sight().is_all() {
            return Ok(());
        }
        let callers = self.messages(team, agenda, audience)?;
        let sight = self.session.store.limit_to(&Sight::ALL);
        let whole = self.messages(team, agenda, audience);
        self.session.store.limit_to(&sight);
        if callers != whole? {
            return Err(sight.too_narrow_to_post());
        }
        Ok(())
    }

    fn messages(
        &mut self,
        team: &Team,
        agenda: &Agenda,
        audience: Audience,
    ) -> Result<Vec<Message>> {
        let directory = self.session.directory_for(audience)?;
        let mut messages = Vec::new();
        for subject in &agenda.subjects {
            let standup = self.build(team, &directory, agenda, *subject, audience)?;
            messages.push(standup.post(team).message);
        }
        Ok(messages)
    }

    /// Notes the outcome on the report, in the audit and in the archive, and returns what went wrong once sending had begun.
    pub(super) fn post(
        &mut self,
        team: &Team,
        chat: &Chat,
        report: &mut Report,
        memory: &Memory,
        entry: AuditEntry,
    ) -> Result<Option<Error>> {
        let id = match self.claim(team, &entry, memory)? {
            PostingTurn::Ours(id) => id,
            PostingTurn::Taken(why) => {
                report.outcome = Outcome::Skipped;
                report.note = Some(format!("{why}. Add --force to post it again."));
                return Ok(None);
            }
        };
        let (outcome, failure) = match chat.post(&report.message, &self.request_id(&entry)) {
            Delivery::Sent => (Outcome::Posted, None),
            Delivery::Accepted => (Outcome::Accepted, None),
            Delivery::Failed(error) => (Outcome::Failed, Some(error)),
            Delivery::Unknown(error) => (
                Outcome::Unknown,
                Some(error.hint(
                    "Look in the channel; if the report is not there, run again with --force",
                )),
            ),
        };
        let detail = failure.as_ref().map(|error| error.message.as_str());
        let settled = self
            .ledger()
            .write(|tx| audit_log::settle(tx, id, outcome, detail));
        report.outcome = outcome;
        report.note = match outcome {
            Outcome::Posted => Some(format!("Posted to {}.", chat.service())),
            Outcome::Accepted => Some(format!(
                "Accepted by {}, which posts it shortly.",
                chat.service()
            )),
            _ => None,
        };
        let archived = if outcome.was_sent() {
            self.archive(team, chat, report)
        } else {
            Ok(())
        };
        let told = if failure.is_none() {
            self.tell_of_budget(chat)
        } else {
            Ok(())
        };
        Ok(failure.or(settled.err()).or(archived.err()).or(told.err()))
    }

    /// A post of its own, so that the report keeps its length and its archive.
    fn tell_of_budget(&mut self, chat: &Chat) -> Result<()> {
        let budget = self.session.workspace.settings.budget;
        let now = self.entry.at;
        let Some(alert) = self
            .ledger()
            .write(|tx| models::claim_alert_for_chat(tx, budget, now))?
        else {
            return Ok(());
        };
        let message = Message {
            title: Line::new().words(format!("{AGENT_TAG} {alert}.")),
            sections: Vec::new(),
            addresses: Addresses::default(),
        };
        match chat.post(&message, &format!("budget-{}", now.as_millisecond())) {
            Delivery::Sent | Delivery::Accepted => Ok(()),
            Delivery::Unknown(error) => Err(error),
            Delivery::Failed(error) => {
                self.ledger()
                    .write(|tx| models::release_alert_for_chat(tx, budget, now))?;
                Err(error)
            }
        }
    }

    /// In the store even where there is a ledger, which may hold no ticket text.
    fn archive(&mut self, team: &Team, chat: &Chat, report: &Report) -> Result<()> {
        let notes = report
            .message
            .sections
            .iter()
            .take(1)
            .flat_map(|section| &section.notes);
        let mut archived = Archived {
            team: team.name.clone(),
            projects: team.projects.clone(),
            sprint: report.sprint.as_ref().map(|sprint| sprint.name.clone()),
            day: working_day(&team.calendar, report.at),
            posted: self.entry.at,
            channel: chat.name(),
            outcome: report.outcome,
            call: report.health.call,
            message: report.message.clone(),
            headline: notes
                .map(ToString::to_string)
                .position(|note| Some(note) == report.headline),
        };
        self.session.store.write(|tx| {
            // It may give the title of a blocker in another project.
            for project in archived.keys().iter().map(Key::project) {
                if !archived.projects.contains(&project) && projects::get(tx, &project)?.is_some() {
                    archived.projects.push(project);
                }
            }
            standups::add(tx, team, &archived)
        })
    }

    /// Checks and records in one transaction, so that of two runs that start together only one sends.
    fn claim(&mut self, team: &Team, entry: &AuditEntry, memory: &Memory) -> Result<PostingTurn> {
        let is_forced = self.posting == Posting::Again;
        let day = working_day(&team.calendar, entry.as_of);
        self.ledger().write(|tx| {
            let mut attempts = audit_log::attempts_on(tx, team, day)?.into_iter();
            let sent =
                attempts.find(|run| run.sprint_id == entry.sprint_id && run.outcome.was_sent());
            let Some(AuditEntry { outcome, .. }) = sent.filter(|_| !is_forced) else {
                let begun = AuditEntry {
                    outcome: Outcome::Unknown,
                    detail: Some(UNSETTLED.to_owned()),
                    ..entry.clone()
                };
                let id = audit_log::record(tx, &begun)?;
                audit_log::remember(tx, id, memory)?;
                return Ok(PostingTurn::Ours(id));
            };
            let why = match outcome {
                Outcome::Unknown => format!(
                    "The report for {day} is being sent, or was sent with an unknown outcome"
                ),
                _ => format!("The report for {day} was already posted"),
            };
            audit_log::record(
                tx,
                &AuditEntry {
                    outcome: Outcome::Skipped,
                    detail: Some(why.clone()),
                    ..entry.clone()
                },
            )?;
            Ok(PostingTurn::Taken(why))
        })
    }

    /// The same for one report on one day, so that a service that can drop duplicates does.
    fn request_id(&self, entry: &AuditEntry) -> String {
        let repeat =
            (self.posting == Posting::Again).then(|| entry.at.as_millisecond().to_string());
        let parts = [
            entry.project.as_ref().map(ToString::to_string),
            entry
                .team_id
                .as_ref()
                .map(|id| crc32fast::hash(id.as_bytes()).to_string()),
            entry.sprint_id.map(|id| id.to_string()),
            entry.working_day.map(|day| day.to_string()),
            repeat,
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join("-")
    }
}

enum PostingTurn {
    Ours(RunId),
    /// Why this run must not send.
    Taken(String),
}
