//! The last thing that anyone said about a blocked item.

use jiff::Timestamp;

use crate::text::Words;
use crate::work::ReportStatus;
use crate::{Actor, ActorKind, Change, Comment, History, is_tagged};

/// Ways to ask for help without a question mark.
const PLEAS: [&str; 16] = [
    "can someone",
    "can somebody",
    "can anyone",
    "can you",
    "could someone",
    "could somebody",
    "could anyone",
    "could you",
    "does anyone",
    "need help",
    "need a hand",
    "need someone",
    "help needed",
    "please help",
    "I am stuck",
    "I'm stuck",
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Remark {
    pub at: Timestamp,
    pub author: Actor,
    pub text: String,
    /// It raised an impediment or is the assignee's call for help, and nothing has been said since.
    pub is_question: bool,
}

impl Remark {
    /// Of its comments, impediments, answers and reports of being blocked.
    pub(super) fn latest(history: &History, comments: &[Comment]) -> Option<Self> {
        let assignee = history.item.assignee.as_ref();
        let is_assignees =
            |comment: &Comment| assignee.is_some_and(|it| it.is_same_person(&comment.author));
        let commented = comments
            .iter()
            .filter(|comment| is_someones(comment))
            .map(|comment| Self {
                at: comment.at,
                author: comment.author.clone(),
                text: comment.text.clone(),
                is_question: is_assignees(comment) && asks_for_help(&comment.text),
            });
        let recorded = history.events.iter().filter_map(|event| {
            let (text, is_question) = match &event.change {
                Change::Impeded { question, .. } => (question, true),
                Change::Reported(report) if report.status == ReportStatus::Blocked => {
                    (&report.summary, true)
                }
                Change::Answered { answer } => (answer, false),
                _ => return None,
            };
            Some(Self {
                at: event.at,
                author: event.actor.clone(),
                text: text.clone(),
                is_question,
            })
        });
        // An impediment may leave a comment too, at the same instant. The last of equals is taken.
        commented
            .chain(recorded)
            .filter(|remark| !remark.text.trim().is_empty())
            .max_by_key(|remark| remark.at)
    }
}

/// A question that it quotes is someone else's, and a question mark inside an address is none.
fn asks_for_help(comment: &str) -> bool {
    let mut own = comment
        .lines()
        .filter(|line| !line.trim_start().starts_with('>'));
    own.any(|line| {
        let ends_a_question =
            |word: &str| word.trim_end_matches(['!', ')', '*', '_']).ends_with('?');
        let words = Words::of(line);
        line.contains(['？', '؟'])
            || line.split_whitespace().any(ends_a_question)
            || PLEAS.iter().any(|plea| words.affirm(plea))
    })
}

/// Not a bot's, nor our own.
pub(super) fn is_someones(comment: &Comment) -> bool {
    comment.author.kind != ActorKind::System && !is_tagged(&comment.text)
}
