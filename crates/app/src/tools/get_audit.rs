use schemars::JsonSchema;
use scrumline_core::Result;
use serde::Deserialize;

use super::{Admitted, Effect, Tool};
use crate::audit::{self, Audit};

/// The latest runs, newest first.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct GetAudit {
    /// Default 50
    pub limit: Option<usize>,
}

impl Tool for GetAudit {
    const NAME: &'static str = "get_audit";
    const EFFECT: Effect = Effect::Reads;
    type Output = Audit;

    fn run(self, session: &mut Admitted) -> Result<Audit> {
        audit::latest(session, None, self.limit.unwrap_or(50))
    }
}
