//! What changed since the viewer last looked, or in any period.

use maud::{Markup, html};
use scrumline_api::insight::GetChanges;
use scrumline_core::insight::Changes;
use scrumline_core::insight::wording::{Group, NO_CHANGES, Row};
use scrumline_core::{Calendar, ErrorKind, Result, text};
use serde::Deserialize;

use crate::http::problem::Answer;
use crate::web::page::Page;
use crate::web::pager::Pager;
use crate::web::visit::Visit;
use crate::web::{advice, parts};

const PATH: &str = "/changes";
/// Of each kind, where all kinds are shown.
const MOST_OF_A_KIND: usize = 20;
const A_PAGE: usize = 100;
const PERIODS: [(&str, &str); 4] = [
    ("today", "Today"),
    ("7d", "Past week"),
    ("14d", "Past two weeks"),
    ("30d", "Past 30 days"),
];

#[derive(Deserialize)]
struct Choices {
    since: Option<String>,
    until: Option<String>,
    /// The heading of the only kind to show.
    kind: Option<String>,
}

pub(super) fn panel(
    visit: &Visit,
    changes: &Changes,
    is_since_last_look: bool,
    calendar: &Calendar,
) -> Markup {
    let groups = changes.groups();
    let moves: Vec<_> = changes
        .forecasts
        .iter()
        .filter(|it| it.has_moved())
        .collect();
    html! {
        section #changes .panel.flush {
            div.bar {
                h2 title=(parts::moment(changes.since, calendar)) {
                    @if is_since_last_look {
                        "Since you last looked"
                    } @else {
                        "Since "
                        (calendar.date(changes.since).strftime("%A %-d %B"))
                    }
                }
                span.spring {}
                a href=(visit.href("/", &[("since", "7d")])) { "Past week" }
                a href=(visit.href(PATH, &[])) { "Any period" }
            }
            @if moves.is_empty() && groups.is_empty() {
                p.none { (NO_CHANGES) }
            }
            dl.changes {
                @for moved in moves {
                    dt { "Forecast" }
                    dd {
                        p.whole { (moved.sentence(|call| call.to_string())) }
                    }
                }
                @for group in &groups {
                    dt { (group.heading) }
                    dd {
                        @for each in &group.rows {
                            p { (row_of_team(each)) }
                        }
                        @if group.left_out > 0 {
                            p { (whole_kind(visit, changes, None, group)) }
                        }
                    }
                }
            }
        }
    }
}

pub(in crate::web) async fn page(visit: Visit) -> Answer {
    visit.show_shared(period(&visit)).await
}

async fn period(visit: &Visit) -> Result<Page> {
    let choices: Choices = visit.query()?;
    let calendar = visit.calendar()?;
    let pager = Pager::of(
        visit,
        if choices.kind.is_some() {
            A_PAGE
        } else {
            MOST_OF_A_KIND
        },
    )?;
    let wanted = GetChanges {
        team: None,
        since: choices.since.clone(),
        until: choices.until.clone(),
        limit: Some(pager.end()),
    };
    let answer = match visit.call(wanted).await {
        Err(error) if error.kind != ErrorKind::Invalid => return Err(error),
        answer => answer,
    };
    let day = |time| calendar.date(time).to_string();
    let (from, to) = match &answer {
        Ok(insight) => (Some(day(insight.answer.since)), Some(day(insight.at))),
        Err(_) => (choices.since.clone(), choices.until.clone()),
    };
    let periods = html! {
        nav.tabs aria-label="Periods" {
            @for (since, name) in PERIODS {
                @let is_current = choices.since.as_deref() == Some(since);
                a href=(visit.href(PATH, &[("since", since)])) aria-current=[is_current.then_some("true")] { (name) }
            }
        }
    };
    let content = html! {
        (parts::head("Changes", periods))
        div.stack.narrow {
            form #period .actions action=(PATH) {
                (parts::place_fields(visit))
                label { "From " input type="date" name="since" value=[from] required; }
                label { "to " input type="date" name="until" value=[to]; }
                button { "Show" }
            }
            @match &answer {
                Ok(insight) => {
                    (advice::unseen(visit, &insight.unseen))
                    (kinds(visit, &insight.answer, &choices, pager))
                }
                Err(error) => p.callout.warn role="note" { (advice::failure(error)) },
            }
        }
    };
    Ok(Page::new("/", "Changes", content))
}

fn kinds(visit: &Visit, changes: &Changes, choices: &Choices, pager: Pager) -> Markup {
    let mut groups = changes.groups();
    groups.retain(|group| {
        choices
            .kind
            .as_deref()
            .is_none_or(|kind| kind == group.heading)
    });
    let overview = changes.overview(|call| call.to_string());
    html! {
        @if choices.kind.is_none() && !overview.is_empty() {
            div {
                @for line in overview { p { (line) } }
            }
        }
        @if groups.is_empty() {
            p.muted { (NO_CHANGES) }
        }
        @for group in &groups {
            section.panel.flush id={ "changes-" (group.heading.to_lowercase().replace(' ', "-")) } {
                div.bar {
                    h2 { (group.heading) span.count { (total(group)) } }
                    span.spring {}
                    @if choices.kind.is_none() && group.left_out > 0 {
                        (whole_kind(visit, changes, choices.until.as_deref(), group))
                    }
                }
                ul.lines {
                    @for each in pager.rows(&group.rows) {
                        li { span.spring { (row_of_team(each)) } }
                    }
                }
            }
            @if choices.kind.is_some() { (pager.links(visit, total(group))) }
        }
    }
}

fn total(group: &Group) -> usize {
    group.rows.len() + group.left_out
}

/// Leads to every change of one kind in the same period.
fn whole_kind(visit: &Visit, changes: &Changes, until: Option<&str>, group: &Group) -> Markup {
    let since = changes.since.to_string();
    let mut parameters = vec![("since", since.as_str()), ("kind", group.heading)];
    parameters.extend(until.map(|until| ("until", until)));
    html! {
        a href=(visit.href(PATH, &parameters)) { (total(group)) " in all" }
    }
}

fn row_of_team(each: &Row) -> Markup {
    html! {
        (row(each))
        @if let Some(team) = each.team() { " " span.tag { (team) } }
    }
}

fn row(row: &Row) -> Markup {
    match row {
        Row::Item(item) => parts::item_link(&item.key, &item.title),
        Row::Noted(item, note) => html! {
            (parts::item_link(&item.key, &item.title))
            " "
            span.muted { (text::shorten(note, 100)) }
        },
        Row::Comment(said) => {
            parts::item_link(&said.key, &format!("{}: {}", said.author, said.text))
        }
    }
}
