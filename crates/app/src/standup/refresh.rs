//! Fetching from their sources what the teams' reports need.

use jiff::{SignedDuration, Timestamp};
use scrumline_core::Result;
use scrumline_core::standup::flow_start;
use scrumline_core::team::Team;

use super::job::{Job, Posting};
use super::teams;
use crate::chat::{is_any_set_up, no_channel};
use crate::{Session, sync};

/// The team's zone may be its source's, which is not known at first.
const MARGIN: SignedDuration = SignedDuration::from_hours(48);

impl Job<'_> {
    /// Those that the call is about, as they are once their work has been fetched.
    pub(super) fn teams(&mut self) -> Result<Vec<Team>> {
        let chosen: fn(&mut Session) -> Result<Vec<Team>> = match self.posting {
            Posting::None if self.request.sprint.is_none() => teams::stored,
            Posting::None => Session::teams,
            Posting::Once | Posting::Again => teams::teams_to_post,
        };
        let known = chosen(self.session).unwrap_or_default();
        // Before any call to a source, so that a slip in the chat set-up shows at once.
        if known.is_empty()
            && self.posting != Posting::None
            && !is_any_set_up(&self.session.workspace.environment)
        {
            return Err(no_channel(None));
        }
        // A channel may go by the name of a board, though, and that may be yet to be read.
        let can_report = known.is_empty()
            || known
                .iter()
                .any(|team| team.missing_board.is_some() || self.chat(team).is_ok());
        if can_report && !self.request.offline {
            let focus = sync::Focus {
                at: self.request.at,
                sprint: self.request.sprint.as_deref(),
                since: self.earliest_news(&known)?,
            };
            self.unfetched = sync::refresh(self.session, &chosen, focus)?;
        }
        chosen(self.session)
    }

    pub(super) fn require_fetched(&self, team: &Team) -> Result<()> {
        self.unfetched.get(&team.id()).cloned().map_or(Ok(()), Err)
    }

    fn earliest_news(&mut self, teams: &[Team]) -> Result<Timestamp> {
        let mut since = flow_start(self.entry.as_of);
        for team in teams {
            since = since.min(self.recall(team, self.entry.as_of)?.since(None, &[]));
        }
        Ok(since.checked_sub(MARGIN).unwrap_or(since))
    }
}
