//! The Runner page: whether each team's runner is there, what needs a person, and the sprint as it goes.

use maud::{Markup, html};
use scrumline_api::approvals::{ListProposals, Proposals};
use scrumline_api::runs::commitment::WithdrawBacklog;
use scrumline_api::runs::live::{Column, GetLiveSprint, LiveCard, LiveSprint, Running, Upcoming};
use scrumline_api::runs::rulings::{GetImpediments, Impediments, StoryOffer};
use scrumline_api::runs::summary::GetRunSummary;
use scrumline_api::runs::work::ListPastRuns;
use scrumline_core::proposal::Action;
use scrumline_core::runs::{Phase, Window};
use scrumline_core::{Calendar, text};

use super::page::Page;
use super::runs::{address, attempts, controls, impediments, past, summary, today};
use super::visit::{Breadth, Visit};
use super::{charts, parts};
use crate::http::problem::Answer;

const HOW_TO_START: &str = "Start one on the agents' machine with `scrumline sprint go`, or try `scrumline demo --sprint`.";
const MOST_NEEDS: usize = 50;
const MOST_PAST: usize = 5;

pub(super) async fn page(mut visit: Visit) -> Answer {
    // A runner's team need not be one of those that can be chosen.
    visit.widen(Breadth::Project).await?;
    let read = visit.look(|session| {
        let live = session.call(GetLiveSprint::default())?;
        let past = session.call(ListPastRuns {
            skip: 0,
            limit: Some(MOST_PAST),
        })?;
        let summary = session.call(GetRunSummary::default())?;
        let open = session.call(GetImpediments {})?;
        // Beside a mirror, the runner's project is not the visit's.
        session.project = Some(live.project.clone());
        let proposals = session.call(ListProposals {
            with_items: true,
            ..ListProposals::default()
        })?;
        Ok((live, past, summary, open, proposals))
    });
    let (live, past, summary, open, proposals) = read.await?;
    let calendar = &visit.calendar()?;
    let content = html! {
        (parts::head("Runner", html! {}))
        @if live.sprints.is_empty() && live.upcoming.is_empty() {
            (parts::empty("The runner has no sprint yet.", HOW_TO_START))
        }
        div.stack {
            @for runner in &live.runners { (controls::panel(&visit, runner, calendar)) }
            (needs(&visit, &open, proposals, calendar))
            (summary::panel(&summary))
            @for each in &live.sprints { (sprint(&visit, each, calendar)) }
            @if !live.upcoming.is_empty() {
                section #upcoming .panel.flush {
                    div.bar { h2 { "Next" } }
                    ul.lines {
                        @for next in &live.upcoming { (upcoming(&visit, next, calendar)) }
                    }
                }
            }
            @if !past.runs.is_empty() {
                section #past .panel.flush {
                    div.bar {
                        h2 { "Past sprints" }
                        span.spring {}
                        a href=(visit.href("/runs", &[])) { "See all" }
                    }
                    (past::table(&visit, &past.runs, calendar))
                }
            }
        }
    };
    visit.show(&Page::new("/sprint", "Runner", content))
}

/// Merges that wait for a yes, and open questions.
fn needs(visit: &Visit, open: &Impediments, mut waiting: Proposals, calendar: &Calendar) -> Markup {
    waiting
        .proposals
        .retain(|it| matches!(it.proposal.action, Action::Merge { .. }));
    let count = waiting.proposals.len() + open.impediments.len();
    let shown = waiting.proposals.len().min(MOST_NEEDS) + open.impediments.len().min(MOST_NEEDS);
    html! {
        @if count > 0 {
            section #needs-you .panel.flush {
                div.bar { h2 { "Needs you" span.count { (count) } } }
                ul.lines {
                    @for proposal in waiting.proposals.iter().take(MOST_NEEDS).map(|it| &it.proposal) {
                        @let title = waiting.items.iter().find(|item| item.key == proposal.key).map_or("", |item| &item.title);
                        li id={ "merge-" (proposal.id) } {
                            strong.spring { (parts::item_link(&proposal.key, title)) }
                            span.flag.warn { "Needs a yes to merge" }
                            a.button href=(visit.href(&format!("/approvals/{}", proposal.id), &[])) {
                                "Review the change" span.sr { " of " (proposal.key) }
                            }
                        }
                    }
                }
                ul { (impediments::list(visit, open, MOST_NEEDS, calendar)) }
                @if count > shown {
                    p.none { (count - shown) " more appear as these are decided." }
                }
            }
        }
    }
}

