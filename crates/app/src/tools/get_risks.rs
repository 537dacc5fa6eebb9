use jiff::Timestamp;
use schemars::JsonSchema;
use scrumline_core::Result;
use scrumline_core::insight::{self, Risk};
use serde::{Deserialize, Serialize};

use super::{Admitted, Effect, Tool};
use crate::insight::Insight;

const DEFAULT_LIMIT: usize = 10;

/// The biggest risks first, each with why, what it holds up and a next step.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct GetRisks {
    pub limit: Option<usize>,
    /// A past time, RFC 3339
    #[schemars(with = "Option<String>")]
    pub at: Option<Timestamp>,
}

#[derive(Debug, Serialize)]
pub struct Risks {
    pub risks: Vec<Risk>,
    /// How many there are, beyond the limit too.
    pub total: usize,
}

impl Tool for GetRisks {
    const NAME: &'static str = "get_risks";
    const EFFECT: Effect = Effect::Reads;
    type Output = Insight<Risks>;

    fn run(self, session: &mut Admitted) -> Result<Self::Output> {
        session.insight(self.at, |loader, context| {
            let mut risks = insight::risks(&loader.present()?.snapshot()?, context.team);
            let total = risks.len();
            risks.truncate(self.limit.unwrap_or(DEFAULT_LIMIT));
            Ok(Risks { risks, total })
        })
    }
}
