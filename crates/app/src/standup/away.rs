//! Saying who is away.

use scrumline_api::standup::{AbsenceList, CancelAway, ListAway, SetAway};
use scrumline_core::Result;
use scrumline_core::absence::{Absence, Absences};
use scrumline_store::absences;

use super::{days, person};
use crate::gate::{Admitted, Entry, Handler};

pub(super) const TOOLS: &[Entry] = &[
    Entry::of::<SetAway>(),
    Entry::of::<CancelAway>(),
    Entry::of::<ListAway>(),
];

impl Handler for SetAway {
    fn run(self, session: &mut Admitted) -> Result<Absence> {
        let from = match &self.from {
            Some(given) => days::day(given)?,
            None => days::today(session),
        };
        let absence = Absence {
            until: days::last_day(&self.until, from)?,
            person: person::named(session, &self.name)?,
            from,
        };
        session.store.write(|tx| {
            let Absences(known) = absences::since(tx, from)?;
            let mut stored = absence.clone();
            for old in known.iter().filter(|old| old.overlaps(&absence)) {
                absences::remove(tx, old)?;
                // Only the end was given, so one that is under way keeps its beginning.
                if self.from.is_none() {
                    stored.from = stored.from.min(old.from);
                }
            }
            absences::add(tx, &stored).map(|()| stored)
        })
    }
}

impl Handler for CancelAway {
    fn run(self, session: &mut Admitted) -> Result<AbsenceList> {
        let today = days::today(session);
        let only = self.from.as_deref().map(days::day).transpose()?;
        let person = person::named(session, &self.name)?;
        session.store.write(|tx| {
            let Absences(mut cancelled) = absences::since(tx, only.unwrap_or(today))?;
            cancelled.retain(|absence| {
                absence.is_of(&person) && only.is_none_or(|day| absence.covers(day))
            });
            for absence in &cancelled {
                absences::remove(tx, absence)?;
                // Someone who is back early was still away until now.
                if let Some(until) = absence
                    .days()
                    .take_while(|day| *day < today)
                    .last()
                    .filter(|_| only.is_none())
                {
                    absences::add(
                        tx,
                        &Absence {
                            until,
                            ..absence.clone()
                        },
                    )?;
                }
            }
            Ok(AbsenceList {
                absences: cancelled,
            })
        })
    }
}

impl Handler for ListAway {
    fn run(self, session: &mut Admitted) -> Result<AbsenceList> {
        let today = days::today(session);
        let Absences(mut absences) = session.store.read(|tx| absences::since(tx, today))?;
        let hidden = person::out_of_sight(session)?;
        absences.retain(|absence| !hidden.iter().any(|it| absence.is_of(it)));
        if let Some(name) = &self.name {
            let person = person::named(session, name)?;
            absences.retain(|absence| absence.is_of(&person));
        }
        Ok(AbsenceList { absences })
    }
}
