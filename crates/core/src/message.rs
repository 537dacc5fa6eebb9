//! A report as people read it, before it is rendered for a terminal or a chat service.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Actor, Addresses, Key, text};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Message {
    pub title: Line,
    pub sections: Vec<Section>,
    #[serde(flatten)]
    pub addresses: Addresses,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Section {
    pub heading: String,
    pub bullets: Vec<Line>,
    /// Lines after the bullets, such as "and 12 more".
    pub notes: Vec<Line>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Line(pub Vec<Span>);

/// No span holds a line break or a control character.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Span {
    /// Our own words, which hold no markup and so need no escaping.
    Words(String),
    /// Our own words, emphasised.
    Strong(String),
    /// Someone else's text. Renderers must keep it from becoming markup, a link or a mention.
    Text(String),
    /// Rendered as a link where the message has an address for items.
    Key(Key),
    /// Notifies this person where their chat id is known; otherwise their name, as `Text`.
    Mention(Actor),
}

impl Message {
    /// An upper bound for every rendering, which may add a marker to each line.
    pub(crate) fn word_count(&self) -> usize {
        let in_section = |section: &Section| {
            let lines: usize = section
                .bullets
                .iter()
                .chain(&section.notes)
                .map(Line::word_count)
                .sum();
            1 + section.heading.split(' ').count() + lines
        };
        self.title.word_count() + self.sections.iter().map(in_section).sum::<usize>()
    }
}

impl Section {
    pub fn new(heading: &'static str) -> Self {
        Self {
            heading: heading.to_owned(),
            bullets: Vec::new(),
            notes: Vec::new(),
        }
    }
}

impl Line {
    pub fn new() -> Self {
        Self::default()
    }

    /// The `lines`, with our own words `between` them.
    pub fn joined(lines: impl IntoIterator<Item = Self>, between: &str) -> Self {
        let lines = lines.into_iter();
        lines
            .reduce(|so_far, next| so_far.words(between).then(next))
            .unwrap_or_default()
    }

    #[must_use]
    pub fn words(self, words: impl Into<String>) -> Self {
        self.with(Span::Words(words.into()))
    }

    #[must_use]
    pub fn strong(self, words: &'static str) -> Self {
        self.with(Span::Strong(words.to_owned()))
    }

    /// Someone else's text, cut to `most` characters.
    #[must_use]
    pub fn text(self, text: &str, most: usize) -> Self {
        self.with(Span::Text(text::shorten(text, most)))
    }

    #[must_use]
    pub fn key(self, key: &Key) -> Self {
        self.with(Span::Key(key.clone()))
    }

    #[must_use]
    pub fn mention(self, actor: &Actor) -> Self {
        self.with(Span::Mention(Actor {
            name: text::shorten(&actor.name, 40),
            ..actor.clone()
        }))
    }

    #[must_use]
    pub fn then(mut self, more: Self) -> Self {
        self.0.extend(more.0);
        self
    }

    /// Counts one more for the line's bullet.
    pub(crate) fn word_count(&self) -> usize {
        1 + self.to_string().split_whitespace().count()
    }

    fn with(mut self, span: Span) -> Self {
        self.0.push(span);
        self
    }
}

/// Plain text.
impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|span| {
            f.write_str(match span {
                Span::Words(text) | Span::Strong(text) | Span::Text(text) => text,
                Span::Key(key) => key.as_str(),
                Span::Mention(actor) => &actor.name,
            })
        })
    }
}
