//! The advisory locks by which writers take turns. Each lasts until its transaction ends.
//!
//! A writer holds the store's lock alone, or else shares it and holds one project's. Those who share it read and decide
//! side by side, but write one after another, under a last lock that they keep until they commit. So ids still come from
//! the highest so far, and rise in the order of commits; and no two writers can each wait for a row that the other has.

use scrumline_core::ProjectKey;

const STORE: &str = "hashtext('scrumline'), hashtext(current_schema())";

/// What a transaction holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Held {
    Nothing,
    Project,
    ProjectAndWriting,
    Store,
}

pub(super) fn whole_store() -> String {
    format!("SELECT pg_advisory_xact_lock({STORE})")
}

/// In this order, so that a writer of the whole store need not wait for those who are only queueing for a project.
/// A project's key has no quotes.
pub(super) fn one_project(project: &ProjectKey) -> String {
    format!(
        "SELECT pg_advisory_xact_lock(hashtext('scrumline project'), hashtext(current_schema() || ' {project}'));
         SELECT pg_advisory_xact_lock_shared({STORE})"
    )
}

pub(super) const WRITING: &str =
    "SELECT pg_advisory_xact_lock(hashtext('scrumline writing'), hashtext(current_schema()))";

/// Reading the catalogue brings news of a schema that another process made while we waited.
pub(super) fn new_schema(schema: &str) -> String {
    format!(
        "SELECT pg_advisory_xact_lock(hashtext('scrumline'), 0); SELECT FROM pg_namespace LIMIT 1;
         CREATE SCHEMA IF NOT EXISTS {schema}"
    )
}
