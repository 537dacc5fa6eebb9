//! An issue's states. Being closed decides; then its status on the board; and with neither, its pull requests.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use scrumline_core::{Actor, ActorKind, Category, Change, History, State};

use super::context::Context;
use super::course::{Course, Turn};
use crate::documents::Part;
use crate::fetch::Read;
use crate::layout::Layout;
use crate::wire::{Card, Deed, Openness, Reason};

/// A value and the event that tells of it are not stamped at quite the same instant.
const SAME_MOVE: SignedDuration = SignedDuration::from_secs(10);

pub(super) struct States<'a> {
    pub context: &'a Context<'a>,
    pub read: &'a Read,
    pub held: Option<&'a History>,
    /// When it was archived, or taken off the board.
    pub left: Option<Timestamp>,
    pub deeds: &'a [Turn<&'a Deed>],
    pub assigned: Course<bool>,
}

/// The time for which a pull request shows that work is under way.
struct Span {
    from: Timestamp,
    by: Actor,
    /// When it was closed with no merge.
    until: Option<Timestamp>,
    /// A merge counts until the issue is reopened.
    merged: Option<Timestamp>,
}

impl States<'_> {
    /// `None` if its present status has not been explained.
    pub fn course(&self) -> Option<Course<State>> {
        let created = self.read.issue.created_at;
        let closure = self.closure();
        let statuses = match (self.context.layout, &self.read.card, self.left) {
            (Some(layout), Some(card), _) => self.statuses(layout, card)?,
            (Some(layout), None, Some(left)) => self.former_statuses(layout, left),
            _ => Vec::new(),
        };
        let spans = self.spans();
        let known = self.context.statuses;
        let has_status = statuses.last().is_some_and(|it| it.to.is_some());
        let waiting = known
            .first(Category::Proposed)
            .filter(|_| has_status)
            .unwrap_or_else(|| known.waiting());

        let state_at = |time: Timestamp| {
            let reopened = closure
                .turns
                .iter()
                .rfind(|it| it.at <= time && it.to.is_none())
                .map(|it| it.at);
            let set = statuses.iter().rfind(|it| it.at <= time);
            // Reopening an issue leaves its card where it was.
            let status = set.and_then(|set| {
                set.to
                    .as_ref()
                    .filter(|it| it.category.is_open() || Some(set.at) > reopened)
            });
            let is_started =
                *self.assigned.at(time) && spans.iter().any(|span| span.covers(time, reopened));
            match (*closure.at(time), status) {
                (Some(Reason::Completed), Some(status)) if status.category.is_finished() => {
                    status.clone()
                }
                (Some(_), Some(status)) if status.category == Category::Removed => status.clone(),
                (Some(reason), _) => known.closed(reason),
                (None, Some(status)) => status.clone(),
                (None, None) if is_started => known.started(),
                (None, None) => waiting.clone(),
            }
        };

        // Of several things at one instant, the one that weighs most names the actor.
        let mut moments = BTreeMap::new();
        for span in &spans {
            moments.insert(span.from, span.by.clone());
            moments.extend(span.until.map(|until| (until, Actor::unknown())));
        }
        moments.extend(
            self.assigned
                .turns
                .iter()
                .map(|it| (it.at, it.actor.clone())),
        );
        moments.extend(statuses.iter().map(|it| (it.at, it.actor.clone())));
        moments.extend(closure.turns.iter().map(|it| (it.at, it.actor.clone())));
        let mut course = Course::new(state_at(created));
        for (at, actor) in moments.into_iter().filter(|(at, _)| *at > created) {
            course.turn(at, actor, state_at(at));
        }
        Some(course)
    }

    /// Why it was closed, for as long as it was.
    fn closure(&self) -> Course<Option<Reason>> {
        let issue = &self.read.issue;
        let mut closure = Course::new(None);
        for Turn { at, actor, to } in self.deeds {
            match to {
                Deed::ClosedEvent { state_reason } => {
                    closure.turn(*at, actor.clone(), Some(state_reason.unwrap_or_default()))
                }
                Deed::ReopenedEvent {} => closure.turn(*at, actor.clone(), None),
                _ => {}
            }
        }
        let now = (issue.state != Openness::Open).then(|| issue.state_reason.unwrap_or_default());
        // An issue may give "not planned" where its event says "duplicate".
        if (now, *closure.now()) != (Some(Reason::NotPlanned), Some(Reason::Duplicate)) {
            let at = issue
                .closed_at
                .filter(|_| now.is_some())
                .unwrap_or(issue.updated_at);
            closure.turn(at, Actor::unknown(), now);
        }
        closure
    }

    /// Each time that its status is known to have been set, oldest first. The last is the present one.
    fn statuses(&self, layout: &Layout, card: &Card) -> Option<Vec<Turn<Option<State>>>> {
        let known = self.context.statuses;
        let created = self.read.issue.created_at;
        let present = match layout.status_of(card) {
            Some(name) => Some(known.named(name)?),
            None => None,
        };
        let value = layout
            .status
            .as_ref()
            .and_then(|field| card.value_of(&field.id));
        let mut set_at = value
            .and_then(|it| it.updated_at)
            .unwrap_or(card.times.updated_at);

        let held = if present.is_some() {
            self.held_statuses(set_at)
        } else {
            Vec::new()
        };
        let mut statuses = self.with_events(layout, held);

        match statuses.last() {
            Some(last) if last.to == present && last.at.duration_since(set_at) >= -SAME_MOVE => {
                return Some(statuses);
            }
            Some(last) => set_at = set_at.max(last.at),
            // Nothing says that work which is not started was ever anywhere else.
            None if present
                .as_ref()
                .is_none_or(|it| it.category == Category::Proposed) =>
            {
                set_at = created
            }
            None => {}
        }
        statuses.push(Turn {
            at: set_at,
            actor: Actor::unknown(),
            to: present,
        });
        Some(statuses)
    }

    /// Those that it had until it was taken off the board. One that finished it holds afterwards too.
    fn former_statuses(&self, layout: &Layout, left: Timestamp) -> Vec<Turn<Option<State>>> {
        let mut statuses = self.with_events(layout, self.held_statuses(left));
        let last = statuses.last().and_then(|it| it.to.as_ref());
        if last.is_some_and(|it| it.category.is_open()) {
            statuses.push(Turn {
                at: left,
                actor: Actor::unknown(),
                to: None,
            });
        }
        statuses
    }

    /// Adds the moves on this board that the timeline tells of.
    fn with_events(
        &self,
        layout: &Layout,
        mut statuses: Vec<Turn<Option<State>>>,
    ) -> Vec<Turn<Option<State>>> {
        let known = self.context.statuses;
        let created = self.read.issue.created_at;
        for Turn { at, actor, to } in self.deeds {
            let Deed::ProjectV2ItemStatusChangedEvent(change) = to else {
                continue;
            };
            if change.project.as_ref().and_then(|it| it.id.as_ref()) != Some(&layout.id) {
                continue;
            }
            let before = known
                .named(&change.previous_status)
                .filter(|it| statuses.is_empty() && it.category == Category::Proposed);
            statuses.extend(before.map(|it| Turn {
                at: created,
                actor: Actor::unknown(),
                to: Some(it),
            }));
            let kind = if change.was_automated {
                ActorKind::System
            } else {
                actor.kind
            };
            let to = known.named(&change.status);
            // What a status that the board no longer has meant is not guessed.
            if to.is_some() || change.status.is_empty() {
                statuses.push(Turn {
                    at: *at,
                    actor: Actor {
                        kind,
                        ..actor.clone()
                    },
                    to,
                });
            }
        }
        statuses.sort_by_key(|it| it.at);
        statuses
    }

    /// Earlier readings saw moves that left no event, and that the present value has since hidden.
    fn held_statuses(&self, before: Timestamp) -> Vec<Turn<Option<State>>> {
        let Some(held) = self.held else {
            return Vec::new();
        };
        let course = Course::held(held, &held.item.state, |change| match change {
            Change::State { from, to } => Some((from, to)),
            _ => None,
        });
        let first = Turn {
            at: held.item.created,
            actor: Actor::unknown(),
            to: course.first,
        };
        let earlier = [first]
            .into_iter()
            .chain(course.turns)
            .filter(|it| it.at < before);
        let as_known = |state: State| self.context.statuses.named(&state.name).unwrap_or(state);
        earlier
            .map(|it| Turn {
                at: it.at,
                actor: it.actor,
                to: Some(as_known(it.to)),
            })
            .collect()
    }

    fn spans(&self) -> Vec<Span> {
        if self.read.erred.contains(&Part::Pulls) {
            let started = self
                .held
                .filter(|held| held.item.category() == Category::InProgress);
            let span = |held: &History| Span {
                from: held.milestones().category_since,
                by: Actor::unknown(),
                until: None,
                merged: None,
            };
            return Vec::from_iter(started.map(span));
        }
        let spans = self.read.issue.pulls.entries.iter().map(|pull| {
            let opened = pull.created_at.unwrap_or(self.read.issue.created_at);
            let ended = pull.closed_at.unwrap_or(opened);
            Span {
                from: opened,
                by: self.context.actor(pull.author.as_ref()),
                until: (pull.state == Openness::Closed).then_some(ended),
                merged: (pull.state == Openness::Merged).then_some(ended),
            }
        });
        spans.collect()
    }
}

impl Span {
    fn covers(&self, time: Timestamp, reopened: Option<Timestamp>) -> bool {
        let is_undone = self.merged.is_some_and(|merged| reopened >= Some(merged));
        self.from <= time && self.until.is_none_or(|until| time < until) && !is_undone
    }
}
