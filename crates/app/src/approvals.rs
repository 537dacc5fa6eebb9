//! Proposals: raising one, and what a person's yes or no does to it.

mod decision;
mod local_item;
mod raise;
mod sending;
mod tools;

pub(crate) use self::decision::find;
pub(crate) use self::raise::{after_saving, propose_to_finish};
pub(crate) use self::tools::listed;

pub(crate) const TOOLS: &[&[crate::gate::Entry]] = &[raise::TOOLS, tools::TOOLS];
