//! How sprints and other work will end, and how far to trust that.

use std::collections::BTreeSet;

use jiff::Timestamp;
use scrumline_api::insight::{Forecasts, GetForecast, Insight, RunBacktest};
use scrumline_core::insight::{Backtest, DatesTried, Finish, Forecaster, Readiness};
use scrumline_core::team::Team;
use scrumline_core::{Code, Error, Key, Result, Snapshot, Sprint, SprintState, text};
use scrumline_store::gather::Part;

use super::answer::Share;
use super::context::Context;
use super::load::Loader;
use super::releases;
use crate::gate::{Admitted, Entry, Handler};
use crate::session::Session;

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
        let teams = session.teams()?;
        let insight = session.insight_of_each(&teams, None, |mut loader, context| {
            loader.read_short_histories(&[Part::FinishedAfter(Timestamp::UNIX_EPOCH)])?;
            let snapshot = loader.sprints_since(Timestamp::MIN)?.snapshot()?;
            let calendar = context.norms.calendar;
            let forecaster = Forecaster::new(&snapshot, calendar);
            Ok(Backtest {
                finish_dates: DatesTried::all(&snapshot, calendar),
                ..Backtest::run(&forecaster, &snapshot.sprints, checkpoint)
            })
        })?;
        Ok(insight
            .map(|shares| Backtest::of_teams(shares.into_iter().map(Share::into_pair), checkpoint)))
    }
}

impl Handler for GetForecast {
    fn run(self, session: &mut Admitted) -> Result<Self::Output> {
        let teams = session.teams_called(self.team.as_deref())?;
        let is_of_backlog = self.backlog || self.by.is_some();
        let insight = match (&self.sprint, &self.epic, &self.release) {
            (_, None, None) if !is_of_backlog => {
                return of_each_teams_sprints(&self, teams, session);
            }
            (None, None, None) => of_all_backlogs(&self, &teams, session)?,
            (None, Some(key), None) if !self.backlog => {
                let teams = session.teams_that(teams, |tx, directory, team| {
                    directory.work(tx, team)?.includes(tx, key)
                })?;
                // Other teams that have some of it are found through the Epic.
                session.insight_across(&teams[..1], self.at, |loader, context| {
                    of_epic(key, &self, loader, context)
                })?
            }
            (None, None, Some(name)) if !self.backlog => {
                let teams = session.teams_with_release(teams, name)?;
                session.insight_across(&teams, self.at, |loader, context| {
                    of_release(name, &self, loader, context)
                })?
            }
            _ => {
                return Err(Error::invalid(
                    Code::BadArguments,
                    "A forecast is of one thing at a time",
                )
                .hint(
                    "Give only one of sprint, epic, release and backlog, and no date with a sprint",
                ));
            }
        };
        Ok(insight.map(|finish| Forecasts {
            finish: Some(finish),
            without: self.without.clone(),
            ..Forecasts::default()
        }))
    }
}

fn of_each_teams_sprints(
    asked: &GetForecast,
    mut teams: Vec<Team>,
    session: &mut Session,
) -> Result<Insight<Forecasts>> {
    if asked.sprint.is_some() || !asked.without.is_empty() {
        teams = vec![session.team_with_sprint(teams, asked.sprint.as_deref())?];
    }
    let each = session.insight_of_each(&teams, asked.at, |loader, context| {
        of_sprints(asked, loader, context)
    })?;
    let mut insight = each.map(|shares| {
        let mut all = Forecasts {
            without: asked.without.clone(),
            ..Forecasts::default()
        };
        for Share { team, mut answer } in shares {
            answer
                .sprints
                .iter_mut()
                .for_each(|it| it.team.clone_from(&team));
            answer
                .no_forecast
                .iter_mut()
                .for_each(|it| it.team.clone_from(&team));
            all.sprints.extend(answer.sprints);
            all.no_forecast.extend(answer.no_forecast);
            all.skipped.extend(answer.skipped);
            all.backlogs.extend(answer.finish);
        }
        all
    });
    let all = &mut insight.answer;
    if teams.len() == 1 {
        all.finish = all.backlogs.pop();
    } else if all.backlogs.len() == teams.len() {
        all.backlogs.clear();
        all.finish = Some(of_all_backlogs(asked, &teams, session)?.answer);
    }
    Ok(insight)
}

fn of_all_backlogs(
    asked: &GetForecast,
    teams: &[Team],
    session: &mut Session,
) -> Result<Insight<Finish>> {
    session.insight_across(teams, asked.at, |loader, context| {
        let snapshot = loader.backlog()?.beside(teams)?.snapshot()?;
        of_backlog(asked, &snapshot, context)
    })
}

