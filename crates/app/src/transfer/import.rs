//! Reads a Jira CSV export, beads' issues or our own export. A file goes in whole or not at all.

mod answers;
mod beads;
mod cycles;
mod input;
mod jira;
mod outcome;
mod source;
mod target;
mod tool;

pub use self::input::as_utf8;
pub use self::source::{Checked, check_before_creating_store, open};
pub(super) use self::tool::TOOLS;
