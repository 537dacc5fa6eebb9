//! The pages. Each reads through tools, and each form posts to a tool at `/do/NAME`.
//!
//! A page is whole HTML that works without a script. The script fetches it again when the record changes.

mod advice;
mod analysis;
mod approvals;
mod ask;
mod assets;
mod backlog;
mod board;
mod bulk_edit;
pub(crate) mod caches;
mod cards;
mod charts;
mod decisions;
mod figures;
mod files;
mod filter_bar;
mod filters;
mod finish;
mod flow;
mod forms;
mod groups;
mod inbox;
mod item;
mod item_list;
mod layout;
mod login;
mod markdown;
mod message;
mod new_item;
mod page;
mod pager;
mod parts;
mod people;
mod picker;
mod plans;
mod provenance;
mod quick_add;
mod runs;
mod search;
mod snoozes;
mod sprint;
mod sprints;
mod standups;
mod switcher;
mod syncing;
mod teams;
mod timeline;
mod today;
mod viewpoint;
mod views;
mod visit;

use std::sync::Arc;

use axum::Router;
use axum::extract::{DefaultBodyLimit, Request};
use axum::http::{StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use scrumline_core::{Code, Error};

use self::visit::Visit;
use crate::app::App;
use crate::http::body;
use crate::http::problem::Problem;

pub(crate) fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/", get(today::page))
        .route("/teams", get(teams::page))
        .route("/board", get(board::page))
        .route("/backlog", get(backlog::page))
        .route("/mine", get(item_list::mine))
        .route("/views", get(views::page))
        .route("/new", get(new_item::page))
        .route("/edit", get(bulk_edit::page).post(bulk_edit::apply))
        .route("/edit/undo", post(bulk_edit::undo))
        .route("/items", get(item_list::page))
        .route("/items/{key}", get(item::page))
        .route("/inbox", get(inbox::page))
        .route("/suggest/items", get(picker::items))
        .route("/suggest/people", get(picker::people))
        .route("/items/{key}/text", post(item::edit_text))
        .route("/items/{key}/picture", get(files::picture))
        .route("/items/{key}/file", get(files::download))
        .route(
            "/items/{key}/files",
            post(files::upload).layer(DefaultBodyLimit::max(body::LARGEST_WITH_FILE)),
        )
        .route("/risks", get(today::risks::page))
        .route("/needs", get(today::needs::page))
        .route("/changes", get(today::changes::page))
        .route("/flow", get(flow::page))
        .route("/sprints", get(sprints::page))
        .route("/sprints/{id}", get(sprints::one::page))
        .route("/timeline", get(timeline::page))
        .route("/epics/{key}", get(timeline::one::epic))
        .route("/release", get(timeline::one::release))
        .route("/people", get(people::page))
        .route("/people/invitations", post(people::invite))
        .route("/sync", post(syncing::now))
        .route("/plans", get(plans::list))
        .route("/plans/{key}", get(plans::page))
        .route("/sprint", get(sprint::page))
        .route("/runs", get(runs::past::page))
        .route("/runs/{run}", get(runs::report::page))
        .route("/runs/{run}/{id}", get(runs::transcript::page))
        .route("/items/{key}/change", get(runs::change::page))
        .route("/approvals", get(approvals::page))
        .route("/approvals/{id}", get(approvals::one))
        .route("/standups", get(standups::page))
        .route("/standups/posted", get(standups::posted::page))
        .route("/decisions", get(decisions::capacity::page))
        .route("/decisions/cut", get(decisions::cut::page))
        .route("/decisions/review", get(decisions::review::page))
        .route("/decisions/digest", get(decisions::digest::page))
        .route("/decisions/hygiene", get(decisions::hygiene::page))
        .route("/search", get(search::page))
        .route("/ask", post(ask::answer))
        .route("/do/{tool}", post(forms::submit))
        .route("/events", get(events))
        .route("/login", get(login::open).post(login::enter))
        .route("/logout", post(login::leave))
        .route("/assets/{*path}", get(assets::serve))
        .fallback(async || {
            Problem(
                Error::invalid(Code::NotFound, "There is no such page").hint("Check the address"),
            )
        })
        .layer(middleware::from_fn(word_problems))
}

async fn events(visit: Visit) -> Response {
    // Asks nginx to pass each event on at once.
    ([("x-accel-buffering", "no")], visit.app.live.events()).into_response()
}

/// A hint names what a page offers, and a browser that asked for a page is told of a problem in one.
async fn word_problems(request: Request, next: Next) -> Response {
    let wants_page = forms::wants_page(request.headers());
    let wanted = request.method().is_safe().then(|| request.uri().clone());
    let response = next.run(request).await;
    let Some(error) = response.extensions().get::<Error>().cloned() else {
        return response;
    };
    let error = advice::for_a_page(error);
    let page = match response.status() {
        _ if !wants_page => return Problem(error).into_response(),
        StatusCode::UNAUTHORIZED => login::page(Some(&error), wanted.as_ref()),
        _ => layout::problem(&error),
    };
    let (mut parts, _) = response.into_parts();
    parts.headers.remove(header::CONTENT_TYPE);
    parts.headers.remove(header::CONTENT_LENGTH);
    (parts, page).into_response()
}
