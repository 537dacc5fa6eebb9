//! A stateful GitHub on loopback, with issues, a Project and the pull requests of [`forge`](crate::forge).
//!
//! ```text
//! let mut site = Site::new("acme/web").with_project(7, "Roadmap");
//! site.add_iteration("Sprint 1", date(2027, 1, 4), 14);
//! site.create("Refunds", "ana", monday).iteration("Sprint 1").points(3.0).at(tuesday).status("In Progress");
//! let github = GitHub::start(site);
//! github.edit(|site| drop(site.issue(1).by("bo").at(wednesday).comment("Looks good")));
//! ```
//!
//! Where it is not confirmed what GitHub does, the stand-in does what helps a reader least: a blocker, a parent, a
//! pull request or a place on the Project moves no stamp of an issue. A login that ends in `[bot]` is a bot's.

mod editor;
mod issues;
mod mutations;
mod objects;
mod project;
mod pulls;
mod resolver;
mod server;
mod site;

pub use self::editor::Editor;
pub use self::server::{Fault, GitHub};
pub use self::site::{Issue, Iteration, Milestone, Project, Reason, Site};
pub use crate::forge::{ME, Request, TOKEN};
