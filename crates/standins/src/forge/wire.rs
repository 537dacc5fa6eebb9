use std::collections::BTreeMap;

use serde_json::{Value, json};

#[derive(Debug, Clone)]
pub struct Request {
    pub method: String,
    /// As it was sent, with its escapes.
    pub path: String,
    pub query: BTreeMap<String, String>,
    pub body: Value,
    pub authorization: Option<String>,
}

pub(super) struct Answer {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    /// A string is sent as plain text.
    pub body: Value,
}

impl Request {
    pub fn is_write(&self) -> bool {
        self.body["query"]
            .as_str()
            .map_or(self.method != "GET", |document| {
                document.starts_with("mutation")
            })
    }

    /// The GraphQL operation's name, or else the path.
    pub fn subject(&self) -> &str {
        self.body["operationName"].as_str().unwrap_or(&self.path)
    }
}

impl Answer {
    pub fn ok(body: impl Into<Value>) -> Self {
        Self {
            status: 200,
            headers: Vec::new(),
            body: body.into(),
        }
    }

    pub fn error(status: u16, message: &str) -> Self {
        Self {
            status,
            ..Self::ok(json!({ "message": message }))
        }
    }

    pub fn not_found() -> Self {
        Self::error(404, "Not Found")
    }
}
