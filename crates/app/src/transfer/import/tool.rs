//! Taking a file into the record, in one transaction.

use std::io::BufRead;

use scrumline_api::transfer::{Attempt, ImportAnswer, ImportFile, Imported, Restored};
use scrumline_core::Result;
use scrumline_store::{Writer, backup, logins, projects, tokens};

use super::source::{Checked, Source};
use super::{beads, jira};
use crate::Workspace;
use crate::gate::{Admitted, Entry, Handler};

pub(crate) const TOOLS: &[Entry] = &[Entry::of::<ImportFile>()];

impl Handler for ImportFile {
    fn run(self, session: &mut Admitted) -> Result<ImportAnswer> {
        let mut workspace = Workspace::clone(&session.workspace);
        workspace.settings.project = session.default_project().cloned();
        let named = session.project.clone();
        let mut source = match Checked::take_from(session.extras) {
            Some(source) => source,
            None => Source::read(session.file()?, &workspace.settings)?,
        };
        if let Source::Backup(_) = source {
            // The backup's tokens replace the store's.
            session.caller.require_keyholder("restoring a backup")?;
        }
        let attempt = session.store.fill(source.issues(), |tx| {
            let mut attempt = match &mut source {
                Source::Jira(file) => jira::import(tx, &workspace, named.as_ref(), file, &self)?,
                Source::Beads(file) => beads::import(tx, &workspace, named.as_ref(), file, &self)?,
                Source::Backup(input) => Attempt::Imported(restore(tx, &workspace, input)?),
            };
            mark_default(tx, &workspace, &mut attempt)?;
            Ok(attempt)
        })?;
        Ok(ImportAnswer {
            attempt,
            failure: session.finish_erasures().err(),
        })
    }
}

fn restore(tx: &Writer, workspace: &Workspace, input: &mut dyn BufRead) -> Result<Imported> {
    let backup::Restored { projects, items } = backup::restore(tx, input)?;
    let restored = Restored {
        projects,
        items,
        tokens: tokens::live(tx)?.len(),
        login_links: logins::links(tx, workspace.environment.now())?.len(),
    };
    Ok(Imported::Scrumline { restored })
}

fn mark_default(tx: &Writer, workspace: &Workspace, attempt: &mut Attempt) -> Result<()> {
    let Attempt::Imported(Imported::JiraCsv { projects } | Imported::Beads { projects }) = attempt
    else {
        return Ok(());
    };
    let is_only = projects::all(tx)?.len() == 1;
    for project in projects {
        project.is_default = match &workspace.settings.project {
            Some(default) => *default == project.key,
            None => is_only,
        };
    }
    Ok(())
}
