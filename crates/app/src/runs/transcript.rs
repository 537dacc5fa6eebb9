//! Turns a job's log into what was said and done. Each line shows by its own form which agent wrote it.

mod acp;
mod claude;
mod codex;
mod entries;
mod opencode;
#[cfg(test)]
mod tests;

use scrumline_api::runs::transcript::{GetTranscript, TranscriptEntry, TranscriptPage};
use scrumline_core::Result;
use scrumline_core::runs::{JobId, LONGEST_LOG, Run};
use scrumline_store::documents;
use scrumline_store::run_documents::{attempts, job_logs};
use serde_json::Value;

use self::entries::Entries;
use super::logs::stored_log;
use super::presence;
use crate::gate::{Admitted, Entry, Handler};

pub(super) const TOOLS: &[Entry] = &[Entry::of::<GetTranscript>()];

/// A page ends with the entry that reaches either.
const PAGE_ENTRIES: usize = 400;
const PAGE_BYTES: usize = 512 << 10;

impl Handler for GetTranscript {
    fn run(self, session: &mut Admitted) -> Result<TranscriptPage> {
        let project = session.runner_project()?.key;
        let sprint = self.sprint.trim();
        let job = JobId(self.job);
        let now = session.now();
        session.store.read(|tx| {
            let log = stored_log(tx, &project, sprint, job)?;
            let mut pages = in_pages(read(&job_logs::text(tx, log.id, 0, log.value.bytes)?));
            let count = pages.len();
            let page = self.page.unwrap_or(1).clamp(1, count);
            let team = documents::get::<Run>(tx, &project, sprint)?.map(|run| run.backlog.team);
            let runner = presence::standing(tx, &project, &team.unwrap_or_default(), now)?;
            Ok(TranscriptPage {
                attempt: attempts::get(tx, &project, sprint, job)?.map(|it| it.value),
                has_runner: runner.is_alive(),
                prompt: job_logs::prompt(tx, log.id)?.filter(|prompt| !prompt.is_empty()),
                entries: pages.swap_remove(page - 1),
                page,
                pages: count,
                // A full log ends before any character that would not fit.
                is_cut: log.value.bytes + char::MAX.len_utf8() > LONGEST_LOG,
                log: log.value,
            })
        })
    }
}

/// A line that is no known event is kept as it is.
pub(super) fn read(log: &str) -> Vec<TranscriptEntry> {
    let mut entries = Entries::default();
    for line in log.lines() {
        let event = line
            .starts_with('{')
            .then(|| serde_json::from_str::<Value>(line).ok());
        let readers = [acp::read, opencode::read, codex::read, claude::read];
        let known = event
            .flatten()
            .and_then(|event| readers.iter().find_map(|read| read(&mut entries, &event)));
        if known.is_none() {
            entries.output(line);
        }
    }
    entries.into_list()
}

/// At least one.
fn in_pages(entries: Vec<TranscriptEntry>) -> Vec<Vec<TranscriptEntry>> {
    let mut pages = Vec::new();
    let mut page = Vec::new();
    let mut bytes = 0;
    for entry in entries {
        if page.len() >= PAGE_ENTRIES || bytes >= PAGE_BYTES {
            pages.push(std::mem::take(&mut page));
            bytes = 0;
        }
        bytes += match &entry {
            TranscriptEntry::Action(action) => {
                action.subject.len() + action.input.len() + action.output.len()
            }
            TranscriptEntry::Said { text }
            | TranscriptEntry::Thought { text }
            | TranscriptEntry::Told { text }
            | TranscriptEntry::Error { text }
            | TranscriptEntry::Output { text } => text.len(),
        };
        page.push(entry);
    }
    pages.push(page);
    pages
}
