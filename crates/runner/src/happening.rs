use scrumline_api::runs::report::SprintReport;
use scrumline_api::runs::summary::RunSummary;
use scrumline_core::Error;
use scrumline_core::runs::{Note, Order, Run};

/// For whoever is watching.
pub enum Happening<'a> {
    Waiting(&'a Run),
    Missed(&'a Run),
    /// No sprint starts while this stands.
    Paused(&'a Order),
    Started(&'a Run),
    Noted(&'a Run, &'a Note),
    /// A few times a second while a sprint runs.
    Tick(&'a Run),
    Wrapped(&'a SprintReport),
    /// No further sprint will run.
    Ended(&'a RunSummary),
    /// Something went wrong, and the runner goes on.
    Warning(&'a Error),
}
