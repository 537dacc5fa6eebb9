//! Answering a document, and wording errors as Linear does.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::OnceLock;

use serde_json::{Value, json};

use super::graph::INNER_LISTS;
use super::workspace::{Workspace, text};
use crate::graphql::{FieldError, Schema, execute};
use crate::http::{Answer, Request};

/// With the lists, these may not be null. An error in one spreads upwards, and leaves no data at all.
const NEVER_NULL: [&str; 6] = [
    "title",
    "state",
    "priority",
    "labelIds",
    "sortOrder",
    "email",
];

/// `None` unless `SCRUMLINE_TEST_DATA` is set.
pub fn published_schema() -> Option<&'static Schema<'static>> {
    static SCHEMA: OnceLock<Option<Schema<'static>>> = OnceLock::new();
    let read = || {
        let data = std::env::var_os("SCRUMLINE_TEST_DATA")?;
        let file = Path::new(&data).join("sources/schemas/linear.graphql");
        let text = std::fs::read_to_string(file).expect("Linear's schema");
        Some(Schema::parse(text.leak()))
    };
    SCHEMA.get_or_init(read).as_ref()
}

/// An error with no data.
pub(super) fn refusal(status: u16, code: &str, message: &str) -> Answer {
    let error = json!({ "message": message, "extensions": { "code": code } });
    Answer {
        status,
        ..Answer::ok(json!({ "errors": [error] }))
    }
}

impl Workspace {
    /// Adds to `read` the key of each issue whose text it gives.
    pub(super) fn answer(&mut self, request: &Request, read: &mut BTreeSet<String>) -> Answer {
        let resolve = |object: &Value, field: &str, arguments: &Value| {
            if self.fails(object, field) {
                return Err(FieldError {
                    kind: "FORBIDDEN",
                    message: "This is not part of the workspace's plan".to_owned(),
                });
            }
            let owner = object["__typename"].as_str().unwrap_or("Query");
            if !self.empty.is_empty() && self.empty.contains(format!("{owner}.{field}").as_str()) {
                return Ok(match field {
                    "displayName" | "email" => json!(""),
                    _ if arguments.get("first").is_some() => json!({ "nodes": [] }),
                    _ => Value::Null,
                });
            }
            match object["record"].as_str().map(|id| &self.records[id]) {
                Some(record) => {
                    // One comment's id tells nothing.
                    let is_talk = field == "comments" && request.subject() != "Trial";
                    if is_talk || matches!(field, "title" | "description" | "history") {
                        read.insert(text(&record["identifier"]).to_owned());
                    }
                    self.field(record, field, arguments)
                }
                None if !object.is_null() => Ok(object[field].clone()),
                None if request.is_write() => self.mutate(field, arguments),
                None => self.root(field, arguments),
            }
        };
        let mut body = execute(
            text(&request.body["query"]),
            &request.body["variables"],
            resolve,
        );
        let mut has_data = true;
        let errors = body.get_mut("errors").and_then(Value::as_array_mut);
        for error in errors.into_iter().flatten() {
            let path = error["path"].as_array().cloned().unwrap_or_default();
            let field = path.last().map_or("", text);
            has_data &=
                path.len() > 1 && !NEVER_NULL.contains(&field) && !INNER_LISTS.contains(&field);
            *error = json!({ "message": error["message"], "path": path, "extensions": { "code": error["type"] } });
        }
        if !has_data {
            body["data"] = Value::Null;
        }
        Answer::ok(body)
    }

    fn fails(&self, object: &Value, field: &str) -> bool {
        let on_this = || {
            let record = self.records.get(text(&object["record"]));
            record.is_some_and(|it| {
                self.failing
                    .contains(&format!("{}.{field}", text(&it["identifier"])))
            })
        };
        !self.failing.is_empty() && (self.failing.contains(field) || on_this())
    }
}
