//! Starts git for planning and for the runner: with a known environment, within a time limit, and without
//! repeating a secret. It also clears what a killed git left behind.

mod address;
mod command;
mod leftovers;
mod variables;

pub use address::address;
pub use command::{Failure, Git, Output};
pub use leftovers::clear_leftovers;
pub use variables::{Lookup, Variables, may_be_secret};
