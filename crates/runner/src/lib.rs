//! The sprint runner. [`scheduler`] decides and does nothing; the rest does and decides nothing.

mod agent;
mod channel;
pub mod demo;
mod folders;
mod git;
mod guard;
mod jobs;
mod owner;
mod process;
pub mod scheduler;
mod sprint;
mod team;
mod timetable;

pub use agent::{HOOK, Transcript};
pub use channel::Channel;
pub use guard::{Guard, conceal_process};
pub use team::Team;
pub use timetable::{Happening, Options, Summary};
