//! A stateful Linear on loopback, with the real service's limits and traps.
//!
//! Describe a [`Workspace`], start it, and keep changing it while the product reads:
//!
//! ```text
//! let mut workspace = Workspace::new("ENG");
//! let cycle = workspace.cycle("Sprint 1", monday, friday);
//! workspace.add("Refunds", monday).cycle(&cycle).at(tuesday).by("ana").state("In Progress");
//! let linear = workspace.start();
//! linear.edit(|workspace| workspace.delete("ENG-1"));
//! ```
//!
//! Where `SCRUMLINE_TEST_DATA` is set, it refuses a document that the published schema does not allow.

mod answering;
mod cost;
mod cycles;
mod editor;
mod generated;
mod graph;
mod server;
mod workspace;
mod writes;

pub use self::answering::published_schema;
pub use self::editor::Editor;
pub use self::server::{Fault, Linear};
pub use self::workspace::{Usage, Workspace};
pub use crate::http::Request;

/// The one personal key that the stand-in knows.
pub const KEY: &str = "lin_api_stand_in";
/// The OAuth tokens that it knows. Older ones have no prefix.
pub const OAUTH_TOKENS: [&str; 2] = ["lin_oauth_stand_in", "0123456789abcdef"];
/// The key's account, as [`Editor::by`] and [`Editor::assignee`] name it.
pub const ME: &str = "me";
/// An integration, whose changes have no user.
pub const AUTOMATION: &str = "automation";
/// An app's account, to which issues can be delegated.
pub const AGENT: &str = "agent";
/// Someone outside the workspace, who writes through an integration.
pub const CUSTOMER: &str = "customer";
