//! Scrumline's tools, served to other programs.

pub mod mcp;
