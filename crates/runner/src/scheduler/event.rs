use jiff::Timestamp;
use scrumline_core::Key;
use scrumline_core::runs::lint::Standing;
use scrumline_core::runs::{
    Bill, Diff, Fit, JobId, ObjectId, Order, Pull, Question, Role, Ruling, Said, StoryChange,
    Timer, Tokens, Windows,
};
use scrumline_forge::landing::{Remark, State};

#[derive(Debug)]
pub enum Event {
    Ended(JobId, Outcome),
    Windows(Role, Windows),
    /// The order that stands for the team, if any.
    Ordered(Option<Order>),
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
    /// For each pull request that was asked about.
    Looked(Vec<Sighting>),
    Tended(Tended),
    /// It gave no answer, or asked for a pause.
    ForgeAway {
        cause: String,
        pause: Option<Timer>,
    },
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
    /// By the `pull_request` command.
    Proposed,
    /// It has a pull request, whose `head` holds it. There is none if someone pushed to that, or ended it, first.
    Opened {
        pull: Pull,
        head: Option<ObjectId>,
    },
    /// Someone else pushed first.
    Moved,
    /// The remote answered, and said no to a push that had this change in it.
    Refused(String),
}

/// How a pull request stands. All but its state are looked up only while it holds the story's approved work.
#[derive(Debug)]
pub struct Sighting {
    pub state: State,
    pub remarks: Vec<Remark>,
    /// Excerpts from the required checks that fail.
    pub logs: String,
    /// How its head merges with the branch by the runner's rules, where something may have to be done about that.
    pub fit: Option<Fit>,
}

/// What came of an errand.
#[derive(Debug)]
pub enum Tended {
    Merged(ObjectId),
    Queued,
    /// This is its head now, with the same change.
    Moved(ObjectId),
    TakenIn(Box<TakenIn>),
    /// It will not merge by itself.
    Withdrawn,
    /// Things were no longer as they had looked.
    Nothing,
    Refused(String),
}

/// A story's work, with what someone pushed to its pull request.
#[derive(Debug)]
pub struct TakenIn {
    /// What they pushed.
    pub head: ObjectId,
    pub diff: Diff,
    /// What a developer must do before it can be reviewed.
    pub to_do: Option<String>,
}

impl Sighting {
    pub fn of(state: State) -> Self {
        Self {
            state,
            remarks: Vec::new(),
            logs: String::new(),
            fit: None,
        }
    }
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
