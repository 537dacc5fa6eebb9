//! A report as it was posted.

use jiff::Timestamp;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::audit::Outcome;
use crate::insight::Call;
use crate::message::{Line, Message, Span};
use crate::prose::{self, WITHHELD};
use crate::{Actor, Key, ProjectKey};

/// It is stored as JSON, so a new field needs a default.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Archived {
    pub team: String,
    /// Those whose work it tells of, beginning with the team's own.
    pub projects: Vec<ProjectKey>,
    /// The sprint's name, unless the team works without.
    pub sprint: Option<String>,
    /// The working day whose report it is.
    #[schemars(with = "crate::schema::Day")]
    pub day: Date,
    #[schemars(with = "crate::schema::Time")]
    pub posted: Timestamp,
    pub channel: String,
    /// `unknown` if it may not have arrived.
    pub outcome: Outcome,
    pub call: Call,
    pub message: Message,
    /// Which of the first section's notes is a model's sentence on the blockers as a whole.
    pub headline: Option<usize>,
}

impl Archived {
    /// Takes others' text from each line that names `key`, but for what `is_public` of the items on that line.
    /// A report holds titles and comments cut short, and a model's paraphrases, so searching for the words would not do.
    pub fn withhold(&mut self, key: &Key, is_public: impl Fn(&str, &[Key]) -> bool) {
        if !self.keys().contains(key) {
            return;
        }
        if let (Some(headline), Some(section)) =
            (self.headline.take(), self.message.sections.first_mut())
            && headline < section.notes.len()
        {
            section.notes.remove(headline);
        }
        for line in self.lines_mut() {
            let named = keys_in(line);
            if !named.contains(key) {
                continue;
            }
            for span in &mut line.0 {
                match span {
                    Span::Text(text) if !is_public(text, &named) => *text = WITHHELD.to_owned(),
                    Span::Mention(person) if !is_public(&person.name, &named) => {
                        *person = Actor::withheld(person.kind)
                    }
                    _ => {}
                }
            }
        }
    }

    /// Takes others' text, such as the sprint's goal, from the first section.
    pub fn withhold_heading(&mut self) {
        let notes = self
            .message
            .sections
            .iter_mut()
            .take(1)
            .flat_map(|section| &mut section.notes);
        for span in notes.flat_map(|line| &mut line.0) {
            if let Span::Text(text) = span {
                *text = WITHHELD.to_owned();
            }
        }
    }

    /// Every key that it names, in its own words or in others'.
    pub fn keys(&self) -> Vec<Key> {
        let sections = self.message.sections.iter();
        sections
            .flat_map(|section| section.bullets.iter().chain(&section.notes))
            .flat_map(keys_in)
            .collect()
    }

    fn lines_mut(&mut self) -> impl Iterator<Item = &mut Line> {
        let sections = self.message.sections.iter_mut();
        sections.flat_map(|section| section.bullets.iter_mut().chain(&mut section.notes))
    }
}

fn keys_in(line: &Line) -> Vec<Key> {
    prose::keys(&line.to_string()).map(|(_, key)| key).collect()
}
