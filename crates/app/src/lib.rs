//! Scrumline's use cases. Nothing here prints, and the outside world comes in through [`Environment`].

pub mod access;
pub mod approvals;
pub mod ask;
pub mod audit;
pub mod backlog;
pub mod chat;
pub mod demo;
mod environment;
pub mod forge;
pub mod gate;
pub mod hints;
mod inbox;
pub mod insight;
mod local;
pub mod models;
pub mod privacy;
pub mod registry;
pub mod runs;
pub mod schedule;
mod session;
pub mod settings;
pub mod setup;
mod side_by_side;
pub mod standup;
pub mod sync;
mod teams;
pub mod transfer;
mod workspace;

pub use access::agent_name::{AgentName, AgentNames};
pub use access::caller::Caller;
pub use environment::Environment;
pub use local::LocalClient;
pub use scrumline_core::Scope;
pub use scrumline_store::{Store, Watch};
pub use session::Session;
pub use workspace::Workspace;
