//! Scrumline's reader of Jira Cloud, Data Center and CSV exports.
//!
//! With a signed-in [`Account`], a [`Client`] surveys its one project, lists issues and reads them as full items.

mod access;
mod boards;
mod client;
mod convert;
pub mod csv;
mod failure;
mod fields;
mod http;
mod issues;
mod paging;
mod parallel;
mod search;
mod settings;
mod survey;
pub mod wire;

pub use access::Access;
pub use boards::Shown;
pub use client::{Account, Client, Deployment, Server};
pub use convert::privacy::withhold;
pub use convert::{Converter, Rules};
pub use failure::Failure;
pub use fields::{CustomField, CustomFields};
pub use http::{Sent, Write, Writer};
pub use issues::{Batch, Content, Found, Wanted};
pub use search::{Listed, Query};
pub use settings::{BoardChoice, Settings};
pub use survey::{Landmarks, Release, Survey};
