//! The sandbox: each mechanism, as a user and as root, beside an unconfined control that shows each attempt to be real.
//! Every marker and server here is the test's own.

mod choice;
mod files;
mod logins;
mod processes;
mod setting;
mod tools;
