//! When pull requests finish an item.

use jiff::Timestamp;

use super::request::{PullRequest, Status};
use crate::{ActorKind, Category, Change, Event, History, State};

/// What an item's pull requests call for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Ruling<'a> {
    Close(&'a PullRequest),
    /// We closed it before hearing of this request, which was open all along.
    Restore(&'a PullRequest, &'a State),
}

/// An item closes when none of its requests is open and one has been merged into the default branch,
/// unless it has been reverted or reopened since.
pub fn ruling<'a>(history: &'a History, requests: &'a [PullRequest]) -> Option<Ruling<'a>> {
    let (landed, request) = delivery(history, requests, Timestamp::MAX)?;
    let mut open = requests
        .iter()
        .filter(|request| request.status == Status::Open);
    match history.item.category() {
        Category::Proposed | Category::InProgress => {
            open.next().is_none().then_some(Ruling::Close(request))
        }
        Category::Done => {
            let (_, before, _) = moves(history)
                .next()
                .filter(|(event, ..)| event.actor.kind == ActorKind::System)?;
            open.find(|open| open.updated < landed)
                .map(|open| Ruling::Restore(open, before))
        }
        Category::Removed => None,
    }
}

/// The last merge by `time` that brought the item into the default branch, unless it was reverted or reopened since.
pub(super) fn delivery<'a>(
    history: &History,
    requests: &'a [PullRequest],
    time: Timestamp,
) -> Option<(Timestamp, &'a PullRequest)> {
    let landed = |request: &PullRequest| request.landed(&history.item.key).filter(|at| *at <= time);
    let reopened = moves(history).find(|(event, from, to)| {
        event.actor.kind != ActorKind::System
            && from.category.is_finished()
            && to.category.is_open()
    });
    let (reverts, others): (Vec<_>, Vec<_>) =
        requests.iter().partition(|request| request.is_revert());
    let undone = reverts
        .into_iter()
        .filter_map(landed)
        .chain(reopened.map(|(event, ..)| event.at));
    let delivered = others
        .into_iter()
        .filter_map(|request| Some((landed(request)?, request)));
    delivered
        .max_by_key(|(at, _)| *at)
        .filter(|(at, _)| undone.max() < Some(*at))
}

/// Newest first, each with the state before and the state after.
fn moves(history: &History) -> impl Iterator<Item = (&Event, &State, &State)> {
    history
        .events
        .iter()
        .rev()
        .filter_map(|event| match &event.change {
            Change::State { from, to } => Some((event, from, to)),
            _ => None,
        })
}
