//! A form's fields are a tool's arguments, typed by the tool's own schema.

use axum::Json;
use axum::body::Body;
use axum::extract::Path;
use axum::http::{HeaderMap, Uri, header};
use axum::response::{IntoResponse, Redirect, Response};
use scrumline_api::Tool;
use scrumline_api::backlog::{ChangeItems, CreateItem, ItemsChanged, UpdateItem};
use scrumline_app::gate::Entry;
use scrumline_core::Result;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::picker;
use super::visit::{Breadth, Visit};
use crate::http::problem::Answer;
use crate::http::{api, body};

#[derive(Deserialize)]
struct Onward {
    then: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Reach {
    #[serde(default)]
    pub all_teams: bool,
}

pub(super) async fn submit(mut visit: Visit, Path(name): Path<String>, body: Body) -> Answer {
    let tool = api::permitted(&visit.who, &name)?;
    let arguments = arguments(tool, &body::read(body, body::LARGEST).await?);
    if visit.query::<Reach>()?.all_teams {
        visit.breadth = Breadth::AllTeams;
    }
    if [CreateItem::NAME, UpdateItem::NAME, ChangeItems::NAME].contains(&tool.name)
        && let Some(name) = arguments["assignee"].as_str()
    {
        picker::require_colleague(&visit, name).await?;
    }
    let answer = visit.call_by_name(tool, arguments).await?;
    if tool.name == ChangeItems::NAME {
        fail_if_refused(&answer)?;
    }
    Ok(done(&visit, answer))
}

/// A change of one item that was refused has failed, so that its form keeps what was typed and says why.
fn fail_if_refused(answer: &Value) -> Result<()> {
    match ItemsChanged::deserialize(answer) {
        Ok(mut it) if it.changed.is_empty() && it.also.is_empty() && it.refused.len() == 1 => {
            Err(it.refused.remove(0).reason)
        }
        _ => Ok(()),
    }
}

/// Where a form posts on a page of all teams. An address that names no team would mean the usual one.
pub(super) fn action_for_all_teams<T: Tool>() -> String {
    format!("/do/{}?all_teams=true", T::NAME)
}

/// The script is given the tool's answer. A plain form is sent where its address says, or else back to its page.
/// In that address, `{key}` stands for the item that the answer is about.
pub(super) fn done(visit: &Visit, answer: impl serde::Serialize) -> Response {
    if is_from_script(visit) {
        return Json(answer).into_response();
    }
    let onward = visit.query::<Onward>().ok().and_then(|onward| onward.then);
    let made = serde_json::to_value(answer).unwrap_or_default();
    let onward =
        onward.map(|address| address.replace("{key}", made["key"].as_str().unwrap_or_default()));
    let page = visit
        .headers
        .get(header::REFERER)
        .and_then(|address| address.to_str().ok());
    back_to(onward.as_deref().or(page)).into_response()
}

pub(super) fn wants_page(headers: &HeaderMap) -> bool {
    body::header(headers, header::ACCEPT.as_str())
        .is_some_and(|accept| accept.contains("text/html"))
}

pub(super) fn is_from_script(visit: &Visit) -> bool {
    visit
        .headers
        .get(header::ACCEPT)
        .is_some_and(|accept| accept == "application/json")
}

/// Only ever to this server, whatever host the address names.
pub(super) fn back_to(address: Option<&str>) -> Redirect {
    let address = address.and_then(|address| address.parse::<Uri>().ok());
    let path = address
        .as_ref()
        .and_then(Uri::path_and_query)
        .map(|path| path.as_str());
    let is_own = |path: &&str| {
        path.is_ascii()
            && path
                .strip_prefix('/')
                .is_some_and(|rest| !rest.starts_with(['/', '\\']))
    };
    Redirect::to(path.filter(is_own).unwrap_or("/"))
}

/// A list is written with commas, or as several fields of one name. Each field named `NAME[]` is one whole element.
fn arguments(tool: &Entry, form: &[u8]) -> Value {
    let schema = Value::from(tool.definition().1);
    let mut arguments = Map::new();
    for (field, text) in joined(form) {
        let text = text.replace("\r\n", "\n");
        let name = field.strip_suffix("[]").unwrap_or(&field);
        let property = &schema["properties"][name];
        if property["type"] != "array" {
            arguments.extend(typed(property, &text).map(|value| (name.to_owned(), value)));
            continue;
        }
        let parts: Vec<&str> = if field.ends_with("[]") {
            vec![&text]
        } else {
            text.split(',').map(str::trim).collect()
        };
        let filled = parts.into_iter().filter(|part| !part.trim().is_empty());
        for element in filled.filter_map(|part| typed(&property["items"], part)) {
            if let Value::Array(list) = arguments.entry(name).or_insert(Value::Array(Vec::new())) {
                list.push(element);
            }
        }
    }
    arguments.into()
}

/// Fields named `NAME+` that follow each other are the words of one value, as a menu and a picker are of "blocks APP-1".
fn joined(form: &[u8]) -> Vec<(String, String)> {
    let fields = Vec::from_iter(url::form_urlencoded::parse(form));
    let groups = fields.chunk_by(|(one, _), (next, _)| one == next && one.ends_with('+'));
    let field = groups.map(|group| {
        let words = Vec::from_iter(group.iter().map(|(_, text)| &**text));
        (group[0].0.trim_end_matches('+').to_owned(), words.join(" "))
    });
    field.collect()
}

/// What does not parse is left for the tool to refuse, in its own words. Only text may be blank.
fn typed(schema: &Value, text: &str) -> Option<Value> {
    Some(match schema["type"].as_str() {
        Some("string") | None => text.into(),
        Some(_) if text.trim().is_empty() => return None,
        Some("number") => text
            .trim()
            .parse::<f64>()
            .map_or_else(|_| text.into(), Value::from),
        Some(_) => text.parse().unwrap_or_else(|_| text.into()),
    })
}
