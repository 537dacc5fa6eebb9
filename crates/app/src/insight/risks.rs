//! What needs attention: the risks, and what changed.

use scrumline_api::insight::{GetChanges, GetRisks, Risks};
use scrumline_core::insight::{self, Changes};
use scrumline_core::{Result, standup};
use scrumline_store::gather;

use super::since::parse_since;
use crate::gate::{Admitted, Entry, Handler};

pub(super) const TOOLS: &[Entry] = &[Entry::of::<GetRisks>(), Entry::of::<GetChanges>()];

const DEFAULT_LIMIT: usize = 10;

impl Handler for GetRisks {
    fn run(self, session: &mut Admitted) -> Result<Self::Output> {
        session.insight(self.at, |loader, context| {
            let mut risks = insight::risks(&loader.present()?.snapshot()?, context.norms);
            let total = risks.len();
            risks.truncate(self.limit.unwrap_or(DEFAULT_LIMIT));
            Ok(Risks { risks, total })
        })
    }
}

impl Handler for GetChanges {
    fn run(self, session: &mut Admitted) -> Result<Self::Output> {
        let audience = session.audience;
        let project = session.project()?.key;
        let may_read = session.store.read(|tx| audience.may_read(tx, &project))?;
        session.insight(None, |loader, context| {
            let since = match &self.since {
                Some(given) => parse_since(given, context.at, context.norms.calendar)?,
                None => standup::start_of_previous_working_day(context.norms.calendar, context.at),
            };
            let loader = loader.changed_since(since)?;
            let mut comments = gather::comments(
                loader.tx,
                &loader.keys(|item| item.updated > since),
                since,
                context.at,
            )?;
            comments.retain(|(_, comment)| may_read(comment));
            let mut changes = Changes::of(&loader.snapshot()?, &comments, since, context.norms);
            changes.limit(self.limit.unwrap_or(DEFAULT_LIMIT));
            Ok(changes)
        })
    }
}
