//! Posting to the team's chat.

mod channel;
mod route;

pub use scrumline_chat::{Delivery, markdown};

pub use self::channel::Chat;
pub(crate) use self::channel::{SET_UP_HINT, no_channel};
pub(crate) use self::route::is_any_set_up;
