//! Searching for words, or going to a key.

use axum::response::{IntoResponse, Redirect};
use maud::html;
use scrumline_api::backlog::SearchItems;
use scrumline_core::{Key, Result, text};
use serde::Deserialize;

use super::page::Page;
use super::visit::{Visit, address};
use super::{cards, parts};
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
    let found = visit
        .call(SearchItems {
            query: query.clone(),
            limit: Some(MOST_FOUND),
        })
        .await?;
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
    let content = html! {
        (parts::head(&title, count))
        @if found.items.is_empty() {
            (parts::empty("Nothing was found.", HOW_TO_FIND))
        } @else {
            div.lane.panel.flush { (cards::plain_rows(&found.items)) }
        }
    };
    Ok(Page::new("/search", "Search", content))
}
