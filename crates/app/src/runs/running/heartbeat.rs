//! A runner's word that it is alive, or why it no longer is.

use scrumline_api::runs::control::{NoteRunner, RunnerStanding};
use scrumline_api::runs::steps::Runner;
use scrumline_core::runs::Departure;
use scrumline_core::{Result, text};

use super::holder::{as_team, fingerprint};
use crate::gate::{Admitted, Entry, Handler};
use crate::runs::{presence, stored};

pub(in crate::runs) const TOOLS: &[Entry] = &[Entry::of::<NoteRunner>()];

const LONGEST_REASON: usize = 600;

impl Handler for NoteRunner {
    fn run(self, session: &mut Admitted) -> Result<RunnerStanding> {
        let Runner { project, team, .. } = &self.runner;
        as_team(session, &self.runner, |session| {
            session.change(|editor| {
                let tx = editor.tx;
                // One that only waits for another's sprint says nothing of whether that is being run.
                let ours = Some(fingerprint(&self.runner));
                let pending = stored::pending_of(tx, project, team)?;
                let is_bystander = pending
                    .iter()
                    .any(|run| run.is_running() && run.runner != ours);
                match &self.exit {
                    _ if is_bystander => {}
                    None => presence::arrive(tx, project, team, editor.now)?,
                    Some(why) => {
                        let why = text::shorten(why, LONGEST_REASON);
                        presence::depart(
                            tx,
                            project,
                            team,
                            Departure {
                                at: editor.now,
                                why,
                            },
                        )?;
                    }
                }
                presence::standing(tx, project, team, editor.now)
            })
        })
    }
}
