//! Items, sprints and plans.

mod adoption;
mod attachments;
mod board;
mod brief;
mod claims;
mod dated;
mod keys;
mod patch;
mod planning;
mod plans;
mod reading;
mod ready;
mod reports;
mod short_row;
mod sprints;
mod values;
mod views;
mod writing;

pub use self::adoption::*;
pub use self::attachments::*;
pub use self::board::*;
pub use self::brief::*;
pub use self::claims::*;
pub use self::dated::*;
pub use self::keys::*;
pub use self::patch::*;
pub use self::planning::*;
pub use self::plans::*;
pub use self::reading::*;
pub use self::ready::*;
pub use self::reports::*;
pub use self::short_row::*;
pub use self::sprints::*;
pub use self::values::*;
pub use self::views::*;
pub use self::writing::*;
