//! The reader and the writer against the stand-in. Every team in it is made up.

mod cycles;
mod faults;
mod issues;
mod limits;
mod mirror;
mod other_teams;
mod thin;
mod writing;
