//! A stateful GitHub or GitLab on loopback. Both show the same made-up [`Repository`], each in its own API.
//!
//! ```text
//! let mut repository = Repository::new("acme/web");
//! repository.open("PAY-1 Refunds", "ana", monday).at(tuesday).push().ask("bo");
//! let forge = Forge::start(Kind::GitHub, repository);
//! forge.edit(|repository| drop(repository.pull(1).by("bo").at(wednesday).approve()));
//! ```
//!
//! [`Repository::on_git`] puts it on a real bare repository, where branches are pushed and merges are made.
//! A login that ends in `[bot]` is a bot's, and one that starts with `team:` a team's.

mod editor;
mod git;
pub(crate) mod github;
pub(crate) mod github_actions;
mod gitlab;
mod merging;
mod pull;
mod repository;
mod server;

pub use self::editor::Editor;
pub use self::pull::{Act, Check, Event, Outcome, Pull, Status};
pub use self::repository::{Method, Repository, Rules};
pub use self::server::{Fault, Forge, Kind};
pub use crate::http::Request;

/// The one token that the stand-in knows.
pub const TOKEN: &str = "stand-in-forge-token";
/// The token's account.
pub const ME: &str = "scrumline";
