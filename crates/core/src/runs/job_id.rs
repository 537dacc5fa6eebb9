use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Counts the jobs of one sprint, from 1.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
pub struct JobId(pub u32);
