//! An issue from a CSV file can be worked on here, so its record mixes the file's words with ours.

use scrumline_core::{Actor, Change, Event, FullItem, Visibility};

/// Call on each issue as it is read from a CSV file. Nobody here has a Jira account, so giving one to
/// every author tells the file's comments from ours. A file that has no ids gives user names.
pub(crate) fn mark_comments(issue: &mut FullItem) {
    for comment in &mut issue.comments {
        if !is_of_file(&comment.author) {
            comment.author.account = Some(comment.author.name.clone());
        }
    }
}

pub(crate) fn is_of_file(author: &Actor) -> bool {
    author.account.is_some() || *author == Actor::unknown()
}

/// Drops the file's words from an issue that has a security level, and keeps what was written here.
/// It applies even if the item has changed here since the file was written.
pub(crate) fn withhold_imported(issue: &mut FullItem) {
    let mut comments = std::mem::take(&mut issue.comments);
    comments.retain(|comment| !is_of_file(&comment.author));
    let is_written_here = |event: &mut Event| match event.change {
        Change::Commented { .. } => !is_of_file(&event.actor),
        Change::Attached { .. }
        | Change::Referenced { .. }
        | Change::Planned(_)
        | Change::Reported(_)
        | Change::Reviewed { .. }
        | Change::Impeded { .. }
        | Change::Answered { .. }
        | Change::StatusSet { .. }
        | Change::Learned { .. } => true,
        _ => false,
    };
    let events = Vec::from_iter(issue.history.events.extract_if(.., is_written_here));
    scrumline_source::withhold(issue, Visibility::Restricted);
    issue.comments = comments;
    issue.history.events.extend(events);
    issue.history.events.sort_by_key(|event| event.at);
}
