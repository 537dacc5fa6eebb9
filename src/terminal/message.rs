//! A message for a terminal, with keys as hyperlinks.

use std::io::IsTerminal;

use scrumline_core::message::{Line, Message, Span};

use super::{BOLD, KEY, styled};

/// Only a terminal can show a key as a link without Markdown.
pub fn shown<'a>(messages: impl IntoIterator<Item = &'a Message>, markdown: &str) -> String {
    if !std::io::stdout().is_terminal() {
        return markdown.to_owned();
    }
    Vec::from_iter(messages.into_iter().map(render)).join("\n\n")
}

pub fn render(message: &Message) -> String {
    let mut lines = vec![styled(BOLD, &message.title)];
    for section in &message.sections {
        lines.push(format!("\n{}", styled(BOLD.underline(), &section.heading)));
        lines.extend(
            section
                .bullets
                .iter()
                .map(|bullet| format!("• {}", line(bullet, message))),
        );
        lines.extend(section.notes.iter().map(|note| line(note, message)));
    }
    lines.join("\n")
}

fn line(line: &Line, message: &Message) -> String {
    let span = |span: &Span| match span {
        Span::Words(text) | Span::Text(text) => text.clone(),
        Span::Strong(words) => styled(BOLD, words),
        Span::Mention(actor) => styled(BOLD, &actor.name),
        Span::Key(key) => match message.addresses.url_of(key) {
            Some(url) => format!("\x1b]8;;{url}\x1b\\{}\x1b]8;;\x1b\\", styled(KEY, key)),
            None => styled(KEY, key),
        },
    };
    line.0.iter().map(span).collect()
}
