//! The sprint runner, with real git and agents that are shell scripts.

mod agents;
mod classes;
mod crashes;
mod erasure;
mod impediments;
mod journey;
mod learning;
mod leftovers;
mod logs;
mod merging;
mod planning;
mod remote_planning;
mod shared;
pub mod shop;
