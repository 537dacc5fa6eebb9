//! Linear's issues in our vocabulary. Nothing here asks Linear anything.

mod converter;
mod cycles;
mod family;
mod history;
mod issue;
mod links;
mod people;
mod releases;

pub(crate) use self::converter::Converter;
pub(crate) use self::cycles::{CarriedOver, Cycles};
pub(crate) use self::family::Family;
pub(crate) use self::people::People;
pub(crate) use self::releases::Releases;

use jiff::SignedDuration;

/// Linear logs no change that is made this soon after an issue's creation.
const UNLOGGED: SignedDuration = SignedDuration::from_mins(3);
