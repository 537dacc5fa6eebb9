//! What is remembered of a team between syncs. It holds none of an issue's text.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use jiff::{SignedDuration, Timestamp};
use scrumline_core::team::Glimpse;
use scrumline_source::Release;
use serde::{Deserialize, Serialize};

use super::trial::Trial;
use super::unlisted::Unlisted;
use crate::convert::CarriedOver;
use crate::wire;

/// A change may become visible a while after its stamp.
const OVERLAP: SignedDuration = SignedDuration::from_mins(10);
/// More changes than this within the overlap are a bulk edit, which is not worth listing again and again.
const CROWD: usize = 200;
/// A comment that is deleted this soon is noticed though its issue's stamp does not move.
const RECENT: SignedDuration = SignedDuration::from_hours(14 * 24);

/// It is stored, so a new field needs a default.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Memory {
    /// The team's id.
    pub team: String,
    /// Every change that was stamped earlier has been read. `None` before the first sync.
    pub since: Option<Timestamp>,
    /// Of the cycles that Linear has completed, whose lists no longer change.
    pub carried_over: CarriedOver,
    /// The ids of the projects that hold the team's issues.
    pub projects: BTreeSet<String>,
    /// For when Linear will not list them.
    pub releases: Vec<Release>,
    /// Likewise.
    #[serde(default)]
    pub children_elsewhere: Vec<Glimpse>,
    #[serde(default)]
    pub unlisted: Unlisted,
    #[serde(default)]
    pub trial: Trial,
    /// The ids of the issues that are to be asked for again.
    pub unread: BTreeSet<String>,
    /// How many whole syncs there have been, for work that is shared out among them.
    pub turn: usize,
    /// By an issue's id, its recent comments as we hold them.
    comments: BTreeMap<String, Vec<Stamp>>,
}

/// A version of a comment: when it was written or changed, in milliseconds, and whether it is archived.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Stamp(i64, bool);

/// A team's comments that were written or changed lately.
#[derive(Default)]
pub(super) struct Comments {
    pub stamps: Vec<wire::CommentStamp>,
    /// All since [`Memory::recent`] are there, so one that is missing has been deleted.
    pub has_all_recent: bool,
}

impl Memory {
    /// From when comments are remembered.
    pub fn recent(&self) -> Option<Timestamp> {
        self.since?.checked_sub(RECENT).ok()
    }

    /// Notes that every change up to the latest of `stamps` has been read by a sync that `began` then.
    /// Linear's own stamps are used, so that our clock need not be right.
    pub fn advance(&mut self, stamps: &[Timestamp], began: Timestamp) {
        let latest = stamps
            .iter()
            .copied()
            .max()
            .unwrap_or(Timestamp::UNIX_EPOCH);
        let overlapping = latest.min(began).max(Timestamp::UNIX_EPOCH) - OVERLAP;
        let is_settled = latest.duration_until(began) > OVERLAP;
        let is_crowded = stamps.iter().filter(|stamp| **stamp >= overlapping).count() > CROWD;
        let since = if is_settled && is_crowded {
            latest + SignedDuration::from_millis(1)
        } else {
            overlapping
        };
        self.since = self.since.max(Some(since));
        let recent = self.recent_millisecond();
        self.comments.retain(|_, stamps| {
            stamps.retain(|stamp| stamp.0 >= recent);
            !stamps.is_empty()
        });
    }

    pub fn note_comments(&mut self, issue: &str, comments: &[wire::Comment]) {
        let recent = self.recent_millisecond();
        let stamps = comments.iter().map(|it| Stamp::of(&it.stamp));
        let mut stamps = Vec::from_iter(stamps.filter(|stamp| stamp.0 >= recent));
        stamps.sort_unstable();
        if stamps.is_empty() {
            self.comments.remove(issue);
        } else {
            self.comments.insert(issue.to_owned(), stamps);
        }
    }

    /// The ids of the issues whose comments are not as we hold them.
    pub fn with_other_comments(&self, comments: &Comments) -> Vec<String> {
        let mut listed: HashMap<&String, Vec<Stamp>> = HashMap::new();
        if comments.has_all_recent {
            listed.extend(self.comments.keys().map(|issue| (issue, Vec::new())));
        }
        for comment in &comments.stamps {
            if let Some(issue) = &comment.issue_id {
                let stamp = Stamp::of(comment);
                listed.entry(issue).or_default().push(stamp);
            }
        }
        listed.retain(|issue, stamps| {
            let held = self.comments.get(*issue).map_or(&[][..], Vec::as_slice);
            stamps.sort_unstable();
            if comments.has_all_recent {
                stamps.as_slice() != held
            } else {
                stamps.iter().any(|stamp| !held.contains(stamp))
            }
        });
        listed.into_keys().cloned().collect()
    }

    fn recent_millisecond(&self) -> i64 {
        self.recent().map_or(i64::MIN, Timestamp::as_millisecond)
    }
}

impl Stamp {
    fn of(comment: &wire::CommentStamp) -> Self {
        Self(
            comment.changed().as_millisecond(),
            comment.archived_at.is_some(),
        )
    }
}
