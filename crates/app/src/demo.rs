//! A made-up company of three teams with a few months of history, in a store of its own.

mod agents;
mod folder;
mod neighbours;
mod past;
mod present;
mod risks;
mod story;
mod team;

pub use self::agents::set_agents_to_work;
pub use self::folder::{FIRST_TEAM, create, open};
