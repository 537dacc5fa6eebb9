//! Signing in to Jira once, for however many projects.

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};
use scrumline_core::team::BoardId;
use scrumline_core::{ProjectKey, Result};
use scrumline_jira::{Account, Landmarks};
use scrumline_store::facts;

use super::credentials::access;
use super::state::Discovery;
use crate::Session;
use crate::sync::state::is_trusted;

/// Jira's search lags behind its changes.
const OVERLAP: SignedDuration = SignedDuration::from_mins(5);

pub(super) struct Contact {
    pub account: Account,
    pub landmarks: Landmarks,
    /// When those were learnt.
    pub discovered: Timestamp,
    /// The boards that have been read since we signed in. Many projects may list the same.
    pub read_boards: BTreeSet<BoardId>,
    pub now: Timestamp,
}

impl Contact {
    /// Learns everything about the site anew.
    pub fn afresh(session: &Session) -> Result<Self> {
        Self::open(session, None)
    }

    /// Goes by what was lately learnt of the site while reading `project`.
    pub fn as_for(session: &mut Session, project: &ProjectKey) -> Result<Self> {
        let known = session
            .store
            .read(|tx| facts::get::<Discovery>(tx, project))?;
        let known = known.filter(|known| is_trusted(known.made, session.now()));
        Self::open(session, known)
    }

    fn open(session: &Session, known: Option<Discovery>) -> Result<Self> {
        let now = session.now();
        let access = access(&session.workspace.environment)?;
        let server = known.as_ref().map(|known| &known.server);
        let account = Account::sign_in(&access, &session.workspace.settings.jira, server)?;
        let known = known.filter(|known| known.server == *account.server());
        Ok(Self {
            discovered: known.as_ref().map_or(now, |known| known.made),
            landmarks: known.map(|known| known.landmarks).unwrap_or_default(),
            read_boards: BTreeSet::new(),
            account,
            now,
        })
    }

    /// Where the next run's search for changes begins: before this one's, by either clock.
    pub fn next_cursor(&self) -> Timestamp {
        self.account
            .clock()
            .map_or(self.now, |clock| clock.min(self.now))
            - OVERLAP
    }
}
