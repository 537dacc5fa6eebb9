//! Comments: which are signs of work, and how ours stay plain text.

use jiff::Timestamp;
use scrumline_core::{AGENT_TAG, Actor, Change, Comment, Event, FullItem, History, is_tagged};

/// A comment as a source gives it.
#[derive(Debug, Clone)]
pub struct Remark {
    pub comment: Comment,
    /// When its author last changed it.
    pub edited: Option<Timestamp>,
}

/// Adds the comments and their events to an item that has the rest of its history. `own_account` is the token's.
pub fn add_comments(full_item: &mut FullItem, mut remarks: Vec<Remark>, own_account: &str) {
    remarks.sort_by_key(|remark| remark.comment.at);
    let mut events = Vec::with_capacity(remarks.len());
    for Remark { comment, edited } in remarks {
        let event = |at, change| Event {
            at,
            actor: comment.author.clone(),
            change,
        };
        let is_ours_at = |at| {
            is_ours(
                &full_item.history,
                own_account,
                &comment.author,
                &comment.text,
                at,
            )
        };
        let ours = is_ours_at(comment.at);
        events.push(event(comment.at, Change::Commented { ours }));
        // Some people keep one comment up to date.
        if let Some(at) = edited.filter(|at| *at > comment.at && !is_ours_at(*at)) {
            let field = "Comment".to_owned();
            events.push(event(at, Change::Edited { field }));
        }
        full_item.comments.push(comment);
    }
    full_item.history.events.extend(events);
    full_item.history.events.sort_by_key(|event| event.at);
}

/// Whether a comment is Scrumline's, or by the token's account on an issue that was not then assigned to it.
pub fn is_ours(
    history: &History,
    own_account: &str,
    author: &Actor,
    text: &str,
    at: Timestamp,
) -> bool {
    let is_us = |actor: &Actor| actor.account.as_deref() == Some(own_account);
    let was_assigned_to_us = || {
        let then = history.item_at(at);
        then.is_some_and(|item| item.assignee.as_ref().is_some_and(is_us))
    };
    is_tagged(text) || (is_us(author) && !was_assigned_to_us())
}

/// Markdown that shows as this text, mentions nobody and embeds nothing. Our tag at its start stays as it is.
pub fn as_markdown_text(text: &str) -> String {
    let rest = text
        .strip_prefix(AGENT_TAG)
        .filter(|rest| rest.starts_with(char::is_whitespace));
    let mut markdown = rest.map_or("", |_| AGENT_TAG).to_owned();
    for piece in rest.unwrap_or(text).split_inclusive(char::is_whitespace) {
        let word = piece.trim_end();
        if could_notify(word) {
            // Services look for mentions and addresses after undoing escapes, but not in code.
            markdown += &format!("`{}`", word.replace('`', "'"));
        } else {
            push_escaped(&mut markdown, word);
        }
        markdown += &piece[word.len()..];
    }
    markdown
}

/// A mention, an address, or a reference like `#12`.
fn could_notify(word: &str) -> bool {
    let is_reference =
        |(place, _): (usize, &str)| word[place + 1..].starts_with(|c: char| c.is_ascii_digit());
    word.contains('@')
        || word.contains("://")
        || word.contains("www.")
        || word.match_indices('#').any(is_reference)
}

fn push_escaped(markdown: &mut String, word: &str) {
    let line = markdown.rsplit('\n').next().unwrap_or_default();
    if line.trim().is_empty() && word.starts_with(['#', '+', '=', '-']) {
        markdown.push('\\');
    }
    for c in word.chars() {
        if "\\`*_[]<>~|".contains(c) || (c == '&' && word.contains(';')) {
            markdown.push('\\');
        }
        markdown.push(c);
    }
}

#[cfg(test)]
mod tests {
    use super::as_markdown_text;

    #[test]
    fn markup_mentions_and_addresses_stay_text() {
        for (text, markdown) in [
            (
                "[AI-AGENT] Any news (on PAY-1)?",
                "[AI-AGENT] Any news (on PAY-1)?",
            ),
            ("[AI-AGENT](x)", r"\[AI-AGENT\](x)"),
            ("Ask @ana about #12", "Ask `@ana` about `#12`"),
            (
                "![a](https://example.com/`b)",
                "`![a](https://example.com/'b)`",
            ),
            ("` @ana", r"\` `@ana`"),
            (
                "# A\n+++ <b> & &commat;ana",
                "\\# A\n\\+++ \\<b\\> & \\&commat;ana",
            ),
        ] {
            assert_eq!(as_markdown_text(text), markdown);
        }
    }
}
