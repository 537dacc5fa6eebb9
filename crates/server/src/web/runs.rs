//! Supervising agents: their changes, questions, attempts and past sprints, for the Runner page and for others.

pub(super) mod address;
pub(super) mod attempts;
pub(super) mod change;
pub(super) mod controls;
mod diff;
mod evidence;
pub(super) mod impediments;
pub(super) mod item;
pub(super) mod past;
pub(super) mod proposal;
pub(super) mod report;
pub(super) mod said;
pub(super) mod summary;
pub(super) mod today;
pub(super) mod transcript;
