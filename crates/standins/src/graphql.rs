//! As much of GraphQL as stand-ins need: answering a document, and checking one against a schema.

mod cost;
mod execute;
mod schema;

pub use self::cost::Cost;
pub use self::execute::{FieldError, connection, execute, failing_entry};
pub use self::schema::Schema;
