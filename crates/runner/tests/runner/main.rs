//! The scheduler, on a virtual clock. Whole runs, with git and processes, are in the program's own tests.

mod looks;
mod model;
mod orders;
mod scheduling;
mod simulation;
mod stops;
