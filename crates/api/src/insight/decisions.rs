//! What to commit, and what to cut. Both only advise.

use jiff::civil::Date;
use schemars::JsonSchema;
use scrumline_core::insight::{Capacity, Cut};
use serde::{Deserialize, Serialize};

use super::answer::Insight;
use crate::set::Set;
use crate::tool::{Effect, Load, Tool};

/// How much of the next sprint fits.
#[derive(Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct GetCapacity {
    pub sprint: Option<String>,
}

impl Tool for GetCapacity {
    const NAME: &str = "get_capacity";
    const EFFECT: Effect = Effect::Reads;
    const SETS: &[Set] = &[Set::Delivery];
    const COMMANDS: &[&str] = &["capacity"];
    const LOAD: Load = Load::Analysis;
    type Output = Insight<Capacity>;
}

/// The least valuable work whose removal makes the sprint, or a release, likely again.
#[derive(Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct GetCut {
    /// Default: the team's running one that is least likely to deliver, else the next
    pub sprint: Option<String>,
    pub release: Option<String>,
    /// In place of the release's own date
    #[schemars(with = "Option<String>")]
    pub date: Option<Date>,
}

impl Tool for GetCut {
    const NAME: &str = "get_cut";
    const EFFECT: Effect = Effect::Reads;
    const COMMANDS: &[&str] = &["cut"];
    const LOAD: Load = Load::Analysis;
    type Output = Insight<Cut>;
}
