//! Cycles as sprints. In Linear an issue has one cycle, but an item goes on listing a sprint that closed with it inside.
//!
//! A rollover need not be in an issue's history, so each cycle's own list of what it left unfinished fills the gaps.

use std::collections::{BTreeMap, BTreeSet};

use jiff::{SignedDuration, Timestamp};
use scrumline_core::{Actor, ActorKind, Change, Event, Sprint, SprintId, SprintState};
use scrumline_source::number_for;

use super::UNLOGGED;
use crate::wire::{self, Glance, Issue};

/// A rollover is logged about when its cycle is closed.
const ROLLOVER: SignedDuration = SignedDuration::from_mins(10);

/// By a closed cycle's id, the issues that it left unfinished, each as the [`number_for`] its id.
pub(crate) type CarriedOver = BTreeMap<String, BTreeSet<i64>>;

/// In the order in which they start.
pub(crate) struct Cycles(Vec<Cycle>);

struct Cycle {
    id: String,
    sprint: Sprint,
    start: Timestamp,
    end: Timestamp,
    carried_over: BTreeSet<i64>,
}

/// A change of cycle in an issue's history.
pub(super) struct Move<'a> {
    pub at: Timestamp,
    pub actor: Actor,
    pub from: Option<&'a str>,
    pub to: Option<&'a str>,
}

/// A place in [`Cycles`], or no cycle.
type Place = Option<usize>;

struct Step {
    at: Timestamp,
    /// `None` if history does not have it. It then leads to wherever the issue is seen next.
    logged: Option<(Actor, Place)>,
    from: Place,
    /// The cycle that it leaves stays listed.
    is_after_close: bool,
}

/// An issue's way through the cycles, so far.
struct Trail<'a> {
    cycles: &'a Cycles,
    at: Timestamp,
    place: Place,
    closed: BTreeSet<usize>,
    events: Vec<Event>,
}

impl wire::Cycle {
    pub fn closed(&self, now: Timestamp) -> Option<Timestamp> {
        self.completed_at
            .or(Some(self.ends_at).filter(|end| *end <= now))
    }
}

impl Cycles {
    pub fn new(cycles: &[wire::Cycle], carried_over: &CarriedOver, now: Timestamp) -> Self {
        let mut cycles = Vec::from_iter(cycles.iter().map(|cycle| Cycle {
            id: cycle.id.clone(),
            sprint: sprint(cycle, now),
            start: cycle.starts_at,
            end: cycle.ends_at,
            carried_over: carried_over.get(&cycle.id).cloned().unwrap_or_default(),
        }));
        cycles.sort_by_key(|cycle| (cycle.start, cycle.sprint.id));
        cycles.dedup_by_key(|cycle| cycle.sprint.id);
        Self(cycles)
    }

    pub fn sprints(&self) -> Vec<Sprint> {
        self.0.iter().map(|cycle| cycle.sprint.clone()).collect()
    }

    /// `certain` with the closed ones among `held`, which only history could tell of.
    pub fn with_closed(&self, certain: &[SprintId], held: &[SprintId]) -> Vec<SprintId> {
        let sprints = self.0.iter().map(|cycle| &cycle.sprint);
        let is_listed = |it: &&Sprint| {
            certain.contains(&it.id) || (it.closed.is_some() && held.contains(&it.id))
        };
        sprints.filter(is_listed).map(|it| it.id).collect()
    }

    /// The present cycle, and those that left the issue unfinished.
    pub(super) fn certain(&self, issue: &Glance) -> Vec<SprintId> {
        self.listed(&self.left_unfinished(issue), self.present(issue))
    }

    /// The sprints that an issue lists, and the events that led there. `moves` are oldest first.
    pub(super) fn follow(&self, issue: &Issue, moves: Vec<Move>) -> (Vec<SprintId>, Vec<Event>) {
        let present = self.present(&issue.glance);
        let steps = self.steps(&issue.glance, moves);
        let joined = issue
            .added_to_cycle_at
            .filter(|at| issue.created_at.duration_until(*at) > UNLOGGED);
        let mut trail = Trail {
            cycles: self,
            at: issue.created_at,
            place: steps
                .first()
                .map_or(present.filter(|_| joined.is_none()), |step| step.from),
            closed: BTreeSet::new(),
            events: Vec::new(),
        };
        for (number, step) in steps.iter().enumerate() {
            let start = step.from.map_or(step.at, |place| self.0[place].start);
            trail.catch_up(step.from, start.min(step.at), step.at);
            let next_seen = steps.get(number + 1).map_or(present, |next| next.from);
            let (actor, to) = step.logged.clone().unwrap_or_else(|| (linear(), next_seen));
            trail.go(to, step.at, actor, step.is_after_close);
        }
        trail.catch_up(
            present,
            joined.unwrap_or(issue.glance.updated_at),
            Timestamp::MAX,
        );
        (trail.listed(), trail.events)
    }

