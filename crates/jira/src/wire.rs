//! Jira's JSON, as both deployments really send it. Members that we do not use are ignored.

mod issue;
mod rich_text;
mod scalars;
mod site;
mod sprint_field;

pub use issue::*;
pub use rich_text::RichText;
pub use scalars::{Id, Serial, Time};
use serde::de::DeserializeOwned;
pub use site::*;
pub(crate) use sprint_field::sprint_ids;

pub fn parse<T: DeserializeOwned>(body: &[u8]) -> serde_json::Result<T> {
    serde_json::from_slice(body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body))
}
