//! Pull requests: the work that they show, and when they finish an item. No rule here depends on the order in
//! which news arrives.

mod reading;
mod request;
mod ruling;
mod standing;
#[cfg(test)]
mod tests;
mod trail;

pub use self::reading::Reading;
pub use self::request::{Merge, Occasion, PullRequest, Status};
pub use self::ruling::{Ruling, ruling};
pub use self::standing::{Stage, Standing, standing, standing_of_open};
pub use self::trail::{Account, AccountKind, Checks, Deed, Moment, Trail};
