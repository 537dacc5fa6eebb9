//! The client against the stand-in, and against answers recorded from real sites.

mod boards;
mod csv;
mod discovery;
mod gaps;
mod outages;
mod reading;
mod recordings;
mod site;
