//! What is around every page.

use std::sync::Arc;

use axum::response::{Html, IntoResponse};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use scrumline_core::{Error, Result};

use super::assets::{FINGERPRINT, SYMBOLS};
use super::caches::Caches;
use super::page::Page;
use super::parts::{self, icon};
use super::visit::{Breadth, Visit};
use super::{provenance, switcher};
use crate::http::cache::VersionedCache;
use crate::http::problem::Answer;

/// Path, name, icon, and the key that follows `g`.
type Section = (&'static str, &'static str, &'static str, &'static str);

/// A phone has room for these in one row, and keeps the others behind "More".
const EVERY_DAY: &[Section] = &[
    ("/", "Today", "today", "t"),
    ("/mine", "My work", "person", "m"),
    ("/inbox", "Inbox", "inbox", "i"),
    ("/board", "Board", "board", "b"),
    ("/backlog", "Backlog", "list", "l"),
];

const PLANNING: &[Section] = &[
    ("/sprints", "Sprints", "sprint", "n"),
    ("/timeline", "Timeline", "timeline", "e"),
    ("/decisions", "Decisions", "fork", "d"),
    ("/standups", "Standups", "chat", "s"),
];

const AGENTS: &[Section] = &[
    ("/approvals", "Approvals", "check", "a"),
    ("/plans", "Plans", "waves", "p"),
    ("/sprint", "Runner", "agent", "r"),
];

/// Offered only where there are several teams.
const OVERVIEW: Section = ("/teams", "Teams", "teams", "o");

const KEYS: &[(&str, &str)] = &[
    ("/", "Search"),
    ("Ctrl K", "Go anywhere, or act on items"),
    ("n", "New item"),
    ("c", "Add an item, or comment"),
    ("f", "Filter"),
    ("↑ ↓ ← →", "Go from card to card (or k j h l)"),
    ("Shift ↑ ↓", "Rank a card, or move it to another sprint"),
    ("Shift ← →", "Move a card to another state"),
    ("x", "Select a card; with Shift, all up to it"),
    ("Ctrl A", "Select all cards"),
    ("s a p e", "Set state, assignee, priority or estimate"),
    ("r t m", "Rename, add a label, or move to a sprint"),
    ("Ctrl Z", "Undo"),
    ("Ctrl Enter", "Send what you are writing"),
];

impl Visit {
    pub fn show(&self, page: &Page) -> Answer {
        Ok(around(self, page).into_response())
    }

    /// For a page that is the same for everyone of one scope, sight and team: it is made once, however many have it open.
    pub async fn show_shared(&self, make: impl Future<Output = Result<Page>>) -> Answer {
        self.show(&*self.shared(|caches| &caches.pages, make).await?)
    }

    /// As [`show_shared`](Self::show_shared), for a part of a page.
    pub async fn shared<T>(
        &self,
        cache: fn(&Caches) -> &VersionedCache<T>,
        make: impl Future<Output = Result<T>>,
    ) -> Result<Arc<T>> {
        // It is marked as holding old figures, and any kept page would pass for new enough.
        if self.version == 0 {
            return make.await.map(Arc::new);
        }
        let scope = self.who.caller.scope().as_str();
        let key = format!(
            "{} {scope} {} {:?} {}",
            self.latest_erasure,
            self.who.caller.sight(),
            self.place(),
            self.uri
        );
        let work = async {
            let version = if self.has_read_ahead {
                self.version
            } else {
                self.app.live.last_seen()
            };
            make.await.map(|page| (version, page))
        };
        cache(&self.app.caches).get(&key, self.version, work).await
    }
}

fn around(visit: &Visit, page: &Page) -> Html<String> {
    let project = visit.who.project.as_ref().map(|key| key.as_str());
    let team = visit.team.as_ref().and_then(|team| team.heading_name());
    let whose = match visit.breadth {
        Breadth::AllTeams if visit.teams.len() > 1 => "All teams",
        Breadth::Project => project.unwrap_or("Scrumline"),
        _ => team.or(project).unwrap_or("Scrumline"),
    };
    let body = html! {
        a.skip href="#main" { "Skip to the content" }
        div #page .shell data-version=(visit.version) data-place=(visit.href("", &[])) data-visitor=(visit.who.caller.actor().name) {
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

fn planning(visit: &Visit) -> impl Iterator<Item = &'static Section> + use<> {
    PLANNING
        .iter()
        .chain((visit.teams.len() > 1).then_some(&OVERVIEW))
}

fn sections(visit: &Visit) -> impl Iterator<Item = &'static Section> + use<> {
    EVERY_DAY.iter().chain(planning(visit)).chain(AGENTS)
}

/// How many things in a section wait for the visitor.
fn waiting_in(visit: &Visit, path: &str) -> usize {
    match path {
        // Someone who may only read could never clear the count.
        "/inbox" if visit.can_write() => visit.overview.unread_mentions,
        "/approvals" => visit.overview.waiting_proposals,
        _ => 0,
    }
}

fn navigation(visit: &Visit, current: &str) -> Markup {
    let link = |(path, name, symbol, key): &Section| {
        html! {
            a   id={ "go-" (key) }
                href=(visit.href(path, &[]))
                aria-current=[(*path == current).then_some("page")]
                data-go=(key)
            {
                (icon(symbol))
                (name)
                (badge(waiting_in(visit, path)))
            }
        }
    };
    let is_among_more = planning(visit)
        .chain(AGENTS)
        .any(|(path, ..)| *path == current);
    let more = planning(visit).chain(AGENTS);
    html! {
        nav #sections .sections aria-label="Sections" {
            @for section in EVERY_DAY { (link(section)) }
            button #more-button .current[is_among_more] type="button" popovertarget="more-sections" {
                "More"
                (badge(more.map(|(path, ..)| waiting_in(visit, path)).sum()))
            }
            div #more-sections popover {
                small { "Planning" }
                @for section in planning(visit) { (link(section)) }
                small { "Agents" }
                @for section in AGENTS { (link(section)) }
            }
        }
    }
}

fn badge(waiting: usize) -> Markup {
    html! {
        @if waiting > 0 {
            span.badge {
                (waiting)
                span.sr { " waiting" }
            }
        }
    }
}

fn sidebar(visit: &Visit, section: &str) -> Markup {
    let caller = &visit.who.caller;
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
                    value=[sought(visit)]
                    placeholder="Search"
                    aria-label="Search"
                    data-key="/"
                    autocomplete="off";
                kbd aria-hidden="true" { "/" }
            }
            div.starters {
                @if visit.can_edit() && visit.project().is_ok() {
                    a #new-item-link .button href=(visit.href("/new", &[])) data-key="n" {
                        (icon("plus"))
                        span { "New item" }
                    }
                }
                button #palette-button type="button" title="Go anywhere, or act on items" { "Ctrl K" }
            }
            (navigation(visit, section))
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
                a.button.quiet href=(visit.href("/people", &[])) aria-label="People" title="People" aria-current=[(section == "/people").then_some("page")] {
                    (icon("key"))
                }
                form method="post" action="/logout" data-plain {
                    button.quiet aria-label="Log out" title="Log out" { (icon("leave")) }
                }
            }
        }
    }
}

/// What was searched for stays in the box.
fn sought(visit: &Visit) -> Option<String> {
    let query = visit
        .uri
        .query()
        .filter(|_| visit.uri.path() == "/search")?;
    let mut pairs = url::form_urlencoded::parse(query.as_bytes());
    pairs
        .find(|(name, _)| name == "q")
        .map(|(_, words)| words.into_owned())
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
