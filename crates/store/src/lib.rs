//! Scrumline's record of the work, on SQLite or PostgreSQL.
//!
//! Each module holds the statements of one capability, written once above the seam in `db`.
//! Functions take a [`Reader`] or a [`Writer`], so a caller decides what shares a transaction.

pub mod absences;
pub mod attachments;
pub mod audit_log;
pub mod backlog;
pub mod backup;
mod blockers;
pub mod boards;
pub mod claims;
pub mod clock;
mod comments;
mod db;
pub mod documents;
pub mod erasures;
mod events;
pub mod facts;
pub mod full_items;
pub mod gather;
pub mod glimpses;
pub mod imports;
pub mod integrity;
pub mod item_times;
pub mod items;
pub mod leases;
pub mod logins;
pub mod mentions;
mod migrate;
pub mod mirror;
mod names;
pub mod people;
pub mod projects;
pub mod proposals;
pub mod pull_requests;
mod purge;
pub mod readiness;
pub mod receipts;
pub mod recent_events;
pub mod run_documents;
pub mod search;
mod short_histories;
mod sight;
pub mod snoozes;
pub mod spend;
pub mod sprints;
pub mod standups;
mod statistics;
mod store;
pub mod team_work;
pub mod tokens;
pub mod versions;
pub mod views;
mod watch;
pub mod work;

pub use db::{Address, Reader, Writer};
pub use store::Store;
pub use watch::Watch;
