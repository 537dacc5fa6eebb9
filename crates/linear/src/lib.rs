//! A team in Linear as a source: a [`LinearReader`] that cannot change anything, and a separate [`LinearWriter`].
//!
//! Linear's stamps do not move for every change. So a sync takes a cheap glance at each issue's fields, compares them
//! with what is held, and reads in full only the issues that differ.

mod access;
mod background;
mod client;
mod convert;
mod failure;
mod operations;
mod optional;
mod reader;
mod scope;
mod sync;
mod transport;
mod wire;
mod writer;

pub use self::access::{Access, TOKEN_VARIABLE};
pub use self::reader::LinearReader;
pub use self::scope::Scope;
pub use self::writer::LinearWriter;
