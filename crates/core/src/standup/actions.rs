//! Who is asked about what. A new cause of trouble needs only to give an [`Action`] here: `turns` decides when it is put.

use super::background::Background;
use super::entries::{Attention, Blocked, Leave, MOST_UNSTARTED, Overdue};
use super::memory::{Addressee, Asked, Gravity, Topic, Turn};
use super::question::Question;
use super::remark::Remark;
use super::reviews;
use super::sorting::Work;
use crate::blocker::Cause;
use crate::insight::RiskKind;
use crate::message::Line;
use crate::pull_request::Stage;
use crate::team::Norms;
use crate::{Actor, Category, History, Item, Key, Snapshot, WorkingTime};

/// People often comment first and flag afterwards.
const BEFORE_THE_FLAG: WorkingTime = WorkingTime::from_hours(1);
/// For this long, a comment on a block is all that there is to know.
const EXPLAINED_FOR: WorkingTime = WorkingTime::from_hours(5 * 24);

#[derive(Debug, Clone)]
pub struct Action {
    pub key: Key,
    /// `None` puts the question to the team.
    pub addressee: Option<Actor>,
    pub question: Question,
    pub gravity: Gravity,
    pub turn: Turn,
    pub topic: Topic,
    /// Follows the key, in brackets.
    pub(super) aside: Option<Line>,
    /// Pull requests that could not be read may have answered it.
    pub(super) awaits_forge: bool,
}

impl Action {
    /// The question, about this item alone.
    pub fn words(&self) -> Line {
        self.question.about(&[self.subject()])
    }

    pub(super) fn subject(&self) -> Line {
        let key = Line::new().key(&self.key);
        match &self.aside {
            Some(aside) => key.words(" (").then(aside.clone()).words(")"),
            None => key,
        }
    }

    pub(super) fn repeats(&self, asked: &Asked) -> bool {
        asked.key == self.key && asked.whom == self.whom() && asked.topic == self.topic
    }

    fn of_team(item: &Item, question: Question, gravity: Gravity) -> Self {
        Self {
            key: item.key.clone(),
            addressee: None,
            topic: match question {
                Question::StartOrMoveDate | Question::NewDate => Topic::DueDate,
                _ => Topic::Work,
            },
            question,
            gravity,
            turn: Turn::Due,
            aside: None,
            awaits_forge: false,
        }
    }

    fn of_assignee(item: &Item, question: Question, gravity: Gravity) -> Self {
        Self {
            addressee: item.assignee.clone(),
            ..Self::of_team(item, question, gravity)
        }
    }

    pub(super) fn whom(&self) -> Addressee {
        Addressee::of(self.addressee.as_ref())
    }

    /// One person may come with an account as a reviewer, and by name alone as an assignee.
    pub(super) fn has_addressee_of(&self, other: &Self) -> bool {
        match (&self.addressee, &other.addressee) {
            (Some(ours), Some(theirs)) => ours.is_same_person(theirs),
            (ours, theirs) => ours.is_none() && theirs.is_none(),
        }
    }
}

/// The most serious first. An item has at most one, or one for each of its reviewers, and one about its due date.
pub(super) fn for_work(
    work: &Work,
    snapshot: &Snapshot,
    norms: Norms,
    background: &Background,
) -> Vec<Action> {
    // Any of it may be finished, or another team's.
    if snapshot.unseen.hides_columns() {
        return Vec::new();
    }
    let awaits_forge = background.memory.awaits_forge(snapshot, norms.calendar);
    let blockers = work.blockers.iter().filter(|it| it.leave.snooze.is_none());
    let mut actions = Vec::from_iter(blockers.filter_map(|blocked| match blocked.is_silent() {
        true => about_silence(blocked, snapshot).map(|action| Action {
            awaits_forge,
            ..action
        }),
        false => about_block(blocked, snapshot, norms),
    }));
    for (place, attention) in work.attention.iter().enumerate() {
        // Nobody is chased about the rest of a long backlog, which the report only counts.
        if attention.leave.snooze.is_none() && (attention.is_planned || place < MOST_UNSTARTED) {
            actions.push(about_unstarted(attention));
        }
    }

    let started = work
        .in_progress
        .iter()
        .filter(|it| it.leave.snooze.is_none())
        .map(|it| &it.item);
    let started = started.filter(|item| item.is_unassigned() && !is_left_to_parts(item, snapshot));
    actions
        .extend(started.map(|item| Action::of_team(item, Question::WhoIsOnIt, Gravity::Untended)));
    let urgent = work.not_started.iter().filter(|item| {
        item.is_unassigned()
            && item.urgency().is_high()
            && background.snooze(&item.key).is_none()
            && work.attention.iter().all(|it| it.item.key != item.key)
            && norms.rules.waiting_on(item, snapshot).next().is_none()
    });
    actions
        .extend(urgent.map(|item| Action::of_team(item, Question::WhoPicksUp, Gravity::Untended)));

    // A pull request tells better than the board does what its item needs.
    actions.retain(|action| work.standing(&action.key).is_none());
    for pull in &work.pull_requests {
        let asks = reviews::asks(pull, work, snapshot, norms).into_iter();
        // The gravity is the same each day, so that a longer wait alone disturbs nobody again.
        actions.extend(asks.map(|(addressee, question)| Action {
            addressee,
            aside: Some(reviews::aside(pull, background)),
            awaits_forge,
            ..Action::of_team(&pull.item, question, Gravity::Stale)
        }));
    }
    actions.extend(work.overdue.iter().filter_map(|it| about_date(it, work)));
    actions.sort_by_key(|action| std::cmp::Reverse(action.gravity));
    actions
}

