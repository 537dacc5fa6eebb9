//! Which teams there are, and which of them a call is about.

mod blockers;
mod choice;
mod directory;
mod listing;
mod roster;
mod rulebook;

pub(crate) use self::directory::Directory;
pub(crate) use self::listing::describe;
pub(crate) use self::roster::{entry, foresee};
pub(crate) use self::rulebook::{Rulebook, rules_for};

pub(crate) const TOOLS: &[&[crate::gate::Entry]] = &[listing::TOOLS];
