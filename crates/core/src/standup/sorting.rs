//! Puts each item in its list, and tells what is news about it.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::background::Background;
use super::entries::{Attention, Blocked, InPullRequest, Leave, Moving, Overdue, Step};
use super::memory::{Gravity, News};
use super::remark::Remark;
use crate::absence::Absence;
use crate::blocker::{self, Blocker, Cause};
use crate::calendar::days_late;
use crate::insight::{self, Reason, RiskKind};
use crate::pull_request::{Stage, Standing};
use crate::team::Norms;
use crate::waiting::BlockerSummary;
use crate::{Category, History, Item, Key, Snapshot, WorkingTime};

/// The reasons for a risk that need no forecast, and that a count of unstarted work would hide.
const PRESSING: [RiskKind; 3] = [
    RiskKind::Incident,
    RiskKind::TopPriorityBug,
    RiskKind::Overdue,
];

const EMERGENCIES: [RiskKind; 2] = [RiskKind::Incident, RiskKind::TopPriorityBug];

/// Each item is in exactly one list, but that `attention` picks from `not_started` and the backlog, and `pull_requests` and `overdue` from any.
/// The most serious come first.
#[derive(Debug, Clone, Default)]
pub struct Work {
    pub in_progress: Vec<Moving>,
    pub blockers: Vec<Blocked>,
    pub done: Vec<Item>,
    /// How many of those were a sprint's that has closed.
    pub done_in_closed_sprints: usize,
    /// Dropped, as won't do or a duplicate.
    pub removed: Vec<Item>,
    /// Out of the sprint, since the last post.
    pub taken_out: Vec<Item>,
    pub not_started: Vec<Item>,
    pub attention: Vec<Attention>,
    pub pull_requests: Vec<InPullRequest>,
    pub overdue: Vec<Overdue>,
}

impl Work {
    pub fn standing(&self, key: &Key) -> Option<&Standing> {
        self.pull_request(key).map(|it| &it.standing)
    }

    pub(super) fn pull_request(&self, key: &Key) -> Option<&InPullRequest> {
        self.pull_requests.iter().find(|it| it.item.key == *key)
    }

    pub(super) fn lateness(&self, key: &Key) -> Option<&Overdue> {
        self.overdue.iter().find(|it| it.item.key == *key)
    }

    pub(super) fn is_newly_overdue(&self, key: &Key) -> bool {
        self.lateness(key).is_some_and(|it| it.is_news)
    }

    pub(super) fn is_unstarted_trouble(&self, key: &Key) -> bool {
        self.attention.iter().any(|it| it.item.key == *key)
    }
}

/// In whole days, or a team whose work all takes alike would have half of it asked about on its last morning.
pub(super) fn is_within(age: WorkingTime, usual: WorkingTime) -> bool {
    age.days().floor() <= usual.days().floor()
}

pub(super) struct Sorter<'a> {
    snapshot: &'a Snapshot,
    norms: Norms<'a>,
    background: &'a Background,
    /// How long this team's work usually takes, if enough has been finished to tell.
    usual: Option<WorkingTime>,
    troubles: HashMap<Key, Vec<Reason>>,
    work: Work,
}

impl<'a> Sorter<'a> {
    pub fn new(
        snapshot: &'a Snapshot,
        norms: Norms<'a>,
        background: &'a Background,
        usual: Option<WorkingTime>,
    ) -> Self {
        Self {
            snapshot,
            norms,
            background,
            usual,
            troubles: insight::present_troubles(snapshot, norms),
            work: Work::default(),
        }
    }

    /// An item that the report is about.
    pub fn add(&mut self, history: &History) {
        let item = &history.item;
        self.add_pull_request(history);
        self.work.overdue.extend(self.overdue(item));
        if item.category().is_finished() {
            self.add_if_just_finished(history);
        } else if let Some(blocker) = self.blocker(history) {
            self.work.blockers.push(self.blocked(history, blocker));
        } else if let Some(moving) = self.moving(history) {
            self.work.in_progress.push(moving);
        } else {
            self.work.attention.extend(self.attention(item, true));
            // An unstarted sub-task is already counted in its parent.
            if self.snapshot.whole_of(item).is_none() {
                self.work.not_started.push(item.clone());
            }
        }
    }

    /// The item may be one that its board has not started.
    pub fn add_pull_request(&mut self, history: &History) {
        let standing = self.snapshot.standing(history);
        let is_unblocked = |_: &Standing| {
            self.blocker(history)
                .is_none_or(|it| it.cause == Cause::Silent)
        };
        if let Some(standing) = standing.filter(is_unblocked) {
            let leave = self.leave(&history.item);
            self.work.pull_requests.push(InPullRequest {
                item: history.item.clone(),
                reviewers_away: self.reviewers_away(&standing),
                standing,
                leave,
            });
        }
    }

