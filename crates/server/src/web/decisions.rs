//! Decisions: what to commit, what to cut, what to tell the review, and what to put right. They only advise.

pub(super) mod capacity;
pub(super) mod cut;
pub(super) mod digest;
mod frame;
pub(super) mod hygiene;
pub(super) mod review;
mod subject;
