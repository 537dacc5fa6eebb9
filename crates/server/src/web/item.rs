//! One item: its text, what has been said and done about it, and its fields.

mod activity;
mod fields;
mod text;
mod versions;
mod view;
mod work;

use axum::extract::Path;
use maud::html;
use scrumline_api::backlog::{GetIssue, ListSprints};
use scrumline_api::standup::ListSnoozes;
use serde::Deserialize;

use self::view::{MOST_ENTRIES, View};
use super::page::Page;
use super::visit::Visit;
use super::{parts, snoozes};
use crate::http::problem::Answer;

#[derive(Deserialize)]
struct Extent {
    #[serde(default)]
    whole: bool,
}

pub(super) async fn page(mut visit: Visit, Path(key): Path<String>) -> Answer {
    let is_whole = visit.query::<Extent>()?.whole;
    let issue = visit
        .call(GetIssue {
            key,
            limit: Some(if is_whole { usize::MAX } else { MOST_ENTRIES }),
            versions: is_whole,
        })
        .await?;
    let item = &issue.item;
    visit.enter(&item.key).await?;
    let sprints = visit.call(ListSprints {}).await?.sprints;
    let snoozed = visit.call(ListSnoozes {}).await?.snoozes;
    let view = View {
        visit: &visit,
        issue: &issue,
        calendar: visit.calendar()?,
        is_whole,
    };
    let is_planned = issue.history.iter().any(|event| event.kind == "planned");
    let content = html! {
        div.detail {
            article {
                nav.crumbs aria-label="Path" {
                    a href=(visit.href("/board", &[])) { (item.key.project()) }
                    @if let Some(parent) = &item.parent { (parts::key_link(parent)) }
                    span.key { (item.key) }
                }
                (view.text())
                @if is_planned {
                    p {
                        a.button href={ "/plans/" (item.key) } {
                            (parts::icon("waves"))
                            "See the plan's waves"
                        }
                    }
                }
                (view.work())
                (view.activity())
                (view.versions())
            }
            aside aria-label="Fields" {
                (view.fields(&sprints))
                @if item.category.is_open() {
                    (snoozes::of_item(&visit, &item.key, &snoozed, view.calendar.date(visit.now())))
                }
            }
        }
    };
    visit.show(&Page::new(
        "/items",
        format!("{} {}", item.key, parts::short_title(&item.title)),
        content,
    ))
}
