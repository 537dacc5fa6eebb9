//! How often figures that were given with 50% and 85% confidence came true.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Coverage {
    pub tried: usize,
    /// How many times the 50% figure was met.
    pub p50_met: usize,
    pub p85_met: usize,
}

impl Coverage {
    pub(super) fn count(&mut self, is_p50_met: bool, is_p85_met: bool) {
        self.tried += 1;
        self.p50_met += usize::from(is_p50_met);
        self.p85_met += usize::from(is_p85_met);
    }

    pub(super) fn add(&mut self, more: Self) {
        self.tried += more.tried;
        self.p50_met += more.p50_met;
        self.p85_met += more.p85_met;
    }

    /// The parts of the tries in which the 50% and the 85% figure were met.
    pub fn shares(self) -> Option<[f64; 2]> {
        (self.tried > 0)
            .then(|| [self.p50_met, self.p85_met].map(|met| met as f64 / self.tried as f64))
    }
}
