//! Who is asked about work that waits on its pull request.

use super::background::Background;
use super::entries::InPullRequest;
use super::question::Question;
use super::sorting::Work;
use crate::message::Line;
use crate::pull_request::{Account, AccountKind, Stage};
use crate::team::Norms;
use crate::{Actor, Snapshot, WorkingTime};

/// Of an item's reviewers, so many are asked.
const MOST_REVIEWERS: usize = 3;
const LONGEST_REQUEST: usize = 60;

/// Each question about the item, with its addressee. `None` is the team.
pub(super) fn asks(
    pull: &InPullRequest,
    work: &Work,
    snapshot: &Snapshot,
    norms: Norms,
) -> Vec<(Option<Actor>, Question)> {
    let InPullRequest {
        item,
        standing,
        leave,
        ..
    } = pull;
    if leave.snooze.is_some() || !is_due(pull, work, snapshot, norms) {
        return Vec::new();
    }
    let is_at_work = |person: &Actor| snapshot.absence(Some(person), norms.calendar).is_none();
    let question = Question::PullRequest(standing.stage);
    if standing.stage != Stage::WaitingForReview {
        let author = standing
            .author
            .as_ref()
            .filter(|it| !it.is_bot())
            .map(Account::actor);
        return vec![(
            item.assignee.clone().or(author).filter(is_at_work),
            question,
        )];
    }
    let reviewers = standing
        .reviewers
        .iter()
        .filter(|it| it.kind != AccountKind::Team);
    let present = reviewers
        .map(Account::actor)
        .filter(is_at_work)
        .take(MOST_REVIEWERS);
    let asks = Vec::from_iter(present.map(|reviewer| (Some(reviewer), question.clone())));
    if asks.is_empty() {
        vec![(None, Question::WhoReviews)]
    } else {
        asks
    }
}

/// Names the pull request, and any proposal that would settle the matter.
pub(super) fn aside(pull: &InPullRequest, background: &Background) -> Line {
    let request = Line::new().text(&pull.standing.request, LONGEST_REQUEST);
    match (
        pull.standing.stage,
        background.proposals.get(&pull.item.key),
    ) {
        (Stage::Merged, Some(proposal)) => request.words(format!(
            " is merged, and proposal {proposal} waits for approval"
        )),
        (Stage::Merged, None) => request.words(" is merged"),
        (Stage::Approved, _) => request.words(" is approved"),
        _ => request,
    }
}

fn is_due(
    InPullRequest { item, standing, .. }: &InPullRequest,
    work: &Work,
    snapshot: &Snapshot,
    norms: Norms,
) -> bool {
    let last_activity = snapshot
        .get(&item.key)
        .map(|history| snapshot.last_activity(history));
    let since = last_activity.map_or(standing.since, |at| at.max(standing.since));
    let is_quiet = norms.calendar.working_time(since, snapshot.at)
        >= WorkingTime::from_hours(norms.rules.quiet_hours);
    is_quiet
        || standing.stage == Stage::Merged
        || work.blockers.iter().any(|it| it.item.key == item.key)
}