    /// An item of a sprint that has closed, and not of the one that is reported on.
    pub fn add_from_closed_sprint(&mut self, history: &History) {
        let before = self.work.done.len();
        self.add_if_just_finished(history);
        self.work.done_in_closed_sprints += self.work.done.len() - before;
    }

    /// An item that has left its sprint since the last post.
    pub fn add_lost(&mut self, item: &Item) {
        let list = match item.category() {
            Category::Removed => &mut self.work.removed,
            _ => &mut self.work.taken_out,
        };
        list.push(item.clone());
    }

    fn add_if_just_finished(&mut self, history: &History) {
        if history
            .milestones()
            .finished
            .is_some_and(|finished| finished > self.background.since)
        {
            let list = match history.item.category() {
                Category::Done => &mut self.work.done,
                _ => &mut self.work.removed,
            };
            list.push(history.item.clone());
        }
    }

    /// An item of the backlog, where waiting on other work is only the order of the plan. Tells whether it was added.
    pub fn add_if_pressing(&mut self, item: &Item) -> bool {
        let Some(attention) = self.attention(item, false) else {
            return false;
        };
        self.work.attention.push(attention);
        self.work.overdue.extend(self.overdue(item));
        true
    }

    pub fn finish(self) -> Work {
        let mut work = self.work;
        work.in_progress
            .sort_by_key(|moving| Reverse(moving.silent));
        work.blockers.sort_by_key(|it| {
            (
                Reverse(it.blocker.severity),
                it.is_silent(),
                it.item.urgency(),
                it.blocker.since,
            )
        });
        // Only the first few are named, so old dates in the backlog must not come before the sprint's trouble, or news.
        work.attention.sort_by_key(|it| {
            (
                Reverse(it.gravity()),
                !it.is_planned,
                it.news > News::Worse,
                it.kind,
                it.item.urgency(),
            )
        });
        work
    }

    fn blocker(&self, history: &History) -> Option<Blocker> {
        let Norms { calendar, rules } = self.norms;
        let blocker = rules.blocker(history, self.snapshot, calendar);
        // Work that lies in a board's last column is silent because it is finished.
        blocker.filter(|it| it.cause != Cause::Silent || !self.snapshot.unseen.hides_columns())
    }

    fn blocked(&self, history: &History, blocker: Blocker) -> Blocked {
        let Background {
            since,
            memory,
            comments,
            ..
        } = self.background;
        let key = &history.item.key;
        let is_silent = blocker.cause == Cause::Silent;
        let comments = comments.get(key).map(Vec::as_slice).unwrap_or_default();
        let mut blocked = Blocked {
            item: history.item.clone(),
            news: News::Unchanged,
            age: self.age(history),
            remark: Remark::latest(history, comments).filter(|_| !is_silent),
            is_young: is_silent && self.is_young(history),
            leave: self.leave(&history.item),
            waits_on: match &blocker.cause {
                Cause::Waiting(waits) => self.summary(&waits[0].key),
                _ => None,
            },
            blocker,
        };
        let has_new_remark = blocked
            .remark
            .as_ref()
            .is_some_and(|remark| remark.at > *since);
        blocked.news = match memory.news_of(key, blocked.gravity()) {
            // One more day of a silence that is usual, or that has been excused, is nothing to tell.
            News::Worse if is_silent && (blocked.is_young || blocked.leave.snooze.is_some()) => {
                News::Unchanged
            }
            News::Unchanged if has_new_remark || blocked.blocker.since > *since => News::Updated,
            news => news,
        };
        blocked.news = self.with_new_snooze(blocked.news, &blocked.leave);
        blocked
    }

    /// `None` unless it is started.
    fn moving(&self, history: &History) -> Option<Moving> {
        let Background { since, memory, .. } = self.background;
        let item = &history.item;
        let silent_since = blocker::silent_since(history, self.snapshot)?;
        let silent = self.snapshot.absences.time_at_work(
            item.assignee.as_ref(),
            self.norms.calendar,
            silent_since,
            self.snapshot.at,
        );
        let leave = self.leave(item);
        let is_explained = self.work.standing(&item.key).is_some();
        let is_excused = is_explained
            || self.snapshot.unseen.hides_columns()
            || memory.awaits_forge(self.snapshot, self.norms.calendar)
            || leave.away_until.is_some()
            || leave.snooze.is_some()
            || self.is_young(history);
        let is_quiet =
            !is_excused && silent >= WorkingTime::from_hours(self.norms.rules.quiet_hours);
        let milestones = history.milestones();
        let step = if is_quiet && memory.news_of(&item.key, Gravity::Quiet) != News::Unchanged {
            Some(Step::WentQuiet)
        } else if memory.troubles.get(&item.key) == Some(&Gravity::Blocked) {
            Some(Step::Unblocked)
        } else if milestones.category_since > *since {
            Some(Step::Started)
        } else {
            (milestones.state_since > *since).then_some(Step::Moved)
        };
        let pressure = self.reasons(item, &EMERGENCIES).map(|(_, why)| why);
        Some(Moving {
            item: item.clone(),
            silent,
            is_quiet,
            age: self.age(history),
            step,
            pressure,
            leave,
        })
    }

