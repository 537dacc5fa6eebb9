//! GitLab, through its REST API. It calls a pull request a merge request.

mod notes;
mod project;
mod reader;
pub(crate) mod webhook;
mod wire;
mod writer;

pub(crate) use self::reader::Reader;
pub(crate) use self::writer::Writer;
