//! What Scrumline asks of a tracker whose issues it mirrors.
//!
//! A [`Reader`] brings a [`Mirror`] up to date, and cannot change anything at the source. A [`Writer`] is made only to
//! carry out an approved proposal. Neither sees the store. A tracker's exported file is read in [`batches`].

pub mod batches;
mod comments;
mod mirror;
mod names;
mod reader;
mod withholding;
mod writer;

pub use scrumline_core::Held;

pub use self::comments::{Remark, add_comments, as_markdown_text, is_ours};
pub use self::mirror::{Batch, Ending, Mirror, Notes, Release, Survey, TeamBoard, Unread};
pub use self::names::{account, number_for};
pub use self::reader::{Extent, Look, Reader};
pub use self::withholding::withhold;
pub use self::writer::{Edit, Prepared, Sent, WriteId, Writer};
