//! Keeps mirrors of Jira projects: all of each, or just what a report needs.
//!
//! Both list issue ids, read those that we lack or that changed, and commit each batch as it comes.
//! What is held is thus the record of how far a sync got, and an interrupted one simply resumes.

mod boards;
mod check;
mod contact;
mod credentials;
mod holdings;
mod named;
mod one;
mod outside;
mod part;
mod quiet;
mod refresh;
mod relatives;
mod round;
mod run;
mod state;
mod survey;
mod tool;
mod whole;
mod write;

pub(crate) use self::check::{Look, check};
pub use self::credentials::is_set_up;
pub(crate) use self::credentials::{TOKEN, URL};
pub use self::named::{every_mirror, is_from_jira, is_lacking};
pub(crate) use self::one::Visit;
pub(crate) use self::part::Focus;
pub(crate) use self::refresh::{Failures, refresh};
pub use self::round::{Round, round};
pub use self::state::{Coverage, Releases, SyncFailure, last_failure};
pub(crate) use self::state::{failing, unchecked_epics, unread, workflow_states};

pub(crate) const TOOLS: &[&[crate::gate::Entry]] = &[tool::TOOLS];
