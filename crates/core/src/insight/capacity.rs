//! How much a team finishes in a sprint, and how much of a planned one fits.

mod attendance;
mod period;
mod track_record;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::attendance::Attendance;
use super::forecast::{Allowance, sprints_to_learn_from};
use super::ledger::{Amount, Holding, Tally, Unit};
use super::statistics::{mean, rounded};
use super::{Forecaster, ItemSummary};
use crate::absence::Absences;
use crate::{Calendar, Category, Snapshot, Sprint, SprintId, SprintState};

pub use self::attendance::Away;
pub use self::period::Period;
pub(super) use self::track_record::TrackRecord;
pub use self::track_record::{FEWEST_FOR_CONFIDENCE, undated_to_learn_from};

/// Whoever had work in so many of the last closed sprints is still of the team.
const SPRINTS_OF_MEMBERS: usize = 3;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Capacity {
    /// `None` where no next sprint has been planned.
    pub sprint: Option<String>,
    pub unit: Unit,
    /// What the sprint holds.
    pub planned: f64,
    /// The team finishes at least this much in half of such sprints. `None` with no closed sprint to go by.
    pub p50: Option<f64>,
    /// And at least this much in 85% of them. It needs three closed sprints.
    pub p85: Option<f64>,
    pub load: Load,
    /// In rank order, the work that takes the total past `p85` but not past `p50`.
    pub stretch: Vec<ItemSummary>,
    /// In rank order, the work that takes the total past `p50`.
    pub beyond: Vec<ItemSummary>,
    /// Items of the sprint that have no estimate, and so add no points to `planned`.
    pub unestimated: usize,
    /// Open in sprints that are running. What they do not finish comes on top of `planned`.
    pub still_open: f64,
    /// What the earlier sprints finished, oldest first.
    pub earlier: Vec<f64>,
    /// `None` where no sprint has dates, so that neither holidays nor absences could be allowed for.
    pub time: Option<TimeAvailable>,
    /// In rank order, the unfinished work that comes before `stretch` and `beyond`.
    #[serde(default)]
    pub within: Vec<ItemSummary>,
}

/// What is planned, against what the team finishes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "SprintLoad")]
pub enum Load {
    /// No more than `p85`.
    Fits,
    /// No more than `p50`.
    Stretch,
    Over,
    /// Nothing is planned, part of the plan cannot be seen, the sprint is past its end, or there is too little to go by.
    Unknown,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TimeAvailable {
    #[serde(flatten)]
    pub period: Period,
    /// The sprint has no dates that are still to come, so these follow from those of the last one.
    pub is_assumed: bool,
    /// Without holidays.
    pub working_days: f64,
    /// How many people the work is shared between.
    pub people: usize,
    pub away: Vec<Away>,
}

/// The sprint that is to start next: the earliest, else the first that was made.
pub fn next_sprint(sprints: &[Sprint]) -> Option<&Sprint> {
    sprints
        .iter()
        .filter(|sprint| sprint.state == SprintState::Future)
        .min_by_key(|sprint| (sprint.start.unwrap_or(Timestamp::MAX), sprint.id))
}

impl<'a> Forecaster<'a> {
    /// One that goes by the team's capacity if `sprint` has not begun, so that the two agree.
    pub fn for_sprint(sprint: &Sprint, snapshot: &'a Snapshot, calendar: &'a Calendar) -> Self {
        let mut forecaster = Self::new(snapshot, calendar);
        if sprint.state == SprintState::Future {
            let capacity = Capacity::of(Some(sprint), snapshot, &snapshot.absences, calendar);
            forecaster.allowance = capacity.p50.map(|p50| Allowance {
                unit: capacity.unit,
                p50,
                p85: capacity.p85,
                still_open: capacity.still_open,
            });
        }
        forecaster
    }
}

impl Capacity {
    /// The sprints whose assignees are the team.
    pub fn sprints_to_read(
        sprint: Option<&Sprint>,
        sprints: &[Sprint],
        at: Timestamp,
    ) -> Vec<SprintId> {
        let latest = sprints_to_learn_from(sprints, at)
            .into_iter()
            .take(SPRINTS_OF_MEMBERS);
        let running = sprints.iter().filter(|it| it.state == SprintState::Active);
        latest
            .chain(running)
            .chain(sprint)
            .map(|it| it.id)
            .collect()
    }

    /// With no `sprint`, for one like the last that follows it.
    pub fn of(
        sprint: Option<&Sprint>,
        snapshot: &Snapshot,
        absences: &Absences,
        calendar: &Calendar,
    ) -> Self {
        let forecaster = Forecaster::new(snapshot, calendar);
        let record = TrackRecord::before(&forecaster, snapshot.at, None);
        Self::going_by(&record, &forecaster, sprint, snapshot, absences)
    }

