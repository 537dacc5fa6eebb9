//! Scrumline's reader of Jira Cloud, Data Center and CSV exports.
//!
//! With a signed-in [`Account`], a [`Client`] surveys its one project, tours its boards, lists issues and reads them as full items.

mod access;
mod boards;
mod client;
mod convert;
pub mod csv;
mod failure;
mod fields;
mod filter;
mod glimpses;
mod halving;
mod http;
mod issues;
mod paging;
mod parallel;
mod query;
mod search;
mod settings;
mod survey;
pub mod wire;

pub use access::Access;
pub use boards::{Board, Plan, Tour};
pub use client::{Account, Client, Deployment, Server};
pub use convert::{Converter, Estimate, Rules};
pub use failure::Failure;
pub use fields::{CustomField, CustomFields};
pub use filter::Selector;
pub use glimpses::Lookout;
pub use http::Writer;
pub use issues::{Batch, Content, Found, Unread, Wanted};
pub use query::Query;
pub use search::Listed;
pub use settings::{BoardChoice, Settings};
pub use survey::{BoardList, Landmarks, Survey};
