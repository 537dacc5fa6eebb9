//! The files and variables by which a workspace is found.

pub(crate) const SETTINGS_FILE: &str = "scrumline.toml";

pub(crate) const DATA_FOLDER: &str = ".scrumline";

pub(crate) const FOLDER_VARIABLE: &str = "SCRUMLINE_DIR";
pub(super) const LISTENING_FOLDER: &str = "listening";
pub(super) const SERVER_FILE: &str = "server";
