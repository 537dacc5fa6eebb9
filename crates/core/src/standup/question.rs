//! What the standup can ask. It asks about the work, and never moves it or judges a person.

use jiff::civil::Date;

use crate::message::Line;
use crate::pull_request::Stage;
use crate::waiting::Wait;
use crate::{Actor, Key};

/// A question names no more items than this.
const MOST_NAMED: usize = 8;
const LONGEST_NAME: usize = 40;

/// Each reads the same of one item as of several, so that equal ones can be put together.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Question {
    WhereItStands,
    /// Its silence has gone on.
    IsItStuck,
    WhatWouldUnblock,
    /// Someone else has commented on the block.
    SeeComment,
    /// The block was explained, and some time has passed.
    AnyNews,
    DateFor(Wait),
    WhenItStarts,
    StartOrMoveDate,
    /// It is under way or blocked, and overdue.
    NewDate,
    WhoKnows,
    WhoFollowsUp,
    WhoStandsIn {
        absent: Actor,
        until: Date,
    },
    WhoAnswers,
    WhoIsOnIt,
    WhoPicksUp,
    WhoTakesNextStep,
    /// For whoever can move on a pull request that stands so.
    PullRequest(Stage),
    WhoReviews,
    /// A model's words for one of the others. They name the item.
    Worded(Line),
}

impl Question {
    /// Each of the `subjects` names an item.
    pub(super) fn about(&self, subjects: &[Line]) -> Line {
        let around = |before: Line, after: &str| before.then(listed(subjects)).words(after);
        let ask = |before: &str, after: &str| around(Line::new().words(before), after);
        match self {
            Self::WhereItStands => ask("How is it going with ", "?"),
            Self::IsItStuck => ask("Is anything holding up ", "? A comment or a flag will do."),
            Self::WhatWouldUnblock => ask("What would unblock ", "?"),
            Self::SeeComment => ask("Please see the latest comment on ", "."),
            Self::AnyNews => ask("Is there any news on ", "?"),
            Self::DateFor(wait) => {
                let verb = if wait.is_unseen {
                    "Please check on "
                } else {
                    "Please get a date for "
                };
                around(
                    Line::new()
                        .words(verb)
                        .key(&wait.key)
                        .words(", which blocks "),
                    ".",
                )
            }
            Self::WhenItStarts => ask("When can you start ", "?"),
            Self::StartOrMoveDate => ask("Please start ", ", or agree a new date."),
            Self::NewDate => ask("What is the new due date for ", " (overdue)?"),
            Self::WhoKnows => ask("Who knows how it is going with ", " (unassigned)?"),
            Self::WhoFollowsUp => ask("Who can follow up ", " (blocked and unassigned)?"),
            Self::WhoStandsIn { absent, until } => {
                let away = format!(
                    " is away until {}. Who can look after ",
                    until.strftime("%-d %b")
                );
                around(
                    Line::new().text(&absent.name, LONGEST_NAME).words(away),
                    "?",
                )
            }
            Self::WhoAnswers => ask("Who can answer the question on ", "?"),
            Self::WhoIsOnIt => ask("Who is working on ", " (started but unassigned)?"),
            Self::WhoPicksUp => ask("Who can pick up ", " (urgent or overdue, and unassigned)?"),
            Self::WhoTakesNextStep => ask("Who can take the next step on ", "?"),
            Self::PullRequest(Stage::WaitingForReview) => ask("Can you review ", "?"),
            Self::PullRequest(Stage::ChangesRequested) => {
                ask("Please see the changes requested on ", ".")
            }
            Self::PullRequest(Stage::ChecksFailing) => {
                ask("Please look at the checks failing on ", ".")
            }
            Self::PullRequest(Stage::NeedsReviewer) => ask("Please find a reviewer for ", "."),
            Self::PullRequest(Stage::Approved) => ask("Can ", " be merged?"),
            Self::PullRequest(Stage::Merged) => ask("Can ", " be moved on?"),
            Self::WhoReviews => ask("Who can review ", "?"),
            Self::Worded(line) => line.clone(),
        }
    }

    /// Whether it is worth putting again when nothing has changed.
    pub(super) fn bears_repeating(&self) -> bool {
        *self != Self::SeeComment
    }
}

/// `A`, `A and B`, `A, B and 3 more`.
pub(super) fn named(keys: &[&Key]) -> Line {
    listed(&Vec::from_iter(keys.iter().map(|key| Line::new().key(key))))
}

fn listed(subjects: &[Line]) -> Line {
    let mut parts = Vec::from_iter(subjects.iter().take(MOST_NAMED).cloned());
    if subjects.len() > MOST_NAMED {
        parts.push(Line::new().words(format!("{} more", subjects.len() - MOST_NAMED)));
    }
    match parts.pop() {
        Some(last) if !parts.is_empty() => Line::joined(parts, ", ").words(" and ").then(last),
        only => only.unwrap_or_default(),
    }
}
