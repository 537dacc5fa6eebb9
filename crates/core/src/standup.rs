//! The daily standup: what is moving, what is stuck, what was finished, and what to ask of whom.

mod actions;
mod archived;
mod background;
mod believed;
mod entries;
mod flow;
mod health;
mod memory;
pub mod phrasing;
mod question;
mod remark;
mod report;
mod reviews;
mod sorting;
mod turns;
mod wording;

pub use self::actions::Action;
pub use self::archived::Archived;
pub use self::background::Background;
pub use self::believed::Phrasing;
pub use self::entries::{Attention, Blocked, InPullRequest, Leave, Moving, Overdue, Step};
pub use self::flow::{Breach, Flow, flow_start};
pub use self::health::Health;
pub use self::memory::{Gravity, Memory, News, Topic, Turn};
pub use self::question::Question;
pub use self::remark::Remark;
pub use self::report::{Standup, Subject, start_of_previous_working_day};
pub use self::sorting::Work;
pub use self::wording::Post;
pub use crate::insight::Call;

#[cfg(test)]
mod tests;
