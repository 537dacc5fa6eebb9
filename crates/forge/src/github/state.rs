//! Whether a pull request on GitHub can be merged, and how its checks stand.

use jiff::Timestamp;
use scrumline_core::pull_request::Checks;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::graphql::{Connection, Graphql, Partial};
use super::operations::{CHECKS, MERGE_STATE};
use super::wire::{InNode, Outcome, PullState, Review, ReviewState, Rollup};
use crate::failure::{Failure, optional};
use crate::landing::{Check, Ejection, Mergeability, Phase, Pull, State};

const MOST_CHECKS: usize = 1000;
/// The name of the one check that stands for all, where the token may not list them.
pub(super) const ALL_CHECKS: &str = "all checks";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct MergeState {
    state: PullState,
    is_draft: bool,
    head_ref_oid: String,
    mergeable: String,
    merge_state_status: String,
    pub is_merge_queue_enabled: bool,
    review_decision: Option<ReviewState>,
    merge_commit: Option<Commit>,
    auto_merge_request: Option<IgnoredAny>,
    merge_queue_entry: Option<IgnoredAny>,
    status_check_rollup: Option<Rollup>,
    latest_opinionated_reviews: Option<Connection<Review>>,
    timeline_items: Connection<Removal>,
}

#[derive(Deserialize)]
struct Commit {
    oid: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Removal {
    created_at: Option<Timestamp>,
    reason: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Checked {
    head_ref_oid: String,
    status_check_rollup: Option<Contexts>,
}

#[derive(Deserialize)]
struct Contexts {
    contexts: Connection<Context>,
}

/// A check run, or a status.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Context {
    #[serde(alias = "context")]
    name: String,
    /// `None` while a run is under way.
    #[serde(alias = "state")]
    conclusion: Option<Outcome>,
    started_at: Option<Timestamp>,
    #[serde(alias = "targetUrl")]
    details_url: Option<String>,
    #[serde(alias = "description")]
    summary: Option<String>,
    is_required: bool,
}

pub(super) fn merge_state(graphql: &Graphql, pull: &Pull) -> Result<MergeState, Failure> {
    let Partial { data, errors } =
        graphql.query::<InNode<MergeState>>(MERGE_STATE, json!({ "pull": pull.handle }))?;
    data.node.ok_or_else(|| graphql.failure(&errors))
}

pub(super) fn state(graphql: &Graphql, pull: &Pull) -> Result<State, Failure> {
    let found = merge_state(graphql, pull)?;
    let (checks, passed_a_required_check) = match &found.status_check_rollup {
        Some(rollup) if found.state == PullState::Open => match listed(graphql, pull, &found)? {
            Some(checks) => {
                let passed = |it: &Check| it.is_required && it.outcome == Checks::Passing;
                let has_passed = checks.iter().any(passed);
                (checks, has_passed)
            }
            None => (vec![all_as_one(&found, rollup)], false),
        },
        _ => (Vec::new(), false),
    };
    let phase = found.phase();
    let mergeability = found.mergeability();
    let mut reviews = found
        .latest_opinionated_reviews
        .into_iter()
        .flat_map(Connection::into_nodes);
    let changes_requested = found.review_decision == Some(ReviewState::ChangesRequested)
        || reviews.any(|review| review.state == ReviewState::ChangesRequested);
    let awaits_people = mergeability != Mergeability::Ready
        && found.review_decision == Some(ReviewState::ReviewRequired);
    // Being merged is a way of leaving the queue too.
    let removal = found
        .timeline_items
        .into_nodes()
        .last()
        .filter(|_| found.state != PullState::Merged);
    let ejection = removal.and_then(|removal| {
        let reason = graphql
            .http
            .fit_to_show(removal.reason.as_deref().unwrap_or("no reason was given"));
        Some(Ejection {
            at: removal.created_at?,
            reason,
        })
    });
    Ok(State {
        head: found.head_ref_oid,
        phase,
        mergeability,
        changes_requested,
        awaits_people,
        checks,
        passed_a_required_check,
        ejection,
    })
}

/// `None` where the token may not list them.
fn listed(
    graphql: &Graphql,
    pull: &Pull,
    found: &MergeState,
) -> Result<Option<Vec<Check>>, Failure> {
    let of_head = |data: InNode<Checked>| {
        Some(
            data.node
                .filter(|it| it.head_ref_oid == found.head_ref_oid)?
                .status_check_rollup?
                .contexts,
        )
    };
    let Some(mut contexts) =
        optional(graphql.pages(CHECKS, json!({ "pull": pull.handle }), MOST_CHECKS, of_head))?
    else {
        return Ok(None);
    };
    // A run that was repeated is listed once for each time.
    contexts.sort_by_key(|context| {
        (
            context.name.clone(),
            std::cmp::Reverse(context.started_at.unwrap_or(Timestamp::MAX)),
        )
    });
    contexts.dedup_by(|older, newer| older.name == newer.name);
    Ok(Some(contexts.into_iter().map(Context::check).collect()))
}

/// A fine-grained token may know only how the checks stand together.
fn all_as_one(found: &MergeState, rollup: &Rollup) -> Check {
    let outcome = Checks::from(rollup.state);
    Check {
        name: ALL_CHECKS.to_owned(),
        outcome,
        // Where the forge would merge it, whatever has not passed is not required.
        is_required: outcome == Checks::Passing || found.mergeability() != Mergeability::Ready,
        url: None,
        summary: None,
        job: None,
    }
}

impl MergeState {
    fn phase(&self) -> Phase {
        match self.state {
            PullState::Merged => Phase::Merged {
                commit: self.merge_commit.as_ref().map(|commit| commit.oid.clone()),
            },
            PullState::Closed => Phase::Closed,
            PullState::Open if self.merge_queue_entry.is_some() => Phase::Queued,
            PullState::Open if self.auto_merge_request.is_some() => Phase::AutoMerge,
            PullState::Open => Phase::Open,
        }
    }