fn of_sprints(asked: &GetForecast, mut loader: Loader, context: &Context) -> Result<Forecasts> {
    let sprints: Vec<Sprint> = match &asked.sprint {
        Some(name) => vec![loader.unclosed_sprint(name)?],
        None => {
            let running = loader
                .sprints
                .iter()
                .filter(|it| it.state == SprintState::Active);
            running.cloned().collect()
        }
    };
    let needs_backlog =
        asked.sprint.is_none() && sprints.iter().all(|it| it.start.and(it.end).is_none());
    if needs_backlog {
        loader = loader.backlog()?;
    }
    let to_come = sprints.iter().find(|it| it.state == SprintState::Future);
    if to_come.is_some() {
        loader = loader.members(to_come, context.at)?;
    }
    let snapshot = loader
        .for_judging(sprints.iter().map(|it| it.id))?
        .snapshot()?;
    let calendar = context.norms.calendar;
    let forecaster = match to_come {
        Some(sprint) => Forecaster::for_sprint(sprint, &snapshot, calendar),
        None => Forecaster::new(&snapshot, calendar),
    };
    let mut forecasts = Forecasts::default();
    if needs_backlog {
        forecasts.finish = Some(of_backlog(asked, &snapshot, context)?);
    } else {
        let is_open = |key| {
            sprints
                .iter()
                .any(|it| forecaster.ledger.holds_open(it, context.at, key))
        };
        if let Some(key) = asked.without.iter().find(|key| !is_open(*key)) {
            return Err(not_to_take_out(key, "the sprint"));
        }
    }
    for sprint in &sprints {
        match forecaster.forecast_without(sprint, context.at, &asked.without) {
            Ok(forecast) => forecasts.sprints.push(forecast),
            Err(none) => {
                forecasts.skipped.push(none.name.clone());
                forecasts.no_forecast.push(none);
            }
        }
    }
    Ok(forecasts)
}

fn of_backlog(asked: &GetForecast, snapshot: &Snapshot, context: &Context) -> Result<Finish> {
    let owner = match context.teams {
        [team] if !team.is_whole_project => team.name.clone(),
        [_] => context.project.key.to_string(),
        _ => text::list(context.projects().into_iter().map(|project| &project.key)),
    };
    let name = format!("{owner} backlog");
    without(&asked.without, snapshot, |snapshot| {
        Finish::of_backlog(&name, asked.by, snapshot, context.norms.calendar)
    })
}

fn of_epic(key: &Key, asked: &GetForecast, loader: Loader, context: &Context) -> Result<Finish> {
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
    let mut epic = epic.item.clone();
    epic.due = asked.by.or(epic.due);
    let finish = without(&asked.without, &snapshot, |snapshot| {
        Finish::of_epic(&epic, snapshot, context.norms.calendar)
    })?;
    let is_empty = finish.remaining + finish.done.unwrap_or(0) == 0 && finish.undated.is_none();
    if is_empty && asked.without.is_empty() {
        return Err(Error::invalid(
            Code::NothingToForecast,
            format!("{key} has no stories, tasks or bugs under it"),
        )
        .hint("Name an Epic or a Feature: `scrumline list --type Epic`"));
    }
    Ok(finish)
}

fn of_release(
    name: &str,
    asked: &GetForecast,
    loader: Loader,
    context: &Context,
) -> Result<Finish> {
    let (release, snapshot) = releases::read(name, asked.by, loader, context)?;
    let whole = release.forecast;
    if asked.without.is_empty() {
        return Ok(whole);
    }
    let finish = without(&asked.without, &snapshot, |snapshot| {
        Readiness::of(&release.name, whole.due, snapshot, context.norms).forecast
    })?;
    Ok(Finish {
        due_from: whole.due_from,
        project_dates: whole.project_dates,
        ..finish
    })
}

/// What `finish` gives without some items, each of which must be among those that it has left.
fn without(
    keys: &[Key],
    snapshot: &Snapshot,
    finish: impl Fn(&Snapshot) -> Finish,
) -> Result<Finish> {
    let whole = finish(snapshot);
    if keys.is_empty() {
        return Ok(whole);
    }
    let rest = finish(&snapshot.clone().without(keys));
    if rest.remaining + BTreeSet::from_iter(keys).len() == whole.remaining {
        return Ok(rest);
    }
    let changes_nothing = |key: &&Key| {
        finish(&snapshot.clone().without(std::slice::from_ref(key))).remaining == whole.remaining
    };
    match keys.iter().find(changes_nothing) {
        Some(key) => Err(not_to_take_out(key, &text::quoted(&whole.name))),
        None => Ok(rest),
    }
}

fn not_to_take_out(key: &Key, place: &str) -> Error {
    Error::invalid(
        Code::NothingToForecast,
        format!("{key} is not an open story, task or bug of {place}"),
    )
    .hint("`scrumline list` shows what is open, and `scrumline cut` what could go")
}
