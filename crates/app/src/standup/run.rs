//! Each team's standup: brings the record up to date, builds each report, posts it if asked, and audits all that.

use scrumline_api::standup::{FailedTeam, RunStandup, Standups};
use scrumline_core::audit::{AuditEntry, Outcome};
use scrumline_core::standup::Post;
use scrumline_core::team::Team;
use scrumline_core::{Code, Error, Result, text};

use super::build::Agenda;
use super::days::working_day;
use super::job::{Job, Posting};
use super::view;
use crate::Session;
use crate::backlog::view::Viewer;
use crate::forge;
use crate::insight::require_past;
use crate::models::{self, Choice};
use crate::privacy::Audience;

pub(super) fn run(
    session: &mut Session,
    request: &RunStandup,
    posting: Posting,
) -> Result<Standups> {
    let mut job = Job::new(session, request, posting)?;
    let teams = require_past(job.entry.as_of, job.entry.at).and_then(|()| job.teams());
    let teams = teams.and_then(|teams| job.read_pull_requests(&teams).map(|()| teams));
    let teams = teams.inspect_err(|error| job.audit_failure(error))?;
    let other_teams = job.session.other_teams(&teams)?;
    let mut standups = Standups::default();
    let mut lacks_the_sprint = None;
    for team in &teams {
        let Err(error) = job.as_team(team, |job| job.add_reports(team, &mut standups)) else {
            continue;
        };
        // A sprint that is named need be only one team's.
        if error.code == Code::UnknownSprint && teams.len() > 1 {
            lacks_the_sprint = Some(error);
            continue;
        }
        job.audit_failure(&error);
        let error = naming(team, error);
        standups.failure.get_or_insert_with(|| error.clone());
        standups.failed.push(FailedTeam {
            team: team.name.clone(),
            error,
        });
    }
    // A call that ends in an error may be sent again, so one that may have posted ends in an answer.
    if standups.reports.is_empty()
        && standups.notice.is_none()
        && let Some(error) = standups.failure.take().or(lacks_the_sprint)
    {
        return Err(error);
    }
    if let Some(gap) = other_teams.filter(|_| request.sprint.is_none()) {
        standups.add_notice(&gap.note);
    }
    Ok(standups)
}

/// Says whose error it is, where there could be a doubt.
fn naming(team: &Team, error: Error) -> Error {
    match team.shown_name() {
        Some(name) => Error {
            message: format!("{}: {}", text::one_line(name), error.message),
            ..error
        },
        None => error,
    }
}

impl Job<'_> {
    fn read_pull_requests(&mut self, teams: &[Team]) -> Result<()> {
        if self.request.offline {
            return Ok(());
        }
        let fetched = Vec::from_iter(
            teams
                .iter()
                .filter(|team| self.require_fetched(team).is_ok()),
        );
        forge::refresh(self.session, &fetched, self.entry.as_of)
    }

    fn add_reports(&mut self, team: &Team, standups: &mut Standups) -> Result<()> {
        let chat = self.chat(team)?;
        self.require_fetched(team)?;
        let audience = self.audience();
        self.session
            .store
            .read(|tx| audience.admit(tx, &team.project.key))?;
        let directory = self.session.directory_for(audience)?;
        let mut agenda = self.agenda(team, &directory)?;
        if agenda.subjects.is_empty() && !self.add_last_word(team, &mut agenda)? {
            return self.add_notice(team, standups);
        }

        self.require_same_for_all(team, &agenda, audience)?;
        let viewer = Viewer {
            project: team.project.clone(),
            sprints: agenda.sprints.clone(),
        };
        for subject in &agenda.subjects {
            let mut standup = self.build(team, &directory, &agenda, *subject, audience)?;
            let mut entry = AuditEntry {
                sprint_id: *subject,
                sprint: standup.sprint.as_ref().map(|sprint| sprint.name.clone()),
                as_of: standup.at,
                working_day: Some(working_day(&team.calendar, standup.at)),
                tickets: standup.tickets(),
                blockers: standup.work.blockers.len(),
                outcome: Outcome::Printed,
                ..self.entry.clone()
            };
            let wording = self.phrase(&mut standup, team, audience, &mut entry);
            let Post { message, memory } = standup.post(team);
            let mut report = view::report(&standup, message, team, &viewer);
            report.wording = wording;
            match &chat {
                Some(chat) => {
                    let failure = self.post(team, chat, &mut report, &memory, entry)?;
                    standups.failure = standups
                        .failure
                        .take()
                        .or(failure.map(|error| naming(team, error)));
                }
                None => self.audit(&entry)?,
            }
            standups.reports.push(report);
        }
        Ok(())
    }

    /// Where no sprint follows the one that was last posted about, that one gets a report on how it ended.
    fn add_last_word(&mut self, team: &Team, agenda: &mut Agenda) -> Result<bool> {
        let recall = self.recall(team, self.entry.as_of)?;
        let Some(sprint) = recall.untold_close(&agenda.sprints) else {
            return Ok(false);
        };
        agenda.subjects.push(Some(sprint.id));
        Ok(true)
    }

    fn add_notice(&mut self, team: &Team, standups: &mut Standups) -> Result<()> {
        self.audit(&AuditEntry {
            outcome: Outcome::NoSprint,
            ..self.entry.clone()
        })?;
        let when = match self.request.at {
            Some(at) => format!("had no active sprint at {at}"),
            None => "has no active sprint".to_owned(),
        };
        let name = text::one_line(team.shown_name().unwrap_or(team.project.key.as_str()));
        standups.add_notice(&format!(
            "{name} {when}, so there is nothing to report or post."
        ));
        Ok(())
    }

    fn audit_failure(&mut self, error: &Error) {
        let failed = AuditEntry {
            detail: Some(error.message.clone()),
            ..self.entry.clone()
        };
        // If the store is what failed, this fails too, and the first error is the one to show.
        let _ = self.audit(&failed);
    }

    /// A model on this machine may know anything, unless its words are posted.
    fn audience(&self) -> Audience {
        let workspace = &self.session.workspace;
        let is_hosted = match &self.model {
            Choice::Rules => false,
            // One that cannot be set up is told nothing.
            Choice::Model(model) => {
                models::connect(workspace, model, self.request.model_url.as_deref())
                    .is_ok_and(|client| client.is_hosted())
            }
        };
        if is_hosted || self.posting != Posting::None {
            Audience::outside(&workspace.settings)
        } else {
            self.session.audience
        }
    }
}
