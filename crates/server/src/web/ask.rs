//! The box for `ask`, and its answer.

use axum::Json;
use axum::body::Body;
use axum::response::IntoResponse;
use maud::{Markup, html};
use scrumline_api::ask::Ask;
use scrumline_core::text;
use serde_json::json;

use super::page::Page;
use super::visit::Visit;
use super::{forms, parts};
use crate::http::body;
use crate::http::problem::Answer;

pub(super) fn panel(visit: &Visit, answer: Markup) -> Markup {
    html! {
        section.panel.flush.ask aria-label="Ask" {
            form #ask method="post" action=(visit.href("/ask", &[])) data-into="answer" {
                (parts::icon("ask"))
                input
                    name="question"
                    maxlength="2000"
                    aria-label="Question"
                    autocomplete="off"
                    data-key="a"
                    placeholder="Ask about delivery: which three items are the biggest risk, and why?";
                button { "Ask" }
            }
            div #answer data-kept aria-live="polite" { (answer) }
        }
    }
}

pub(super) async fn answer(visit: Visit, form: Body) -> Answer {
    let question: Ask =
        serde_urlencoded::from_bytes(&body::read(form, body::LARGEST).await?).unwrap_or_default();
    let said = visit.call(question).await?;
    let answer = html! {
        // A model's words are never markup: a link in them could carry the record elsewhere.
        p.exact { (parts::with_keys(&visit, &text::printable(said.answer.trim()))) }
        @for note in said.fallback.iter().map(|why| &why.message).chain(&said.notes) {
            p.callout.warn { (note) }
        }
        @if !said.understood {
            p.callout.warn { "The question was not understood, so nothing was looked up." }
        }
        small {
            @if !said.steps.is_empty() {
                "From " (text::list(said.steps.iter().map(|step| &step.tool))) " · "
            }
            (said.model)
            @if said.tokens > 0 { " · " (text::count(said.tokens, "token")) }
        }
    };
    if forms::is_from_script(&visit) {
        return Ok(Json(json!({ "html": answer.into_string() })).into_response());
    }
    let content = html! {
        (parts::head("Ask", html! {}))
        (panel(&visit, answer))
    };
    visit.show(&Page::new("/", "Ask", content))
}