    /// As [`of`](Self::of) for each, with the team's past gone through once.
    pub fn of_each(sprints: &[Sprint], forecaster: &Forecaster, snapshot: &Snapshot) -> Vec<Self> {
        let record = TrackRecord::before(forecaster, snapshot.at, None);
        let of = |it| Self::going_by(&record, forecaster, Some(it), snapshot, &snapshot.absences);
        sprints.iter().map(of).collect()
    }

    fn going_by(
        record: &TrackRecord,
        forecaster: &Forecaster,
        sprint: Option<&Sprint>,
        snapshot: &Snapshot,
        absences: &Absences,
    ) -> Self {
        let calendar = forecaster.calendar;
        let holdings = sprint.into_iter().flat_map(|sprint| {
            // Work that was finished before its sprint began takes none of its time.
            let is_load =
                |it: &Holding| sprint.state != SprintState::Future || it.category.is_open();
            forecaster
                .ledger
                .holdings(sprint, snapshot.at)
                .filter(is_load)
        });
        let mut work = Holding::ranked(holdings, snapshot);
        // What is finished or started has taken its place, whatever its rank.
        work.sort_by_key(|(_, holding)| holding.category == Category::Proposed);
        let held = Tally::of(work.iter().map(|(_, holding)| *holding)).held();
        let unit = match held.unit() {
            Unit::Items if held.items > 0 => Unit::Items,
            Unit::Points if record.finished(Unit::Points).is_empty() => Unit::Points,
            _ => record.unit(),
        };

        let own_period = sprint.and_then(|sprint| {
            Period::of(sprint)
                .filter(|it| sprint.state != SprintState::Future || it.end > snapshot.at)
        });
        let period = own_period.or_else(|| assumed_period(sprint, record, snapshot));
        let recent = Self::sprints_to_read(sprint, &snapshot.sprints, snapshot.at);
        let attendance = Attendance::of(&recent, snapshot, absences, calendar);
        let estimate = record.estimate(unit, period, |it| attendance.days(it));
        let others = snapshot.running_sprints().filter(|it| Some(*it) != sprint);
        let still_open =
            others.map(|it| forecaster.ledger.tally(it, snapshot.at).open().number(unit));

        let mut capacity = Self {
            sprint: sprint.map(|sprint| sprint.name.clone()),
            unit,
            planned: held.number(unit),
            p50: estimate.as_ref().map(|it| it.p50),
            p85: estimate.and_then(|it| it.p85),
            load: Load::Unknown,
            within: Vec::new(),
            stretch: Vec::new(),
            beyond: Vec::new(),
            unestimated: if unit == Unit::Points {
                held.unestimated
            } else {
                0
            },
            still_open: rounded(still_open.sum(), 3),
            earlier: record.finished(unit),
            time: period.map(|period| TimeAvailable {
                period,
                is_assumed: own_period.is_none(),
                working_days: rounded(period.days(calendar), 1),
                people: attendance.members.len(),
                away: attendance.away(period),
            }),
        };
        let mut total = Amount::default();
        for (history, holding) in work {
            total = total + holding.amount();
            capacity.load = capacity.load_of(total.number(unit));
            let list = match capacity.load {
                _ if holding.category == Category::Done => continue,
                Load::Fits | Load::Unknown => &mut capacity.within,
                Load::Stretch => &mut capacity.stretch,
                Load::Over => &mut capacity.beyond,
            };
            list.push(ItemSummary::of(&history.item, snapshot));
        }
        let is_partly_unseen = sprint.is_some_and(|sprint| snapshot.unseen.hides_work_in(sprint));
        let is_past_its_end = own_period.is_some_and(|period| period.end < snapshot.at);
        if (is_partly_unseen || is_past_its_end) && capacity.load != Load::Over {
            capacity.load = Load::Unknown;
        }
        capacity
    }

    /// Of what the earlier sprints finished.
    pub fn average(&self) -> Option<f64> {
        mean(self.earlier.iter().copied()).map(|mean| rounded(mean, 1))
    }

    fn load_of(&self, amount: f64) -> Load {
        match (self.p50, self.p85) {
            (Some(p50), _) if amount > p50 => Load::Over,
            (_, Some(p85)) if amount > p85 => Load::Stretch,
            (_, Some(_)) => Load::Fits,
            (_, None) => Load::Unknown,
        }
    }
}

fn assumed_period(
    sprint: Option<&Sprint>,
    record: &TrackRecord,
    snapshot: &Snapshot,
) -> Option<Period> {
    let running = snapshot.running_sprints().filter_map(Period::of);
    let last = running
        .chain(record.periods())
        .max_by_key(|period| period.end)?;
    let length = sprint
        .and_then(|sprint| sprint.length.or(Period::of(sprint).map(Period::length)))
        .or(record.usual_length())
        .unwrap_or(last.length());
    last.followed_by(length, snapshot.at)
}
