//! The rules of a local backlog. Each verb runs inside one write transaction and records its events there.

mod adoption;
mod attachments;
mod board;
mod brief;
mod capture;
mod changing;
mod choices;
mod claims;
mod clock;
pub(crate) mod colleagues;
mod create;
mod cycles;
mod dated;
mod draft;
mod edit;
mod editor;
mod find;
mod following;
mod heartbeat;
mod impediments;
pub(crate) mod input;
mod labelled;
mod links;
mod lookup;
#[cfg(test)]
mod model_test;
mod moves;
mod next_work;
mod patch;
pub(crate) mod plan;
pub mod plan_file;
mod plan_progress;
mod planning_guide;
mod query;
mod reading;
pub(crate) mod ready;
mod replies;
mod reports;
mod saved_views;
mod sprint_dates;
mod sprint_tools;
mod sprints;
mod teams;
mod texts;
pub(crate) mod turns;
pub mod view;
mod wholes;
mod work;
mod writing;

pub(crate) use self::adoption::only_local_project;
pub(crate) use self::claims::Taking;
pub(crate) use self::draft::Draft;
pub(crate) use self::editor::Editor;
pub(crate) use self::find::{
    children, find_full_item, history, item, key_named, not_found, parent_of,
};
pub(crate) use self::following::follow_sources;
pub(crate) use self::lookup::{Lookup, OpenWork, Remembering, open_descendants};

pub(crate) const TOOLS: &[&[crate::gate::Entry]] = &[
    impediments::TOOLS,
    next_work::TOOLS,
    work::TOOLS,
    heartbeat::TOOLS,
    brief::TOOLS,
    reports::TOOLS,
    planning_guide::TOOLS,
    capture::TOOLS,
    plan_progress::TOOLS,
    writing::TOOLS,
    texts::TOOLS,
    reading::TOOLS,
    dated::TOOLS,
    adoption::TOOLS,
    labelled::TOOLS,
    board::TOOLS,
    choices::TOOLS,
    changing::TOOLS,
    saved_views::TOOLS,
    attachments::TOOLS,
    sprint_tools::TOOLS,
];
