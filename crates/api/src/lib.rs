//! Every operation that a caller can ask for, as a tool: its input, its answer and its metadata.
//! `scrumline_app` has the code that answers each, and a [`Client`] reaches that code from anywhere.

pub mod access;
pub mod approvals;
pub mod ask;
pub mod audit;
pub mod backlog;
mod client;
pub mod http;
pub mod inbox;
pub mod insight;
mod metadata;
pub mod patient;
pub mod privacy;
mod progress;
mod random;
pub mod runs;
mod schema;
mod set;
pub mod setup;
pub mod standup;
pub mod sync;
pub mod teams;
mod tool;
pub mod transfer;
pub mod version;

pub use client::{Call, Client, Extras, RequestId};
pub use metadata::Metadata;
pub use progress::Progress;
pub use random::random_bytes;
pub use set::Set;
pub use tool::{Effect, FileUse, InARun, Load, Tool};
