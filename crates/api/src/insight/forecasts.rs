//! How sprints and releases will end, and how far to trust that.

use jiff::Timestamp;
use jiff::civil::Date;
use schemars::JsonSchema;
use scrumline_core::Key;
use scrumline_core::insight::{Backtest, Finish, Forecast, NoForecast, Readiness};
use serde::{Deserialize, Serialize};

use super::answer::Insight;
use crate::set::Set;
use crate::tool::{Effect, Load, Tool};

/// A sprint's chance, or finish dates for an Epic, a release or the backlog.
#[derive(Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct GetForecast {
    pub team: Option<String>,
    pub sprint: Option<String>,
    pub epic: Option<Key>,
    pub release: Option<String>,
    pub backlog: bool,
    /// A date
    #[schemars(with = "Option<String>")]
    pub by: Option<Date>,
    pub without: Vec<Key>,
    /// A past time, RFC 3339
    #[schemars(with = "Option<String>")]
    pub at: Option<Timestamp>,
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Forecasts {
    pub sprints: Vec<Forecast>,
    /// The names of those in `no_forecast`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skipped: Vec<String>,
    /// Sprints that hold nothing, have no dates, are past their end or cannot be seen whole.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub no_forecast: Vec<NoForecast>,
    /// The items that were supposed to be taken out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub without: Vec<Key>,
    /// What was asked for or, with no sprint to forecast, the backlog.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub finish: Option<Finish>,
    /// Where some teams have a sprint to forecast, the backlog of each that has none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub backlogs: Vec<Finish>,
}

impl Tool for GetForecast {
    const NAME: &str = "get_forecast";
    const EFFECT: Effect = Effect::Reads;
    const SETS: &[Set] = &[Set::Delivery];
    const COMMANDS: &[&str] = &["forecast"];
    const LOAD: Load = Load::Analysis;
    type Output = Insight<Forecasts>;
}

/// Whether a release is ready, what stands in its way, and its forecast against its date.
#[derive(Debug, Deserialize, JsonSchema, Serialize)]
#[serde(deny_unknown_fields)]
pub struct GetRelease {
    pub name: String,
    /// In place of its own date
    #[schemars(with = "Option<String>")]
    pub date: Option<Date>,
}

impl Tool for GetRelease {
    const NAME: &str = "get_release";
    const EFFECT: Effect = Effect::Reads;
    const COMMANDS: &[&str] = &["release"];
    const LOAD: Load = Load::Analysis;
    type Output = Insight<Readiness>;
}

/// Try the forecast, the capacity and the finish dates on the team's own past, and score them.
#[derive(Debug, Deserialize, JsonSchema, Serialize)]
#[serde(deny_unknown_fields)]
pub struct RunBacktest {
    /// Percent of the planned length. Default: 50
    pub checkpoint: Option<u8>,
}

impl Tool for RunBacktest {
    const NAME: &str = "run_backtest";
    const EFFECT: Effect = Effect::Reads;
    const COMMANDS: &[&str] = &["backtest"];
    const LOAD: Load = Load::Analysis;
    type Output = Insight<Backtest>;
}
