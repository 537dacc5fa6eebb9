//! Jira's JSON, as both deployments really send it. Members that we do not use are ignored.

mod issue;
mod scalars;
mod site;

pub use issue::*;
pub use scalars::{Id, Serial, Time};
use serde::de::DeserializeOwned;
pub use site::*;

pub fn parse<T: DeserializeOwned>(body: &[u8]) -> serde_json::Result<T> {
    serde_json::from_slice(body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body))
}
