//! Reading for many teams at once. Across a network each team's reading is mostly waiting, so several connections share them.

use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use scrumline_core::Result;
use scrumline_store::{Reader, Store};

use crate::session::Session;

/// The session's own is one of them.
const MOST_CONNECTIONS: usize = 8;
/// With fewer, a connection would hardly be open before the work was done.
const INPUTS_FOR_A_CONNECTION: usize = 2;

impl Session {
    /// The answers are in the order of `inputs`. Each may have been read in another transaction.
    pub(crate) fn read_each<I: Sync, T: Send>(
        &mut self,
        inputs: &[I],
        read: impl Fn(&Reader, &I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let next = AtomicUsize::new(0);
        let read_some = |store: &mut Store| {
            store.read(|tx| {
                let places = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                let taken = places.map_while(|place| Some((place, inputs.get(place)?)));
                let answers = taken.map(|(place, input)| Ok((place, read(tx, input)?)));
                answers.collect::<Result<Vec<_>>>()
            })
        };
        let (workspace, sight) = (&self.workspace, self.caller.sight());
        let help = || {
            // A server that has no connection to spare leaves the work to those that are open.
            let Ok(mut store) = workspace.open_store() else {
                return Ok(Vec::new());
            };
            store.limit_to(sight);
            read_some(&mut store)
        };
        let connections = if self.store.is_a_file() {
            1
        } else {
            (inputs.len() / INPUTS_FOR_A_CONNECTION).min(MOST_CONNECTIONS)
        };
        let mut answers = thread::scope(|scope| -> Result<_> {
            let helpers = Vec::from_iter((1..connections).map(|_| scope.spawn(help)));
            let mut answers = read_some(&mut self.store)?;
            for helper in helpers {
                answers.extend(helper.join().unwrap_or_else(|panic| resume_unwind(panic))?);
            }
            Ok(answers)
        })?;
        answers.sort_unstable_by_key(|(place, _)| *place);
        Ok(answers.into_iter().map(|(_, answer)| answer).collect())
    }
}
