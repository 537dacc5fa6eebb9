//! The forecast, tried on sprints whose end is known.

mod coverage;
mod dates;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::capacity::{Period, TrackRecord};
use super::forecast::{DELIVERS, Scale, checkpoint};
use super::statistics::{auc, mean, rounded};
use super::{Amount, Call, Forecaster, Unit};
use crate::{Sprint, SprintState};

pub use self::coverage::Coverage;
pub use self::dates::DatesTried;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Backtest {
    /// The percentage of each sprint's planned length at which it was forecast.
    pub checkpoint: u8,
    pub sprints: Vec<Replay>,
    /// Closed sprints with no dates, unseen work, nothing in them at the checkpoint, or a close before it.
    pub skipped: Vec<String>,
    pub forecast: Scores,
    pub burn_down: Scores,
    pub calibration: Vec<Band>,
    /// How often the sprints finished at least their capacity.
    pub capacity: Coverage,
    /// How often work was finished by its dates.
    pub finish_dates: Vec<DatesTried>,
}

/// What the forecast said of a sprint at its checkpoint, and what happened.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Replay {
    pub name: String,
    /// Whose it is, in an answer about several teams.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub team: Option<String>,
    #[schemars(with = "crate::schema::Time")]
    pub at: Timestamp,
    pub probability: f64,
    pub expected_share: f64,
    pub range: [f64; 2],
    pub call: Call,
    /// Where a straight line through the work done so far ends.
    pub burn_down_share: f64,
    pub unit: Unit,
    pub actual_share: f64,
    pub delivered: bool,
    /// As it was before the sprint began, with nobody away. It needs three earlier sprints.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub capacity: Option<CapacityTried>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CapacityTried {
    pub unit: Unit,
    pub p50: f64,
    pub p85: f64,
    /// What the sprint went on to finish.
    pub finished: f64,
}

/// A figure is `None` where the sprints cannot give it, as the AUC when none delivered.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Scores {
    pub auc: Option<f64>,
    pub brier: Option<f64>,
    /// The mean distance between the expected and the actual share.
    pub share_error: Option<f64>,
    /// The part of the sprints that delivered which were called Off Track.
    pub false_alarms: Option<f64>,
    /// The part of the sprints that fell short which were called Off Track.
    pub misses_caught: Option<f64>,
}

/// The sprints that were given one call.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Band {
    pub call: Call,
    pub sprints: usize,
    pub delivered: usize,
    pub mean_probability: Option<f64>,
    pub mean_actual_share: Option<f64>,
}

/// One method's word on one sprint.
struct Prediction {
    rank: f64,
    probability: f64,
    share: f64,
    alarm: bool,
}

impl Backtest {
    /// Finish dates go by more than sprints, so they are left to [`DatesTried::all`].
    pub fn run(forecaster: &Forecaster, sprints: &[Sprint], checkpoint: u8) -> Self {
        let mut replays = Vec::new();
        let mut skipped = Vec::new();
        for sprint in sprints
            .iter()
            .filter(|sprint| sprint.state == SprintState::Closed)
        {
            match Replay::of(forecaster, sprint, checkpoint) {
                Some(replay) => replays.push(replay),
                None => skipped.push(sprint.name.clone()),
            }
        }
        Self {
            skipped,
            ..Self::score(replays, checkpoint)
        }
    }

    /// Each team's sprints were forecast from its own past. Only the scores are pooled.
    pub fn of_teams(
        each: impl IntoIterator<Item = (Option<String>, Self)>,
        checkpoint: u8,
    ) -> Self {
        let mut replays = Vec::new();
        let mut skipped = Vec::new();
        let mut finish_dates: Vec<DatesTried> = Vec::new();
        for (team, backtest) in each {
            replays.extend(backtest.sprints.into_iter().map(|replay| Replay {
                team: team.clone(),
                ..replay
            }));
            skipped.extend(backtest.skipped);
            for tried in backtest.finish_dates {
                let same_size = |it: &&mut DatesTried| it.working_days == tried.working_days;
                match finish_dates.iter_mut().find(same_size) {
                    Some(known) => known.coverage.add(tried.coverage),
                    None => finish_dates.push(tried),
                }
            }
        }
        if replays.iter().any(|replay| replay.team.is_some()) {
            replays.sort_by_key(|replay| replay.at);
        }
        Self {
            skipped,
            finish_dates,
            ..Self::score(replays, checkpoint)
        }
    }

