//! Working out what a standup says, from the record.

use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp};
use scrumline_core::standup::{Standup, Subject, start_of_previous_working_day};
use scrumline_core::team::Norms;
use scrumline_core::{
    Calendar, Origin, Project, ProjectKey, Result, Sprint, SprintId, SprintState,
};
use scrumline_store::{audit_log, items, sprints};

use super::job::{Job, Posting};
use crate::backlog::view::Viewer;
use crate::insight::snapshot::{self, Work};
use crate::sync;

impl Job<'_> {
    /// Fetches from Jira what the report needs, if the project is or is to be a mirror.
    pub(super) fn refresh(&mut self) -> Result<()> {
        if self.request.offline || !sync::is_from_jira(self.session)? {
            return Ok(());
        }
        // The team's zone may be the Jira account's, which is not known yet, so this leaves a day either side.
        let day = SignedDuration::from_hours(24);
        let project = Project::new(self.session.project_key()?, Origin::Mirror);
        let calendar = self.session.workspace.calendar(&project);
        let eve = self
            .entry
            .as_of
            .checked_sub(day)
            .unwrap_or(self.entry.as_of);
        let since = self
            .news_since(&project.key, None, eve, &calendar)?
            .checked_sub(day)
            .unwrap_or(eve);
        sync::refresh(
            self.session,
            sync::Focus {
                at: self.request.at,
                sprint: self.request.sprint.as_deref(),
                since,
            },
        )
    }

    /// The sprints to report on, where `None` is a board without sprints.
    pub(super) fn subjects(
        &mut self,
        Viewer { project, sprints }: &Viewer,
    ) -> Result<Vec<Option<Sprint>>> {
        if let Some(name) = &self.request.sprint {
            return Ok(vec![Some(Sprint::named(sprints, name)?.clone())]);
        }
        let never_used_sprints = project.origin != Origin::Mirror && sprints.is_empty();
        if project.kanban
            || (never_used_sprints
                && !self
                    .session
                    .store
                    .read(|tx| items::is_empty(tx, &project.key))?)
        {
            return Ok(vec![None]);
        }
        let then = sprints.iter().cloned().map(|sprint| match self.request.at {
            Some(at) => sprint.rewound(at),
            None => sprint,
        });
        let running: Vec<Sprint> = then
            .filter(|sprint| sprint.state == SprintState::Active)
            .collect();
        // A board that several projects share also runs the others' sprints, which hold nothing of ours.
        let used = self
            .session
            .store
            .read(|tx| sprints::ever_used(tx, &project.key))?;
        let is_alone = running.len() == 1;
        Ok(running
            .into_iter()
            .filter(|sprint| is_alone || used.contains(&sprint.id))
            .map(Some)
            .collect())
    }

    pub(super) fn build(
        &mut self,
        project: &Project,
        sprint: Option<&Sprint>,
        calendar: &Calendar,
    ) -> Result<Standup> {
        let past = self.request.at.or_else(|| sprint?.last_moment());
        let id = sprint.map(|sprint| sprint.id);
        let since = self.news_since(&project.key, id, past.unwrap_or(self.entry.at), calendar)?;
        let team = self.session.team()?;
        let rules = &team.rules;
        let directory = self.session.directory()?;
        let now = self.entry.at;
        let work = match id {
            Some(id) => Work::Sprint(id, past.unwrap_or(now)),
            None => Work::UnderWaySince(since),
        };
        let mut snapshot = self
            .session
            .store
            .read(|tx| snapshot::of_team(tx, &directory, &team, work, now))?;
        if let Some(time) = past {
            snapshot = snapshot.rewound(time);
        }
        let off_board;
        let subject = match snapshot.sprints.iter().find(|sprint| Some(sprint.id) == id) {
            Some(sprint) => Subject::Sprint(sprint),
            None => {
                off_board = self
                    .session
                    .store
                    .read(|tx| sync::off_board(tx, &project.key))?;
                Subject::Board {
                    without: &off_board,
                }
            }
        };
        Ok(Standup::of(
            &snapshot,
            subject,
            since,
            Norms { calendar, rules },
        ))
    }

    /// Since the last posted report, or at first since the start of the previous working day.
    fn news_since(
        &mut self,
        project: &ProjectKey,
        sprint: Option<SprintId>,
        at: Timestamp,
        calendar: &Calendar,
    ) -> Result<Timestamp> {
        // A repeat stands in for the day's first report, so it covers the same ground.
        let before = if self.posting == Posting::Again {
            calendar.start_of(working_day(calendar, at))
        } else {
            at
        };
        let posted = self
            .ledger()
            .read(|tx| audit_log::last_posted(tx, project, sprint, before))?;
        Ok(posted.unwrap_or_else(|| start_of_previous_working_day(calendar, at)))
    }
}

/// A weekend or a holiday belongs to the working day before it, so it gets no report of its own.
pub(super) fn working_day(calendar: &Calendar, at: Timestamp) -> Date {
    let date = calendar.date(at);
    if calendar.is_working_day(date) {
        date
    } else {
        calendar.previous_working_day(date)
    }
}
