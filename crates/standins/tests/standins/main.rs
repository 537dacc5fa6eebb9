//! The stand-ins behave like the services that they stand in for.

mod jira;
