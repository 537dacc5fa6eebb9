//! Keeps restricted text out of the record, and text that may be restricted on this machine.

mod aftermath;
mod audience;
mod erasure;
mod imported;
mod outsiders;
mod relatives;
mod screening;
mod secret;
mod standups;
mod traces;

pub(crate) use self::aftermath::finish_erasures;
pub(crate) use self::audience::Audience;
pub(crate) use self::erasure::{put, put_imported};
pub(crate) use self::imported::{is_of_file, mark_comments, withhold_imported};
pub(crate) use self::outsiders::withhold_outsiders;
pub(crate) use self::screening::note_file;

pub(crate) const TOOLS: &[&[crate::gate::Entry]] = &[screening::TOOLS];
