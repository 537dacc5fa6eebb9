//! Saved views. Each is one person's name for an address, and the address works for anyone.

use std::sync::Arc;

use maud::{Markup, html};
use scrumline_api::backlog::{Layout, ListViews, RemoveView, SaveView, SavedView, SavedViews};
use scrumline_core::{Result, text};

use super::caches::Caches;
use super::filters::{self, Listing};
use super::page::Page;
use super::parts::{self, icon};
use super::visit::{Visit, address};
use crate::http::cache::VersionedCache;
use crate::http::problem::Answer;

/// Shows a board or a list, which viewers share, below the visitor's own views.
pub(super) async fn show(
    visit: &Visit,
    listing: &Listing,
    make: impl Future<Output = Result<Page>>,
) -> Answer {
    let page = shared(visit, listing, |caches| &caches.pages, make);
    let (page, SavedViews { views }) = tokio::try_join!(page, visit.call(ListViews {}))?;
    let is_shown = |view: &SavedView| {
        view.layout == listing.layout
            && view.group == listing.group
            && view.query == listing.query
            && view.team == visit.who.team
    };
    let is_saved = views.iter().any(is_shown);
    let content = html! {
        nav #views .views aria-label="Saved views" {
            a #all-views href=(visit.href("/views", &[])) { (icon("bookmark")) "Views" }
            @for view in &views {
                a.view href=(href(visit, view)) aria-current=[is_shown(view).then_some("page")] {
                    (text::shorten(&view.name, 40))
                }
            }
            @if visit.can_write() && !is_saved { (save(visit, listing)) }
        }
        (page.content)
    };
    visit.show(&Page::new(page.section, page.title.clone(), content))
}

/// As [`Visit::shared`], unless the listing is of the visitor's own work.
pub(super) async fn shared<T>(
    visit: &Visit,
    listing: &Listing,
    cache: fn(&Caches) -> &VersionedCache<T>,
    make: impl Future<Output = Result<T>>,
) -> Result<Arc<T>> {
    if listing.query.is_mine() {
        make.await.map(Arc::new)
    } else {
        visit.shared(cache, make).await
    }
}

fn save(visit: &Visit, listing: &Listing) -> Markup {
    let layout = serde_json::to_value(listing.layout).unwrap_or_default();
    html! {
        details #save-view .menu {
            summary { (icon("plus")) "Save this view" }
            form.panel.stack #save-view-form method="post" action=(visit.action::<SaveView>()) data-says="Saved" {
                input type="hidden" name="layout" value=[layout.as_str()];
                @for (name, value) in listing.parameters().iter().filter(|(name, _)| name != "title") {
                    input type="hidden" name=(name) value=(value);
                }
                label {
                    "Name"
                    input name="name" required maxlength="100" autocomplete="off";
                }
                small { "Only you see it listed. To share it, send this page's address." }
                button.primary { "Save" }
            }
        }
    }
}

/// It leads to the team that the view was saved for, whichever the visitor is with now.
fn href(visit: &Visit, view: &SavedView) -> String {
    let own = filters::parameters(&view.query);
    let mut all = Vec::from_iter(view.team.as_deref().map(|team| ("team", team)));
    if view.team == visit.who.team {
        all = visit.place();
    } else {
        all.extend(
            visit
                .who
                .project
                .as_ref()
                .map(|key| ("project", key.as_str())),
        );
    }
    all.extend(
        own.iter()
            .map(|(name, value)| (name.as_str(), value.as_str())),
    );
    all.extend(view.group.map(|group| ("group", group.as_str())));
    address(filters::path_of(view.layout), &all)
}

pub(super) async fn page(visit: Visit) -> Answer {
    visit.project()?;
    let views = visit.call(ListViews {}).await?.views;
    let content = html! {
        (parts::head("Views", html! {}))
        div.narrow.stack {
            @if views.is_empty() {
                (parts::empty("You have saved no views.", "Filter, sort or group any list, and choose Save this view above it."))
            } @else {
                ul #saved-views .panel.flush.lines {
                    @for view in &views { (row(&visit, view)) }
                }
            }
            h2 { "For everyone" }
            ul #usual-views .panel.flush.lines {
                @for (name, path, parameters) in USUAL {
                    li {
                        a.view href=(visit.href(path, parameters)) { (name) }
                    }
                }
            }
        }
    };
    visit.show(&Page::new("/backlog", "Views", content))
}

/// A name, a path and its parameters.
type UsualView = (
    &'static str,
    &'static str,
    &'static [(&'static str, &'static str)],
);

const USUAL: &[UsualView] = &[
    ("All items", "/items", &[]),
    ("Open work by Epic", "/backlog", &[("group", "epic")]),
    ("Open work by release", "/backlog", &[("group", "release")]),
    (
        "Open work by assignee",
        "/backlog",
        &[("group", "assignee")],
    ),
    (
        "Blocked work",
        "/items",
        &[("blocked", "true"), ("title", "Blocked work")],
    ),
    (
        "Overdue work",
        "/items",
        &[
            ("due", "overdue"),
            ("sort", "due"),
            ("title", "Overdue work"),
        ],
    ),
    (
        "Work with no estimate",
        "/backlog",
        &[("points", "none"), ("without_epics", "true")],
    ),
];

fn row(visit: &Visit, view: &SavedView) -> Markup {
    let kind = match view.layout {
        Layout::States => "Board",
        Layout::Sprints => "Backlog",
        Layout::List => "List",
    };
    let id: String =
        url::form_urlencoded::byte_serialize(text::folded(&view.name).as_bytes()).collect();
    html! {
        li id={ "view-" (id) } {
            a.view.spring href=(href(visit, view)) { (view.name) }
            @if let Some(team) = &view.team {
                span.tag { (team) }
            }
            span.tag { (kind) }
            @if visit.can_write() {
                form.decision method="post" action=(visit.action::<RemoveView>()) data-says="Removed" {
                    input type="hidden" name="name" value=(view.name);
                    button.quiet aria-label={ "Remove " (view.name) } { "Remove" }
                }
            }
        }
    }
}
