//! What needs attention: the risks, and what changed.

use scrumline_api::insight::{GetChanges, GetRisks, Risks};
use scrumline_core::insight::{self, Changes};
use scrumline_core::{Result, standup};
use scrumline_store::gather;

use super::answer::Share;
use super::since::parse_since;
use crate::gate::{Admitted, Entry, Handler};

pub(super) const TOOLS: &[Entry] = &[Entry::of::<GetRisks>(), Entry::of::<GetChanges>()];

const DEFAULT_LIMIT: usize = 10;

impl Handler for GetRisks {
    fn run(self, session: &mut Admitted) -> Result<Self::Output> {
        let teams = session.teams()?;
        let insight = session.insight_of_each(&teams, self.at, |loader, context| {
            Ok(insight::risks(
                &loader.present()?.snapshot()?,
                context.norms,
            ))
        })?;
        Ok(insight.map(|shares| {
            let mut risks = Vec::new();
            for Share { team, mut answer } in shares {
                for risk in &mut answer {
                    risk.item.team.clone_from(&team);
                }
                risks.extend(answer);
            }
            risks.sort_by(|a, b| (b.likelihood * b.impact).total_cmp(&(a.likelihood * a.impact)));
            let total = risks.len();
            risks.truncate(self.limit.unwrap_or(DEFAULT_LIMIT));
            Risks { risks, total }
        }))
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
