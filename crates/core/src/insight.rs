//! Delivery insight: what the record says about how the work is going, and how it will end.
//!
//! Every rule reads a [`Snapshot`](crate::Snapshot) and nothing later than its instant.

mod backtest;
mod blocked;
mod capacity;
mod census;
mod changes;
mod cut;
mod finish;
mod flow;
mod forecast;
mod hygiene;
mod ledger;
mod metrics;
mod pace;
mod portion;
mod release;
mod retrospective;
mod review;
mod risk;
mod statistics;
mod summary;
mod waits;
pub mod wording;

pub use backtest::{Backtest, Band, CapacityTried, Coverage, DatesTried, Replay, Scores};
pub use blocked::{BlockedItem, BlockedTime, Marks};
pub use capacity::{
    Away, Capacity, FEWEST_FOR_CONFIDENCE, Load, Period, TimeAvailable, next_sprint,
    undated_to_learn_from,
};
pub use census::{Census, Figures, Member};
pub use changes::{Changes, ForecastMove, Remark};
pub use cut::{Cut, CutOutcome, Ground, Spared};
pub use finish::{Finish, FinishDates, Fit, ProjectDate, TeamFinish, Undated};
pub use flow::{Percentiles, usual_cycle_time, window_start};
pub use forecast::{
    Allowance, Call, Forecast, Forecaster, Model, NoForecast, Obstacle, Thresholds,
    sprints_to_learn_from,
};
pub use hygiene::{Finding, FindingKind, Hygiene, likely_duplicates};
pub use ledger::{Amount, Ledger, SprintResult, Tally, Unit};
pub use metrics::{BurnUp, Metrics};
pub use portion::{CountedWork, Portion};
pub use release::Readiness;
pub use retrospective::Retrospective;
pub(crate) use risk::{Reason, present_troubles};
pub use risk::{
    Risk, RiskKind, could_be_pressing, is_bug, is_emergency, is_emergency_type, risks, risks_among,
    risks_of_teams, unstarted_emergencies,
};
pub(crate) use statistics::median;
pub use statistics::{auc, percent};
pub use summary::ItemSummary;
pub use waits::{TeamWait, WaitingItem, others_waiting, waits_on_others};
