//! A transcript as it grows, and the ways in which agents' events hold text.

use std::collections::HashMap;

use scrumline_api::runs::transcript::{AgentAction, TranscriptEntry};
use serde_json::Value;

/// In bytes. Plain lines are gathered into entries of about this size.
const LONGEST_OUTPUT: usize = 32 << 10;
/// The arguments that say most about the use of a tool, best first.
const SUBJECTS: [&str; 8] = [
    "command",
    "file_path",
    "filePath",
    "pattern",
    "path",
    "query",
    "url",
    "description",
];

#[derive(Default)]
pub(super) struct Entries {
    list: Vec<TranscriptEntry>,
    /// The place of each action, by the agent's id for it.
    actions: HashMap<String, usize>,
}

impl Entries {
    pub fn into_list(self) -> Vec<TranscriptEntry> {
        self.list
    }

    /// Leaves out one with no text.
    pub fn add(&mut self, entry: fn(String) -> TranscriptEntry, text: &Value) {
        let text = plain(text);
        if !text.trim().is_empty() && self.list.last() != Some(&entry(text.clone())) {
            self.list.push(entry(text));
        }
    }

    /// For text that arrives a few words at a time.
    pub fn extend(&mut self, entry: fn(String) -> TranscriptEntry, more: &Value) {
        let more = entry(plain(more));
        match (self.list.last_mut(), more) {
            (Some(TranscriptEntry::Said { text }), TranscriptEntry::Said { text: more })
            | (Some(TranscriptEntry::Thought { text }), TranscriptEntry::Thought { text: more })
            | (Some(TranscriptEntry::Told { text }), TranscriptEntry::Told { text: more }) => {
                text.push_str(&more)
            }
            (_, more) => self.list.push(more),
        }
    }

    pub fn output(&mut self, line: &str) {
        match self.list.last_mut() {
            Some(TranscriptEntry::Output { text }) if text.len() < LONGEST_OUTPUT => {
                text.push('\n');
                text.push_str(line);
            }
            _ => self.list.push(TranscriptEntry::Output {
                text: line.to_owned(),
            }),
        }
    }

    /// Changes the action that has this id, which is added if it is new.
    pub fn action(&mut self, id: &Value, change: impl FnOnce(&mut AgentAction)) {
        let next = self.list.len();
        let place = match id.as_str() {
            Some(id) => *self.actions.entry(id.to_owned()).or_insert(next),
            None => next,
        };
        if place == next {
            self.list
                .push(TranscriptEntry::Action(AgentAction::default()));
        }
        if let TranscriptEntry::Action(action) = &mut self.list[place] {
            change(action);
        }
    }

    /// Some agents use an id again once its action is over.
    pub fn close_action(&mut self, id: &Value) {
        self.actions.remove(id.as_str().unwrap_or_default());
    }
}

pub(super) fn said(text: String) -> TranscriptEntry {
    TranscriptEntry::Said { text }
}

pub(super) fn thought(text: String) -> TranscriptEntry {
    TranscriptEntry::Thought { text }
}

pub(super) fn told(text: String) -> TranscriptEntry {
    TranscriptEntry::Told { text }
}

pub(super) fn error(text: String) -> TranscriptEntry {
    TranscriptEntry::Error { text }
}

/// Sets an action's subject and input from the tool's arguments.
pub(super) fn give(action: &mut AgentAction, arguments: &Value) {
    let Some(named) = arguments.as_object() else {
        action.input = plain(arguments);
        return;
    };
    let subject = SUBJECTS
        .into_iter()
        .find(|name| arguments[*name].is_string());
    if let Some(name) = subject {
        action.subject = plain(&arguments[name]);
    }
    let others = named
        .iter()
        .filter(|(name, _)| Some(name.as_str()) != subject);
    let lines = others.map(|(name, value)| {
        let text = plain(value);
        format!(
            "{name}:{}{text}",
            if text.contains('\n') { '\n' } else { ' ' }
        )
    });
    action.input = Vec::from_iter(lines).join("\n");
}

/// The text in a string, a block of content or a list of blocks. Anything else is given as JSON.
pub(super) fn plain(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(blocks) => Vec::from_iter(blocks.iter().map(plain)).join("\n"),
        _ if value["type"] == "image" => "[an image]".to_owned(),
        _ if value["text"].is_string() => plain(&value["text"]),
        _ if value["type"] == "content" => plain(&value["content"]),
        _ => value.to_string(),
    }
}
