//! The standup as it stands, what was posted, who is left in peace, every run, and what models have cost.

mod away;
pub(super) mod posted;

use std::time::Duration;

use maud::{Markup, html};
use scrumline_api::audit::GetAudit;
use scrumline_api::standup::{GetStandup, ListAway, ListPostedStandups, ListSnoozes};
use scrumline_app::schedule::standup_times;
use scrumline_app::settings::Cron;
use scrumline_core::audit::{AuditEntry, Command, Outcome};
use scrumline_core::budget::Month;
use scrumline_core::insight::percent;
use scrumline_core::team::Team;
use scrumline_core::{Calendar, Result, text};

use super::analysis::Patience;
use super::page::Page;
use super::visit::Visit;
use super::{advice, message, parts, snoozes};
use crate::http::pool::WorkQueue;
use crate::http::problem::Answer;

const PATIENCE: Patience = Patience::Brief(Duration::from_millis(20));

const WHAT_IT_NEEDS: &str = "It needs a running sprint, or work on a board without sprints.";
const WHAT_IS_AUDITED: &str = "Each standup and each question is listed here, failed ones too.";
const HOW_TO_POST: &str = "This server does not post this standup by itself. \
    To have it posted, give it a chat channel, and set `standup = \"30 9 * * *\"` under `[schedule]` or in the team's entry.";

pub(super) async fn page(mut visit: Visit) -> Answer {
    let (standups, times, (mut audit, posts, absences, snoozed)) = tokio::try_join!(
        visit.analyse(|caches| &caches.standups, "", GetStandup {}, PATIENCE),
        posting_times(&visit),
        visit.look(|session| {
            Ok((
                session.call(GetAudit::default())?,
                session.call(ListPostedStandups::default())?,
                session.call(ListAway::default())?.absences,
                session.call(ListSnoozes {})?.snoozes,
            ))
        }),
    )?;
    if let Some(team) = visit.team.as_ref().and_then(Team::shown_name) {
        let is_teams = |name: &String| text::same_name(name, team);
        audit
            .runs
            .retain(|run| run.team.as_ref().is_none_or(is_teams));
    }
    let calendar = visit.calendar()?;
    let content = html! {
        (parts::head("Standups", visit.updating_unless(standups.is_current)))
        div.halves.uneven {
            div.stack {
                @for report in &standups.answer.reports {
                    (message::article(&report.message))
                    (message::to_copy(&report.text))
                }
                @if standups.answer.reports.is_empty() {
                    (parts::empty("There is no standup to give.", WHAT_IT_NEEDS))
                }
            }
            div.stack {
                (posted::today(&visit, &posts.today, &calendar))
                (posted::earlier(&visit, &posts.reports, None))
                (away::panel(&visit, &absences, calendar.date(visit.now())))
                (snoozes::panel(&visit, &snoozed))
                (schedule(&times))
                (spend(&audit.usage))
            }
        }
        h2.part { "Audit" }
        @if audit.runs.is_empty() {
            (parts::empty("No runs yet.", WHAT_IS_AUDITED))
        } @else {
            (runs(&audit.runs, &calendar))
        }
    };
    visit.show(&Page::new("/standups", "Standups", content))
}

/// Of the teams that the page is about.
async fn posting_times(visit: &Visit) -> Result<Vec<(Team, Cron)>> {
    // The schedule is the server's own, whoever looks at it.
    let mut times = visit
        .app
        .pool
        .run(WorkQueue::Read, None, standup_times)
        .await?;
    times.retain(|(team, _)| match &visit.team {
        Some(chosen) => chosen.name == team.name,
        None => visit.who.project.as_ref() == Some(&team.project.key),
    });
    Ok(times)
}

fn schedule(times: &[(Team, Cron)]) -> Markup {
    html! {
        section.panel.tile {
            h2 { "Schedule" }
            @for (team, cron) in times {
                p {
                    @if times.len() > 1 { strong { (team.name) } " " }
                    "Once a working day, by "
                    code { (cron) }
                    " in "
                    (team.calendar.zone().iana_name().unwrap_or("this machine's zone"))
                    "."
                }
            }
            @if times.is_empty() {
                p.muted { (parts::with_code(HOW_TO_POST)) }
            }
        }
    }
}

fn spend(month: &Month) -> Markup {
    html! {
        section.panel.tile {
            h2 { "Models this month" }
            div.figures {
                p.figure {
                    strong { (month.tokens) }
                    span { "tokens" }
                }
                p.figure {
                    strong { (month.calls) }
                    span { "calls" }
                }
                @if month.cost.0 > 0 {
                    p.figure {
                        strong { (month.cost) }
                        span { "where priced" }
                    }
                }
            }
            (parts::progress(month.share.min(1.0), 0.0, 1.0))
            p.muted { (percent(month.share)) " of the budget of " (month.budget.limits()) "." }
            p.muted { "What coding agents spend is not counted here. The Runner page has it, for each sprint." }
            @for spend in &month.models {
                p.line {
                    (spend.model)
                    span.muted { (spend.input_tokens) " in · " (spend.output_tokens) " out" }
                }
            }
        }
    }
}

fn runs(runs: &[AuditEntry], calendar: &Calendar) -> Markup {
    html! {
        div.panel.flush.scrolls tabindex="0" role="group" aria-label="Runs" {
            table {
                tr {
                    th { "When" }
                    th { "What" }
                    th { "Outcome" }
                    th.number { "Tickets" }
                    th.number { "Blockers" }
                    th { "Channel" }
                    th { "Model" }
                    th.number { "Tokens" }
                    th.number { "Cost" }
                }
                @for run in runs {
                    @let is_standup = run.command == Command::Standup;
                    tr {
                        td {
                            time { (parts::moment(run.at, calendar)) }
                        }
                        td {
                            @let standup = run.sprint.as_deref().unwrap_or("Standup");
                            @if is_standup { (standup) } @else { "Question" }
                            @if let Some(team) = &run.team { small { (team) } }
                        }
                        td {
                            span
                                .flag
                                .good[run.outcome == Outcome::Posted]
                                .warn[run.outcome == Outcome::Unknown]
                                .bad[run.outcome == Outcome::Failed]
                            { (run.outcome.label()) }
                            @for words in run.detail.iter().chain(&run.note) {
                                small { (text::shorten(&advice::reworded(words), 300)) }
                            }
                        }
                        td.number {
                            @if is_standup { (run.tickets) }
                        }
                        td.number {
                            @if is_standup { (run.blockers) }
                        }
                        td { (run.channel.as_deref().unwrap_or_default()) }
                        td { (run.model) }
                        td.number { (run.tokens) }
                        td.number {
                            @if let Some(cost) = run.cost { (cost) }
                        }
                    }
                }
            }
        }
    }
}
