//! One team's standup at one instant.

use std::collections::HashSet;

use jiff::Timestamp;

use super::actions::{self, Action};
use super::background::Background;
use super::believed::Phrasing;
use super::flow::{Flow, flow_start};
use super::health::Health;
use super::memory::Memory;
use super::sorting::{Sorter, Work};
use super::turns;
use crate::blocker::BlockerRules;
use crate::insight::{self, Ledger, SprintResult};
use crate::team::{Column, Norms, Topic, Unseen};
use crate::{Calendar, Category, History, Key, Level, Snapshot, Sprint, WorkingTime};

/// What a report is about.
#[derive(Debug, Clone, Copy)]
pub enum Subject<'a> {
    Sprint {
        sprint: &'a Sprint,
        /// Those that have closed since the last post, whose last work and result it announces.
        closed: &'a [&'a Sprint],
    },
    /// All started and just-finished work.
    Board { columns: &'a [Column] },
}

#[derive(Debug, Clone)]
pub struct Standup {
    /// `None` for a Kanban board.
    pub sprint: Option<Sprint>,
    /// How the sprints that have closed since the last post ended.
    pub closed: Vec<SprintResult>,
    /// `Some` for a Kanban board.
    pub flow: Option<Flow>,
    pub at: Timestamp,
    /// What happened after this is news.
    pub since: Timestamp,
    pub health: Health,
    pub unseen: Unseen,
    /// How long this team's work usually takes, if enough has been finished to tell.
    pub usual: Option<WorkingTime>,
    pub work: Work,
    pub actions: Vec<Action>,
    pub phrasing: Phrasing,
    /// What the last post said.
    pub(super) memory: Memory,
    /// Pull requests could not be read, and whatever they could answer is not asked yet.
    pub(super) awaits_forge: bool,
}

/// Where the news of a team's first report begins.
pub fn start_of_previous_working_day(calendar: &Calendar, at: Timestamp) -> Timestamp {
    calendar.start_of(calendar.previous_working_day(calendar.date(at)))
}

impl Standup {
    pub fn of(snapshot: &Snapshot, subject: Subject, norms: Norms, background: Background) -> Self {
        let calendar = norms.calendar;
        let learn_from = match subject {
            Subject::Sprint { .. } => insight::window_start(calendar, snapshot.at),
            Subject::Board { .. } => flow_start(snapshot.at),
        };
        let usual = insight::usual_cycle_time(snapshot, calendar, learn_from);
        let work = subject.sort(
            snapshot,
            norms,
            &background,
            Sorter::new(snapshot, norms, &background, usual),
        );
        let mut actions = actions::for_work(&work, snapshot, norms, &background);
        turns::assign(
            &mut actions,
            &background.memory,
            calendar.date(snapshot.at),
            calendar,
        );
        let awaits_forge = background.memory.awaits_forge(snapshot, calendar);
        let topic = match subject {
            Subject::Sprint { sprint, .. } => Topic::Sprint(sprint.id),
            Subject::Board { .. } => Topic::OpenWork,
        };
        let standup = |health, work| Self {
            sprint: None,
            closed: Vec::new(),
            flow: None,
            at: snapshot.at,
            since: background.since,
            health,
            unseen: snapshot.unseen.bearing_on(topic, &snapshot.sprints),
            usual,
            work,
            actions,
            phrasing: Phrasing::default(),
            memory: background.memory,
            awaits_forge,
        };
        match subject {
            Subject::Sprint { sprint, closed } => Self {
                sprint: Some(sprint.clone()),
                closed: closed
                    .iter()
                    .filter(|it| !snapshot.unseen.hides_work_in(it))
                    .filter_map(|it| Ledger::new(snapshot).result(it))
                    .collect(),
                ..standup(Health::of_sprint(snapshot, sprint, &work, calendar), work)
            },
            Subject::Board { columns } => {
                let flow = Flow::of(snapshot, columns);
                let standup = standup(Health::of_flow(snapshot, &work, &flow), work);
                Self {
                    flow: Some(flow),
                    ..standup
                }
            }
        }
    }

