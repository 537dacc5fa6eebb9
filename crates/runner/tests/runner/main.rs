//! The runner's pure parts. Whole runs, with git and processes, are in the program's own tests.

mod model;
mod output;
mod scheduling;
mod simulation;
