//! An Adaptive Card. Lines are rich text, which shows titles as they are, unless they hold a
//! mention, which works only in a Markdown text block.

use scrumline_core::Actor;
use scrumline_core::message::{Line, Span};
use serde_json::{Value, json};

use super::markup::Markup;
use crate::escape;

/// A flow accepts a larger card, and fails to post it later at about 28 KB.
const MOST_BYTES: usize = 24_000;

pub fn payload(markup: Markup) -> Option<Value> {
    let mut card = AdaptiveCard {
        markup,
        body: Vec::new(),
        mentions: Vec::new(),
    };
    let title = markup.line(&markup.message.title);
    card.body.push(json!({"type": "TextBlock", "text": title, "wrap": true, "weight": "Bolder", "size": "Medium"}));
    for section in &markup.message.sections {
        card.body.push(
            json!({"type": "TextBlock", "text": section.heading, "wrap": true, "weight": "Bolder"}),
        );
        section
            .bullets
            .iter()
            .for_each(|line| card.add(&Line::new().words("• ").then(line.clone())));
        section.notes.iter().for_each(|line| card.add(line));
    }
    let entities = card.mentions.iter().map(|Mention { name, id }| {
        json!({"type": "mention", "text": format!("<at>{name}</at>"), "mentioned": {"id": id, "name": name}})
    });
    let body = json!({
        "type": "message",
        "attachments": [{
            "contentType": "application/vnd.microsoft.card.adaptive",
            "content": {
                "type": "AdaptiveCard",
                "version": "1.4",
                "body": card.body,
                "msteams": {"width": "Full", "entities": entities.collect::<Vec<_>>()},
            },
        }],
    });
    (body.to_string().len() <= MOST_BYTES).then_some(body)
}

struct AdaptiveCard<'a> {
    markup: Markup<'a>,
    body: Vec<Value>,
    mentions: Vec<Mention>,
}

struct Mention {
    name: String,
    id: String,
}

impl AdaptiveCard<'_> {
    fn add(&mut self, line: &Line) {
        let markup = self.markup;
        let element = if markup.mentioned(line).next().is_some() {
            let text = markup.line_with(line, |actor, id| {
                format!("<at>{}</at>", self.name_for(actor, id))
            });
            json!({"type": "TextBlock", "text": text, "wrap": true, "spacing": "None"})
        } else {
            json!({"type": "RichTextBlock", "inlines": self.runs(line), "spacing": "None"})
        };
        self.body.push(element);
    }

    /// Teams finds a mention by its text, so namesakes are told apart by their ids.
    fn name_for(&mut self, actor: &Actor, id: &str) -> String {
        if let Some(known) = self.mentions.iter().find(|known| known.id == id) {
            return known.name.clone();
        }
        let mut name = self.markup.text(&actor.name);
        if name.is_empty() || self.mentions.iter().any(|known| known.name == name) {
            name = self.markup.text(&format!("{} ({id})", actor.name));
        }
        self.mentions.push(Mention {
            name: name.clone(),
            id: id.to_owned(),
        });
        name
    }

    fn runs(&self, line: &Line) -> Vec<Value> {
        let is_plain = |span: &Span| !matches!(span, Span::Strong(_) | Span::Key(_));
        let run = |spans: &[Span]| {
            let text: String = spans.iter().map(run_text).collect();
            let mut run = json!({"type": "TextRun", "text": text});
            match &spans[0] {
                Span::Strong(_) => run["weight"] = "Bolder".into(),
                Span::Key(key) if let Some(url) = self.markup.message.addresses.url_of(key) => {
                    run["selectAction"] =
                        json!({"type": "Action.OpenUrl", "url": escape::address(&url)});
                }
                _ => {}
            }
            run
        };
        line.0
            .chunk_by(|a, b| is_plain(a) && is_plain(b))
            .map(run)
            .collect()
    }
}

fn run_text(span: &Span) -> String {
    match span {
        Span::Words(words) => words.clone(),
        Span::Strong(words) => words.clone(),
        Span::Key(key) => key.to_string(),
        Span::Text(text) | Span::Mention(Actor { name: text, .. }) => escape::teams_run(text),
    }
}
