use jiff::Timestamp;
use scrumline_core::Key;
use scrumline_core::runs::lint::Standing;
use scrumline_core::runs::{
    Bill, Diff, Fit, JobId, ObjectId, Question, Role, Ruling, Said, StoryChange, Tokens, Windows,
};

#[derive(Debug)]
pub enum Event {
    Ended(JobId, Outcome),
    Windows(Role, Windows),
    Board(Key, Standing),
    Ruled(i64, Box<Ruling>),
    /// A person approved or rejected a change.
    Decided {
        change: StoryChange,
        approved: bool,
    },
}

#[derive(Debug)]
pub enum Outcome {
    Agent(Box<AgentRun>),
    Stacked(Stacked),
    /// With an excerpt of its output, if it failed.
    Checked(Option<String>),
    /// For each change that was to land.
    Landed(Vec<Landing>),
    /// Git or the remote did not do as asked; no story is to blame.
    Trouble(String),
    Stopped,
}

#[derive(Debug)]
pub struct AgentRun {
    pub name: String,
    pub ending: Ending,
    pub said: Option<Said>,
    pub question: Option<Question>,
    pub tokens: Option<Tokens>,
    pub bill: Bill,
    /// What a developer's branch holds now.
    pub diff: Option<Diff>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Ending {
    /// With status 0, which proves nothing.
    Exited,
    Crashed(String),
    /// Ended for its silence, time or tokens.
    OverLimit(String),
    /// Until then, if it said.
    RateLimited(Option<Timestamp>),
    /// No other run would do better, as when the agent is signed out.
    Unusable(String),
    Stopped,
}

#[derive(Debug)]
pub struct Stacked {
    pub base: ObjectId,
    pub base_tree: ObjectId,
    /// For each change of the line.
    pub fits: Vec<Fit>,
    /// Pull requests that were merged, and by which commit.
    pub merged: Vec<(Key, ObjectId)>,
    /// Pull requests that had ended before the branch was fetched, whether merged or not.
    pub closed: Vec<Key>,
}

#[derive(Debug, Clone)]
pub enum Landing {
    Merged(ObjectId),
    Proposed,
    /// Someone else pushed first.
    Moved,
    /// The remote answered, and said no to a push that had this change in it.
    Refused(String),
}

impl AgentRun {
    pub fn new(name: String, ending: Ending) -> Self {
        Self {
            name,
            ending,
            said: None,
            question: None,
            tokens: None,
            bill: Bill::default(),
            diff: None,
        }
    }
}
