//! One item: its text, what has been said and done about it, and its fields.

mod activity;
mod children;
mod fields;
mod text;
mod versions;
mod view;
mod work;

use axum::body::Body;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use maud::html;
use scrumline_api::Tool;
use scrumline_api::backlog::{EditText, GetIssue, Issue, ListSprints, OwnText};
use scrumline_api::inbox::FindColleagues;
use scrumline_api::runs::work::GetStoryWork;
use scrumline_api::standup::ListSnoozes;
use scrumline_core::{Actor, Code, Error, Result};
use serde::Deserialize;

use self::view::{MOST_ENTRIES, View};
use super::page::Page;
use super::visit::Visit;
use super::{forms, parts, runs, snoozes};
use crate::http::problem::Answer;
use crate::http::{api, body};

#[derive(Deserialize)]
struct Extent {
    #[serde(default)]
    whole: bool,
    /// Whether the description's editor is open.
    #[serde(default)]
    edit: bool,
}

#[derive(Deserialize)]
struct TextForm {
    field: OwnText,
    text: String,
    based_on: String,
}

pub(super) async fn page(mut visit: Visit, Path(key): Path<String>) -> Answer {
    let extent = visit.query()?;
    match make(&mut visit, &key, extent, None).await {
        Err(error) if error.code == Code::NotFound && forms::wants_page(&visit.headers) => {
            Ok((StatusCode::NOT_FOUND, visit.show(&missing(&visit, &key))?).into_response())
        }
        page => visit.show(&page?),
    }
}

/// As `/do/edit_text`, but a plain form that is refused gets both texts back.
pub(super) async fn edit_text(mut visit: Visit, Path(key): Path<String>, form: Body) -> Answer {
    api::permitted(&visit.who, EditText::NAME)?;
    let form: TextForm = serde_urlencoded::from_bytes(&body::read(form, body::LARGEST).await?)
        .map_err(|error| {
            Error::invalid(
                Code::BadArguments,
                format!("The form is not understood: {error}"),
            )
            .hint("Reload the page")
        })?;
    let edit = EditText {
        key: key.parse()?,
        field: form.field,
        text: form.text.replace("\r\n", "\n"),
        based_on: form.based_on,
    };
    match visit.call(edit.clone()).await {
        Err(error) if error.code == Code::EditedMeanwhile && !forms::is_from_script(&visit) => {
            let extent = Extent {
                whole: true,
                edit: false,
            };
            let page = make(&mut visit, &key, extent, Some(&edit)).await?;
            Ok((StatusCode::CONFLICT, visit.show(&page)?).into_response())
        }
        Ok(item) if !forms::is_from_script(&visit) => {
            let own_page = visit.href(&format!("/items/{}", item.key), &[]);
            Ok(forms::back_to(Some(&own_page)).into_response())
        }
        outcome => Ok(forms::done(&visit, outcome?)),
    }
}

async fn make(
    visit: &mut Visit,
    key: &str,
    extent: Extent,
    refused: Option<&EditText>,
) -> Result<Page> {
    let issue = visit
        .call(GetIssue {
            key: key.to_owned(),
            limit: Some(if extent.whole {
                usize::MAX
            } else {
                MOST_ENTRIES
            }),
            versions: extent.whole,
        })
        .await?;
    let item = &issue.item;
    visit.enter(&item.key).await?;
    let visit = &*visit;
    let (key, is_open) = (item.key.clone(), item.category.is_open());
    let read = visit.look(move |session| {
        let snoozed = is_open.then(|| session.call(ListSnoozes {})).transpose()?;
        Ok((
            session.call(ListSprints {})?.sprints,
            snoozed.map(|it| it.snoozes),
            session.call(GetStoryWork { key })?,
        ))
    });
    let (sprints, snoozed, work) = read.await?;
    let view = View {
        visit,
        issue: &issue,
        calendar: visit.calendar()?,
        colleagues: colleagues(visit, &issue).await?,
        is_whole: extent.whole,
        opens_editor: extent.edit,
        refused,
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
                (runs::item::standing(visit, &work, &view.calendar))
                (view.children())
                (view.work(&work))
                (view.activity())
                (view.versions())
            }
            aside #fields aria-label="Fields" data-state=(item.state) data-assignee=[&item.assignee] {
                (view.fields(&sprints))
                @if let Some(snoozed) = &snoozed {
                    (snoozes::of_item(visit, &item.key, snoozed, view.calendar.date(visit.now())))
                }
            }
        }
    };
    let title = format!("{} {}", item.key, parts::short_title(&item.title));
    Ok(Page::new("/items", title, content))
}

/// Most items mention nobody, and are spared the look.
async fn colleagues(visit: &Visit, issue: &Issue) -> Result<Vec<Actor>> {
    let comments = issue.comments.iter().map(|comment| &comment.text);
    if !comments
        .chain([&issue.description])
        .any(|words| words.contains('@'))
    {
        return Ok(Vec::new());
    }
    let found = visit.call(FindColleagues::default()).await?.colleagues;
    let actors = found.into_iter().map(|colleague| Actor {
        kind: colleague.kind,
        ..Actor::person(colleague.name)
    });
    Ok(actors.collect())
}

fn missing(visit: &Visit, key: &str) -> Page {
    let key = scrumline_core::text::quoted(key);
    let projects = scrumline_core::text::list(visit.overview.projects.iter().map(|it| &it.key));
    let title = format!("There is no item {key}");
    let content = html! {
        div.narrow {
            (parts::head(&title, html! {}))
            p.muted {
                "Check the key, or look for the item by its words."
                @if !projects.is_empty() { " The projects here are: " (projects) "." }
            }
            form #find-missing .actions.part action="/search" role="search" aria-label="The missing item" {
                (parts::place_fields(visit))
                input.spring type="search" name="q" aria-label="Words of the item" placeholder="Words of the item";
                button.primary { "Search" }
                a.button href=(visit.href("/backlog", &[])) { "Open the backlog" }
            }
        }
    };
    Page::new("/items", title, content)
}
