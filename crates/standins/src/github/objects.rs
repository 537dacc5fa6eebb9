//! How objects stand in an answer while it is made. A large one holds only its place, and its fields are looked up.

use serde_json::{Value, json};

use crate::graphql::{FieldError, connection};

pub(super) const PROJECT_ID: &str = "PVT_1";

pub(super) fn handle(type_name: &str, place: usize) -> Value {
    json!({ "__typename": type_name, "__place": place })
}

pub(super) fn issue_handle(place: usize) -> Value {
    handle("Issue", place)
}

/// The place in an id like `I_7`.
pub(super) fn place_in(id: &Value, prefix: &str) -> Option<usize> {
    id.as_str()?.strip_prefix(prefix)?.parse().ok()
}

pub(super) fn who(login: &str) -> Value {
    let bot = login.strip_suffix("[bot]");
    json!({ "__typename": if bot.is_some() { "Bot" } else { "User" }, "__also": ["Actor"], "login": bot.unwrap_or(login) })
}

/// A page of a list of places. Only its own entries are made.
pub(super) fn page_of(
    places: &[usize],
    arguments: &Value,
    entry: impl Fn(usize) -> Value,
) -> Result<Value, FieldError> {
    let mut page = connection(
        &Vec::from_iter(places.iter().map(|place| json!(place))),
        arguments,
    )?;
    let chosen = page["nodes"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_u64);
    page["nodes"] = Value::from_iter(chosen.map(|place| entry(place as usize)));
    Ok(page)
}

pub(super) fn not_found(what: impl std::fmt::Display) -> FieldError {
    FieldError {
        kind: "NOT_FOUND",
        message: format!("Could not resolve to {what}."),
    }
}

pub(super) fn forbidden() -> FieldError {
    FieldError {
        kind: "FORBIDDEN",
        message: "Resource not accessible by personal access token".to_owned(),
    }
}

pub(super) fn unknown(field: &str) -> FieldError {
    FieldError {
        kind: "UNPROCESSABLE",
        message: format!("The stand-in has no field {field}"),
    }
}
