//! The least valuable work whose removal makes a sprint or a release likely again.

mod scope;

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::scope::Scope;
use super::ledger::{Holding, Tally};
use super::{Allowance, Call, Capacity, Finish, Forecaster, ItemSummary, Readiness};
use crate::team::Norms;
use crate::{Calendar, History, Item, Key, Level, Snapshot, Sprint, SprintState};

pub use self::scope::{Ground, Spared};

/// The confidence of the date to quote.
const LIKELY_RELEASE: f64 = 0.85;

/// Advice only: nothing has been changed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Cut {
    /// The sprint's or the release's.
    pub name: String,
    pub outcome: CutOutcome,
    /// Why no cut is named, where there is no chance to go by. In our own words, with no final full stop.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Least valuable first. Where no cut is enough, all that could go, if that helps at all.
    pub cut: Vec<ItemSummary>,
    /// That the sprint delivers, or that the release is finished by its date.
    pub probability_before: Option<f64>,
    pub probability_after: Option<f64>,
    pub spared: Vec<Spared>,
    /// What the chances go by, for a sprint that has not begun.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub capacity: Option<Allowance>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CutOutcome {
    /// It is likely as it stands.
    NotNeeded,
    /// A sprint is then On Track, and a release has an 85% chance.
    Enough,
    NotEnough,
    /// There is no chance to go by.
    Unknown,
}

/// How things stand with nothing cut.
#[derive(Clone, Copy)]
struct Prospect {
    probability: f64,
    is_likely: bool,
}

impl Cut {
    pub fn of_sprint(sprint: &Sprint, snapshot: &Snapshot, norms: Norms) -> Self {
        let forecaster = Forecaster::for_sprint(sprint, snapshot, norms.calendar);
        let forecast = match forecaster.try_forecast(sprint, snapshot.at) {
            Ok(forecast) if forecast.call == Call::Unknown => {
                return Self::unknown(&sprint.name, forecast.reason);
            }
            Err(none) => return Self::unknown(&sprint.name, none.reason),
            Ok(forecast) => forecast,
        };
        let moment = forecaster.moment(sprint, snapshot.at).ok();
        let holdings: Vec<Holding> = forecaster.ledger.holdings(sprint, snapshot.at).collect();
        let without = |cut: &[&Item]| {
            let cut: HashSet<&Key> = cut.iter().map(|item| &item.key).collect();
            let kept = holdings
                .iter()
                .filter(|it| !cut.contains(&it.short_history.key));
            moment.as_ref()?.forecast(Tally::of(kept.copied()))
        };
        let open = holdings.iter().copied().filter(|it| it.category.is_open());
        let open = Holding::ranked(open, snapshot)
            .into_iter()
            .map(|(history, _)| history);
        let deadline = last_day(sprint, snapshot, norms.calendar);
        let mut scope = Scope::of(&Vec::from_iter(open), deadline, snapshot, norms.rules);
        // An empty sprint is no success.
        scope.candidates.truncate(holdings.len() - 1);
        let before = Prospect {
            probability: forecast.probability,
            is_likely: forecast.call == Call::OnTrack,
        };
        let is_enough = |cut: &[&Item]| without(cut).is_some_and(|it| it.call == Call::OnTrack);
        let first_enough = scope.cuts().find(|cut| !before.is_likely && is_enough(cut));
        let enough = first_enough.map(|cut| scope.trimmed(cut, is_enough));
        let cut = Self::judged(&sprint.name, before, scope, enough, snapshot, |cut| {
            without(cut).map(|it| it.probability)
        });
        Self {
            capacity: forecast.capacity,
            ..cut
        }
    }

