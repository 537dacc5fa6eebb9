//! Every tool, by name.

use scrumline_api::Set;

use crate::gate::Entry;
use crate::{
    access, approvals, ask, audit, backlog, inbox, insight, privacy, runs, setup, standup, sync,
    teams, transfer,
};

/// Each feature lists its files of handlers, and each of those its tools. Clients show them in this order.
static FEATURES: &[&[&[Entry]]] = &[
    backlog::TOOLS,
    inbox::TOOLS,
    runs::TOOLS,
    approvals::TOOLS,
    insight::TOOLS,
    teams::TOOLS,
    standup::TOOLS,
    ask::TOOLS,
    audit::TOOLS,
    sync::TOOLS,
    transfer::TOOLS,
    access::TOOLS,
    privacy::TOOLS,
    setup::TOOLS,
];

pub fn all() -> impl Iterator<Item = &'static Entry> {
    FEATURES.iter().copied().flatten().copied().flatten()
}

pub fn in_sets(sets: &[Set]) -> impl Iterator<Item = &'static Entry> {
    all().filter(|tool| tool.sets.iter().any(|set| sets.contains(set)))
}

pub fn named(name: &str) -> Option<&'static Entry> {
    all().find(|tool| tool.name == name)
}
