//! What needs attention: the risks, and what changed.

use scrumline_api::insight::{GetChanges, GetRisks, Risks};
use scrumline_core::insight::{self, Changes};
use scrumline_core::team::Topic;
use scrumline_core::{Code, Error, Result, standup};
use scrumline_store::gather;

use super::answer::Share;
use super::since::{parse_since, parse_until};
use super::unowned;
use crate::gate::{Admitted, Entry, Handler};

pub(super) const TOOLS: &[Entry] = &[Entry::of::<GetRisks>(), Entry::of::<GetChanges>()];

const DEFAULT_LIMIT: usize = 10;

impl Handler for GetRisks {
    fn run(self, session: &mut Admitted) -> Result<Self::Output> {
        let teams = session.teams_called(self.team.as_deref())?;
        let insight = session.insight_of_each(&teams, self.at, |loader, context| {
            context.topic.set(Topic::Present);
            Ok(insight::risks(
                &loader.present()?.snapshot()?,
                context.norms,
            ))
        })?;
        let of_no_team = unowned::risks(session, &insight)?;
        Ok(insight.map(|shares| {
            let each = shares.into_iter().map(Share::into_pair);
            let mut risks = insight::risks_of_teams(each.chain([(None, of_no_team)]));
            let total = risks.len();
            risks.truncate(self.limit.unwrap_or(DEFAULT_LIMIT));
            Risks { risks, total }
        }))
    }
}

impl Handler for GetChanges {
    fn run(self, session: &mut Admitted) -> Result<Self::Output> {
        let audience = session.audience;
        let teams = session.teams_called(self.team.as_deref())?;
        let now = session.now();
        let until = self
            .until
            .as_deref()
            .filter(|given| !given.trim().is_empty());
        let until = until
            .map(|given| parse_until(given, now, &teams[0].calendar))
            .transpose()?;
        let insight = session.insight_of_each(&teams, until.flatten(), |loader, context| {
            context.topic.set(Topic::Present);
            let since = match &self.since {
                Some(given) => parse_since(given, now, context.norms.calendar)?,
                None => standup::start_of_previous_working_day(context.norms.calendar, context.at),
            };
            if since > context.at {
                return Err(Error::invalid(
                    Code::BadSince,
                    "The period would end before it begins",
                )
                .hint("Give an earlier start, or a later end"));
            }
            let loader = loader.changed_since(since)?;
            let mut comments = Vec::new();
            for project in context.directory.projects_of(context.team) {
                let may_read = audience.may_read(loader.tx, &project)?;
                let keys = loader.keys(|item| item.updated > since && item.key.is_in(&project));
                let found = gather::comments(loader.tx, &keys, since, context.at)?;
                comments.extend(found.into_iter().filter(|(_, comment)| may_read(comment)));
            }
            Ok(Changes::of(
                &loader.snapshot()?,
                &comments,
                since,
                context.norms,
            ))
        })?;
        Ok(insight.map(|shares| {
            let mut changes = Changes::of_teams(shares.into_iter().map(Share::into_pair));
            changes.limit(self.limit.unwrap_or(DEFAULT_LIMIT));
            changes
        }))
    }
}
