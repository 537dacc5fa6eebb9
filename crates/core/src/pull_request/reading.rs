//! What asking a forge adds to what was known. It tells how things are, and not always since when.

use jiff::Timestamp;

use super::request::{PullRequest, Status};
use super::trail::{Checks, Deed, Moment};

/// A pull request as its forge showed it when asked.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reading {
    pub request: PullRequest,
    /// `None` if it has none, or we may not see them.
    pub checks: Option<Checks>,
}

impl Reading {
    /// `last_read` is when its repository was asked before.
    pub fn added_to(
        self,
        known: Option<PullRequest>,
        last_read: Option<Timestamp>,
        now: Timestamp,
    ) -> PullRequest {
        let mut request = self.request;
        if let Some(known) = known {
            let undated = undated_push(&known, &request, last_read);
            request.trail.add(undated);
            let merge = known.merge.clone().or(request.merge.clone());
            // Reviewers can change while the time of update does not, so the reading wins a tie.
            request = PullRequest {
                merge,
                ..request.with(known)
            };
        }
        if let Some(checks) = self.checks.filter(|_| request.status == Status::Open) {
            note_checks(&mut request, checks, now);
        }
        request
    }
}

/// A commit bears the time when it was made, which can be days before it was pushed.
fn undated_push(
    known: &PullRequest,
    read: &PullRequest,
    last_read: Option<Timestamp>,
) -> Option<Moment> {
    let has_moved = known.trail.head.as_ref()? != read.trail.head.as_ref()?;
    let unmoved_at = last_read.map_or(known.updated, |time| time.max(known.updated));
    let push = read
        .trail
        .moments
        .iter()
        .rfind(|moment| moment.deed == Deed::Pushed);
    let is_dated = push.is_some_and(|push| push.at > unmoved_at);
    let pusher = push.map_or(&read.trail.author, |push| &push.by);
    (has_moved && !is_dated && read.updated >= known.updated)
        .then(|| Moment::new(read.updated, Deed::Pushed, pusher.clone()))
}

/// The first word on a commit's checks counts from its push, and a change from when it was seen.
fn note_checks(request: &mut PullRequest, checks: Checks, now: Timestamp) {
    let trail = &mut request.trail;
    let at = match trail.checks(now) {
        Some((before, _)) if before == checks => return,
        Some(_) => now,
        None => trail.last_push(now).map_or(now, |push| push.at),
    };
    trail
        .moments
        .retain(|moment| moment.at < at || !matches!(moment.deed, Deed::Checks(_)));
    trail.add([Moment::new(at, Deed::Checks(checks), None)]);
}
