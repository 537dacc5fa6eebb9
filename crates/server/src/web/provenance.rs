//! What heads every page: whose work it shows, how fresh that is, and what is missing from it.

use jiff::Timestamp;
use maud::{Markup, html};
use scrumline_api::insight::{FailingSync, Freshness};
use scrumline_core::team::Team;
use scrumline_core::{Calendar, text};

use super::visit::{Breadth, Visit, address};
use super::{advice, parts, switcher};

/// These show one project's items at a time.
const SECTIONS_OF_ONE_PROJECT: [&str; 6] =
    ["/mine", "/board", "/backlog", "/items", "/plans", "/search"];
const LONGEST_CAUSE: usize = 400;

pub(super) fn header(visit: &Visit, section: &str) -> Markup {
    let status = &visit.status;
    let whose = whose(visit, section);
    let can_sync = status.mirror.is_some() || !status.unread.is_empty();
    html! {
        @if whose.is_some() || can_sync {
            div.provenance {
                @if let Some(whose) = whose { (whose) }
                span.spring {}
                @if let Some(mirror) = &status.mirror {
                    span { (freshness(visit, mirror)) }
                }
                @if can_sync { (advice::sync_button(visit, None)) }
            }
        }
        @for alike in status.failing_syncs.chunk_by(|a, b| a.error.message == b.error.message) {
            (failing(visit, alike))
        }
        @for gap in status.unseen.gaps() { (advice::gap_of(visit, visit.team.as_ref(), gap)) }
    }
}

pub(super) fn freshness(visit: &Visit, mirror: &Freshness) -> Markup {
    html! {
        "Read from " (mirror.source_words()) " "
        (ago(visit, mirror.synced))
        @if !mirror.complete { ", in part" }
    }
}

/// In this machine's zone while no project has been read.
pub(super) fn ago(visit: &Visit, at: Timestamp) -> Markup {
    let here = |_| Calendar::new(visit.app.workspace.environment.time_zone(), &[], &[]);
    parts::ago(at, visit.now(), &visit.calendar().unwrap_or_else(here))
}

/// `None` where one team is all that there is.
fn whose(visit: &Visit, section: &str) -> Option<Markup> {
    if visit.teams.len() < 2 && visit.teams.iter().all(|team| team.is_whole_project) {
        return None;
    }
    Some(match (visit.breadth, &visit.team, &visit.who.project) {
        (Breadth::Team, Some(team), _) => html! {
            strong { (switcher::name(team)) }
            @if !team.is_whole_project { (projects(visit, team, section)) }
        },
        (Breadth::Project, _, Some(project)) => html! {
            strong { "All of " (project) }
        },
        _ => html! {
            strong { "All teams" }
        },
    })
}

fn projects(visit: &Visit, team: &Team, section: &str) -> Markup {
    if team.projects.len() == 1 || !SECTIONS_OF_ONE_PROJECT.contains(&section) {
        return html! {
            span { "in " (text::list(&team.projects)) }
        };
    }
    html! {
        nav aria-label="The team's projects" {
            @for key in &team.projects {
                @let is_current = visit.who.project.as_ref() == Some(key);
                a   href=(address(section, &[("team", &team.name), ("project", key.as_str())]))
                    aria-current=[is_current.then_some("true")]
                { (key) }
            }
        }
    }
}

/// For one or more projects that fail in the same way, as all do in an outage.
fn failing(visit: &Visit, alike: &[FailingSync]) -> Markup {
    let FailingSync { error, since, .. } = &alike[0];
    html! {
        p.callout.bad role="note" {
            strong {
                "The sync of "
                (text::list(alike.iter().map(|it| &it.project)))
                " is failing."
            }
            " It first failed "
            (ago(visit, *since))
            ". "
            (text::shorten(error.message.trim_end_matches('.'), LONGEST_CAUSE))
            "."
            @if let Some(hint) = &error.hint { " " (advice::note(hint)) "." }
        }
    }
}
