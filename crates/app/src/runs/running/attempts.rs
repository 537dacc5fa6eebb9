//! Keeping each run of an agent or a check, from the step that starts it to what came of it.

use scrumline_api::runs::logs::EndAttempt;
use scrumline_core::runs::{Attempt, AttemptEnd, AttemptResult, Run};
use scrumline_core::{ProjectKey, Result};
use scrumline_store::run_documents::attempts;

use super::logs::running;
use crate::backlog::Editor;
use crate::gate::{Admitted, Entry, Handler};
use crate::runs::logs::no_log;

pub(in crate::runs) const TOOLS: &[Entry] = &[Entry::of::<EndAttempt>()];

/// In bytes.
const LONGEST_WORDS: usize = 16_000;

impl Handler for EndAttempt {
    fn run(self, session: &mut Admitted) -> Result<Attempt> {
        let Self { job, mut end } = self;
        end.words
            .truncate(end.words.floor_char_boundary(LONGEST_WORDS));
        session.change(|editor| {
            running(editor.tx, &job)?;
            let mut attempt = attempts::get(editor.tx, &job.runner.project, &job.sprint, job.id)?
                .ok_or_else(no_log)?;
            // By the clock that its agent's reports were filed by.
            attempt.value.finish(AttemptEnd {
                at: editor.now,
                ..end
            });
            attempts::replace(editor.tx, &attempt)?;
            Ok(attempt.value)
        })
    }
}

/// Begins an attempt for each job that this step starts, and ends those that it forgets.
pub(super) fn follow(editor: &Editor, project: &ProjectKey, stored: &Run, run: &Run) -> Result<()> {
    let started = run.jobs.keys().filter(|id| !stored.jobs.contains_key(id));
    for attempt in started.filter_map(|id| Attempt::begun(run, *id)) {
        attempts::add(
            editor.tx,
            project,
            &Attempt {
                started: editor.now,
                ..attempt
            },
        )?;
    }
    for id in stored.jobs.keys().filter(|id| !run.jobs.contains_key(id)) {
        let attempt = attempts::get(editor.tx, project, run.name(), *id)?;
        if let Some(mut attempt) = attempt.filter(|it| it.value.end.is_none()) {
            attempt
                .value
                .finish(AttemptEnd::new(AttemptResult::Interrupted, "", editor.now));
            attempts::replace(editor.tx, &attempt)?;
        }
    }
    Ok(())
}