    pub fn of_release(release: &Readiness, snapshot: &Snapshot, norms: Norms) -> Self {
        let finish = &release.forecast;
        if finish.remaining == 0 && !release.ready {
            let reason = "it holds no open story, task or bug to count, and is not ready";
            return Self::unknown(&release.name, reason.to_owned());
        }
        let Some(probability) = chance_in_time(finish) else {
            let reason = match finish.due {
                None => "it has no date to measure against",
                Some(_) => "too little is known of the pace to give it a chance",
            };
            return Self::unknown(&release.name, reason.to_owned());
        };
        let open = release
            .open
            .iter()
            .filter_map(|item| snapshot.get(&item.key));
        let open: Vec<&History> = open
            .filter(|it| it.item.item_type.level == Level::Standard)
            .collect();
        let mut scope = Scope::of(&open, finish.due, snapshot, norms.rules);
        // An empty release is no success, and no cut brings back a date that has passed.
        let held = finish.remaining + finish.done.unwrap_or(0);
        let most = if finish.days_late.is_some() {
            0
        } else {
            held.saturating_sub(1)
        };
        scope.candidates.truncate(most);

        // A simulation is slow, and goes only by how many items each team has left.
        let known = RefCell::new(HashMap::new());
        let chance_without = |cut: &[&Item]| {
            let mut teams = Vec::from_iter(cut.iter().map(|item| snapshot.team_of(&item.key)));
            teams.sort_unstable();
            *known.borrow_mut().entry(teams).or_insert_with(|| {
                let keys = Vec::from_iter(cut.iter().map(|item| item.key.clone()));
                let rest = snapshot.clone().without(&keys);
                chance_in_time(&Readiness::of(&release.name, finish.due, &rest, norms).forecast)
            })
        };
        let is_enough = |cut: &[&Item]| chance_without(cut) >= Some(LIKELY_RELEASE);
        let cuts = Vec::from_iter(scope.cuts().filter(|_| probability < LIKELY_RELEASE));
        let first_enough = cuts.get(cuts.partition_point(|cut| !is_enough(cut)));
        let enough = first_enough.map(|cut| scope.trimmed(cut, is_enough));
        let before = Prospect {
            probability,
            is_likely: probability >= LIKELY_RELEASE,
        };
        Self::judged(
            &release.name,
            before,
            scope,
            enough,
            snapshot,
            chance_without,
        )
    }

    fn judged(
        name: &str,
        before: Prospect,
        scope: Scope,
        enough: Option<Vec<&Item>>,
        snapshot: &Snapshot,
        chance_without: impl Fn(&[&Item]) -> Option<f64>,
    ) -> Self {
        let (outcome, cut) = match enough {
            _ if before.is_likely => (CutOutcome::NotNeeded, Vec::new()),
            Some(cut) => (CutOutcome::Enough, cut),
            None if chance_without(&scope.candidates) > Some(before.probability) => {
                (CutOutcome::NotEnough, scope.candidates)
            }
            None => (CutOutcome::NotEnough, Vec::new()),
        };
        Self {
            name: name.to_owned(),
            outcome,
            reason: None,
            capacity: None,
            probability_before: Some(before.probability),
            probability_after: chance_without(&cut),
            cut: cut
                .iter()
                .map(|item| ItemSummary::of(item, snapshot))
                .collect(),
            spared: if before.is_likely {
                Vec::new()
            } else {
                scope.spared
            },
        }
    }

    fn unknown(name: &str, reason: String) -> Self {
        Self {
            name: name.to_owned(),
            outcome: CutOutcome::Unknown,
            reason: Some(reason),
            cut: Vec::new(),
            probability_before: None,
            probability_after: None,
            spared: Vec::new(),
            capacity: None,
        }
    }
}

/// One that has not begun ends when `capacity` takes it to, whatever dates it was given.
fn last_day(sprint: &Sprint, snapshot: &Snapshot, calendar: &Calendar) -> Option<Date> {
    let time = (sprint.state == SprintState::Future)
        .then(|| Capacity::of(Some(sprint), snapshot, &snapshot.absences, calendar))
        .and_then(|capacity| capacity.time);
    let end = time.map(|time| time.period.end).or(sprint.end)?;
    Some(calendar.last_day(end))
}

fn chance_in_time(finish: &Finish) -> Option<f64> {
    match finish.remaining {
        0 => Some(1.0),
        _ => finish.quote?.probability,
    }
}
