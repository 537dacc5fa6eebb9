//! The product owner's tools for planning: the week's goals, Ready stories, and backlogs from draft to commitment.

pub(super) mod commit;
pub(super) mod goals;
pub(super) mod plan;
pub(super) mod ready_work;
pub(super) mod shape;
