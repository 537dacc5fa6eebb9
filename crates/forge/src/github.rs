//! GitHub: GraphQL for all but logs.

pub mod graphql;
mod operations;
mod reader;
mod remarks;
mod state;
pub(crate) mod webhook;
mod wire;
mod writer;

pub(crate) use self::reader::Reader;
pub use self::remarks::may_write;
pub(crate) use self::writer::Writer;
