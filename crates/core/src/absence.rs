//! Who is away, and when.

use jiff::civil::Date;
use jiff::{Timestamp, ToSpan};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Actor, Calendar, WorkingTime};

/// Some whole days on which one person does not work.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Absence {
    pub person: Actor,
    /// The first day away.
    #[schemars(with = "crate::schema::Day")]
    pub from: Date,
    /// The last day away.
    #[schemars(with = "crate::schema::Day")]
    pub until: Date,
}

/// Everyone's, in order of their first days. One person's never overlap.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Absences(pub Vec<Absence>);

impl Absence {
    pub fn is_of(&self, actor: &Actor) -> bool {
        self.person.is_same_person(actor)
    }

    pub fn covers(&self, day: Date) -> bool {
        (self.from..=self.until).contains(&day)
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.is_of(&other.person) && self.from <= other.until && other.from <= self.until
    }

    /// Working days or not.
    pub fn days(&self) -> impl Iterator<Item = Date> {
        self.from
            .series(1.day())
            .take_while(|day| *day <= self.until)
    }
}

impl Absences {
    pub fn of(&self, actor: &Actor) -> impl Iterator<Item = &Absence> {
        self.0.iter().filter(|absence| absence.is_of(actor))
    }

    /// The one that keeps `actor` from work on that day.
    pub fn on(&self, actor: &Actor, day: Date) -> Option<&Absence> {
        self.of(actor).find(|absence| absence.covers(day))
    }

    /// The days on which `actor` works: the team's, without those away.
    pub fn calendar_of(&self, actor: &Actor, team: &Calendar) -> Calendar {
        team.without(self.of(actor).flat_map(Absence::days))
    }

    /// Working time on the days that `actor` was not away. With no actor, it is the team's.
    pub fn time_at_work(
        &self,
        actor: Option<&Actor>,
        team: &Calendar,
        from: Timestamp,
        to: Timestamp,
    ) -> WorkingTime {
        match actor.filter(|actor| self.of(actor).next().is_some()) {
            Some(actor) => self.calendar_of(actor, team).working_time(from, to),
            None => team.working_time(from, to),
        }
    }
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;
    use jiff::tz::TimeZone;

    use super::*;

    fn with_account(name: &str, account: &str) -> Actor {
        Actor {
            account: Some(account.to_owned()),
            ..Actor::person(name)
        }
    }

    #[test]
    fn days_away_are_no_working_days_for_that_person_alone() {
        let absences = Absences(vec![Absence {
            person: with_account("ana", "1"),
            from: date(2027, 1, 7),
            until: date(2027, 1, 11),
        }]);
        let team = Calendar::new(TimeZone::UTC, &[], &[date(2027, 1, 8)]);
        let days = |actor| {
            absences
                .calendar_of(&actor, &team)
                .working_days(date(2027, 1, 4), date(2027, 1, 16))
        };
        assert_eq!(days(with_account("Ana Silva", "1")), 7);
        assert_eq!(days(Actor::person("Ana")), 7);
        assert_eq!(days(with_account("ana", "2")), 9);
    }
}
