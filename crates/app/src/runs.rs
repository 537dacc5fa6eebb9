//! Agent Scrum on the record: planning, rulings, the state of a running sprint, and what is learned from it.
//! The runner itself, which drives processes and git, is `scrumline_runner`.

mod backlog_file;

mod control;
mod draft;
pub(crate) mod erasure;
#[cfg(test)]
mod large_test;
mod live;
pub(crate) mod logs;
mod mainline;
mod outlook;
mod places;
mod planning;
mod posting;
mod presence;
mod pull_request;
mod readiness;
mod report;
mod retro;
mod reverts;
mod review;
mod rulings;
mod running;
mod shallow_clone;
mod stored;
mod summary;
mod transcript;
pub(crate) mod unmerged;
mod wording;
mod work;

pub(crate) const TOOLS: &[&[crate::gate::Entry]] = &[
    planning::goals::TOOLS,
    planning::shape::TOOLS,
    planning::plan::TOOLS,
    planning::commit::TOOLS,
    planning::ready_work::TOOLS,
    live::TOOLS,
    logs::TOOLS,
    running::logs::TOOLS,
    rulings::TOOLS,
    control::TOOLS,
    review::TOOLS,
    transcript::TOOLS,
    work::TOOLS,
    running::attempts::TOOLS,
    running::heartbeat::TOOLS,
    report::TOOLS,
    summary::TOOLS,
    posting::TOOLS,
    retro::TOOLS,
    running::timetable::TOOLS,
    running::start::TOOLS,
    running::steps::TOOLS,
    running::leases::TOOLS,
    running::agents::TOOLS,
];
