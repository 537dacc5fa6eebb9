//! The project, time and team that an answer is about.

use jiff::Timestamp;
use scrumline_core::team::Norms;
use scrumline_core::{Code, Error, Project, Result};

pub(super) struct Context<'a> {
    pub project: &'a Project,
    pub at: Timestamp,
    pub norms: Norms<'a>,
}

pub(crate) fn require_past(at: Timestamp, now: Timestamp) -> Result<()> {
    if at > now {
        return Err(
            Error::invalid(Code::FutureTime, format!("{at} has not come yet"))
                .hint("Give a past time, or none for the present"),
        );
    }
    Ok(())
}
