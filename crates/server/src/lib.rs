//! Scrumline's tools, served to other programs and to browsers.

pub mod http;
pub mod mcp;
mod web;
mod webhooks;
