//! Agent Scrum's vocabulary and rules: a sprint's backlog, its lint, and who may merge what.

mod backlog;
mod class;
pub mod lint;
mod paths;
mod timer;

pub use self::backlog::{Backlog, Decision, DoneWhen, SIZES, Story};
pub use self::class::{MergeClass, MergeRules, looks_secret};
pub use self::paths::{Paths, Pattern};
pub use self::timer::Timer;
