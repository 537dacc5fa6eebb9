//! Keeps mirrors of projects at their sources: all of each, or just what a report needs.
//!
//! Every source commits each batch of issues as it comes. What is held is thus the record of how far a sync got, and an
//! interrupted one simply resumes.

mod github;
mod jira;
mod linear;
mod named;
mod refresh;
mod round;
mod source;
mod sources;
mod state;
mod stored;
mod tool;
mod tracker;
mod write;

pub use self::jira::is_set_up as is_jira_set_up;
pub(crate) use self::jira::{
    TOKEN as JIRA_TOKEN, URL as JIRA_URL, has_read_for_a_report, is_ours as is_from_jira,
};
pub use self::named::{every_mirror, is_lacking};
pub(crate) use self::named::{require_source, source_in, source_of};
pub(crate) use self::refresh::refresh;
pub use self::round::{Round, round};
pub(crate) use self::source::{Failures, Focus, Look, Visit};
pub(crate) use self::sources::{
    all as sources, called, can_fetch, can_fetch_any, declared, is_declared,
};
pub(crate) use self::sources::{mirror_state, unchecked_epics};
pub(crate) use self::state::{Releases, failing};
pub use self::state::{SyncFailure, last_failure};

pub(crate) const TOOLS: &[&[crate::gate::Entry]] = &[tool::TOOLS];
