//! What coding agents print, read for usage and limits. Only structured events count, never a model's prose.

mod acp;
mod claude;
mod codex;
mod opencode;
mod refusal;
#[cfg(test)]
mod tests;
mod transcript;

use scrumline_core::runs::settings::Product;
use serde::Deserialize;

pub(crate) use self::transcript::Transcript;
use self::transcript::parse;

/// A line is read twice, since a tagged enum would hold all of it in memory, and give up where it nests deeply.
#[derive(Deserialize)]
struct Tag {
    r#type: String,
}

impl Transcript {
    /// Lines that are not known events are skipped.
    pub fn read(&mut self, product: Product, lines: &str) {
        let events = lines
            .lines()
            .filter(|line| line.trim_start().starts_with('{'));
        let read = match product {
            Product::Claude => claude::read,
            Product::Codex => codex::read,
            Product::Opencode => opencode::read,
            Product::Acp => return events.for_each(|line| acp::read(self, line)),
            Product::None => return,
        };
        for line in events {
            if let Some(Tag { r#type }) = parse(line) {
                read(self, &r#type, line);
            }
        }
    }
}
