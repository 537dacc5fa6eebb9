//! GitLab's history of a merge request is its system notes, which it always writes in English.

use scrumline_core::pull_request::{Deed, Moment};

use super::wire::Note;
use crate::accounts::account;

const DEEDS: [(&str, Deed); 8] = [
    ("approved this merge request", Deed::Approved),
    ("requested changes", Deed::RequestedChanges),
    ("left review comments", Deed::Commented),
    ("marked this merge request as **draft**", Deed::MadeDraft),
    ("marked this merge request as **ready**", Deed::MadeReady),
    ("reopened", Deed::Reopened),
    ("closed", Deed::Closed),
    ("force-pushed", Deed::Pushed),
];
const ASKED: &str = "requested review from ";
const UNASKED: &str = "removed review request for ";
const EJECTIONS: [&str; 2] = [
    "removed this merge request from the merge train",
    "aborted automatic add to merge train",
];

pub(super) fn moments(note: &Note) -> Vec<Moment> {
    let did = |deed| Moment::new(note.created_at, deed, Some(note.author.account()));
    let first_line = note.body.lines().next().unwrap_or_default();
    if !note.system {
        return vec![did(Deed::Commented)];
    }
    if is_push(first_line) {
        return vec![did(Deed::Pushed)];
    }
    if first_line.starts_with("unapproved this merge request") {
        return vec![did(Deed::WithdrewReview).about(Some(note.author.account()))];
    }
    if first_line.starts_with(ASKED) || first_line.starts_with(UNASKED) {
        // One note can do both: "requested review from @a and removed review request for @b".
        let (asked, unasked) = first_line.split_once(UNASKED).unwrap_or((first_line, ""));
        let about = |names: &str, deed| -> Vec<Moment> {
            let logins = names
                .split([' ', ','])
                .filter_map(|word| word.strip_prefix('@'));
            logins
                .map(|login| did(deed).about(Some(account(login, false))))
                .collect()
        };
        return [
            about(asked, Deed::AskedForReview),
            about(unasked, Deed::StoppedAsking),
        ]
        .concat();
    }
    DEEDS
        .iter()
        .filter(|(words, _)| first_line.starts_with(words))
        .map(|(_, deed)| did(*deed))
        .collect()
}

pub(super) fn is_new_title(note: &Note) -> bool {
    note.system
        && note
            .body
            .trim_start_matches("<p>")
            .starts_with("changed title from")
}

pub(super) fn is_ejection(note: &Note) -> bool {
    note.system && EJECTIONS.iter().any(|words| note.body.starts_with(words))
}

/// "added 2 commits"
fn is_push(line: &str) -> bool {
    let words: Vec<_> = line.split(' ').collect();
    matches!(words[..], ["added", count, .., "commit" | "commits"] if count.parse::<u32>().is_ok())
}
