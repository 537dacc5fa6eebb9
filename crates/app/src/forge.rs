//! Pull requests as evidence of work, from webhooks and from asking GitHub and GitLab.

mod check;
mod filing;
mod merges;
mod poll;
mod round;
mod state;
mod webhook;

pub(crate) use self::check::check;
pub(crate) use self::round::{refresh, sync};
pub(crate) use self::state::unread;
pub use self::webhook::{Received, receive};
