//! A model's part in the standup: the little that it is told, and which of its sentences are believed.

mod check;
mod names;

#[cfg(test)]
mod tests;
mod vocabulary;

use std::collections::HashSet;

use serde::Serialize;

use self::check::Facts;
use super::entries::Blocked;
use super::memory::{News, Topic};
use super::question::Question;
use super::remark::is_someones;
use super::report::Standup;
use crate::blocker::Cause;
use crate::message::{Line, Span};
use crate::{Comment, Key, prose, text};

pub use self::check::Fault;
pub use self::names::Names;

/// About as many as the report has words for.
const MOST_TICKETS: usize = 6;
const MOST_COMMENTS: usize = 2;
const LONGEST_TITLE: usize = 80;
const LONGEST_COMMENT: usize = 240;
/// Of a comment, so that finding the names in a pasted log takes no longer than in a remark.
const MOST_READ: usize = 1000;

/// All that a model is told of one blocker. Nothing here moves with the clock or names a person.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Ticket {
    #[serde(skip)]
    pub key: Key,
    pub title: String,
    pub status: String,
    /// The latest last. With none there is nothing to explain, and the plain wording stays.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub comments: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Slot {
    Headline,
    Why(Key),
    Ask(Key),
}

/// What sentences are checked against.
#[derive(Debug, Clone, Copy)]
pub struct Grounds<'a> {
    pub tickets: &'a [Ticket],
    pub names: &'a Names,
    /// Of the keys that the tickets hold, those that name real items. A comment can say anything.
    pub real: &'a HashSet<Key>,
}

impl Standup {
    /// The most serious of the blockers that have news, in an order that the clock cannot change.
    pub fn to_phrase(&self) -> Vec<&Blocked> {
        // What a pull request waits for is known, and no comment explains it better.
        let with_news = self
            .work
            .blockers
            .iter()
            .filter(|it| it.news != News::Unchanged && it.blocker.standing.is_none());
        let mut blockers = Vec::from_iter(with_news);
        blockers.sort_by_key(|it| {
            (
                it.blocker.cause == Cause::Silent,
                it.item.urgency(),
                it.blocker.since,
                &it.item.key,
            )
        });
        blockers.truncate(MOST_TICKETS);
        blockers
    }

    /// Whether this report asks a person about the item. A model words no other ask: that nobody has an item, or that
    /// its assignee is away, matters more than anything that its comments say.
    pub fn asks_someone(&self, key: &Key) -> bool {
        self.actions.iter().any(|action| {
            action.key == *key
                && action.topic == Topic::Work
                && action.addressee.is_some()
                && action.turn.is_shown()
        })
    }

    /// Puts a model's sentence in its place, unless it has a fault.
    pub fn phrase(&mut self, slot: &Slot, sentence: &str, grounds: Grounds) -> Result<(), Fault> {
        let is_its_own = |ticket: &&Ticket| match slot {
            Slot::Headline => true,
            Slot::Why(key) | Slot::Ask(key) => ticket.key == *key,
        };
        let (own, others): (Vec<_>, Vec<_>) = grounds.tickets.iter().partition(is_its_own);
        let [own, others] = [own, others].map(|them| {
            them.into_iter()
                .map(Ticket::text)
                .collect::<Vec<_>>()
                .join("\n")
        });
        let sentence = tidy(sentence);
        check::check(&sentence, &Facts::of(&own), grounds.names)?;
        if check::is_borrowed(&sentence, &own, &others) {
            return Err(Fault::Borrowed);
        }
        let is_ours = |key: &Key| {
            grounds
                .tickets
                .iter()
                .any(|ticket| ticket.key.project() == key.project())
        };
        if prose::keys(&sentence).any(|(_, key)| is_ours(&key) && !grounds.real.contains(&key)) {
            return Err(Fault::Key);
        }
        let line = linked(&sentence, grounds.real);
        match slot {
            Slot::Headline => self.phrasing.headline = Some(line),
            Slot::Why(key) => drop(self.phrasing.explanations.insert(key.clone(), line)),
            Slot::Ask(key) => {
                let names_it = line.0.contains(&Span::Key(key.clone()));
                let ask = if names_it {
                    line
                } else {
                    line.words(" (").key(key).words(")")
                };
                let mut of_work = self.actions.iter_mut().filter(|it| it.topic == Topic::Work);
                if let Some(action) = of_work.find(|action| action.key == *key) {
                    action.question = Question::Worded(ask);
                }
            }
        }
        Ok(())
    }
}

impl Ticket {
    /// `comments` are the item's, oldest first, up to the time of the report.
    pub fn new(
        Blocked { item, blocker, .. }: &Blocked,
        comments: &[Comment],
        names: &Names,
    ) -> Self {
        let cut = |given: &str, most| {
            text::shorten(&names.withheld(&text::shorten(given, MOST_READ)), most)
        };
        let said = comments.iter().filter(|it| is_someones(it));
        let mut comments: Vec<_> = said
            .rev()
            .take(MOST_COMMENTS)
            .map(|it| cut(&it.text, LONGEST_COMMENT))
            .collect();
        comments.retain(|comment| !comment.is_empty());
        comments.reverse();
        Self {
            key: item.key.clone(),
            title: cut(item.shown_title(), LONGEST_TITLE),
            status: cut(&blocker.cause.words().to_string(), LONGEST_TITLE),
            comments,
        }
    }

    pub fn text(&self) -> String {
        format!(
            "{}\n{}\n{}\n{}",
            self.key,
            self.title,
            self.status,
            self.comments.join("\n")
        )
    }
}

/// On one line, without Markdown's marks, and with an end.
fn tidy(sentence: &str) -> String {
    let sentence = text::one_line(&sentence.replace(['*', '`'], "").replace(['‐', '‑'], "-"));
    // Where a withheld name began a sentence, the model copies our word for it as it stands.
    let sentence = format!(". {sentence}")
        .replace(". someone", ". Someone")
        .split_off(2);
    if sentence.ends_with(['.', '?', '!', '。']) {
        sentence
    } else {
        sentence + "."
    }
}

/// It stays someone else's text, but for its keys.
fn linked(sentence: &str, real: &HashSet<Key>) -> Line {
    let mut spans = Vec::new();
    let mut done = 0;
    for (place, key) in prose::keys(sentence).filter(|(_, key)| real.contains(key)) {
        if let Some(before) = sentence.get(done..place.start) {
            spans.extend([Span::Text(before.to_owned()), Span::Key(key)]);
            done = place.end;
        }
    }
    spans.push(Span::Text(sentence[done..].to_owned()));
    spans.retain(|span| *span != Span::Text(String::new()));
    Line(spans)
}
