//! Reading and erasing the logs and diffs that runners have sent.

use scrumline_api::runs::logs::{GetJobLog, GetStoryDiff, JobLogs, ListJobLogs, LogPage};
use scrumline_core::runs::{Attempt, Backlog, JobId, JobLog, SPRINTS_OF_LOGS, StoryDiff, Task};
use scrumline_core::{Code, Error, Key, ProjectKey, Result, prose, text};
use scrumline_store::documents::Stored;
use scrumline_store::run_documents::{attempts, job_logs, story_diffs};
use scrumline_store::{Reader, Writer};

use crate::gate::{Admitted, Entry, Handler};

pub(super) const TOOLS: &[Entry] = &[
    Entry::of::<ListJobLogs>(),
    Entry::of::<GetJobLog>(),
    Entry::of::<GetStoryDiff>(),
];

/// In bytes.
const PAGE: usize = 64 << 10;

impl Handler for ListJobLogs {
    fn run(self, session: &mut Admitted) -> Result<JobLogs> {
        let project = session.runner_project()?.key;
        session.store.read(|tx| {
            let sprint = match self.sprint {
                Some(sprint) => sprint,
                None => {
                    job_logs::latest_sprint(tx, &project, self.key.as_ref())?.ok_or_else(no_log)?
                }
            };
            let all = job_logs::of_sprint(tx, &project, sprint.trim())?
                .into_iter()
                .map(|log| log.value);
            let logs = Vec::from_iter(all.filter(|log| self.key.is_none() || log.key == self.key));
            if logs.is_empty() {
                return Err(no_log());
            }
            Ok(JobLogs { logs })
        })
    }
}

impl Handler for GetJobLog {
    fn run(self, session: &mut Admitted) -> Result<LogPage> {
        let project = session.runner_project()?.key;
        session.store.read(|tx| {
            let log = stored_log(tx, &project, self.sprint.trim(), JobId(self.job))?;
            if self.prompt {
                let text = job_logs::prompt(tx, log.id)?.unwrap_or_default();
                return Ok(LogPage { text, next: None });
            }
            let text = job_logs::text(tx, log.id, self.from, self.from.saturating_add(PAGE))?;
            let next = Some(self.from + text.len())
                .filter(|next| !text.is_empty() && *next < log.value.bytes);
            Ok(LogPage { text, next })
        })
    }
}

impl Handler for GetStoryDiff {
    fn run(self, session: &mut Admitted) -> Result<StoryDiff> {
        let wanted = self.commit.as_deref().unwrap_or_default().trim();
        session.store.read(|tx| stored_diff(tx, &self.key, wanted))
    }
}

/// The story's latest whose commit begins with `wanted`.
pub(super) fn stored_diff(tx: &Reader, key: &Key, wanted: &str) -> Result<StoryDiff> {
    let kept = story_diffs::of_story(tx, key)?;
    if let Some((id, _)) = kept
        .iter()
        .rfind(|(_, commit)| commit.0.starts_with(wanted))
        && let Some(diff) = story_diffs::get(tx, *id)?
    {
        return Ok(diff);
    }
    if kept.is_empty() {
        return Err(
            Error::invalid(Code::NoDiff, format!("No diff of {key} is kept")).hint(format!(
                "One is kept each time that a developer ends, for {SPRINTS_OF_LOGS} sprints"
            )),
        );
    }
    let commits = text::list(kept.iter().map(|(_, commit)| commit.short()));
    Err(Error::invalid(
        Code::NoDiff,
        format!("No diff of {key} at {} is kept", text::quoted(wanted)),
    )
    .hint(format!("Name one of {commits}")))
}

/// Whose output a task's log holds. `None` for a task that has no log.
pub(super) fn label(task: &Task) -> Option<String> {
    match task {
        Task::Check { repository, .. } => Some(format!("check of {repository}")),
        _ => task.role().map(|role| role.as_str().replace('_', " ")),
    }
}

/// Agents repeat what they are told in their own words, so a log, a diff or the words of an attempt go whole: each that names one of
/// `keys`, and every log of `sprints`, whose goal may be a title.
pub(crate) fn erase(tx: &Writer, sprints: &[Backlog], keys: &[Key]) -> Result<()> {
    if keys.is_empty() {
        return Ok(());
    }
    let names_any = |text: &str| prose::keys(text).any(|(_, key)| keys.contains(&key));
    let mut tainted = Vec::new();
    for key in keys {
        let is_tainted = |it: &Stored<Attempt>| {
            it.value.stories.contains(key)
                || it
                    .value
                    .end
                    .as_ref()
                    .is_some_and(|end| names_any(&end.words))
        };
        tainted.extend(attempts::naming(tx, key)?.into_iter().filter(is_tainted));
    }
    for sprint in sprints {
        tainted.extend(attempts::of_sprints_named(tx, &sprint.name)?);
    }
    for Stored { id, value: log } in job_logs::all_unerased(tx)? {
        let was_told = match job_logs::prompt(tx, id)? {
            Some(prompt) => names_any(&prompt),
            // An agent that has just started may have been told anything.
            None => log.key.is_some(),
        };
        let is_of_sprint = sprints.iter().any(|sprint| sprint.name == log.sprint);
        if was_told || is_of_sprint || names_any(&job_logs::text(tx, id, 0, log.bytes)?) {
            job_logs::erase(tx, id)?;
            let of_sprint = attempts::of_sprints_named(tx, &log.sprint)?.into_iter();
            tainted.extend(of_sprint.filter(|it| !is_of_sprint && it.value.job == log.job));
        }
    }
    for mut attempt in tainted {
        attempt.value.erase();
        attempts::replace(tx, &attempt)?;
    }
    for id in story_diffs::ids(tx)? {
        if story_diffs::get(tx, id)?
            .is_some_and(|diff| keys.contains(&diff.key) || names_any(&diff.patch))
        {
            story_diffs::remove(tx, id)?;
        }
    }
    Ok(())
}

pub(super) fn stored_log(
    tx: &Reader,
    project: &ProjectKey,
    sprint: &str,
    job: JobId,
) -> Result<Stored<JobLog>> {
    job_logs::get(tx, project, sprint, job)?.ok_or_else(no_log)
}

pub(super) fn no_log() -> Error {
    Error::invalid(Code::NoLog, "No such log is kept").hint(format!(
        "`scrumline sprint log` lists the latest sprint's. Each team's are kept for {SPRINTS_OF_LOGS} sprints"
    ))
}
