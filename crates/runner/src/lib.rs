//! The sprint runner. [`scheduler`] decides and does nothing; the rest does and decides nothing.

mod agent;
mod attempt;
mod channel;
mod checkup;
pub mod discovery;
mod excerpt;
mod folders;
mod git;
mod guard;
mod happening;
mod heartbeat;
mod jobs;
mod lines;
mod log_sender;
mod machine;
mod owner;
mod preflight;
mod process;
mod pull_requests;
mod recipe;
mod record;
mod sandbox;
pub mod scheduler;
mod speech;
mod sprint;
mod team;
mod timetable;
mod untrusted;
mod workbench;

pub use agent::hook;
pub use channel::Channel;
pub use folders::io_error;
pub use guard::{Guard, conceal_process};
pub use happening::Happening;
pub use machine::{Machine, NO_LOGIN_VARIABLE};
pub use sandbox::entry::enter;
pub use team::Team;
pub use timetable::{Options, Summary, Supply};

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
