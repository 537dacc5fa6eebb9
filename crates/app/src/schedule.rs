//! The server's timed work. A job is a file that says which turns it has, and a line in [`due`].

mod digests;
mod pull_requests;
mod rules;
mod standups;
mod syncs;
mod turn;

use scrumline_core::Result;

use self::turn::Attempts;
use crate::{Caller, Session};

pub use self::standups::standup_times;
pub use self::turn::{Job, Ran, Turn};

/// Refuses a schedule that could never post, while someone is there to read why.
pub fn check(session: &mut Session) -> Result<()> {
    digests::check(session)?;
    standups::check(session)
}

/// The turns whose time has come. They may be taken side by side, and of several servers only one gets each.
pub fn due(session: &mut Session) -> Result<Vec<Turn>> {
    session.caller = Caller::server();
    let mut turns = standups::turns(session)?;
    turns.extend(digests::turn(session)?);
    turns.extend(syncs::turn(session)?);
    turns.extend(pull_requests::turn(session)?);
    let now = session.now();
    let attempts = session.store.read(Attempts::of_all)?;
    turns.retain(|turn| turn.is_due(&attempts, now));
    for turn in &mut turns {
        turn.leave_out_recent(&attempts, now);
    }
    Ok(turns)
}

/// Takes each turn that is due now, one after another.
pub fn tick(session: &mut Session) -> Result<Vec<Ran>> {
    let mut ran = Vec::new();
    for turn in due(session)? {
        ran.extend(turn.take(session)?);
    }
    Ok(ran)
}
