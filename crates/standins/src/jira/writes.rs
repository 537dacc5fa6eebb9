//! Comments and transitions. Any status can be reached from any other, but Blocked has a screen with a required field.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::ME;
use super::refusal::refusal;
use super::site::Site;
use crate::http::{Answer, Request};

/// A transition's id is not its status's.
const FIRST_TRANSITION: usize = 11;

impl Site {
    pub(super) fn transitions(&self) -> Answer {
        let open = self
            .statuses
            .iter()
            .zip(FIRST_TRANSITION..)
            .filter(|(status, _)| !status.deleted);
        let transitions = open.map(|(status, id)| {
            let reason = json!({"name": "Reason", "required": status.name == "Blocked", "hasDefaultValue": false});
            let to = super::render::status(status);
            json!({"id": id.to_string(), "name": format!("Go {id}"), "to": to, "fields": {"customfield_1": reason}})
        });
        Answer::ok(json!({"transitions": Value::from_iter(transitions)}))
    }

    /// Whether a write would be taken. [`Site::apply`] then makes it.
    pub(super) fn accept(&self, request: &Request, part: &str) -> Answer {
        match (part, self.comment_in(request), self.status_in(request)) {
            ("comment", Some(_), _) => Answer {
                status: 201,
                ..Answer::ok(json!({"id": "1"}))
            },
            ("transitions", _, Some(_)) => Answer {
                status: 204,
                ..Answer::ok("")
            },
            _ => refusal(400, "The request body is not valid."),
        }
    }

    pub(super) fn apply(&mut self, request: &Request) {
        let comment = self.comment_in(request);
        let status = self.status_in(request);
        let mut issue = self.issue(request.path.rsplit('/').nth(1).expect("an issue's key"));
        issue.at(Timestamp::now()).by(ME);
        match (comment, status) {
            (Some(text), _) => issue.comment(&text),
            (_, status) => issue.status(&status.expect("an accepted write")),
        };
    }

    fn comment_in(&self, request: &Request) -> Option<String> {
        let body = &request.body["body"];
        if !self.is_cloud() {
            return body.as_str().map(str::to_owned);
        }
        let paragraphs = body["content"]
            .as_array()
            .filter(|_| body["type"] == "doc" && body["version"] == 1)?;
        let lines = paragraphs.iter().map(|it| {
            it["content"][0]["text"]
                .as_str()
                .filter(|text| !text.is_empty() && !text.contains('\n'))
        });
        Some(lines.collect::<Option<Vec<_>>>()?.join("\n"))
    }

    fn status_in(&self, request: &Request) -> Option<String> {
        let id: usize = request.body["transition"]["id"].as_str()?.parse().ok()?;
        Some(
            self.statuses
                .get(id.checked_sub(FIRST_TRANSITION)?)?
                .name
                .clone(),
        )
        .filter(|name| name != "Blocked")
    }
}
