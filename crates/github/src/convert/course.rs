//! The values that one field has had.

use jiff::Timestamp;
use scrumline_core::{Actor, Change, Event, History};

use crate::wire::Deed;

#[derive(Debug, Clone)]
pub(super) struct Course<T> {
    pub first: T,
    /// Oldest first. Each is at a later instant than the one before, and changes the value.
    pub turns: Vec<Turn<T>>,
}

#[derive(Debug, Clone)]
pub(super) struct Turn<T> {
    pub at: Timestamp,
    pub actor: Actor,
    pub to: T,
}

/// To a field that holds several things.
#[derive(Debug, Clone)]
pub(super) enum Edit<T> {
    Add(T),
    Remove(T),
}

impl<T: Clone + PartialEq> Course<T> {
    pub fn new(first: T) -> Self {
        Self {
            first,
            turns: Vec::new(),
        }
    }

    /// As a history has it. `now` is the item's value, and `values` gives those before and after a change of this field.
    pub fn held(history: &History, now: &T, values: impl Fn(&Change) -> Option<(&T, &T)>) -> Self {
        let mut changes = history
            .events
            .iter()
            .filter_map(|event| Some((event, values(&event.change)?)))
            .peekable();
        let mut course = Self::new(changes.peek().map_or(now, |(_, (from, _))| *from).clone());
        changes.for_each(|(event, (_, to))| course.turn(event.at, event.actor.clone(), to.clone()));
        course
    }

    pub fn now(&self) -> &T {
        self.turns.last().map_or(&self.first, |turn| &turn.to)
    }

    pub fn at(&self, time: Timestamp) -> &T {
        self.last_turn_by(time).map_or(&self.first, |turn| &turn.to)
    }

    pub fn last_turn_by(&self, time: Timestamp) -> Option<&Turn<T>> {
        self.turns.iter().rfind(|turn| turn.at <= time)
    }

    /// One that is no later than the last takes its place, so that swapping a value is one change and not two.
    pub fn turn(&mut self, mut at: Timestamp, actor: Actor, to: T) {
        if *self.now() == to {
            return;
        }
        if let Some(last) = self.turns.pop_if(|last| last.at >= at) {
            at = last.at;
        }
        if *self.now() != to {
            self.turns.push(Turn { at, actor, to });
        }
    }

    /// What happened at the very beginning is how it began.
    pub fn beginning_at(mut self, created: Timestamp) -> Self {
        self.first = self.at(created).clone();
        self.turns.retain(|turn| turn.at > created);
        self
    }

    pub fn map<U: Clone + PartialEq>(&self, value: impl Fn(&T) -> U) -> Course<U> {
        let mut course = Course::new(value(&self.first));
        for turn in &self.turns {
            course.turn(turn.at, turn.actor.clone(), value(&turn.to));
        }
        course
    }

    /// `changes` is given the values before and after each turn.
    pub fn events<C: IntoIterator<Item = Change>>(
        &self,
        changes: impl Fn(T, T) -> C,
    ) -> Vec<Event> {
        let before = [&self.first]
            .into_iter()
            .chain(self.turns.iter().map(|turn| &turn.to));
        let mut events = Vec::new();
        for (from, turn) in before.zip(&self.turns) {
            let event = |change| Event {
                at: turn.at,
                actor: turn.actor.clone(),
                change,
            };
            events.extend(
                changes(from.clone(), turn.to.clone())
                    .into_iter()
                    .map(event),
            );
        }
        events
    }
}

impl<T: Clone + PartialEq> Course<Vec<T>> {
    /// `edit_in` finds this field's edits among a timeline's deeds.
    pub fn of_deeds(
        now: Vec<T>,
        deeds: &[Turn<&Deed>],
        edit_in: impl Fn(&Deed) -> Option<Edit<T>>,
    ) -> Self {
        let edit = |deed: &Turn<&Deed>| {
            Some(Turn {
                to: edit_in(deed.to)?,
                at: deed.at,
                actor: deed.actor.clone(),
            })
        };
        Self::replayed(now, deeds.iter().filter_map(edit).collect())
    }

    /// It ends in what is there `now`, whatever the edits say. Things are in the order in which they came.
    fn replayed(now: Vec<T>, edits: Vec<Turn<Edit<T>>>) -> Self {
        let mut first = now;
        let mut fitting = Vec::new();
        for edit in edits.into_iter().rev() {
            match &edit.to {
                Edit::Add(thing) if first.contains(thing) => first.retain(|it| it != thing),
                Edit::Remove(thing) if !first.contains(thing) => first.insert(0, thing.clone()),
                _ => continue,
            }
            fitting.push(edit);
        }
        let mut course = Self::new(first);
        for Turn {
            at,
            actor,
            to: edit,
        } in fitting.into_iter().rev()
        {
            let mut things = course.now().clone();
            match edit {
                Edit::Add(thing) => things.push(thing),
                Edit::Remove(thing) => things.retain(|it| *it != thing),
            }
            course.turn(at, actor, things);
        }
        course
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_replay_ends_in_the_present_however_many_edits_are_lost() {
        for seed in 0..300 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut now = Vec::new();
            let mut edits = Vec::new();
            let mut second = 0;
            for _ in 0..random.u8(..20) {
                let thing = random.u8(..4);
                let to = if now.contains(&thing) {
                    Edit::Remove(thing)
                } else {
                    Edit::Add(thing)
                };
                match to {
                    Edit::Add(_) => now.push(thing),
                    Edit::Remove(_) => now.retain(|it| *it != thing),
                }
                second += random.i64(0..2);
                let edit = Turn {
                    at: Timestamp::from_second(second).unwrap(),
                    actor: Actor::unknown(),
                    to,
                };
                edits.extend((random.u8(..5) > 0).then_some(edit));
            }
            let course = Course::replayed(now.clone(), edits);
            let mut last = course.now().clone();
            last.sort_unstable();
            now.sort_unstable();
            assert_eq!(last, now, "seed {seed}");
            assert!(course.turns.is_sorted_by(|a, b| a.at < b.at), "seed {seed}");
        }
    }
}
