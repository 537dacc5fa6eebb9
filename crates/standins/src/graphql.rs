//! As much of GraphQL as stand-ins need: answering a document, and checking one against a schema.

mod execute;
mod schema;

pub use self::execute::{FieldError, connection, execute};
pub use self::schema::Schema;
