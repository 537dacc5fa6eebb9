//! Clears the locks of gits that were killed. Several jobs share the clone, so a lock goes only when its owner has.

use std::fs::File;
use std::path::Path;

use scrumline_core::Result;
use scrumline_git::clear_leftovers;

use super::Repository;
use crate::folders::io_error;

/// Only our fetches write these, one at a time.
const FETCHED: [&str; 2] = ["refs/remotes", "refs/pushed"];

impl Repository {
    /// For a place in the clone where no git can be working.
    pub(super) fn unlock(&self, place: &Path) -> Result<()> {
        clear_leftovers(place).map(drop).map_err(io_error(place))
    }

    /// Every program that we start holds the launcher's lock, so while we have it alone none is running.
    pub(super) fn unlock_all_if_idle(&self) -> Result<()> {
        let programs = File::open(&self.launcher.lock).map_err(io_error(&self.launcher.lock))?;
        match programs.try_lock() {
            Ok(()) => self.unlock(&self.clone),
            Err(_) => Ok(()),
        }
    }

    /// For the holder of the turn, between its fetches.
    pub(super) fn unlock_fetched(&self) -> Result<()> {
        FETCHED
            .iter()
            .try_for_each(|refs| self.unlock(&self.clone.join(refs)))
    }
}
