//! The daily standup: what is moving, what is stuck, what was finished, and what to ask of whom.

mod actions;
mod entries;
mod health;
pub mod phrasing;

pub use self::entries::{Blocked, Moving};
#[cfg(test)]
mod tests;
mod wording;

use std::cmp::Reverse;
use std::collections::BTreeSet;

use jiff::Timestamp;

pub use self::actions::Action;
pub use self::health::Health;
use self::phrasing::Phrasing;
use crate::blocker::{self, BlockerRules, Cause};
pub use crate::insight::Call;
use crate::team::Norms;
use crate::{Calendar, Category, History, Item, Key, Level, Snapshot, Sprint, WorkingTime};

/// What a report is about.
#[derive(Debug, Clone, Copy)]
pub enum Subject<'a> {
    Sprint(&'a Sprint),
    /// All started and just-finished work, but for what the board's filter leaves out.
    Board {
        without: &'a BTreeSet<Key>,
    },
}

/// Each open item is in exactly one list. Lists put the most serious first.
#[derive(Debug, Clone)]
pub struct Standup {
    /// `None` for a Kanban board.
    pub sprint: Option<Sprint>,
    pub at: Timestamp,
    /// Work finished after this is news.
    pub since: Timestamp,
    pub health: Health,
    pub in_progress: Vec<Moving>,
    pub blockers: Vec<Blocked>,
    pub done: Vec<Item>,
    pub removed: Vec<Item>,
    pub not_started: Vec<Item>,
    pub actions: Vec<Action>,
    pub phrasing: Phrasing,
}

/// Where the news of a team's first report begins.
pub fn start_of_previous_working_day(calendar: &Calendar, at: Timestamp) -> Timestamp {
    calendar.start_of(calendar.previous_working_day(calendar.date(at)))
}

impl Standup {
    pub fn of(snapshot: &Snapshot, subject: Subject, since: Timestamp, norms: Norms) -> Self {
        let (sprint, work): (_, Vec<&History>) = match subject {
            Subject::Sprint(sprint) => (Some(sprint), snapshot.in_sprint(sprint.id).collect()),
            Subject::Board { without } => {
                let shown = snapshot
                    .histories()
                    .filter(|history| !without.contains(&history.item.key));
                (
                    None,
                    shown
                        .filter(|history| is_on_kanban_board(history, norms.rules))
                        .collect(),
                )
            }
        };
        let mut in_progress = Vec::new();
        let mut blockers = Vec::new();
        let mut done = Vec::new();
        let mut removed = Vec::new();
        let mut not_started = Vec::new();
        for history in work {
            let item = history.item.clone();
            if let Some(finished) = history.milestones().finished {
                if finished > since {
                    if item.category() == Category::Done {
                        done.push(item)
                    } else {
                        removed.push(item)
                    }
                }
            } else if let Some(blocker) = norms.rules.blocker(history, snapshot, norms.calendar) {
                blockers.push(Blocked { item, blocker });
            } else if let Some(silent_since) = blocker::silent_since(history, snapshot) {
                let silent = norms.calendar.working_time(silent_since, snapshot.at);
                in_progress.push(Moving {
                    item,
                    silent,
                    is_quiet: silent >= WorkingTime::from_hours(norms.rules.quiet_hours),
                });
            } else if snapshot.whole_of(&item).is_none() {
                // An unstarted sub-task is already counted in its parent.
                not_started.push(item);
            }
        }
        in_progress.sort_by_key(|moving| Reverse(moving.silent));
        blockers.sort_by_key(|Blocked { item, blocker }| {
            (
                Reverse(blocker.severity),
                blocker.cause == Cause::Silent,
                item.urgency(),
                blocker.since,
            )
        });
        let health = match sprint {
            Some(sprint) => Health::of_sprint(
                snapshot,
                sprint,
                in_progress.len(),
                &blockers,
                norms.calendar,
            ),
            None => Health::of_flow(in_progress.len(), &blockers),
        };
        let actions =
            actions::for_work(snapshot, &blockers, &in_progress, &not_started, norms.rules);
        Self {
            sprint: sprint.cloned(),
            at: snapshot.at,
            since,
            health,
            in_progress,
            blockers,
            done,
            removed,
            not_started,
            actions,
            phrasing: Phrasing::default(),
        }
    }

    /// How many items the report speaks of.
    pub fn tickets(&self) -> usize {
        self.in_progress.len()
            + self.blockers.len()
            + self.done.len()
            + self.removed.len()
            + self.not_started.len()
    }
}

/// An Epic is started for months, and its silence means nothing. Many workflows file "Blocked" under to-do.
fn is_on_kanban_board(history: &History, rules: &BlockerRules) -> bool {
    let item = &history.item;
    let has_stalled =
        || rules.is_blocked_state(&item.state.name) && history.milestones().started.is_some();
    (item.category() != Category::Proposed || has_stalled())
        && !matches!(item.item_type.level, Level::Epic | Level::Record)
}