    pub fn score(sprints: Vec<Replay>, checkpoint: u8) -> Self {
        let forecast = Scores::of(&sprints, |replay| Prediction {
            rank: replay.probability,
            probability: replay.probability,
            share: replay.expected_share,
            alarm: replay.call == Call::OffTrack,
        });
        let burn_down = Scores::of(&sprints, |replay| {
            let share = replay.burn_down_share;
            let alarm = replay.burn_down_share < DELIVERS;
            Prediction {
                rank: share,
                probability: f64::from(!alarm),
                share,
                alarm,
            }
        });
        let calibration = [Call::OnTrack, Call::AtRisk, Call::OffTrack, Call::Unknown]
            .into_iter()
            .map(|call| Band::of(call, &sprints))
            .filter(|band| band.call != Call::Unknown || band.sprints > 0)
            .collect();
        let mut capacity = Coverage::default();
        for tried in sprints.iter().filter_map(|replay| replay.capacity) {
            capacity.count(tried.finished >= tried.p50, tried.finished >= tried.p85);
        }
        Self {
            checkpoint,
            sprints,
            skipped: Vec::new(),
            forecast,
            burn_down,
            calibration,
            capacity,
            finish_dates: Vec::new(),
        }
    }
}

impl Replay {
    pub(super) fn of(forecaster: &Forecaster, sprint: &Sprint, percent: u8) -> Option<Self> {
        let part = f64::from(percent) / 100.0;
        let at = checkpoint(sprint, part)?;
        let (then, delivered) = forecaster.replay(sprint, part)?;
        let forecast = forecaster.forecast(sprint, at)?;
        let scale = Scale::of(then.held())?;
        let done_share = scale.share(then.done, then.held())?;
        let actual_share = scale.share(delivered, then.held())?;
        Some(Self {
            name: forecast.name,
            team: None,
            at,
            probability: forecast.probability,
            expected_share: forecast.expected_share,
            range: forecast.range,
            call: forecast.call,
            burn_down_share: if percent == 0 {
                1.0
            } else {
                rounded((done_share / part).min(1.0), 4)
            },
            unit: forecast.unit,
            actual_share: rounded(actual_share, 4),
            delivered: actual_share >= DELIVERS,
            capacity: CapacityTried::of(forecaster, sprint, delivered),
        })
    }
}

impl CapacityTried {
    fn of(forecaster: &Forecaster, sprint: &Sprint, finished: Amount) -> Option<Self> {
        let record = TrackRecord::before(forecaster, sprint.start?, Some(sprint.id));
        let unit = record.unit();
        let estimate = record.estimate(unit, Period::of(sprint), |period| {
            period.days(forecaster.calendar)
        })?;
        Some(Self {
            unit,
            p50: estimate.p50,
            p85: estimate.p85?,
            finished: finished.number(unit),
        })
    }
}

impl Scores {
    fn of(sprints: &[Replay], predict: impl Fn(&Replay) -> Prediction) -> Self {
        let cases: Vec<_> = sprints
            .iter()
            .map(|replay| (predict(replay), replay))
            .collect();
        let alarms_among = |delivered| {
            average(
                cases
                    .iter()
                    .filter(|(_, was)| was.delivered == delivered)
                    .map(|(said, _)| f64::from(said.alarm)),
            )
        };
        Self {
            auc: auc(cases.iter().map(|(said, was)| (said.rank, was.delivered)))
                .map(|auc| rounded(auc, 4)),
            brier: average(
                cases
                    .iter()
                    .map(|(said, was)| (said.probability - f64::from(was.delivered)).powi(2)),
            ),
            share_error: average(
                cases
                    .iter()
                    .map(|(said, was)| (said.share - was.actual_share).abs()),
            ),
            false_alarms: alarms_among(true),
            misses_caught: alarms_among(false),
        }
    }
}

impl Band {
    fn of(call: Call, sprints: &[Replay]) -> Self {
        let called = || sprints.iter().filter(|replay| replay.call == call);
        Self {
            call,
            sprints: called().count(),
            delivered: called().filter(|replay| replay.delivered).count(),
            mean_probability: average(called().map(|replay| replay.probability)),
            mean_actual_share: average(called().map(|replay| replay.actual_share)),
        }
    }
}

fn average(values: impl Iterator<Item = f64>) -> Option<f64> {
    mean(values).map(|mean| rounded(mean, 4))
}