    fn steps(&self, issue: &Glance, moves: Vec<Move>) -> Vec<Step> {
        let carried = self.left_unfinished(issue);
        let mut unlogged = carried.clone();
        let mut steps: Vec<Step> = Vec::new();
        for Move {
            at,
            actor,
            from,
            to,
        } in moves
        {
            let from = self.place(from);
            let closed = from.and_then(|place| self.0[place].sprint.closed);
            let is_after_close = closed.is_some_and(|closed| at >= closed);
            let is_at_close =
                closed.is_some_and(|closed| closed.duration_until(at).abs() <= ROLLOVER);
            let rolled = from.filter(|place| {
                (is_at_close && carried.contains(place))
                    || (is_after_close && actor.kind == ActorKind::System)
            });
            let at = rolled.map_or(at, |place| {
                unlogged.remove(&place);
                self.0[place].rollover()
            });
            steps.push(Step {
                at: steps.last().map_or(at, |last| at.max(last.at)),
                logged: Some((actor, self.place(to))),
                from,
                is_after_close: is_after_close || rolled.is_some(),
            });
        }
        for place in unlogged {
            let cycle = &self.0[place];
            let closed = cycle.sprint.closed.unwrap_or(cycle.end);
            let step = Step {
                at: cycle.rollover(),
                logged: None,
                from: Some(place),
                is_after_close: true,
            };
            // It comes before whatever was logged as the cycle closed, unless that put the issue in it.
            let is_earlier =
                |it: &Step| it.at < closed || (it.at == closed && it.from < Some(place));
            steps.insert(steps.iter().take_while(|it| is_earlier(it)).count(), step);
        }
        steps
    }

    fn left_unfinished(&self, issue: &Glance) -> BTreeSet<usize> {
        let number = number_for(&issue.id);
        let places = 0..self.0.len();
        places
            .filter(|place| self.0[*place].carried_over.contains(&number))
            .collect()
    }

    fn present(&self, issue: &Glance) -> Place {
        self.place(issue.cycle.as_ref().map(|it| &*it.id))
    }

    /// Another team's cycle counts as none.
    fn place(&self, id: Option<&str>) -> Place {
        let id = id?;
        self.0.iter().position(|cycle| cycle.id == id)
    }

    fn listed(&self, closed: &BTreeSet<usize>, place: Place) -> Vec<SprintId> {
        let places = BTreeSet::from_iter(closed.iter().copied().chain(place));
        places
            .into_iter()
            .map(|place| self.0[place].sprint.id)
            .collect()
    }
}

impl Cycle {
    /// Linear moves the work a little after the end, when the next cycle has begun. It is still what that cycle
    /// began with.
    fn rollover(&self) -> Timestamp {
        self.sprint
            .closed
            .map_or(self.end, |closed| closed.min(self.end))
    }
}

impl Trail<'_> {
    /// Makes the move that history lacks, if the issue is next seen in another place.
    fn catch_up(&mut self, place: Place, likely: Timestamp, seen: Timestamp) {
        if self.place == place {
            return;
        }
        let left = self.place.map(|place| &self.cycles.0[place]);
        let closed = left.filter(|cycle| cycle.sprint.closed.is_some() && cycle.rollover() <= seen);
        self.go(
            place,
            closed.map_or(likely, Cycle::rollover),
            linear(),
            closed.is_some(),
        );
    }

    fn go(&mut self, place: Place, at: Timestamp, actor: Actor, is_after_close: bool) {
        let from = self.listed();
        self.closed.extend(self.place.filter(|_| is_after_close));
        self.place = place;
        self.at = self.at.max(at);
        let to = self.listed();
        if from != to {
            self.events.push(Event {
                at: self.at,
                actor,
                change: Change::Sprints { from, to },
            });
        }
    }

    fn listed(&self) -> Vec<SprintId> {
        self.cycles.listed(&self.closed, self.place)
    }
}

fn sprint(cycle: &wire::Cycle, now: Timestamp) -> Sprint {
    let name = cycle.name.clone().filter(|name| !name.trim().is_empty());
    let name = name.unwrap_or_else(|| format!("Cycle {}", cycle.number));
    let closed = cycle.closed(now);
    let state = match closed {
        Some(_) => SprintState::Closed,
        None if cycle.starts_at <= now => SprintState::Active,
        None => SprintState::Future,
    };
    Sprint {
        state,
        start: Some(cycle.starts_at),
        end: Some(cycle.ends_at),
        closed,
        ..Sprint::future(SprintId(number_for(&cycle.id)), name)
    }
}

fn linear() -> Actor {
    Actor {
        kind: ActorKind::System,
        ..Actor::person("Linear")
    }
}
