//! GitHub Issues as a source, with or without a Project.
//!
//! GitHub's words clash with ours, so here one of its Projects is a *board*, and an item on one is a *card*.
//!
//! A sync surveys the repository and the board, looks at the stamps of issues and cards to find what has changed
//! (`look`), reads those issues whole (`fetch`), and makes items of them (`convert`). What it knows between syncs is in
//! its `notes`.

mod check;
mod client;
mod convert;
mod documents;
mod fetch;
mod layout;
mod look;
mod names;
mod notes;
mod ranks;
mod reader;
mod refresh;
mod settings;
mod shortfalls;
mod sprints;
mod statuses;
mod storing;
mod survey;
mod sync;
mod wire;
mod writer;

pub use self::reader::Reader;
pub use self::settings::{BoardName, Mirrored, Settings};
pub use self::statuses::status_key;
pub use self::writer::{Writer, check_move};
