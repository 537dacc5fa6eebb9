//! A card's fields. GitHub keeps only each one's present value and when that was set.

use jiff::Timestamp;
use jiff::civil::Date;
use scrumline_core::{Actor, Change, History, Points, Priority, Sprint, SprintId};

use super::context::Context;
use super::course::Course;
use crate::documents::Part;
use crate::fetch::Read;
use crate::layout::Layout;
use crate::notes::Departure;
use crate::sprints::id_of;
use crate::wire::{Field, FieldValue};

pub(super) struct Planning<'a> {
    pub context: &'a Context<'a>,
    pub layout: &'a Layout,
    pub read: &'a Read,
    pub held: Option<&'a History>,
    pub departure: Option<Departure>,
    /// It was already off the board when it was last read.
    pub had_left: bool,
}

impl Planning<'_> {
    pub fn sprints(&self) -> Course<Vec<SprintId>> {
        let mut course = self.held.map_or_else(
            || Course::new(Vec::new()),
            |held| {
                Course::held(held, &held.item.sprints, |change| match change {
                    Change::Sprints { from, to } => Some((from, to)),
                    _ => None,
                })
            },
        );
        let Some(departure) = self.departure else {
            return self.with_present_sprint(course);
        };
        if self.read.card.is_some() && (!self.had_left || self.held.is_none()) {
            course = self.with_present_sprint(course);
        }
        if !departure.is_history {
            self.join(&mut course, None, departure.at);
        }
        course
    }

    fn with_present_sprint(&self, mut course: Course<Vec<SprintId>>) -> Course<Vec<SprintId>> {
        let joined = self.present_sprint();
        let mut at = self.time_of(&self.layout.iteration);
        match (joined, self.held) {
            (Some(joined), Some(held))
                if course.now().contains(&joined.id) && at <= held.item.updated =>
            {
                // Work that is carried over stays listed in the earlier sprint, but not in a later one.
                let is_no_later =
                    |id: &SprintId| self.sprint(*id).is_none_or(|it| it.start <= joined.start);
                if course.now().iter().all(is_no_later) {
                    return course;
                }
            }
            // A card that is restored has its old values, with their old stamps.
            (Some(_), Some(_)) if self.had_left => at = at.max(self.time_of_card()),
            // It was there when we last looked, so it was cleared later, whatever the stamp says.
            (None, Some(held)) if at <= held.item.updated || self.read.card.is_none() => {
                at = self.context.now
            }
            (Some(joined), None) if joined.end.is_some_and(|end| at > end) => {
                at = joined.start.unwrap_or(at)
            }
            _ => {}
        }
        self.join(&mut course, joined, at);
        course
    }

    /// With `None`, it only leaves the sprints that it is in.
    fn join(&self, course: &mut Course<Vec<SprintId>>, joined: Option<&Sprint>, at: Timestamp) {
        let had = course.now().iter().filter_map(|id| self.sprint(*id));
        let (kept, left): (Vec<&Sprint>, Vec<_>) =
            had.partition(|it| self.stays_listed(it, joined, at));
        let mut ids = Vec::from_iter(kept.into_iter().chain(joined).map(|it| it.id));
        ids.sort_unstable();
        ids.dedup();
        course.turn(
            self.backdated(at, left.into_iter().chain(joined)),
            Actor::unknown(),
            ids,
        );
    }

    pub fn points(&self) -> Course<Option<Points>> {
        let points = self
            .value_of(&self.layout.points)
            .and_then(|it| it.number?.try_into().ok());
        let held = self.held.map(|held| {
            Course::held(held, &held.item.points, |change| match change {
                Change::Points { from, to } => Some((from, to)),
                _ => None,
            })
        });
        let at = self.time_of(&self.layout.points);
        self.followed(held, points, at, self.backdated(at, self.present_sprint()))
    }

    pub fn due(&self) -> Course<Option<Date>> {
        let date = self
            .value_of(&self.layout.due)
            .and_then(|it| it.date.as_ref()?.get(..10)?.parse().ok());
        let held = self.held.map(|held| {
            Course::held(held, &held.item.due, |change| match change {
                Change::Due { from, to } => Some((from, to)),
                _ => None,
            })
        });
        let at = self.time_of(&self.layout.due);
        self.followed(held, date, at, at)
    }

    /// `None` where the card has none, which leaves it to the labels.
    pub fn priority(&self) -> Option<Course<Option<Priority>>> {
        let name = self
            .value_of(&self.layout.priority)
            .and_then(|it| it.name.as_ref());
        let held = self.held.map(|held| {
            Course::held(held, &held.item.priority, |change| match change {
                Change::Priority { from, to } => Some((from, to)),
                _ => None,
            })
        });
        let at = self.time_of(&self.layout.priority);
        Some(self.followed(held, name.map(Priority::named), at, at))
            .filter(|it| name.is_some() || (self.is_unsure() && it.now().is_some()))
    }

    /// A value that was set before we first looked is taken to have been there all along.
    fn followed<T: Clone + PartialEq>(
        &self,
        held: Option<Course<Option<T>>>,
        value: Option<T>,
        set_at: Timestamp,
        counts_from: Timestamp,
    ) -> Course<Option<T>> {
        let is_old = self.held.is_some_and(|held| set_at < held.item.updated);
        match held {
            Some(course) if value.is_none() && self.is_unsure() => course,
            Some(mut course) if !(is_old && course.first.is_none() && course.turns.is_empty()) => {
                course.turn(counts_from, Actor::unknown(), value);
                course
            }
            _ => Course::new(value),
        }
    }

    /// A value may be missing only because GitHub failed on it, or because it went with the card.
    fn is_unsure(&self) -> bool {
        self.read.erred.contains(&Part::IssueFields)
            || (self.departure.is_some() && self.read.card.is_none())
    }

    /// Nobody closes an iteration, so teams move what is left of it on its last working day.
    fn stays_listed(&self, sprint: &Sprint, joined: Option<&Sprint>, at: Timestamp) -> bool {
        let calendar = self.context.calendar;
        let Some(end) = sprint.end else { return false };
        let is_last_day = calendar.working_days_after(calendar.date(at), calendar.date(end)) == 0;
        end <= at || (is_last_day && joined.is_some_and(|it| it.start > sprint.start))
    }

    /// Nobody starts one either, so what is planned on its first working day counts from its start.
    fn backdated<'s>(
        &self,
        at: Timestamp,
        sprints: impl IntoIterator<Item = &'s Sprint>,
    ) -> Timestamp {
        let calendar = self.context.calendar;
        let mut starts = sprints.into_iter().filter_map(|sprint| sprint.start);
        starts
            .find(|start| {
                *start <= at && calendar.working_days(calendar.date(*start), calendar.date(at)) == 0
            })
            .unwrap_or(at)
    }

    fn present_sprint(&self) -> Option<&Sprint> {
        self.sprint(id_of(
            self.layout,
            self.layout.iteration_of(self.read.card.as_ref()?)?,
        ))
    }

    fn sprint(&self, id: SprintId) -> Option<&Sprint> {
        self.context.sprints.iter().find(|sprint| sprint.id == id)
    }

    fn value_of(&self, field: &Option<Field>) -> Option<&FieldValue> {
        self.read.card.as_ref()?.value_of(&field.as_ref()?.id)
    }

    fn time_of_card(&self) -> Timestamp {
        let card = self.read.card.as_ref();
        card.map_or(self.context.now, |card| card.times.updated_at)
    }

    /// When a field was last changed or, where GitHub does not say, the latest that it can have been.
    fn time_of(&self, field: &Option<Field>) -> Timestamp {
        let of_card = self.time_of_card();
        match self.value_of(field) {
            Some(value) => value
                .updated_at
                .unwrap_or(of_card.max(self.read.issue.updated_at)),
            None => of_card,
        }
    }
}
