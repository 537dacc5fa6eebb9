//! What a model wrote for a standup, once it has been checked.

use std::collections::BTreeMap;

use crate::Key;
use crate::message::Line;

/// The sentences that were believed.
#[derive(Debug, Clone, Default)]
pub struct Phrasing {
    pub headline: Option<Line>,
    pub explanations: BTreeMap<Key, Line>,
}
