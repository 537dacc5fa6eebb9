//! What every run did.

use std::path::Path;

use scrumline_core::Result;
pub use scrumline_store::runs::{Command, Outcome, Run, Step};
use scrumline_store::{Store, runs};
use serde::Serialize;

use crate::Session;
use crate::workspace::cannot_write;

#[derive(Debug, Serialize)]
pub struct Audit {
    /// Newest first.
    pub runs: Vec<Run>,
}

/// From the store, or from the `ledger` that runs were told to use in its place.
pub fn latest(session: &mut Session, ledger: Option<&Path>, most: usize) -> Result<Audit> {
    let mut ledger = ledger.map(open_ledger).transpose()?;
    let runs =
        ledger.as_mut().unwrap_or(&mut session.store).read(|tx| runs::latest(tx, session.project.as_ref(), most))?;
    Ok(Audit { runs })
}

/// A store that holds nothing but runs. Its folder is created if need be.
pub(crate) fn open_ledger(file: &Path) -> Result<Store> {
    file.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(|error| cannot_write(file, &error))?;
    Store::open(file)
}
