//! Setting a workspace up, and checking it.

pub mod additions;
pub mod doctor;
pub mod init;
pub mod mcp_install;

pub(crate) const TOOLS: &[&[crate::gate::Entry]] = &[doctor::TOOLS];
