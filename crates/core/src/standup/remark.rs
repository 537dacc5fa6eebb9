//! The last thing that anyone said about a blocked item.

use jiff::Timestamp;

use crate::work::ReportStatus;
use crate::{Actor, ActorKind, Change, Comment, History, is_tagged};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Remark {
    pub at: Timestamp,
    pub author: Actor,
    pub text: String,
    /// It raised an impediment, and nothing has been said since.
    pub is_question: bool,
}

impl Remark {
    /// Of its comments, impediments, answers and reports of being blocked.
    pub(super) fn latest(history: &History, comments: &[Comment]) -> Option<Self> {
        let commented = comments
            .iter()
            .filter(|comment| is_someones(comment))
            .map(|comment| Self {
                at: comment.at,
                author: comment.author.clone(),
                text: comment.text.clone(),
                is_question: false,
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

/// Not a bot's, nor our own.
pub(super) fn is_someones(comment: &Comment) -> bool {
    comment.author.kind != ActorKind::System && !is_tagged(&comment.text)
}
