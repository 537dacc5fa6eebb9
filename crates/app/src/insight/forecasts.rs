//! How sprints and other work will end, and how far to trust that.

use jiff::Timestamp;
use scrumline_api::insight::{Forecasts, GetForecast, RunBacktest};
use scrumline_core::insight::{Backtest, Finish, Forecaster};
use scrumline_core::{Code, Error, Key, Result, SprintState};

use super::context::Context;
use super::load::Loader;
use super::releases;
use crate::gate::{Admitted, Entry, Handler};

pub(super) const TOOLS: &[Entry] = &[Entry::of::<GetForecast>(), Entry::of::<RunBacktest>()];

impl Handler for RunBacktest {
    fn run(self, session: &mut Admitted) -> Result<Self::Output> {
        let checkpoint = self.checkpoint.unwrap_or(50);
        if checkpoint > 100 {
            return Err(Error::invalid(
                Code::BadCheckpoint,
                format!("A sprint has no {checkpoint}% point"),
            )
            .hint("Give a percentage from 0 to 100"));
        }
        session.insight(None, |loader, context| {
            let snapshot = loader.sprints_since(Timestamp::MIN)?.snapshot()?;
            Ok(Backtest::run(
                &Forecaster::new(&snapshot, context.norms.calendar),
                &snapshot.sprints,
                checkpoint,
            ))
        })
    }
}

impl Handler for GetForecast {
    fn run(self, session: &mut Admitted) -> Result<Self::Output> {
        session.insight(self.at, |loader, context| {
            let finish = match (&self.epic, &self.release, self.backlog) {
                (None, None, false) => return of_sprints(loader, context),
                (None, None, true) => of_backlog(loader, context)?,
                (Some(key), None, false) => of_epic(key, loader, context)?,
                (None, Some(name), false) => {
                    releases::readiness(name, None, loader, context)?.forecast
                }
                _ => {
                    return Err(Error::invalid(
                        Code::BadArguments,
                        "A forecast is of one thing at a time",
                    )
                    .hint("Give only one of epic, release and backlog"));
                }
            };
            Ok(Forecasts {
                finish: Some(finish),
                ..Forecasts::default()
            })
        })
    }
}

fn of_sprints(loader: Loader, context: &Context) -> Result<Forecasts> {
    let running = || {
        loader
            .sprints
            .iter()
            .filter(|sprint| sprint.state == SprintState::Active)
    };
    let mut forecasts = Forecasts::default();
    if running().all(|sprint| sprint.start.and(sprint.end).is_none()) {
        forecasts.skipped = running().map(|sprint| sprint.name.clone()).collect();
        return Ok(Forecasts {
            finish: Some(of_backlog(loader, context)?),
            ..forecasts
        });
    }
    let snapshot = loader.sprints_since(context.at)?.snapshot()?;
    let forecaster = Forecaster::new(&snapshot, context.norms.calendar);
    for sprint in snapshot.running_sprints() {
        match forecaster.forecast(sprint, context.at) {
            Some(forecast) => forecasts.sprints.push(forecast),
            None => forecasts.skipped.push(sprint.name.clone()),
        }
    }
    Ok(forecasts)
}

fn of_backlog(loader: Loader, context: &Context) -> Result<Finish> {
    let name = format!("{} backlog", context.project.key);
    Ok(Finish::of_backlog(
        &name,
        &loader.backlog()?.snapshot()?,
        context.norms.calendar,
    ))
}

fn of_epic(key: &Key, loader: Loader, context: &Context) -> Result<Finish> {
    let snapshot = loader
        .with_descendants(std::slice::from_ref(key))?
        .backlog()?
        .snapshot()?;
    let epic = snapshot.get(key).ok_or_else(|| {
        Error::invalid(
            Code::NotFound,
            format!("There is no item {key} in {}", context.project.key),
        )
        .hint("Find it with `scrumline list --type Epic`")
    })?;
    let finish = Finish::of_epic(&epic.item, &snapshot, context.norms.calendar);
    if finish.remaining == 0 && finish.done.unwrap_or(0) == 0 {
        return Err(Error::invalid(
            Code::NothingToForecast,
            format!("{key} has no stories, tasks or bugs under it"),
        )
        .hint("Name an Epic or a Feature: `scrumline list --type Epic`"));
    }
    Ok(finish)
}
