//! The seam between our SQL and the two databases: query, execute, and two kinds of transaction.
//!
//! Statements number their parameters `$1`, `$2`, …; columns are 64-bit integers or text.

mod at_hand;
pub(crate) mod batches;
mod connection;
mod fence;
mod files;
mod postgres;
mod shadows;
mod side_index;
mod sqlite;
mod transaction;
mod value;

pub(crate) use self::at_hand::RecentEvents;
pub(crate) use self::connection::{Dialect, LateIndex, move_file};
pub use self::connection::{Reader, Writer};
pub use self::postgres::Address;
pub(crate) use self::shadows::{Shadow, Shadows};
pub(crate) use self::side_index::{Entry, SideIndex};
pub(crate) use self::transaction::Commits;
pub(crate) use self::value::{Json, Param, Row, ToParam, damaged, params, placeholders};
