//! The daily standup.

mod archive;
mod away;
mod report;
mod snooze;
mod tools;

pub use self::archive::*;
pub use self::away::*;
pub use self::report::*;
pub use self::snooze::*;
pub use self::tools::*;
