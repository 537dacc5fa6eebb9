//! Reading the standups that were posted.

use std::cmp::Reverse;

use jiff::Timestamp;
use jiff::civil::Date;
use scrumline_api::standup::{ListPostedStandups, PostedStandup, PostedStandups, TodaysPost};
use scrumline_core::audit::{AuditEntry, Outcome};
use scrumline_core::team::Team;
use scrumline_core::{Calendar, Result};
use scrumline_store::{Reader, audit_log, standups};

use super::days::{self, working_day};
use crate::Workspace;
use crate::chat::Chat;
use crate::gate::{Admitted, Entry, Handler};

pub(super) const TOOLS: &[Entry] = &[Entry::of::<ListPostedStandups>()];

const USUAL_LIMIT: usize = 10;
const MOST_REPORTS: usize = 1000;

impl Handler for ListPostedStandups {
    fn run(self, session: &mut Admitted) -> Result<PostedStandups> {
        let teams = super::teams::stored(session)?;
        let now = session.now();
        let usual = if self.day.is_some() {
            MOST_REPORTS
        } else {
            USUAL_LIMIT
        };
        let most = self.limit.unwrap_or(usual).min(MOST_REPORTS);
        session.read(|tx, workspace| {
            let mut today = Vec::new();
            let mut reports = Vec::new();
            for team in &teams {
                today.extend(todays_posts(tx, workspace, team, now)?);
                let day = self
                    .day
                    .as_deref()
                    .map(|given| day_meant(given, &team.calendar, now))
                    .transpose()?;
                for report in standups::latest(tx, team, day, most)? {
                    // What was posted for a whole project is found for each team that it has now.
                    if report
                        .projects
                        .iter()
                        .all(|project| tx.sight().sees(project))
                        && !reports.contains(&report)
                    {
                        reports.push(report);
                    }
                }
            }
            reports.sort_by_key(|report| Reverse((report.day, report.posted)));
            let with_text = reports.into_iter().take(most).map(|report| PostedStandup {
                text: scrumline_chat::markdown(&report.message),
                report,
            });
            Ok(PostedStandups {
                today,
                reports: with_text.collect(),
            })
        })
    }
}

fn day_meant(given: &str, calendar: &Calendar, now: Timestamp) -> Result<Date> {
    match given.trim().to_lowercase().as_str() {
        "today" => Ok(working_day(calendar, now)),
        "yesterday" => Ok(calendar.previous_working_day(calendar.date(now))),
        _ => days::day(given),
    }
}

fn todays_posts(
    tx: &Reader,
    workspace: &Workspace,
    team: &Team,
    now: Timestamp,
) -> Result<Vec<TodaysPost>> {
    let day = working_day(&team.calendar, now);
    let mut attempts = audit_log::attempts_on(tx, team, day)?;
    attempts.retain(|run| run.outcome != Outcome::Skipped);
    // What was sent stays sent, whatever became of later runs.
    attempts.sort_by_key(|run| !run.outcome.was_sent());
    let mut telling: Vec<AuditEntry> = Vec::new();
    for run in attempts {
        // A run that failed before it knew its sprint is outdated by any other.
        if telling
            .iter()
            .all(|known| run.sprint_id.is_some() && known.sprint_id != run.sprint_id)
        {
            telling.push(run);
        }
    }
    let untried = || TodaysPost {
        team: team.name.clone(),
        sprint: None,
        day,
        channel: None,
        outcome: None,
        at: None,
        detail: None,
    };
    if telling.is_empty() {
        return Ok(vec![match Chat::of_team(workspace, team) {
            Ok(chat) => TodaysPost {
                channel: chat.map(|chat| chat.name()),
                ..untried()
            },
            Err(error) => TodaysPost {
                detail: Some(error.message),
                ..untried()
            },
        }]);
    }
    let tried = |run: AuditEntry| TodaysPost {
        sprint: run.sprint,
        channel: run.channel,
        outcome: Some(run.outcome),
        at: Some(run.at),
        detail: run.detail,
        ..untried()
    };
    Ok(telling.into_iter().map(tried).collect())
}