    fn attention(&self, item: &Item, is_planned: bool) -> Option<Attention> {
        // Most of a backlog is no risk, and its links need not be followed.
        self.troubles.get(&item.key)?;
        let waits = Vec::from_iter(self.norms.rules.waiting_on(item, self.snapshot));
        let on_another_team = waits
            .iter()
            .find(|wait| is_planned && self.is_anothers(&wait.key));
        let mut kinds = PRESSING.to_vec();
        kinds.extend(on_another_team.map(|_| RiskKind::Blocked));
        let (kind, why) = self.reasons(item, &kinds)?;
        let mut attention = Attention {
            item: item.clone(),
            is_planned,
            kind,
            why,
            wait: on_another_team.or(waits.first()).cloned(),
            age: self
                .norms
                .calendar
                .working_time(item.created, self.snapshot.at),
            news: News::Unchanged,
            leave: self.leave(item),
        };
        let news = self
            .background
            .memory
            .news_of(&item.key, attention.gravity());
        attention.news = self.with_new_snooze(news, &attention.leave);
        Some(attention)
    }

    fn overdue(&self, item: &Item) -> Option<Overdue> {
        self.reasons(item, &[RiskKind::Overdue])?;
        let due = item.due?;
        let today = self.norms.calendar.date(self.snapshot.at);
        Some(Overdue {
            item: item.clone(),
            due,
            days: days_late(due, today)?,
            is_news: self.background.memory.overdue.get(&item.key) != Some(&due),
            leave: self.leave(item),
        })
    }

    /// Each under the name that the report knows the reviewer by.
    fn reviewers_away(&self, standing: &Standing) -> Vec<Absence> {
        if standing.stage != Stage::WaitingForReview {
            return Vec::new();
        }
        let away = standing.reviewers.iter().filter_map(|reviewer| {
            let person = reviewer.actor();
            let absence = self
                .snapshot
                .absence(Some(&person), self.norms.calendar)?
                .clone();
            Some(Absence { person, ..absence })
        });
        away.collect()
    }

    /// The most serious of those `kinds` that make it a risk, and the evidence of them all.
    fn reasons(&self, item: &Item, kinds: &[RiskKind]) -> Option<(RiskKind, String)> {
        let reasons = self.troubles.get(&item.key)?;
        let reasons = Vec::from_iter(reasons.iter().filter(|reason| kinds.contains(&reason.kind)));
        let evidence = Vec::from_iter(reasons.iter().map(|reason| reason.evidence.as_str()));
        Some((reasons.first()?.kind, evidence.join("; ")))
    }

    /// Another team's, or of a project that we do not read.
    fn is_anothers(&self, key: &Key) -> bool {
        self.snapshot.get(key).is_none()
            || self
                .snapshot
                .outsider(key)
                .is_some_and(|it| !it.is_of_same_team)
    }

    fn with_new_snooze(&self, news: News, leave: &Leave) -> News {
        match &leave.snooze {
            Some(snooze) if snooze.at > self.background.since => news.min(News::Updated),
            _ => news,
        }
    }

    fn leave(&self, item: &Item) -> Leave {
        let absence = self
            .snapshot
            .absence(item.assignee.as_ref(), self.norms.calendar);
        // Snoozing an item snoozes its sub-tasks.
        let snooze = [&item.key]
            .into_iter()
            .chain(item.part_of())
            .find_map(|key| self.background.snooze(key));
        Leave {
            away_until: absence.map(|absence| absence.until),
            snooze: snooze.cloned(),
        }
    }

    /// It names a team only if that is another one.
    fn summary(&self, key: &Key) -> Option<BlockerSummary> {
        let summary = self.snapshot.blocker_summary(key)?;
        Some(BlockerSummary {
            team: summary.team.filter(|_| self.is_anothers(key)),
            ..summary
        })
    }

    fn age(&self, history: &History) -> WorkingTime {
        let started = history.milestones().started.unwrap_or(history.item.created);
        self.norms.calendar.working_time(started, self.snapshot.at)
    }

    /// An emergency or overdue work is never too young to be asked about.
    fn is_young(&self, history: &History) -> bool {
        self.usual
            .is_some_and(|usual| is_within(self.age(history), usual))
            && self.reasons(&history.item, &PRESSING).is_none()
    }
}
