//! Copies a job's log to the record as it grows, so that it can be read from any machine.
//!
//! It reads the log's file, so a slow link holds up no agent, and what it sends has had its secrets hidden.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, SystemTime};

use scrumline_api::runs::logs::{AppendJobLog, OpenJobLog, RunningJob};
use scrumline_core::Result;
use scrumline_core::runs::LONGEST_PIECE;

use crate::record::Record;

/// Each piece is a write, which every open page notices.
const PAUSE: Duration = Duration::from_secs(2);

pub(crate) struct LogSender<'a> {
    record: &'a Record,
    job: RunningJob,
    file: &'a Path,
    /// How much the record has.
    sent: usize,
    /// When the file had last changed, as of the last piece.
    changed: Option<SystemTime>,
    has_prompt: bool,
}

impl<'a> LogSender<'a> {
    pub fn open(record: &'a Record, job: RunningJob, file: &'a Path) -> Result<Self> {
        let state = record.call(OpenJobLog { job: job.clone() })?;
        Ok(Self {
            record,
            job,
            file,
            sent: state.bytes,
            changed: None,
            has_prompt: false,
        })
    }

    /// Sends while `work` runs, and the rest when it has ended. Only the rest waits out an outage, and not once the
    /// job was told to `stop`.
    pub fn during<T>(mut self, stop: &AtomicBool, work: impl FnOnce() -> T) -> T {
        let (working, ended) = mpsc::channel::<()>();
        thread::scope(|scope| {
            scope.spawn(move || {
                loop {
                    let is_last = ended.recv_timeout(PAUSE) != Err(RecvTimeoutError::Timeout);
                    // No job fails for the sake of its log. The next round sends what this one could not.
                    let _ = self.catch_up(is_last && !stop.load(Ordering::Relaxed));
                    if is_last {
                        break;
                    }
                }
            });
            let _working = working;
            work()
        })
    }

    fn catch_up(&mut self, is_patient: bool) -> Result<()> {
        let prompt_file = self.file.with_extension("prompt");
        while let Some((text, changed)) = self.next_piece() {
            // Set-up writes to the log before there is a prompt.
            let prompt = (!self.has_prompt)
                .then(|| read_piece(&prompt_file, 0))
                .flatten();
            let brings_prompt = prompt.as_ref().is_some_and(|prompt| !prompt.is_empty());
            let piece = AppendJobLog {
                job: self.job.clone(),
                from: self.sent,
                text,
                prompt,
            };
            let state = if is_patient {
                self.record.call(piece)?
            } else {
                self.record.call_once(piece)?
            };
            if state.is_erased {
                // Beside the store, the erasure has removed them already.
                let _ = fs::remove_file(self.file);
                let _ = fs::remove_file(&prompt_file);
                break;
            }
            self.sent = state.bytes;
            self.has_prompt |= brings_prompt;
            self.changed = Some(changed);
        }
        Ok(())
    }

    /// A full log grows no more, but its time still shows that the job is not silent.
    fn next_piece(&self) -> Option<(String, SystemTime)> {
        let changed = fs::metadata(self.file).ok()?.modified().ok()?;
        let text = read_piece(self.file, self.sent)?;
        let prompt = fs::metadata(self.file.with_extension("prompt"));
        let has_new_prompt = !self.has_prompt && prompt.is_ok_and(|about| about.len() > 0);
        (!text.is_empty() || self.changed != Some(changed) || has_new_prompt)
            .then_some((text, changed))
    }
}

/// It ends before any character that is not whole.
fn read_piece(file: &Path, from: usize) -> Option<String> {
    let mut file = File::open(file).ok()?;
    file.seek(SeekFrom::Start(from as u64)).ok()?;
    let mut bytes = Vec::new();
    file.take(LONGEST_PIECE as u64)
        .read_to_end(&mut bytes)
        .ok()?;
    Some(
        bytes
            .utf8_chunks()
            .next()
            .map_or("", |chunk| chunk.valid())
            .to_owned(),
    )
}
