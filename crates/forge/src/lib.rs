//! Pull requests on GitHub and GitLab, which this crate calls forges.
//!
//! A [`Reader`] gathers evidence of work, and cannot change anything. A [`Writer`] takes one pull request from its
//! opening to its merge.

mod access;
mod accounts;
mod failure;
mod github;
mod gitlab;
mod http;
pub mod landing;
mod listing;
mod reader;
mod repository;
mod writer;

pub use self::access::Access;
pub use self::accounts::account;
pub use self::failure::{Cause, Failure};
pub use self::github::webhook::read_github_delivery;
pub use self::github::{graphql, may_write};
pub use self::gitlab::webhook::read_gitlab_delivery;
pub use self::http::Patience;
pub use self::listing::{Listed, Listing};
pub use self::reader::Reader;
pub use self::repository::{Forge, Repository, RepositoryPath};
pub use self::writer::Writer;
