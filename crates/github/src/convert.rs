//! An issue and its card as an item with a history.
//!
//! What the timeline tells is worked out afresh at each reading. What it does not (iterations, points, and changes of
//! status that left no event) is carried over from the item as it was held, and added to.

mod context;
mod course;
mod departure;
mod issue;
mod labels;
mod levels;
mod planning;
mod relations;
mod state;

pub(crate) use self::context::Context;
pub(crate) use self::issue::full_item;
pub(crate) use self::levels::settle_levels;
