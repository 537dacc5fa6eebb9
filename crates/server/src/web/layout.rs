//! What is around every page.

use axum::response::{Html, IntoResponse};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use scrumline_core::{Error, Result};

use super::assets::{FINGERPRINT, SYMBOLS};
use super::page::Page;
use super::parts::{self, icon};
use super::visit::Visit;
use super::{provenance, switcher};
use crate::http::problem::Answer;

/// Path, name, icon, and the key that follows `g`.
type Section = (&'static str, &'static str, &'static str, &'static str);

const SECTIONS: &[Section] = &[
    ("/", "Today", "today", "t"),
    ("/board", "Board", "board", "b"),
    ("/backlog", "Backlog", "list", "l"),
    ("/decisions", "Decisions", "fork", "d"),
    ("/plans", "Plans", "waves", "p"),
    ("/sprint", "Runner", "agent", "r"),
    ("/approvals", "Approvals", "check", "a"),
    ("/standups", "Standups", "chat", "s"),
];

/// Offered only where there are several teams.
const OVERVIEW: Section = ("/teams", "Teams", "teams", "o");

const KEYS: &[(&str, &str)] = &[
    ("/", "Search"),
    ("c", "Add an item, or comment"),
    ("f", "Filter"),
    ("↑ ↓ ← →", "Go from card to card (or k j h l)"),
    ("Shift ↑ ↓", "Rank a card, or move it to another sprint"),
    ("Shift ← →", "Move a card to another state"),
    ("Ctrl Enter", "Send what you are writing"),
];

impl Visit {
    pub fn show(&self, page: &Page) -> Answer {
        Ok(around(self, page).into_response())
    }

    /// For a page that is the same for everyone of one scope, sight and team: it is made once, however many have it open.
    pub async fn show_shared(&self, make: impl Future<Output = Result<Page>>) -> Answer {
        let scope = self.who.caller.scope().as_str();
        let key = format!(
            "{} {scope} {} {:?} {}",
            self.latest_erasure,
            self.who.caller.sight(),
            self.place(),
            self.uri
        );
        let work = async {
            let version = self.app.live.last_seen();
            make.await.map(|page| (version, page))
        };
        let page = self.app.caches.pages.get(&key, self.version, work).await?;
        self.show(&page)
    }
}

fn around(visit: &Visit, page: &Page) -> Html<String> {
    let project = visit.who.project.as_ref().map(|key| key.as_str());
    let team = visit.team.as_ref().and_then(|team| team.shown_name());
    let whose = team.or(project).unwrap_or("Scrumline");
    let body = html! {
        a.skip href="#main" { "Skip to the content" }
        div #page .shell data-version=(visit.version) data-place=(visit.href("", &[])) {
            (sidebar(visit, page.section))
            main #main tabindex="-1" {
                (provenance::header(visit, page.section))
                (page.content)
            }
        }
        div #notice .notice role="status" {}
        (key_help(visit))
        script type="module" src={ "/assets/app.js?" (*FINGERPRINT) } {}
    };
    document(&format!("{} · {whose}", page.title), body)
}

/// A page for someone whom we may not know.
pub(super) fn alone(title: &str, content: Markup) -> Html<String> {
    document(
        title,
        html! {
            main.alone {
                a.brand href="/" { (icon("logo")) "Scrumline" }
                (content)
            }
        },
    )
}

pub(super) fn problem(error: &Error) -> Html<String> {
    let content = html! {
        h1 { (error.message) }
        @if let Some(hint) = &error.hint {
            p.muted { (parts::with_code(hint)) }
        }
        p {
            a.button href="/" { "Go to Today" }
        }
    };
    alone(&error.message, content)
}

fn document(title: &str, body: Markup) -> Html<String> {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta name="color-scheme" content="light dark";
                title { (title) }
                link rel="icon" href={ "/assets/icon.svg?" (*FINGERPRINT) };
                link rel="stylesheet" href={ "/assets/app.css?" (*FINGERPRINT) };
            }
            body { (PreEscaped(SYMBOLS)) (body) }
        }
    };
    Html(page.into_string())
}

fn sections(visit: &Visit) -> impl Iterator<Item = &'static Section> + use<> {
    SECTIONS
        .iter()
        .chain((visit.teams.len() > 1).then_some(&OVERVIEW))
}

fn sidebar(visit: &Visit, section: &str) -> Markup {
    let caller = &visit.who.caller;
    let waiting = visit.overview.waiting_proposals;
    html! {
        header.sidebar {
            a.brand href=(visit.href("/", &[])) {
                (icon("logo"))
                span { "Scrumline" }
            }
            (switcher::menu(visit, if section == OVERVIEW.0 { "/" } else { section }))
            form.search action="/search" role="search" aria-label="All items" {
                (icon("search"))
                (parts::place_fields(visit))
                input
                    type="search"
                    name="q"
                    placeholder="Search"
                    aria-label="Search"
                    data-key="/"
                    autocomplete="off";
                kbd aria-hidden="true" { "/" }
            }
            nav.sections aria-label="Sections" {
                @for (path, name, symbol, key) in sections(visit) {
                    a   href=(visit.href(path, &[]))
                        aria-current=[(*path == section).then_some("page")]
                        data-go=(key)
                    {
                        (icon(symbol))
                        (name)
                        @if *path == "/approvals" && waiting > 0 {
                            span.badge {
                                (waiting)
                                span.sr { " waiting" }
                            }
                        }
                    }
                }
            }
            div.me {
                (parts::avatar(&caller.actor().name, caller.actor().kind))
                span.who {
                    (caller.actor().name)
                    small { "may " (caller.scope().as_str()) }
                }
                button
                    .quiet
                    .keys
                    type="button"
                    popovertarget="keys"
                    aria-label="Keyboard shortcuts"
                    data-key="?"
                { "?" }
                form method="post" action="/logout" data-plain {
                    button.quiet aria-label="Log out" title="Log out" { (icon("leave")) }
                }
            }
        }
    }
}

fn key_help(visit: &Visit) -> Markup {
    html! {
        div #keys .panel popover role="dialog" aria-label="Keyboard shortcuts" {
            h2 { "Keyboard shortcuts" }
            dl {
                @for (keys, what) in KEYS {
                    dt {
                        @for key in keys.split(' ') {
                            kbd { (key) }
                        }
                    }
                    dd { (what) }
                }
                @for (_, name, _, key) in sections(visit) {
                    dt {
                        kbd { "g" }
                        kbd { (key) }
                    }
                    dd { "Go to " (name) }
                }
            }
        }
    }
}
