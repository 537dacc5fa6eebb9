//! A made-up team's sprints and working days, and the items that it is given.

use jiff::civil::Date;
use jiff::{Timestamp, ToSpan};
use scrumline_core::{Calendar, Key, ProjectKey, Sprint, SprintId, SprintState};

use super::story::Story;

pub(super) const CLOSED_SPRINTS: i64 = 8;

pub(super) const SPRINT_DAYS: i64 = 10;

/// How many working days ago the running sprint began.
pub(super) const DAYS_INTO_SPRINT: i64 = 6;

pub(super) const RUNNING: SprintId = SprintId(CLOSED_SPRINTS + 1);

/// Times are given in working days before now, so that the demo reads the same on any day of the week.
pub(super) struct Team {
    pub project: ProjectKey,
    /// Who writes its items.
    pub lead: &'static str,
    pub calendar: Calendar,
    pub now: Timestamp,
    pub stories: Vec<Story>,
}

impl Team {
    /// Adds an item and returns it, to be told what happened to it.
    pub fn add(&mut self, item_type: &str, title: &str, created: Timestamp) -> &mut Story {
        let key = Key::new(&self.project, self.stories.len() as u32 + 1);
        self.stories
            .push_mut(Story::new(key, item_type, title, created, self.lead))
    }

    pub fn story(&mut self, key: &Key) -> &mut Story {
        &mut self.stories[key.number() as usize - 1]
    }

    /// The working day that is `days` working days before today; negative days are to come.
    pub fn day(&self, days: i64) -> Date {
        let calendar =
            self.calendar
                .date(self.now)
                .series(if days < 0 { 1.day() } else { -1.day() });
        let mut working = calendar
            .skip(usize::from(days != 0))
            .filter(|day| self.calendar.is_working_day(*day));
        working
            .nth((days.unsigned_abs() as usize).saturating_sub(1))
            .expect("working days go on")
    }

    /// At this hour of a [`day`](Self::day).
    pub fn at(&self, days: i64, hour: i64) -> Timestamp {
        self.calendar.start_of(self.day(days)) + hour.hours()
    }

    /// The latest time that is `hours` of working time before now.
    pub fn hours_ago(&self, hours: i64) -> Timestamp {
        let mut earlier = self.now.series(-1.hour());
        earlier
            .find(|time| self.calendar.working_time(*time, self.now).hours() >= hours)
            .expect("time goes back")
    }

    /// How many working days ago a sprint began.
    pub fn first_day(&self, sprint: SprintId) -> i64 {
        DAYS_INTO_SPRINT + (RUNNING.0 - sprint.0) * SPRINT_DAYS
    }

    /// The closed ones, the running one with its `goal`, and the next. Each is called `name` and a number.
    pub fn sprints(&self, name: &str, goal: &str) -> Vec<Sprint> {
        (1..=RUNNING.0 + 1)
            .map(|number| self.sprint(SprintId(number), name, goal))
            .collect()
    }

    fn sprint(&self, id: SprintId, name: &str, goal: &str) -> Sprint {
        let planned = Sprint::future(id, format!("{name} {id}"));
        if id > RUNNING {
            return planned;
        }
        let start = self.at(self.first_day(id), 9);
        let end = self.at(self.first_day(id) - SPRINT_DAYS + 1, 17);
        let running = Sprint {
            state: SprintState::Active,
            start: Some(start),
            end: Some(end),
            ..planned
        };
        if id == RUNNING {
            Sprint {
                goal: Some(goal.to_owned()),
                ..running
            }
        } else {
            Sprint {
                state: SprintState::Closed,
                closed: Some(end),
                ..running
            }
        }
    }
}
