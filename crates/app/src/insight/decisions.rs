//! What to commit, and what to cut.

use scrumline_api::insight::{GetCapacity, GetCut};
use scrumline_core::insight::{Capacity, Cut, Forecaster, next_sprint};
use scrumline_core::team::Topic;
use scrumline_core::{Code, Error, Result, Snapshot, Sprint};

use super::context::Context;
use super::load::Loader;
use super::releases;
use crate::gate::{Admitted, Entry, Handler};

pub(super) const TOOLS: &[Entry] = &[Entry::of::<GetCapacity>(), Entry::of::<GetCut>()];

impl Handler for GetCapacity {
    fn run(self, session: &mut Admitted) -> Result<Self::Output> {
        let teams = session.teams()?;
        let team = session.team_with_sprint(teams, self.sprint.as_deref())?;
        session.insight_across(&[team], None, |loader, context| {
            context.topic.set(Topic::Present);
            let sprint = match &self.sprint {
                Some(name) => Some(loader.unclosed_sprint(name)?),
                None => next_sprint(&loader.sprints).cloned(),
            };
            let sprint = sprint.as_ref();
            let loader = loader.members(sprint, context.at)?;
            let snapshot = loader.for_judging(sprint.map(|it| it.id))?.snapshot()?;
            Ok(Capacity::of(
                sprint,
                &snapshot,
                &snapshot.absences,
                context.norms.calendar,
            ))
        })
    }
}

impl Handler for GetCut {
    fn run(self, session: &mut Admitted) -> Result<Self::Output> {
        let teams = session.teams()?;
        let teams = match &self.release {
            Some(name) => session.teams_with_release(teams, name)?,
            None => vec![session.team_with_sprint(teams, self.sprint.as_deref())?],
        };
        session.insight_across(&teams, None, |loader, context| {
            match (&self.sprint, &self.release, self.date) {
                (sprint, None, None) => of_sprint(sprint.as_deref(), loader, context),
                (None, Some(name), date) => {
                    let (release, snapshot) = releases::read(name, date, loader, context)?;
                    Ok(Cut::of_release(&release, &snapshot, context.norms))
                }
                _ => Err(Error::invalid(
                    Code::BadArguments,
                    "A cut is of one sprint or one release",
                )
                .hint("Give either sprint or release, and a date only with release")),
            }
        })
    }
}

fn of_sprint(name: Option<&str>, loader: Loader, context: &Context) -> Result<Cut> {
    let named = name.map(|name| loader.unclosed_sprint(name)).transpose()?;
    let to_come = named.clone().or(next_sprint(&loader.sprints).cloned());
    let mut loader = loader.for_judging(to_come.as_ref().map(|sprint| sprint.id))?;
    if let Some(sprint) = &to_come {
        loader = loader.sprint(sprint.id)?;
    }
    let loader = loader.present()?.sub_tasks()?;
    let snapshot = loader.members(to_come.as_ref(), context.at)?.snapshot()?;
    let sprint = named
        .as_ref()
        .or_else(|| least_likely(&snapshot, context))
        .or(to_come.as_ref())
        .ok_or_else(|| {
            Error::invalid(Code::NothingToForecast, "No sprint is running or planned")
                .hint("Cut a release with `scrumline cut --release NAME`")
        })?;
    Ok(Cut::of_sprint(sprint, &snapshot, context.norms))
}

/// Of the running sprints. One with no forecast comes last.
fn least_likely<'a>(snapshot: &'a Snapshot, context: &Context) -> Option<&'a Sprint> {
    let forecaster = Forecaster::new(snapshot, context.norms.calendar);
    let chance = |sprint| {
        forecaster
            .forecast(sprint, snapshot.at)
            .map_or(1.0, |it| it.probability)
    };
    snapshot
        .running_sprints()
        .min_by(|a, b| chance(a).total_cmp(&chance(b)))
}
