//! What a team's earlier posts mean for its next: where the news begins, and who has been asked what.

use jiff::{SignedDuration, Timestamp};
use scrumline_core::standup::{Memory, start_of_previous_working_day};
use scrumline_core::team::Team;
use scrumline_core::{Result, Sprint, SprintId};
use scrumline_store::Reader;
use scrumline_store::audit_log::{self, Posted};

use super::days::working_day;

/// After this many working days, the last post of another sprint is no place for a new sprint's news to begin.
const LONGEST_GAP: usize = 10;

/// A team's posts before some time, as a report at that time sees them.
pub(super) struct Recall<'a> {
    team: &'a Team,
    at: Timestamp,
    /// Newest first.
    posts: Vec<Posted>,
    /// Those of this working day, where the report stands in for them.
    repeated: Vec<Posted>,
}

impl<'a> Recall<'a> {
    /// A repeat stands in for the day's first report, so it covers the same ground.
    pub fn load(ledger: &Reader, team: &'a Team, at: Timestamp, is_repeat: bool) -> Result<Self> {
        let morning = team.calendar.start_of(working_day(&team.calendar, at));
        let posted = audit_log::posted_before(
            ledger,
            team,
            if is_repeat {
                at + SignedDuration::from_millis(1)
            } else {
                at
            },
        )?;
        let (repeated, posts) = posted
            .into_iter()
            .partition(|post| is_repeat && post.as_of >= morning);
        Ok(Self {
            team,
            at,
            posts,
            repeated,
        })
    }

    /// Since the last posted report, or at first since the start of the previous working day.
    pub fn since(&self, sprint: Option<SprintId>, running: &[SprintId]) -> Timestamp {
        let last = self.last(sprint, running).map(|post| post.as_of);
        last.unwrap_or_else(|| start_of_previous_working_day(&self.team.calendar, self.at))
    }

    pub fn memory(
        &self,
        ledger: &Reader,
        sprint: Option<SprintId>,
        running: &[SprintId],
    ) -> Result<Memory> {
        let read = |post: Option<&Posted>| {
            post.map(|post| audit_log::memory(ledger, post.id))
                .transpose()
        };
        let memory = read(self.last(sprint, running))?.unwrap_or_default();
        Ok(
            match read(self.repeated.iter().find(|post| post.sprint == sprint))? {
                Some(todays) => memory.with_asks_of(todays),
                None => memory,
            },
        )
    }

    /// The sprint that the team last posted about, if it has closed since and so is owed a last word.
    pub fn untold_close<'s>(&self, sprints: &'s [Sprint]) -> Option<&'s Sprint> {
        let last = self
            .posts
            .first()
            .or(self.repeated.last())
            .filter(|post| self.is_recent(post))?;
        let has_closed_since = |sprint: &&Sprint| {
            sprint
                .finished()
                .is_some_and(|closed| last.as_of < closed && closed <= self.at)
        };
        sprints
            .iter()
            .filter(|sprint| Some(sprint.id) == last.sprint)
            .find(has_closed_since)
    }

    /// A sprint's first report goes on from the team's last, unless that is today's of a sprint that runs beside it.
    fn last(&self, sprint: Option<SprintId>, running: &[SprintId]) -> Option<&Posted> {
        let calendar = &self.team.calendar;
        let is_todays_sibling = |post: &Posted| {
            post.sprint.is_some_and(|id| running.contains(&id))
                && working_day(calendar, post.as_of) == working_day(calendar, self.at)
        };
        let own = self.posts.iter().find(|post| post.sprint == sprint);
        own.or_else(|| {
            self.posts
                .iter()
                .find(|post| !is_todays_sibling(post))
                .filter(|post| self.is_recent(post))
        })
    }

    fn is_recent(&self, post: &Posted) -> bool {
        let calendar = &self.team.calendar;
        calendar.working_days_after(calendar.date(post.as_of), calendar.date(self.at))
            <= LONGEST_GAP
    }
}
