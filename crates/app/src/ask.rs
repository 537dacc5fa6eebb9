//! The delivery agent. A model picks tools and words an answer; the runtime decides what runs and what is believed.

mod conversation;
mod digest;
mod evidence;
mod inquiry;
mod memory;
mod model;
mod prompt;
mod reading;
mod rules;
mod slip;
mod toolbox;
mod tools;

pub(crate) const TOOLS: &[&[crate::gate::Entry]] = &[tools::TOOLS];
