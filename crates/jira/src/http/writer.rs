//! The only code that changes anything in Jira. Neither write has an idempotency key, so each is sent once, with no retry.

use scrumline_core::{Code, Error, FullItem, Key, Result, text};
use scrumline_source::{Edit, Prepared, Sent, WriteId};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Http, Passing, Setback};
use crate::wire::Named;
use crate::{Client, Failure};

/// Made only to carry out an approved proposal. A [`Client`] alone cannot write.
pub struct Writer(Client);

/// A write that is ready to send.
#[derive(Debug)]
struct Write {
    operation: String,
    body: Value,
}

#[derive(Deserialize)]
struct Transitions {
    transitions: Vec<Transition>,
}

#[derive(Deserialize)]
struct Transition {
    id: String,
    to: Named,
    #[serde(default)]
    fields: std::collections::BTreeMap<String, Field>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Field {
    name: Option<String>,
    #[serde(default)]
    required: bool,
    #[serde(default)]
    has_default_value: bool,
}

impl scrumline_source::Writer for Writer {
    fn prepare(&self, issue: &FullItem, edit: Edit, _: WriteId) -> Result<Prepared<'_>> {
        let key = &issue.history.item.key;
        let write = match edit {
            Edit::Comment(text) => self.comment(key, text),
            Edit::Transition(state) => self.transition(key, state)?,
        };
        Ok(Box::new(move || self.send(&write)))
    }
}

impl Writer {
    pub fn new(client: Client) -> Self {
        Self(client)
    }

    /// The text stays text: it can mention nobody and embed nothing. On a service desk, customers do not see it.
    fn comment(&self, key: &Key, text: &str) -> Write {
        let body = if self.0.is_cloud() {
            document(text)
        } else {
            wiki_text(text).into()
        };
        let internal = json!([{"key": "sd.public.comment", "value": {"internal": true}}]);
        Write {
            operation: format!("issue/{key}/comment"),
            body: json!({"body": body, "properties": internal}),
        }
    }

    /// Asks Jira which of its transitions leads to `state`, since that depends on the issue and the account.
    fn transition(&self, key: &Key, state: &str) -> Result<Write> {
        let operation = format!("issue/{key}/transitions");
        let Transitions { transitions } = self
            .0
            .get(&operation, &[("expand", "transitions.fields")])?;
        let leading_there = transitions
            .iter()
            .filter(|transition| text::same_name(&transition.to.name, state));
        match leading_there.min_by_key(|transition| transition.unfilled().count()) {
            Some(chosen) if chosen.unfilled().count() == 0 => Ok(Write {
                operation,
                body: json!({"transition": {"id": chosen.id}}),
            }),
            Some(chosen) => {
                let message = format!(
                    "Jira wants {} to move {key} to {state}",
                    text::list(chosen.unfilled())
                );
                Err(Error::refused(Code::NeedsFields, message)
                    .hint("Make this move in Jira, and reject the proposal"))
            }
            None if transitions.is_empty() => Err(Error::refused(
                Code::NoTransition,
                format!("Jira does not let this account move {key}"),
            )
            .hint("Give the account the Transition Issues permission, or reject the proposal")),
            None => {
                let open = text::list(transitions.iter().map(|transition| &transition.to.name));
                Err(Error::refused(
                    Code::NoTransition,
                    format!("Jira cannot move {key} to {state}, only to {open}"),
                )
                .hint("Reject the proposal, and propose one of those"))
            }
        }
    }

    fn send(&self, write: &Write) -> Sent {
        let account = &self.0.account;
        account.http.write_once(
            &account.server().deployment.path(&write.operation),
            &write.body,
        )
    }
}

impl Http {
    /// One attempt. Only an answer that says no, or a refused handshake, proves that nothing was written.
    fn write_once(&self, path: &str, body: &Value) -> Sent {
        match self.attempt(
            path,
            self.line
                .client
                .post(format!("{}{path}", self.base))
                .json(body),
        ) {
            Ok(answer) if answer.is_web_page() => {
                Sent::Unknown(Failure::WebPage { path: answer.path }.into())
            }
            Ok(_) => Sent::Written,
            Err(Setback::Final(
                failure @ (Failure::Refused { .. }
                | Failure::Unauthorized { .. }
                | Failure::Insecure(_)),
            )) => Sent::Refused(failure.into()),
            Err(Setback::Final(failure)) => Sent::Unknown(failure.into()),
            Err(Setback::Passing {
                kind: Passing::Throttle,
                asked_wait,
                ..
            }) => Sent::Refused(Failure::Throttled { wait: asked_wait }.into()),
            Err(Setback::Passing { cause, .. }) => {
                Sent::Unknown(Failure::Unavailable { cause, attempts: 1 }.into())
            }
        }
    }
}

impl Transition {
    /// The fields that its screen requires, which a proposal cannot hold.
    fn unfilled(&self) -> impl Iterator<Item = &str> {
        let required = self
            .fields
            .iter()
            .filter(|(_, field)| field.required && !field.has_default_value);
        required.map(|(id, field)| field.name.as_deref().unwrap_or(id))
    }
}

/// A text node may hold no line break, and may not be empty.
fn document(text: &str) -> Value {
    let lines = text.lines().filter(|line| !line.trim().is_empty());
    let paragraphs =
        lines.map(|line| json!({"type": "paragraph", "content": [{"type": "text", "text": line}]}));
    json!({"type": "doc", "version": 1, "content": Value::from_iter(paragraphs)})
}

/// Escapes what would make a mention, a link, a macro or an image. Our own tag is none of those.
fn wiki_text(text: &str) -> String {
    let (tag, rest) = text
        .strip_prefix(scrumline_core::AGENT_TAG)
        .map_or(("", text), |rest| (scrumline_core::AGENT_TAG, rest));
    let mut escaped = tag.to_owned();
    for (at, c) in rest.char_indices() {
        let opens_image =
            c == '!' && rest[at + 1..].starts_with(|next: char| !next.is_whitespace());
        match c {
            // Doubled, it would be a line break, and would free the character after it.
            '\\' => escaped.push_str("&#92;"),
            _ if opens_image || "[]{}".contains(c) => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    #[test]
    fn wiki_markup_stays_text() {
        assert_eq!(
            super::wiki_text(r"[AI-AGENT] Hi! \[~ana] {html} !x.png!"),
            r"[AI-AGENT] Hi! &#92;\[~ana\] \{html\} \!x.png!"
        );
    }
}