fn about_silence(blocked: &Blocked, snapshot: &Snapshot) -> Option<Action> {
    let item = &blocked.item;
    let question = if is_left_to_parts(item, snapshot) {
        // A part that is under way is as silent, and its holder is asked.
        let is_asked = snapshot
            .parts_of(item)
            .any(|part| part.item.category() == Category::InProgress);
        (!is_asked).then_some(Question::WhoTakesNextStep)?
    } else if item.is_unassigned() {
        Question::WhoKnows
    } else if blocked.is_young {
        return None;
    } else if blocked.gravity() == Gravity::Stale {
        Question::WhereItStands
    } else {
        Question::IsItStuck
    };
    Some(Action::of_assignee(item, question, blocked.gravity()))
}

fn about_block(blocked: &Blocked, snapshot: &Snapshot, norms: Norms) -> Option<Action> {
    let Blocked {
        item,
        blocker,
        remark,
        leave,
        ..
    } = blocked;
    let gravity = blocked.gravity();
    if let Some(question) = stand_in(item, leave) {
        return Some(Action::of_team(item, question, gravity));
    }
    let between = |from, to| norms.calendar.working_time(from, to);
    let is_assignees = |remark: &Remark| {
        item.assignee
            .as_ref()
            .is_some_and(|it| it.is_same_person(&remark.author))
    };
    let on_this_block = remark
        .as_ref()
        .filter(|remark| between(remark.at, blocker.since) <= BEFORE_THE_FLAG);
    let question = match (on_this_block, &blocker.cause) {
        (Some(remark), _)
            if remark.is_question && (is_assignees(remark) || item.assignee.is_none()) =>
        {
            return Some(Action::of_team(item, Question::WhoAnswers, gravity));
        }
        _ if item.is_unassigned() => Question::WhoFollowsUp,
        (Some(remark), _) if between(remark.at, snapshot.at) >= EXPLAINED_FOR => Question::AnyNews,
        (Some(remark), _) if is_assignees(remark) => return None,
        (Some(_), _) => Question::SeeComment,
        (None, Cause::Waiting(waits)) => Question::DateFor(waits[0].clone()),
        (None, _) => Question::WhatWouldUnblock,
    };
    Some(Action::of_assignee(item, question, gravity))
}

fn about_unstarted(attention: &Attention) -> Action {
    let Attention {
        item,
        kind,
        wait,
        leave,
        ..
    } = attention;
    if let Some(question) = stand_in(item, leave) {
        return Action::of_team(item, question, attention.gravity());
    }
    let question = match wait {
        Some(wait) => Question::DateFor(wait.clone()),
        None if item.assignee.is_none() => Question::WhoPicksUp,
        None if *kind == RiskKind::Overdue => Question::StartOrMoveDate,
        None => Question::WhenItStarts,
    };
    Action::of_assignee(item, question, attention.gravity())
}

/// Unstarted work has a question of its own, and merged work needs no more time.
fn about_date(Overdue { item, leave, .. }: &Overdue, work: &Work) -> Option<Action> {
    let is_merged = work
        .standing(&item.key)
        .is_some_and(|it| it.stage == Stage::Merged);
    if is_merged || leave.snooze.is_some() || work.is_unstarted_trouble(&item.key) {
        return None;
    }
    Some(match leave.away_until {
        Some(_) => Action::of_team(item, Question::NewDate, Gravity::Late),
        None => Action::of_assignee(item, Question::NewDate, Gravity::Late),
    })
}

/// What the team is asked in place of an assignee who is away.
fn stand_in(item: &Item, leave: &Leave) -> Option<Question> {
    Some(Question::WhoStandsIn {
        absent: item.assignee.clone()?,
        until: leave.away_until?,
    })
}

fn is_left_to_parts(item: &Item, snapshot: &Snapshot) -> bool {
    snapshot
        .get(&item.key)
        .is_some_and(History::is_left_to_its_parts)
}
