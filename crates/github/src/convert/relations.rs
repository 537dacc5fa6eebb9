//! An issue's blockers and its parent.

use scrumline_core::{BlockerMove, Change, Event, History, Item, Key, Link, Relation};

use super::context::Context;
use super::course::{Course, Edit, Turn};
use crate::documents::Part;
use crate::fetch::Read;
use crate::names::hidden_key;
use crate::statuses::Statuses;
use crate::wire::{Deed, IssueRef, Openness};

/// `deeds` are the timeline's.
pub(super) fn parent(
    context: &Context,
    read: &Read,
    held: Option<&Item>,
    deeds: &[Turn<&Deed>],
) -> Course<Option<Key>> {
    let now = match held {
        Some(held) if read.erred.contains(&Part::Parent) => held.parent.clone(),
        _ => read
            .issue
            .parent
            .as_ref()
            .map(|it| context.names.key_of(it)),
    };
    let parents = Course::of_deeds(Vec::from_iter(now), deeds, |deed| match deed {
        Deed::ParentIssueAddedEvent { parent } => {
            Some(Edit::Add(context.names.key_of(parent.as_ref()?)))
        }
        Deed::ParentIssueRemovedEvent { parent } => {
            Some(Edit::Remove(context.names.key_of(parent.as_ref()?)))
        }
        _ => None,
    });
    parents.map(|keys| keys.last().cloned())
}

pub(super) fn links(context: &Context, read: &Read, held: Option<&Item>) -> Vec<Link> {
    let issue = &read.issue;
    let of = |relation: Relation, part: Part, others: &[IssueRef]| match held {
        Some(held) if read.erred.contains(&part) => Vec::from_iter(
            held.links
                .iter()
                .filter(|it| it.relation == relation)
                .cloned(),
        ),
        _ => others
            .iter()
            .map(|other| link(context, relation.clone(), other))
            .collect(),
    };
    let mut links = of(
        Relation::BlockedBy,
        Part::Blockers,
        &issue.blocked_by.entries,
    );
    let has_erred = read.erred.contains(&Part::Blockers);
    let has_unseen = match &issue.issue_dependencies_summary {
        Some(counts) if has_erred => counts.open > links.len(),
        Some(counts) => {
            counts.open
                > issue
                    .blocked_by
                    .entries
                    .iter()
                    .filter(|it| it.state == Openness::Open)
                    .count()
        }
        None => issue.blocked_by.has_hidden || (has_erred && held.is_none()),
    };
    links.extend(has_unseen.then(|| Link::new(Relation::BlockedBy, hidden_key())));
    links.extend(of(
        Relation::Blocks,
        Part::Blocking,
        &issue.blocking.entries,
    ));
    links
}

pub(super) fn blocker_events(context: &Context, item: &Item, deeds: &[Turn<&Deed>]) -> Vec<Event> {
    let blockers = Course::of_deeds(
        item.blockers().cloned().collect(),
        deeds,
        |deed| match deed {
            Deed::BlockedByAddedEvent { blocking_issue } => {
                Some(Edit::Add(context.names.key_of(blocking_issue.as_ref()?)))
            }
            Deed::BlockedByRemovedEvent { blocking_issue } => {
                Some(Edit::Remove(context.names.key_of(blocking_issue.as_ref()?)))
            }
            _ => None,
        },
    );
    blockers.events(|from, to| {
        let unlinked = from.iter().filter(|key| !to.contains(key));
        let unlinked = unlinked.map(|key| Change::Unlinked {
            relation: Relation::BlockedBy,
            key: key.clone(),
        });
        let linked = to.iter().filter(|key| !from.contains(key));
        let linked = linked.map(|key| Change::Linked {
            relation: Relation::BlockedBy,
            key: key.clone(),
        });
        Vec::from_iter(unlinked.chain(linked))
    })
}

/// When the blockers in other repositories were closed.
pub(super) fn add_blocker_moves(context: &Context, read: &Read, history: &mut History) {
    for blocker in &read.issue.blocked_by.entries {
        if let Some(at) = blocker.closed_at {
            let closing = BlockerMove { at, finishes: true };
            history.add_blocker_moves(&context.names.key_of(blocker), vec![closing]);
        }
    }
}

/// One to another repository carries a state, since that issue may not be held, or not be as fresh.
fn link(context: &Context, relation: Relation, other: &IssueRef) -> Link {
    let plain = Statuses::default();
    let state = match other.state {
        Openness::Open => plain.waiting(),
        _ => plain.closed(other.state_reason.unwrap_or_default()),
    };
    let is_own = context.names.is_own(&other.repository.name_with_owner);
    Link {
        relation,
        key: context.names.key_of(other),
        state: (!is_own).then_some(state),
    }
}
