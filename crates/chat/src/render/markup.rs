use scrumline_core::message::{Line, Message, Section, Span};
use scrumline_core::{Actor, Key};

use crate::{People, escape};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Markdown,
    Slack,
    Teams,
    Discord,
    Mattermost,
    GoogleChat,
}

/// Writes the parts of a message as marked-up text.
#[derive(Clone, Copy)]
pub struct Markup<'a> {
    pub dialect: Dialect,
    pub message: &'a Message,
    pub people: &'a People,
}

impl<'a> Markup<'a> {
    pub fn document(self) -> String {
        let sections = self
            .message
            .sections
            .iter()
            .map(|section| self.section(section).join("\n"));
        std::iter::once(self.title())
            .chain(sections)
            .collect::<Vec<_>>()
            .join("\n\n")
    }

    pub fn title(self) -> String {
        let title = self.line(&self.message.title);
        match self.dialect {
            Dialect::Markdown => format!("# {title}"),
            Dialect::Mattermost => format!("#### {title}"),
            _ => self.strong(&title),
        }
    }

    /// Its lines, from the heading on.
    pub fn section(self, section: &Section) -> Vec<String> {
        let heading = match self.dialect {
            Dialect::Markdown => format!("## {}", section.heading),
            Dialect::Mattermost => format!("##### {}", section.heading),
            _ => self.strong(&section.heading),
        };
        std::iter::once(heading).chain(self.body(section)).collect()
    }

    /// Its lines below the heading.
    pub fn body(self, section: &Section) -> Vec<String> {
        // Without a blank line, Markdown runs a note on from the line above.
        let has_paragraphs = matches!(self.dialect, Dialect::Markdown | Dialect::Mattermost);
        let bullet = if has_paragraphs || self.dialect == Dialect::Discord {
            '-'
        } else {
            '•'
        };
        let mut lines: Vec<_> = section
            .bullets
            .iter()
            .map(|line| format!("{bullet} {}", self.line(line)))
            .collect();
        for note in &section.notes {
            lines.extend((has_paragraphs && !lines.is_empty()).then(String::new));
            lines.push(self.line(note));
        }
        lines
    }

    pub fn line(self, line: &Line) -> String {
        self.line_with(line, |actor, id| self.mention(actor, id))
    }

    /// A line in which `mention` spells each person whose id is known.
    pub fn line_with(self, line: &Line, mut mention: impl FnMut(&Actor, &str) -> String) -> String {
        let mut out = String::new();
        for span in &line.0 {
            let written = match span {
                Span::Words(words) => words.clone(),
                Span::Strong(words) => self.strong(words),
                Span::Text(text) => self.text_after(&out, text),
                Span::Key(key) => self.key(key),
                Span::Mention(actor) => match self.people.id_of(actor) {
                    Some(id) => mention(actor, id),
                    None => self.text_after(&out, &actor.name),
                },
            };
            out.push_str(&written);
        }
        out
    }

    /// Those in `line` who can be notified, with their ids.
    pub fn mentioned(self, line: &'a Line) -> impl Iterator<Item = (&'a Actor, &'a str)> {
        line.0.iter().filter_map(|span| match span {
            Span::Mention(actor) => Some((actor, self.people.id_of(actor)?)),
            _ => None,
        })
    }

    pub fn mention(self, actor: &Actor, id: &str) -> String {
        match self.dialect {
            Dialect::Slack | Dialect::Discord => format!("<@{id}>"),
            Dialect::Mattermost => format!("@{id}"),
            Dialect::GoogleChat => format!("<users/{id}>"),
            Dialect::Markdown | Dialect::Teams => self.text(&actor.name),
        }
    }

    pub fn text(self, text: &str) -> String {
        match self.dialect {
            Dialect::Markdown => escape::markdown(text),
            Dialect::Slack => escape::slack(text),
            Dialect::Teams => escape::teams_block(text),
            Dialect::Discord => escape::discord(text),
            Dialect::Mattermost => escape::mattermost(text),
            Dialect::GoogleChat => escape::google_chat(text),
        }
    }

    /// At the start of a line, punctuation or a digit could begin a heading, a quote or a list.
    fn text_after(self, written: &str, text: &str) -> String {
        let guard =
            (written.is_empty() && !text.starts_with(char::is_alphabetic)).then_some(escape::BREAK);
        String::from_iter(guard) + &self.text(text)
    }

    fn strong(self, words: &str) -> String {
        match self.dialect {
            Dialect::Slack | Dialect::GoogleChat => format!("*{words}*"),
            _ => format!("**{words}**"),
        }
    }

    fn key(self, key: &Key) -> String {
        let Some(url) = self.message.addresses.url_of(key) else {
            return key.to_string();
        };
        let url = escape::address(&url);
        match self.dialect {
            Dialect::Slack => format!("<{}|{key}>", url.replace('&', "&amp;")),
            Dialect::GoogleChat => format!("<{url}|{key}>"),
            _ => format!("[{key}]({url})"),
        }
    }
}
