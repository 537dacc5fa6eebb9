//! Items with their dates, for a spreadsheet.

use std::collections::HashMap;

use scrumline_api::backlog::{DatedItem, DatedListing, ItemView, ListDatedItems};
use scrumline_core::Result;
use scrumline_store::{item_times, projects};

use crate::gate::{Admitted, Entry, Handler};

pub(super) const TOOLS: &[Entry] = &[Entry::of::<ListDatedItems>()];

impl Handler for ListDatedItems {
    fn run(self, session: &mut Admitted) -> Result<DatedListing> {
        let items = session.call(self.list)?.items;
        let team = session.team.is_some().then(|| session.team()).transpose()?;
        session.read(|tx, workspace| {
            let times = item_times::of(
                tx,
                &Vec::from_iter(items.iter().map(|item| item.key.clone())),
            )?;
            let calendars: HashMap<_, _> = projects::all(tx)?
                .into_iter()
                .map(|it| (it.key.clone(), workspace.calendar(&it)))
                .collect();
            let dated = |item: ItemView| {
                let calendar = team
                    .as_ref()
                    .map(|team| &team.calendar)
                    .or(calendars.get(&item.key.project()))?;
                let times = times.get(&item.key)?;
                Some(DatedItem {
                    created: calendar.date(times.created),
                    updated: calendar.date(times.updated),
                    started: times.started.map(|time| calendar.date(time)),
                    finished: times.finished.map(|time| calendar.date(time)),
                    item,
                })
            };
            Ok(DatedListing {
                items: items.into_iter().filter_map(dated).collect(),
            })
        })
    }
}
