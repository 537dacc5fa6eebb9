//! Which teams there are, and which of them a call is about.

mod choice;
mod roster;
