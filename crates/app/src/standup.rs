//! The daily standup: building it, having a model word it, and posting it.

mod archive;
mod away;
mod build;
mod days;
mod job;
mod person;
mod phrase;
mod post;
mod prompt;
mod recall;
mod refresh;
mod run;
mod snooze;
mod teams;
mod tools;
mod view;

pub(crate) use self::phrase::forget_wording;
pub(crate) use self::teams::teams_to_post;

pub(crate) const TOOLS: &[&[crate::gate::Entry]] =
    &[tools::TOOLS, archive::TOOLS, away::TOOLS, snooze::TOOLS];
