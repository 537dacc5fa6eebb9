//! Boards: what each shows, which sprints its team works in, and which are a project's own.

mod board;
mod evidence;
mod ownership;
mod reading;
mod sprints;
mod tour;

pub use board::Board;
pub use tour::{Plan, Tour};