fn sprint(visit: &Visit, sprint: &LiveSprint, calendar: &Calendar) -> Markup {
    html! {
        section.stack id={ "run-" (sprint.name) } aria-label=(sprint.name) {
            div.panel.health {
                div {
                    h2 {
                        "Sprint " (sprint.name)
                        a.button href=(address::run(visit, &sprint.name)) {
                            @if sprint.phase == Phase::Wrapped { "Report" } @else { "Report so far" }
                        }
                    }
                    p.lead { (text::shorten(&sprint.goal, 200)) }
                    p.muted { (today::timing(sprint, calendar)) }
                }
                (today::progress(sprint))
            }
            @for alarm in &sprint.alarms {
                p.callout.bad { (text::printable(alarm)) }
            }
            div.stages {
                @for each in &sprint.columns { (column(visit, sprint, each)) }
            }
            @for job in &sprint.running { (log(visit, job, sprint, calendar)) }
            div.charts.even {
                (charts::runner::burn_up(sprint, calendar))
                div.panel.stack {
                    h2 { "Spent" }
                    p { (attempts::spending(&sprint.spending)) }
                    h2 { "Rate limits" }
                    (window("Five hours", sprint.windows.five_hour, calendar))
                    (window("Seven days", sprint.windows.seven_day, calendar))
                }
            }
        }
    }
}

fn column(visit: &Visit, sprint: &LiveSprint, column: &Column) -> Markup {
    html! {
        div.column id={ "stage-" (sprint.name) "-" (column.name) } {
            h2 {
                (column.name)
                span.count { (column.cards.len()) }
            }
            ol.cards {
                @for each in &column.cards { (card(visit, each)) }
            }
        }
    }
}

fn card(visit: &Visit, card: &LiveCard) -> Markup {
    html! {
        li id={ "card-" (card.key) } {
            span.key { (card.key) }
            a.title href={ "/items/" (card.key) } { (parts::short_title(&card.title)) }
            span.tags {
                @if let Some(flag) = &card.flag {
                    span.flag.warn[!card.waits_for_runner] { (parts::capitalised(flag)) }
                }
                @if card.offers.contains(&StoryOffer::SendBack) {
                    a.tag href=(address::change(visit, &card.key, None, &[])) { "Change" span.sr { " of " (card.key) } }
                }
                @if let Some(request) = &card.pull_request {
                    a.tag href=(request.url) { (parts::icon("merge")) (request.name) }
                }
            }
            span.points title="Points" { (card.points) }
        }
    }
}

fn upcoming(visit: &Visit, next: &Upcoming, calendar: &Calendar) -> Markup {
    html! {
        li id={ "upcoming-" (next.name) } {
            span.spring {
                strong { (next.name) }
                span.muted { " · " (controls::team(&next.team)) ", " (next.points.with_unit()) ", on " (parts::moment(next.start, calendar)) }
            }
            @if visit.can_write() {
                form method="post" action=(visit.action::<WithdrawBacklog>()) data-says="Withdrawn" data-confirm={ "Take back the sprint " (next.name) "?" } {
                    input type="hidden" name="name" value=(next.name);
                    button.quiet { "Withdraw" span.sr { " " (next.name) } }
                }
            }
        }
    }
}

fn window(name: &str, window: Option<Window>, calendar: &Calendar) -> Markup {
    html! {
        div.release {
            @match window {
                Some(Window { used, resets }) => {
                    p {
                        (name)
                        ": "
                        strong { ((used * 100.0).round()) "% used" }
                        span.muted { " · resets " (parts::moment(resets, calendar)) }
                    }
                    (parts::progress(used, 0.0, 1.0))
                }
                None => p {
                    (name)
                    ": "
                    span.muted { "no agent has reported it" }
                },
            }
        }
    }
}

fn log(visit: &Visit, job: &Running, sprint: &LiveSprint, calendar: &Calendar) -> Markup {
    let mut cards = sprint.columns.iter().flat_map(|column| &column.cards);
    let card = cards.find(|card| Some(&card.key) == job.key.as_ref());
    html! {
        div.panel.log id=[job.job.map(|id| format!("job-{}-{}", sprint.name, id.0))] {
            div.attempt {
                h2 {
                    (parts::capitalised(&job.what))
                    @if let Some(key) = &job.key { " of " (parts::key_link(key)) }
                }
                span.muted.spring { "Started " (parts::ago(job.started, sprint.now, calendar)) }
                @if job.silent { span.flag.warn { "Silent" } }
                @if let Some(id) = job.job {
                    a href=(address::transcript(visit, &sprint.name, id, &[])) { "Transcript" span.sr { " of job " (id.0) } }
                }
                @if let Some(card) = card { (controls::for_story(visit, &card.key, &card.offers, "job")) }
            }
            @if !job.log.is_empty() {
                pre { (job.log.join("\n")) }
            }
        }
    }
}
