//! What one run may reach, beyond the system and its toolchains.

use std::path::PathBuf;

use scrumline_core::runs::Network;
use scrumline_core::runs::settings::Product;

use crate::machine::Extra;

#[derive(Clone)]
pub(crate) struct Access {
    pub worktree: PathBuf,
    /// Holds its home and its temporary files. Set-up shares the home with the program that follows it.
    pub private: PathBuf,
    /// Packages, which later runs of the same role find again.
    pub cache: PathBuf,
    /// The runner's own files.
    pub own: Extra,
    /// What the settings add.
    pub granted: Extra,
    pub network: Network,
    /// The agent whose login and settings it is given.
    pub product: Option<Product>,
    /// Its agent takes up a session, so the files of the process before it stay in its home.
    pub is_resumed: bool,
    /// Where the settings could grant it more, like `repositories.app`.
    pub section: String,
}

impl Access {
    pub(super) fn home(&self) -> PathBuf {
        self.private.join("home")
    }
}
