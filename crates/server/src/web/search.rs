//! Searching for words, or going to a key.

use axum::response::{IntoResponse, Redirect};
use maud::html;
use scrumline_api::backlog::{GetBoard, ItemView, Lane, Layout, SearchItems};
use scrumline_app::Session;
use scrumline_core::{ItemQuery, Key, Result, text};
use serde::Deserialize;

use super::page::Page;
use super::visit::{Visit, address};
use super::{bulk_edit, cards, parts};
use crate::http::problem::Answer;

const MOST_FOUND: usize = 50;
const HOW_TO_FIND: &str = "Every word must match. Try fewer, or just the start of one.";

#[derive(Deserialize)]
struct Wanted {
    q: Option<String>,
}

pub(super) async fn page(visit: Visit) -> Answer {
    let query = visit.query::<Wanted>()?.q;
    let key = query.as_deref().and_then(|query| query.parse::<Key>().ok());
    let projects = &visit.overview.projects;
    match key.filter(|key| projects.iter().any(|project| key.is_in(&project.key))) {
        Some(key) => Ok(Redirect::to(&format!("/items/{key}")).into_response()),
        None => visit.show_shared(results(&visit, query)).await,
    }
}

async fn results(visit: &Visit, query: Option<String>) -> Result<Page> {
    let Some(query) = query else {
        let advice = parts::empty(
            "Type some words, or a key.",
            "Search looks in titles, descriptions and comments.",
        );
        let content = html! {
            (parts::head("Search", html! {}))
            (advice)
        };
        return Ok(Page::new("/", "Search", content));
    };
    let search = SearchItems {
        query: query.clone(),
        limit: Some(MOST_FOUND),
    };
    let read = visit.look(|session| {
        let found = session.call(search)?;
        Ok((in_order(session, &found.items)?, found))
    });
    let (lane, found) = read.await?;
    let count = if found.more {
        format!("the best {MOST_FOUND}")
    } else {
        text::count(found.items.len(), "item")
    };
    let title = format!("Search for {}", text::quoted(&query));
    let is_narrowed = visit.team.as_ref().is_some_and(|it| !it.is_whole_project);
    let count = html! {
        span.muted { (count) }
        @if let Some(project) = visit.who.project.as_ref().filter(|_| is_narrowed) {
            a href=(address("/search", &[("project", project.as_str()), ("q", &query)])) {
                "Search all of " (project)
            }
        }
    };
    let today = visit.calendar()?.date(visit.now());
    let content = html! {
        (parts::head(&title, count))
        @if found.items.is_empty() {
            (parts::empty("Nothing was found.", HOW_TO_FIND))
        } @else {
            div.lane.panel.flush { (cards::list(visit, &lane, Layout::List, today)) }
            (bulk_edit::bar(visit))
        }
    };
    Ok(Page::new("/search", "Search", content))
}

/// Their cards, with the best match first.
fn in_order(session: &mut Session, found: &[ItemView]) -> Result<Lane> {
    let keys = found.iter().map(|item| item.key.clone()).collect();
    let query = ItemQuery {
        keys: Some(keys),
        ..ItemQuery::default()
    };
    let board = session.call(GetBoard {
        layout: Layout::List,
        query,
        ..GetBoard::default()
    })?;
    let mut cards = Vec::from_iter(board.lanes.into_iter().flat_map(|lane| lane.cards));
    cards.sort_by_cached_key(|card| found.iter().position(|item| item.key == card.item.key));
    Ok(Lane {
        total: cards.len(),
        cards,
        ..Lane::default()
    })
}