    /// A team's first post folds nothing that it has room for, and nor does a sprint's.
    pub(super) fn tells_all(&self) -> bool {
        let is_another = |last| self.sprint.as_ref().is_some_and(|it| it.id != last);
        self.memory.is_blank() || self.memory.sprint.is_some_and(is_another)
    }

    /// How many items the report speaks of.
    pub fn tickets(&self) -> usize {
        let Work {
            in_progress,
            blockers,
            done,
            removed,
            not_started,
            ..
        } = &self.work;
        in_progress.len() + blockers.len() + done.len() + removed.len() + not_started.len()
    }
}

impl Subject<'_> {
    fn sort(
        self,
        snapshot: &Snapshot,
        norms: Norms,
        background: &Background,
        mut sorter: Sorter,
    ) -> Work {
        match self {
            Self::Sprint { sprint, closed } => {
                let mut sorted: HashSet<&Key> = HashSet::new();
                for history in snapshot.in_sprint(sprint.id) {
                    sorted.insert(&history.item.key);
                    sorter.add(history);
                }
                for history in closed.iter().flat_map(|it| snapshot.in_sprint(it.id)) {
                    if sorted.insert(&history.item.key) {
                        sorter.add_from_closed_sprint(history);
                    }
                }
                let lost = closed
                    .iter()
                    .copied()
                    .chain([sprint])
                    .flat_map(|it| lost_since(snapshot, it, background.since));
                for history in lost {
                    if sorted.insert(&history.item.key) {
                        sorter.add_lost(&history.item);
                    }
                }
                if background.tells_of_backlog {
                    for history in backlog_beside(sprint, snapshot) {
                        if sorter.add_if_pressing(&history.item) {
                            sorter.add_pull_request(history);
                        }
                    }
                }
            }
            Self::Board { .. } => {
                for history in snapshot.histories().filter(|it| is_day_to_day(it)) {
                    if has_left_the_backlog(history, norms.rules) {
                        sorter.add(history);
                    } else {
                        sorter.add_pull_request(history);
                        sorter.add_if_pressing(&history.item);
                    }
                }
            }
        }
        sorter.finish()
    }
}

/// An Epic is started for months, and its silence means nothing.
fn is_day_to_day(history: &History) -> bool {
    !matches!(history.item.item_type.level, Level::Epic | Level::Record)
}

/// The unstarted work that is neither in `sprint` nor in one that is running.
fn backlog_beside<'a>(sprint: &Sprint, snapshot: &'a Snapshot) -> Vec<&'a History> {
    let sprints = snapshot
        .running_sprints()
        .map(|it| it.id)
        .chain([sprint.id]);
    let planned = sprints.flat_map(|id| snapshot.in_sprint(id));
    let planned: HashSet<&Key> = planned.map(|it| &it.item.key).collect();
    snapshot
        .histories()
        .filter(|it| it.item.category() == Category::Proposed && is_day_to_day(it))
        .filter(|it| !planned.contains(&it.item.key))
        .collect()
}

/// What has left a sprint since then. Changes before its start are only planning.
fn lost_since<'a>(snapshot: &'a Snapshot, sprint: &Sprint, since: Timestamp) -> Vec<&'a History> {
    let to = sprint.finished().unwrap_or(snapshot.at);
    let from = sprint.start.map(|start| start.max(since));
    let Some(from) = from.filter(|from| *from < to) else {
        return Vec::new();
    };
    let lost = Ledger::new(snapshot).lost(sprint, from, to);
    snapshot
        .histories()
        .filter(|it| lost.contains(&&it.item.key))
        .collect()
}

/// Many workflows file "Blocked" under to-do.
fn has_left_the_backlog(history: &History, rules: &BlockerRules) -> bool {
    let item = &history.item;
    item.category() != Category::Proposed
        || (rules.is_blocked_state(&item.state.name) && history.milestones().started.is_some())
}
