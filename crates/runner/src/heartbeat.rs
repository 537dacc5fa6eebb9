//! Tells the record that the runner is alive, whatever it is waiting for, and at last why it exits.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;

use scrumline_api::runs::control::{HEARTBEAT, NoteRunner};
use scrumline_core::Result;

use crate::team::Team;

impl Team {
    /// `why_it_ended` words what `work` gave, for whoever looks for the runner later.
    pub(crate) fn while_alive<T>(
        &self,
        work: impl FnOnce() -> Result<T>,
        why_it_ended: fn(&T) -> String,
    ) -> Result<T> {
        // No sprint fails or waits for the sake of this. The next one says what a lost one would have.
        let note = |exit| {
            drop(self.record.call_once(NoteRunner {
                runner: self.runner(),
                exit,
            }))
        };
        note(None);
        let (working, ended) = mpsc::channel::<()>();
        let outcome = thread::scope(|scope| {
            scope.spawn(move || {
                while ended.recv_timeout(HEARTBEAT.0) == Err(RecvTimeoutError::Timeout) {
                    note(None);
                }
            });
            let _working = working;
            work()
        });
        note(Some(match &outcome {
            Ok(done) => why_it_ended(done),
            Err(error) => error.message.clone(),
        }));
        outcome
    }
}
