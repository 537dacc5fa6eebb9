//! Which teams there are, and which of them a call is about.

mod choice;
mod directory;
mod roster;

pub(crate) use self::directory::Directory;
