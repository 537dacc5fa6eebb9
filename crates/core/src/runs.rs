//! Agent Scrum's vocabulary and rules: a sprint's backlog, its lint, and who may merge what.

mod backlog;
mod card;
mod class;
mod convention;
mod finding;
mod impediment;
mod job_id;
pub mod lint;
mod litter;
mod minutes;
mod object_id;
mod output;
mod paths;
mod queue;
mod reasons;
mod request;
mod run;
mod sandbox;
pub mod settings;
mod timer;
mod usage;
mod velocity;
mod week;

pub use self::backlog::{Backlog, Decision, DoneWhen, SIZES, Story};
pub use self::card::{Diff, Hold, Mending, Merge, Setback, Spent, Stage, StoryCard, StoryOrigin};
pub use self::class::{MergeClass, MergeRules, looks_secret};
pub use self::convention::Convention;
pub use self::finding::{Ending, Finding, Revert};
pub use self::impediment::{Impediment, Question, Ruling, RulingKind};
pub use self::job_id::JobId;
pub use self::litter::is_litter;
pub use self::minutes::Minutes;
pub use self::object_id::ObjectId;
pub use self::output::{
    JobLog, LONGEST_LOG, LONGEST_PATCH, LONGEST_PIECE, SPRINTS_OF_LOGS, StoryDiff,
};
pub use self::paths::{Paths, Pattern};
pub use self::queue::{Car, Checked, Conflict, Fit, Fitting, Flake, Queue, StoryChange};
pub use self::reasons::{Alarm, DropReason, Halt, Waiting};
pub use self::request::{Errand, Outage, Pull, Request, RequestState};
pub use self::run::{Job, Note, Phase, Run, Said, Task};
pub use self::sandbox::{Confinement, Mechanism, Network, SandboxChoice};
pub use self::timer::Timer;
pub use self::usage::{Allowance, Bill, Role, Tokens, Window, Windows};
pub use self::velocity::Velocity;
pub use self::week::Week;
