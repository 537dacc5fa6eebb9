//! Fetching from Jira what a team's reports need.

use jiff::{SignedDuration, Timestamp};
use scrumline_core::standup::flow_start;
use scrumline_core::team::Team;
use scrumline_core::{Result, Sprint};

use super::job::{Job, Posting};
use super::teams;
use crate::chat::{is_any_set_up, no_channel};
use crate::sync;

/// The team's zone may be the Jira account's, which is not known at first.
const MARGIN: SignedDuration = SignedDuration::from_hours(48);

impl Job<'_> {
    /// Those that the call is about. A project's teams are known only once it has been read.
    pub(super) fn teams(&mut self) -> Result<Vec<Team>> {
        let known = |job: &mut Self| match job.posting {
            Posting::None if job.request.sprint.is_none() => teams::stored(job.session),
            _ => job.session.teams(),
        };
        if let Ok(teams) = known(self) {
            return Ok(teams);
        }
        // Before any call to Jira, so that a slip in the chat set-up shows at once.
        if self.posting != Posting::None && !is_any_set_up(&self.session.workspace.environment) {
            return Err(no_channel(None));
        }
        self.fetch(self.request.sprint.as_deref(), self.entry.as_of)?;
        self.fetched = Some(self.session.project_key()?);
        known(self)
    }

    /// The team as it is once its work has been fetched.
    pub(super) fn refresh(&mut self, team: &Team) -> Result<Team> {
        if self.fetched.as_ref() == Some(&team.project.key) {
            return Ok(team.clone());
        }
        let since = self.recall(team, self.entry.as_of)?.since(None, &[]);
        self.fetch(self.request.sprint.as_deref(), since)?;
        let teams = self.session.all_teams()?;
        let is_same = |now: &&Team| {
            now.name == team.name || (now.is_whole_project && now.project.key == team.project.key)
        };
        Ok(teams.iter().find(is_same).unwrap_or(team).clone())
    }

    /// Only running sprints are fetched unasked.
    pub(super) fn refresh_closed(&mut self, sprint: &Sprint) -> Result<()> {
        self.fetch(Some(&sprint.id_reference()), self.entry.as_of)
    }

    /// If the session's project is, or is to be, a mirror.
    fn fetch(&mut self, sprint: Option<&str>, news_since: Timestamp) -> Result<()> {
        if self.request.offline || !sync::is_from_jira(self.session)? {
            return Ok(());
        }
        let since = news_since.min(flow_start(self.entry.as_of));
        let since = since.checked_sub(MARGIN).unwrap_or(since);
        sync::refresh(
            self.session,
            sync::Focus {
                at: self.request.at,
                sprint,
                since,
            },
        )
    }
}
