//! Keeping what a running job writes, so that any machine can read it.

use scrumline_api::runs::logs::{AppendJobLog, LogState, OpenJobLog, PutStoryDiff, RunningJob};
use scrumline_core::runs::{
    Errand, Job, JobLog, LONGEST_LOG, LONGEST_PATCH, LONGEST_PIECE, SPRINTS_OF_LOGS, StoryDiff,
    Task,
};
use scrumline_core::{Code, Error, Result};
use scrumline_store::Reader;
use scrumline_store::documents::Stored;
use scrumline_store::run_documents::{job_logs, story_diffs};

use super::holder::held_run;
use crate::gate::{Admitted, Entry, Handler};
use crate::runs::logs::{label, no_log, stored_log};

pub(in crate::runs) const TOOLS: &[Entry] = &[
    Entry::of::<OpenJobLog>(),
    Entry::of::<AppendJobLog>(),
    Entry::of::<PutStoryDiff>(),
];

impl Handler for OpenJobLog {
    fn run(self, session: &mut Admitted) -> Result<LogState> {
        let RunningJob { runner, sprint, id } = &self.job;
        let now = session.now();
        session.store.write(|tx| {
            let job = running(tx, &self.job)?;
            let log = JobLog {
                sprint: sprint.clone(),
                job: *id,
                what: label(&job.task).ok_or_else(no_log)?,
                key: job.task.story().cloned(),
                started: job.started,
                heard: now,
                bytes: 0,
                is_erased: false,
            };
            job_logs::open(tx, &runner.project, &runner.team, &log)?;
            job_logs::prune(tx, &runner.project, &runner.team, SPRINTS_OF_LOGS)?;
            Ok(state(&log_of(tx, &self.job)?.value))
        })
    }
}

impl Handler for AppendJobLog {
    fn run(self, session: &mut Admitted) -> Result<LogState> {
        within("A piece of a log", self.text.len(), LONGEST_PIECE)?;
        within(
            "A prompt",
            self.prompt.as_ref().map_or(0, String::len),
            LONGEST_PIECE,
        )?;
        within(
            "A log",
            self.from.saturating_add(self.text.len()),
            LONGEST_LOG,
        )?;
        let now = session.now();
        session.store.write(|tx| {
            running(tx, &self.job)?;
            let log = log_of(tx, &self.job)?;
            if log.value.is_erased || log.value.bytes != self.from {
                return Ok(state(&log.value));
            }
            if let Some(prompt) = &self.prompt {
                job_logs::set_prompt(tx, log.id, &storable(prompt))?;
            }
            let bytes = job_logs::append(tx, &log, &storable(&self.text), now)?;
            Ok(LogState {
                bytes,
                is_erased: false,
            })
        })
    }
}

impl Handler for PutStoryDiff {
    fn run(self, session: &mut Admitted) -> Result<LogState> {
        within("A patch", self.diff.patch.len(), LONGEST_PATCH)?;
        let RunningJob { runner, sprint, .. } = &self.job;
        let diff = StoryDiff {
            patch: storable(&self.diff.patch),
            ..self.diff
        };
        session.store.write(|tx| {
            let log = match running(tx, &self.job)?.task {
                Task::Develop(key) if key == diff.key => state(&log_of(tx, &self.job)?.value),
                // What a person pushed comes with no log.
                Task::Tend {
                    key,
                    errand: Errand::TakeIn,
                    ..
                } if key == diff.key => LogState {
                    bytes: 0,
                    is_erased: false,
                },
                _ => return Err(not_running(&self.job)),
            };
            if !log.is_erased {
                story_diffs::put(tx, &runner.project, &runner.team, sprint, &diff)?;
                story_diffs::prune(tx, &runner.project, &runner.team, SPRINTS_OF_LOGS)?;
            }
            Ok(log)
        })
    }
}

/// What a job left cannot be changed once it has ended.
pub(super) fn running(tx: &Reader, job: &RunningJob) -> Result<Job> {
    let mut run = held_run(tx, &job.runner, &job.sprint)?;
    run.jobs.remove(&job.id).ok_or_else(|| not_running(job))
}

fn log_of(tx: &Reader, job: &RunningJob) -> Result<Stored<JobLog>> {
    stored_log(tx, &job.runner.project, &job.sprint, job.id)
}

fn state(log: &JobLog) -> LogState {
    LogState {
        bytes: log.bytes,
        is_erased: log.is_erased,
    }
}

/// PostgreSQL's text cannot hold a zero byte. The length stays the same.
fn storable(text: &str) -> String {
    text.replace('\0', "\x1a")
}

fn within(what: &str, bytes: usize, most: usize) -> Result<()> {
    if bytes <= most {
        return Ok(());
    }
    Err(
        Error::invalid(Code::TooLong, format!("{what} may have {most} bytes"))
            .hint("Send only its beginning"),
    )
}

fn not_running(job: &RunningJob) -> Error {
    Error::refused(
        Code::NoLog,
        format!("The sprint is running no such job as {}", job.id.0),
    )
    .hint("`scrumline sprint watch` shows those that are running")
}
