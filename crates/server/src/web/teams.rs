//! The overview: how each team stands, and who waits on whom. Teams are in order of name, and are never ranked.

use std::time::Duration;

use maud::{Markup, html};
use scrumline_api::insight::{GetTeamOverview, TeamStanding};
use scrumline_core::insight::{Risk, TeamWait, WaitingItem};
use scrumline_core::standup::Health;
use scrumline_core::team::Team;
use scrumline_core::{ProjectKey, Result, text};

use super::analysis::Patience;
use super::page::Page;
use super::visit::{Breadth, OfAllTeams, Visit, address_for};
use super::{advice, parts, provenance, switcher};
use crate::http::problem::Answer;

const PATIENCE: Duration = Duration::from_millis(70);
/// With more teams than this, new figures are never ready in that time.
const FEW_TEAMS: usize = 8;
const MOST_WAITS: usize = 3;
const MOST_ITEMS_A_WAIT: usize = 2;

pub(super) async fn page(OfAllTeams(visit): OfAllTeams) -> Answer {
    show(visit, None).await
}

/// Every team or, with a `project`, those that work in it.
pub(super) async fn show(mut visit: Visit, project: Option<ProjectKey>) -> Answer {
    let content = content(&mut visit, project.as_ref()).await?;
    visit.show(&Page::new("/teams", "Teams", content))
}

async fn content(visit: &mut Visit, project: Option<&ProjectKey>) -> Result<Markup> {
    if visit.teams.is_empty() {
        visit.project()?;
    }
    let patience = if visit.teams.len() > FEW_TEAMS {
        Patience::None
    } else {
        Patience::Brief(PATIENCE)
    };
    // Figures for other teams, or from before a project was read, are of no use even for a moment.
    let projects = visit.overview.projects.len();
    let names = text::list(visit.teams.iter().map(|team| &team.name));
    let variant = format!("{projects} {names}");
    // One project's teams are picked from the figures of all, which every viewer shares.
    let mut of_all = visit.clone();
    of_all.breadth = Breadth::AllTeams;
    let wanted = GetTeamOverview {};
    let overview = of_all
        .analyse(|caches| &caches.teams, &variant, wanted, patience)
        .await?;

    let updating = visit.updating_unless(overview.is_current);
    let visit = &*visit;
    let standings = &overview.answer.teams;
    let is_shown = |team: &&Team| project.is_none_or(|key| team.projects.contains(key));
    let shown = Vec::from_iter(visit.teams.iter().filter(is_shown));
    let beside = html! {
        span.muted { (text::count(shown.len(), "team")) ", in order of name" }
        span.spring {}
        @if !overview.is_current {
            span.muted { "Worked out " (provenance::ago(visit, overview.answer.at)) }
        }
        (updating)
    };
    Ok(html! {
        (parts::head("Teams", beside))
        ul.teams {
            @for team in shown {
                @if let Some(standing) = standings.iter().find(|it| it.name == team.name) {
                    li.panel {
                        (health(visit, team, standing))
                        (top_risk(visit, team, standing))
                        (waits(visit, standing, standings))
                        @for gap in standing.unseen.gaps() { (advice::gap_of(visit, Some(team), gap)) }
                    }
                }
            }
        }
    })
}

fn health(visit: &Visit, team: &Team, standing: &TeamStanding) -> Markup {
    let health = &standing.health;
    let is_between_sprints = *health == Health::between_sprints();
    let is_read = !visit.status.unread.contains(&team.project.key);
    let mut failing = visit.status.failing_syncs.iter();
    let is_failing = failing.any(|it| team.projects.contains(&it.project));
    html! {
        div {
            h2 {
                a href=(address_for(team, "/")) { (switcher::name(team)) }
                @if is_read && !is_between_sprints { (parts::call(health.call)) }
                @if is_failing { span.flag.bad { "Sync failing" } }
            }
            @if is_read {
                p { (parts::capitalised(&health.reason)) "." }
                small {
                    @match &standing.sprint {
                        Some(sprint) => (text::shorten(sprint, 80)),
                        None if team.is_kanban() => "Kanban",
                        None if is_between_sprints => "Between sprints",
                        None => "No running sprint",
                    }
                    @if let Some(days) = health.days_left {
                        " · " (text::count(days, "working day")) " left"
                    }
                    @if let Some(mirror) = &standing.mirror {
                        " · " (provenance::freshness(visit, mirror))
                    }
                }
            } @else {
                p.muted { "Its work has not been read yet." }
            }
        }
    }
}

fn top_risk(visit: &Visit, team: &Team, standing: &TeamStanding) -> Markup {
    html! {
        div {
            h3 { "Top risk" }
            @match &standing.top_risk {
                Some(Risk { item, why, .. }) => {
                    p { (parts::item_link(&item.key, &item.title)) }
                    p.muted { (parts::with_keys(visit, &parts::capitalised(&text::shorten(why, 160)))) "." }
                    @if standing.total_risks > 1 {
                        small {
                            a href=(address_for(team, "/risks")) {
                                (text::count(standing.total_risks, "risk")) " in all"
                            }
                        }
                    }
                }
                None => p.muted { "No risk was found." },
            }
        }
    }
}

fn waits(visit: &Visit, standing: &TeamStanding, all: &[TeamStanding]) -> Markup {
    let is_on_this = |wait: &TeamWait| wait.team.as_ref() == Some(&standing.name);
    let held_up = all.iter().filter(|it| it.waits.iter().any(is_on_this));
    let held_up = Vec::from_iter(held_up.map(|it| text::shorten(&it.name, 60)));
    let left_out = standing.waits.iter().skip(MOST_WAITS);
    html! {
        div {
            h3 { "Waits on others" }
            @if standing.waits.is_empty() {
                p.muted { "No wait was found." }
            }
            @for each in standing.waits.iter().take(MOST_WAITS) { (wait(visit, each)) }
            @if left_out.len() > 0 {
                details {
                    summary.muted.unfold { "Also on " (text::list(left_out.clone().map(TeamWait::on))) }
                    @for each in left_out { (wait(visit, each)) }
                }
            }
            @if !held_up.is_empty() {
                small { "Others wait on this team: " (text::list(held_up)) }
            }
        }
    }
}

fn wait(visit: &Visit, wait: &TeamWait) -> Markup {
    let team = visit
        .teams
        .iter()
        .find(|it| wait.team.as_ref() == Some(&it.name));
    let line = |waiting: &WaitingItem| {
        html! {
            p.wait {
                (parts::key_link(&waiting.item.key))
                " waits on "
                @match team {
                    Some(team) => a href=(address_for(team, "/")) { (switcher::name(team)) },
                    None => strong { (wait.on()) },
                }
                " for "
                @match &waiting.blocker {
                    Some(blocker) => (parts::item_link(&waiting.waits_on, &blocker.title)),
                    None => span.key { (waiting.waits_on) },
                }
            }
        }
    };
    let (first, rest) = wait.items.split_at(wait.items.len().min(MOST_ITEMS_A_WAIT));
    html! {
        @for waiting in first { (line(waiting)) }
        @if !rest.is_empty() {
            details {
                summary.muted.unfold { "and " (rest.len()) " more on " (wait.on()) }
                @for waiting in rest { (line(waiting)) }
            }
        }
    }
}
