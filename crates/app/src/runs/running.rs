//! The record's side of a runner: the tools that it calls, from this machine or another.

pub(super) mod agents;
pub(super) mod attempts;
pub(super) mod heartbeat;
mod holder;
pub(super) mod leases;
pub(super) mod logs;
mod notes;
pub(super) mod start;
pub(super) mod steps;
pub(super) mod timetable;
