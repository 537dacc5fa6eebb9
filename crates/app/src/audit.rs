//! What every run did.

use std::path::Path;

use scrumline_core::Result;
pub use scrumline_store::runs::{Outcome, Run};
use scrumline_store::{Store, runs};
use serde::Serialize;

use crate::Session;

#[derive(Debug, Serialize)]
pub struct Audit {
    /// Newest first.
    pub runs: Vec<Run>,
}

/// From the store, or from the `ledger` that runs were told to use in its place.
pub fn latest(session: &mut Session, ledger: Option<&Path>, most: usize) -> Result<Audit> {
    let mut ledger = ledger.map(Store::open).transpose()?;
    let runs =
        ledger.as_mut().unwrap_or(&mut session.store).read(|tx| runs::latest(tx, session.project.as_ref(), most))?;
    Ok(Audit { runs })
}
