//! Snoozing an item.

use scrumline_api::standup::{CancelSnooze, ListSnoozes, SnoozeItem, SnoozeList};
use scrumline_core::snooze::Snooze;
use scrumline_core::{Code, Error, Result};
use scrumline_store::{items, snoozes};

use super::days;
use crate::backlog::{self, input};
use crate::gate::{Admitted, Entry, Handler};

pub(super) const TOOLS: &[Entry] = &[
    Entry::of::<SnoozeItem>(),
    Entry::of::<CancelSnooze>(),
    Entry::of::<ListSnoozes>(),
];

const LONGEST_NOTE: usize = 500;

impl Handler for SnoozeItem {
    fn run(self, session: &mut Admitted) -> Result<Snooze> {
        let note = self.note.filter(|note| !note.trim().is_empty());
        let snooze = Snooze {
            key: self.key,
            until: days::last_day(&self.until, days::today(session))?,
            note: note
                .map(|note| input::line("A note", &note, LONGEST_NOTE))
                .transpose()?,
            by: session.caller.actor.clone(),
            at: session.now(),
        };
        session.store.write(|tx| {
            if backlog::item(tx, &snooze.key)?.category().is_finished() {
                return Err(Error::refused(
                    Code::Finished,
                    format!(
                        "{} is finished, so the standup asks nothing about it",
                        snooze.key
                    ),
                )
                .hint(
                    "Check the key; if it was reopened at its source, run `scrumline sync` first",
                ));
            }
            snoozes::put(tx, &snooze)
        })?;
        Ok(snooze)
    }
}

impl Handler for CancelSnooze {
    fn run(self, session: &mut Admitted) -> Result<SnoozeList> {
        let today = days::today(session);
        session.store.write(|tx| {
            backlog::item(tx, &self.key)?;
            let cancelled = snoozes::get(tx, &self.key)?.filter(|snooze| snooze.until >= today);
            if cancelled.is_some() {
                snoozes::remove(tx, &self.key)?;
            }
            Ok(SnoozeList {
                snoozes: Vec::from_iter(cancelled),
            })
        })
    }
}

impl Handler for ListSnoozes {
    fn run(self, session: &mut Admitted) -> Result<SnoozeList> {
        let today = days::today(session);
        let project = session.project.clone();
        session.store.read(|tx| {
            let mut listed = Vec::new();
            for snooze in snoozes::since(tx, today)? {
                let is_wanted = project
                    .as_ref()
                    .is_none_or(|project| snooze.key.is_in(project));
                if is_wanted
                    && items::get(tx, &snooze.key)?.is_some_and(|item| item.category().is_open())
                {
                    listed.push(snooze);
                }
            }
            Ok(SnoozeList { snoozes: listed })
        })
    }
}
