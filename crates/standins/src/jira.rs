//! A stateful Jira on loopback, as Cloud or as Data Center, with the real services' traps.
//!
//! Describe a [`Site`], start it, and keep changing it while the product reads:
//!
//! ```text
//! let mut site = Site::cloud("PAY");
//! let sprint = site.sprint("Sprint 1", monday, friday);
//! site.add("Refunds", monday).sprints(&[sprint]).at(tuesday).by("ana").status("In Progress");
//! let jira = site.start();
//! jira.edit(|site| site.delete("PAY-1"));
//! ```
//!
//! A company's site has more projects, and boards with filters of their own:
//!
//! ```text
//! let falcon = site.board_in("WEB", "Falcon", BoardKind::Scrum, "project in (WEB, API) AND labels = falcon");
//! site.board_mut(falcon).column("Doing", &["In Progress", "In Review"]).most = Some(3);
//! let sprint = site.sprint_on(falcon, "Falcon 1", monday, friday);
//! site.add_to("API", "Tokens", monday).labels(&["falcon"]).sprints(&[sprint]);
//! ```

mod agile;
mod board;
mod editor;
mod generated;
mod issue;
mod jql;
mod platform;
mod recorded;
mod refusal;
mod render;
mod routes;
mod search;
mod server;
mod site;
mod writes;

pub use crate::http::Request;
pub use board::{Board, BoardKind, Column};
pub use editor::Editor;
pub use generated::Layout;
pub use server::{Fault, Jira};
pub use site::{Deployment, Site, Sprint, Status, Token};

/// The e-mail address of the account that the token belongs to.
pub const EMAIL: &str = "scrum.master@example.com";
/// The one token that the stand-in knows.
pub const TOKEN: &str = "stand-in-jira-token";
/// The token's account, as [`Editor::by`] and [`Editor::assignee`] name it.
pub const ME: &str = "me";
/// An account that is an app on Cloud, and Automation's user on Data Center.
pub const AUTOMATION: &str = "automation";
/// The site's id at the gateway, which is served under `/ex/jira/` on the same port.
pub const CLOUD_ID: &str = "11111111-2222-4333-8444-555555555555";
