//! A report as a page shows it, and its Markdown to take away.

use maud::{Markup, html};
use scrumline_core::message::{Line, Message, Span};

use super::parts;

pub(super) fn article(message: &Message) -> Markup {
    html! {
        article.panel.standup {
            h2 { (line(&message.title)) }
            @for section in &message.sections {
                h3 { (section.heading) }
                @if !section.bullets.is_empty() {
                    ul {
                        @for bullet in &section.bullets {
                            li { (line(bullet)) }
                        }
                    }
                }
                @for note in &section.notes {
                    p { (line(note)) }
                }
            }
        }
    }
}

/// The text can also be opened and selected, which needs no script.
pub(super) fn to_copy(markdown: &str) -> Markup {
    html! {
        div.copy {
            button type="button" data-copy { (parts::icon("clip")) "Copy as Markdown" }
            details {
                summary.button.quiet { "Show the Markdown" }
                pre { (markdown) }
            }
        }
    }
}

fn line(line: &Line) -> Markup {
    html! {
        @for span in &line.0 {
            @match span {
                Span::Words(words) | Span::Text(words) => (words),
                Span::Strong(words) => strong { (words) },
                Span::Key(key) => (parts::key_link(key)),
                Span::Mention(actor) => (actor.name),
            }
        }
    }
}
