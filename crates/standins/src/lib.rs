//! Stand-ins for the services that Scrumline talks to, for its tests and benchmarks.

pub mod canned;
pub mod chat;
pub mod database;
pub mod forge;
pub mod github;
pub mod graphql;
mod http;
pub mod jira;
pub mod linear;
pub mod model;
pub mod tampering;
pub mod tracker;