    fn mergeability(&self) -> Mergeability {
        match (self.mergeable.as_str(), self.merge_state_status.as_str()) {
            ("CONFLICTING", _) | (_, "DIRTY") => Mergeability::Conflicts,
            _ if self.is_draft => Mergeability::Draft,
            ("UNKNOWN", _) | (_, "UNKNOWN") => Mergeability::Unknown,
            (_, "BEHIND") => Mergeability::Behind,
            // "Unstable" is a check that fails and is not required.
            (_, "CLEAN" | "HAS_HOOKS" | "UNSTABLE") => Mergeability::Ready,
            _ if self.lacks_only_the_queue() => Mergeability::Ready,
            _ => Mergeability::Blocked,
        }
    }

    /// A queue is itself a rule that may block a plain merge. Asking to join it overrides no other.
    fn lacks_only_the_queue(&self) -> bool {
        let checks = self
            .status_check_rollup
            .as_ref()
            .map(|it| Checks::from(it.state));
        self.is_merge_queue_enabled
            && checks == Some(Checks::Passing)
            && matches!(self.review_decision, None | Some(ReviewState::Approved))
    }
}

impl Context {
    fn check(self) -> Check {
        Check {
            name: self.name,
            outcome: self.conclusion.map_or(Checks::Running, Checks::from),
            is_required: self.is_required,
            url: self.details_url,
            summary: self.summary.filter(|summary| !summary.is_empty()),
            job: None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_that_only_the_queue_blocks_is_ready_to_join_it() {
        let of = |has_queue: bool, checks: &str, review: Option<&str>| {
            let state = json!({
                "state": "OPEN", "isDraft": false, "headRefOid": "a", "timelineItems": {},
                "mergeable": "MERGEABLE", "mergeStateStatus": "BLOCKED", "isMergeQueueEnabled": has_queue,
                "statusCheckRollup": { "state": checks }, "reviewDecision": review,
            });
            MergeState::deserialize(state).unwrap().mergeability()
        };
        assert_eq!(of(true, "SUCCESS", None), Mergeability::Ready);
        assert_eq!(of(false, "SUCCESS", None), Mergeability::Blocked);
        assert_eq!(of(true, "PENDING", None), Mergeability::Blocked);
        assert_eq!(
            of(true, "SUCCESS", Some("REVIEW_REQUIRED")),
            Mergeability::Blocked
        );
    }
}
