//! Scrumline's reader of Jira Cloud, Data Center and CSV exports.
