//! What can be said of a sprint, from best to worst.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "title_case")]
pub enum Call {
    OnTrack,
    /// There is too little to go by.
    Unknown,
    AtRisk,
    OffTrack,
}

/// The chances at which the call changes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Thresholds {
    pub on_track_from: f64,
    pub off_track_below: f64,
}

impl Thresholds {
    /// Chosen on real sprints: see `docs/forecast.md`.
    pub const FITTED: Self = Self {
        on_track_from: 0.7,
        off_track_below: 0.33,
    };
}

impl Call {
    /// With a symbol in front.
    pub fn label(self) -> &'static str {
        match self {
            Self::OnTrack => "✅ On Track",
            Self::Unknown => "❔ Unknown",
            Self::AtRisk => "⚠️ At Risk",
            Self::OffTrack => "🚨 Off Track",
        }
    }
}
