//! Bringing a mirror up to date: a sweep of glances, a comparison with what is held, and a full read of what differs.

mod comparison;
mod fetch;
mod memory;
mod run;
mod sweep;
mod trial;
mod unlisted;
mod watch;

pub(crate) use self::run::{Aim, Run, Shared};
