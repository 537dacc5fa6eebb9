//! The gate, which every call of a tool goes through.

mod admission;
mod arguments;
mod entry;
mod once;
mod seal;
mod sight;

pub use self::admission::{Admitted, Handler};
pub use self::entry::Entry;
pub(crate) use self::seal::Seal;
