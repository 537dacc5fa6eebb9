//! One run of one job. It is claimed in the store, so that of several servers one takes it.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use scrumline_core::{Calendar, ProjectKey, Result, text};
use scrumline_store::facts::{self, Fact};
use scrumline_store::{Reader, Writer};
use serde::{Deserialize, Serialize};

use super::rules::{self, Attempt, Ending};
use crate::settings::Cron;
use crate::{Caller, Session};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Job {
    Sync,
    Standup,
    Digest,
    PullRequests,
}

pub struct Turn {
    pub job: Job,
    /// Whose turn it is, if it is not everyone's.
    pub team: Option<String>,
    /// Its attempts are kept under each of these.
    pub(super) projects: Vec<ProjectKey>,
    pub(super) timing: Timing,
    pub(super) work: Work,
}

/// A job that was due, and how it went for a project or a team, in words.
pub struct Ran {
    pub job: Job,
    pub project: ProjectKey,
    pub team: Option<String>,
    pub outcome: Result<String>,
}

pub(super) enum Timing {
    Every(SignedDuration),
    /// At most once a working day.
    At(Cron, Calendar),
}

pub(super) type Work = fn(&Turn, &mut Session) -> (Ending, Vec<Ran>);

/// The latest attempt at each of a project's turns, by the turn's name.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Attempts(BTreeMap<String, Option<Attempt>>);

impl Fact for Attempts {
    const NAME: &'static str = facts::SCHEDULE;
}

impl Attempts {
    pub fn of_all(tx: &Reader) -> Result<BTreeMap<ProjectKey, Self>> {
        facts::of_all(tx)
    }
}

impl Turn {
    /// Does nothing if another server was first. Only the store can make this fail.
    pub fn take(&self, session: &mut Session) -> Result<Vec<Ran>> {
        session.caller = Caller::server();
        let now = session.now();
        let is_ours = session.store.write(|tx| {
            if !self.is_due(&Attempts::of_all(tx)?, now) {
                return Ok(false);
            }
            self.amend(tx, |last| Some(Attempt::after(last, now)))?;
            Ok(true)
        })?;
        if !is_ours {
            return Ok(Vec::new());
        }
        let named_project = session.project.take();
        let named_team = session.team.take();
        let (ending, ran) = (self.work)(self, session);
        session.project = named_project;
        session.team = named_team;
        session
            .store
            .write(|tx| self.amend(tx, |ours| Some(ours?.ended(ending))))?;
        Ok(ran)
    }

    /// Shows that a long turn is still being taken, so that no other server begins it too.
    pub fn renew(&self, session: &mut Session) -> Result<()> {
        let now = session.now();
        let attempts = session.store.read(Attempts::of_all)?;
        let mut ours = self.last_attempts(&attempts).flatten();
        if !ours.any(|attempt| attempt.needs_renewal(now)) {
            return Ok(());
        }
        session
            .store
            .write(|tx| self.amend(tx, |ours| Some(ours?.renewed(now))))
    }

    pub(super) fn is_due(&self, all: &BTreeMap<ProjectKey, Attempts>, now: Timestamp) -> bool {
        if self.last_attempts(all).flatten().any(|it| it.runs_at(now)) {
            return false;
        }
        let mut lasts = self.last_attempts(all);
        match &self.timing {
            Timing::Every(every) => lasts.any(|last| rules::sync_is_due(*every, last, now)),
            // A project that was added since the post is no reason to repeat it.
            Timing::At(cron, calendar) => {
                lasts.all(|last| rules::post_is_due(cron, calendar, last, now))
            }
        }
    }

    /// A project that is halfway to its next turn goes along with one that is due, so that all soon share one round.
    pub(super) fn leave_out_recent(
        &mut self,
        all: &BTreeMap<ProjectKey, Attempts>,
        now: Timestamp,
    ) {
        let Timing::Every(every) = self.timing else {
            return;
        };
        let lasts = self.projects.iter().zip(self.last_attempts(all));
        let kept = lasts.filter(|(_, last)| rules::sync_is_due(every / 2, *last, now));
        self.projects = kept.map(|(project, _)| project.clone()).collect();
    }

    fn last_attempts(
        &self,
        all: &BTreeMap<ProjectKey, Attempts>,
    ) -> impl Iterator<Item = Option<Attempt>> {
        let name = self.name();
        self.projects
            .iter()
            .map(move |project| *all.get(project)?.0.get(&name)?)
    }

    fn amend(
        &self,
        tx: &Writer,
        change: impl Fn(Option<Attempt>) -> Option<Attempt>,
    ) -> Result<()> {
        for project in &self.projects {
            let mut attempts = facts::get::<Attempts>(tx, project)?.unwrap_or_default();
            let attempt = attempts.0.entry(self.name()).or_default();
            *attempt = change(*attempt);
            facts::put(tx, project, &attempts)?;
        }
        Ok(())
    }

    /// It is stored. A team that is its whole project keeps its turns whatever boards come and go.
    fn name(&self) -> String {
        let job = self.job.as_str();
        match &self.team {
            Some(team) => format!("{job} {}", text::folded(team)),
            None => job.to_owned(),
        }
    }

    /// Whether both are the same job for the same people.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let shares_a_project = self.projects.iter().any(|it| other.projects.contains(it));
        self.name() == other.name() && shares_a_project
    }
}

impl Job {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Sync => "sync",
            Self::Standup => "standup",
            Self::Digest => "digest",
            Self::PullRequests => "pull_requests",
        }
    }
}
