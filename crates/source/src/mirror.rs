//! Our copy of one project, as a reader sees it.

use std::collections::BTreeSet;

use jiff::Timestamp;
use jiff::civil::Date;
use scrumline_core::team::{Board, Glimpse, Shortfall};
use scrumline_core::{FullItem, Held, Item, Key, Result, Sprint, State};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// Each call that stores something is one transaction.
pub trait Mirror {
    /// When the sync began.
    fn now(&self) -> Timestamp;

    /// Every issue that we hold and that is not gone.
    fn held(&mut self) -> Result<Vec<Held>>;

    /// Those that are unfinished, in a running sprint, or finished at `since` or later.
    fn current(&mut self, since: Timestamp) -> Result<Vec<(Held, Item)>>;

    /// With their history. Unknown keys are left out.
    fn issues(&mut self, keys: &[Key]) -> Result<Vec<FullItem>>;

    /// As the last survey gave them.
    fn sprints(&mut self) -> Result<Vec<Sprint>>;

    /// What the reader last noted.
    fn notes(&mut self) -> Result<Notes>;

    /// Comes before any batch of a first sync.
    fn put_survey(&mut self, survey: Survey) -> Result<()>;

    fn put_batch(&mut self, batch: Batch) -> Result<()>;

    /// Says that all that was asked for has been read.
    fn put_ending(&mut self, ending: Ending) -> Result<()>;

    /// For a person who is waiting.
    fn tell_progress(&self, read: usize, total: usize);
}

/// Everything about a project that is not an issue.
#[derive(Debug, Clone)]
pub struct Survey {
    /// The source's lasting id of what is mirrored. A mirror that holds issues refuses another.
    pub identity: String,
    /// The address at which people browse the source. Projects of one site may share sprints, by their ids.
    pub site: String,
    /// An issue's address is this followed by its number.
    pub issue_address: String,
    /// The calendar's default, like `Europe/Berlin`.
    pub time_zone: Option<String>,
    /// Every state that an issue can be moved to. The first of a category is the usual one.
    pub states: Vec<State>,
    /// `None` where the team works without sprints.
    pub sprints: Option<Vec<Sprint>>,
    pub releases: Vec<Release>,
    /// With none, the project is one team.
    pub board: Option<TeamBoard>,
}

/// A board that makes one team of the work in one project or several.
#[derive(Debug, Clone)]
pub struct TeamBoard {
    pub board: Board,
    /// This project's issues on it. `None` leaves them as they are.
    pub members: Option<BTreeSet<Key>>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Release {
    pub name: String,
    pub date: Option<Date>,
    pub released: bool,
}

#[derive(Debug, Default)]
pub struct Batch {
    /// Each has its `source_id` and its whole history, and takes the place of what is held. One that is older than
    /// what another sync has stored meanwhile is dropped.
    pub issues: Vec<FullItem>,
    /// Deleted, forbidden or moved away. They keep their keys and last states, and lose their text.
    pub gone: Vec<Held>,
    /// How far the reader has got. `None` leaves the notes as they are.
    pub notes: Option<Notes>,
}

/// How a sync ended. Each list takes the place of the last ending's.
#[derive(Debug, Default)]
pub struct Ending {
    /// The issues on which the source failed, which we lack or hold as they were before.
    pub unread: Vec<Unread>,
    /// The children of our issues that lie in projects that are not read.
    pub children_elsewhere: Vec<Glimpse>,
    /// What else answers about the project must say that they cannot see.
    pub shortfalls: Vec<Shortfall>,
    pub notes: Option<Notes>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unread {
    pub key: Key,
    /// In words for people.
    pub why: String,
}

/// What a reader remembers of a project between syncs. It is stored, and must hold none of an issue's text.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Notes(serde_json::Value);

impl Notes {
    pub fn of(notes: &impl Serialize) -> Self {
        Self(serde_json::to_value(notes).expect("notes have only text keys"))
    }

    /// `None` before the first, or if they have another shape. The reader then starts afresh.
    pub fn read<T: DeserializeOwned>(&self) -> Option<T> {
        T::deserialize(&self.0).ok()
    }
}
