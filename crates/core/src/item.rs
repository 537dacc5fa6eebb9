use jiff::Timestamp;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

mod kind;

pub use self::kind::{ItemType, Level};

use crate::workflow::USUAL_TYPE;
use crate::{
    Actor, Category, Key, Link, Points, Priority, Rank, Relation, SprintId, State, Urgency,
};

/// A piece of work: everything that rules and lists look at. Its long text is in its [`FullItem`](crate::FullItem).
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Item {
    pub key: Key,
    pub item_type: ItemType,
    pub title: String,
    pub state: State,
    pub priority: Option<Priority>,
    pub points: Option<Points>,
    pub rank: Rank,
    pub assignee: Option<Actor>,
    pub parent: Option<Key>,
    pub labels: Vec<String>,
    #[schemars(with = "Option<crate::schema::Day>")]
    pub due: Option<Date>,
    /// Before this, neither it nor anything below it is ready work.
    #[schemars(with = "Option<crate::schema::Time>")]
    pub deferred_until: Option<Timestamp>,
    /// Names of the releases that it is meant for.
    pub releases: Vec<String>,
    /// A closed sprint stays listed, so several mean that the item was carried over.
    pub sprints: Vec<SprintId>,
    pub links: Vec<Link>,
    pub flagged: bool,
    pub visibility: Visibility,
    #[schemars(with = "crate::schema::Time")]
    pub created: Timestamp,
    /// The last change of any kind. Weak proof of work: see [`Event::is_activity`](crate::Event::is_activity).
    #[schemars(with = "crate::schema::Time")]
    pub updated: Timestamp,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Visibility {
    Visible,
    /// Its source shows it only to some, so its text is not kept.
    Restricted,
    /// Deleted, moved away or forbidden at its source. Kept without its text, and counted only in figures of the past.
    Gone,
}

impl Item {
    /// An ordinary item with nothing optional set.
    pub fn new(key: Key, title: impl Into<String>, state: State, created: Timestamp) -> Self {
        Self {
            rank: Rank::nth(key.number() as usize),
            key,
            item_type: ItemType::new(USUAL_TYPE, Level::Standard),
            title: title.into(),
            state,
            priority: None,
            points: None,
            assignee: None,
            parent: None,
            labels: Vec::new(),
            due: None,
            deferred_until: None,
            releases: Vec::new(),
            sprints: Vec::new(),
            links: Vec::new(),
            flagged: false,
            visibility: Visibility::Visible,
            created,
            updated: created,
        }
    }

    /// Sorts as the backlog does.
    pub fn place(&self) -> (&Rank, &Key) {
        (&self.rank, &self.key)
    }

    pub fn category(&self) -> Category {
        self.state.category
    }

    pub fn urgency(&self) -> Urgency {
        self.priority
            .as_ref()
            .map_or(Urgency::Medium, |priority| priority.urgency)
    }

    /// When its deferral ends, if that is still to come.
    pub fn deferral(&self, now: Timestamp) -> Option<Timestamp> {
        self.deferred_until.filter(|until| *until > now)
    }

    pub fn is_record(&self) -> bool {
        self.item_type.level == Level::Record
    }

    /// The item that this one is a part of, if it is a sub-task.
    pub fn part_of(&self) -> Option<&Key> {
        self.parent
            .as_ref()
            .filter(|_| self.item_type.level == Level::Subtask)
    }

    /// The items that it is linked to as blocked by, finished or not.
    pub fn blockers(&self) -> impl Iterator<Item = &Key> {
        self.links
            .iter()
            .filter(|link| link.relation == Relation::BlockedBy)
            .map(|link| &link.key)
    }

    /// The mirrored issue that it was made for.
    pub fn adopted_from(&self) -> Option<&Key> {
        let mut links = self.links.iter();
        let adopts = links.find(|link| link.relation == Relation::adopts());
        adopts.map(|link| &link.key)
    }

    /// Each link once, in an order that does not depend on how a file listed them.
    pub fn sort_links(&mut self) {
        self.links
            .sort_by(|a, b| (a.relation.as_str(), &a.key).cmp(&(b.relation.as_str(), &b.key)));
        self.links.dedup();
    }

    /// A git branch for the work, like `app-12-partial-refunds`, of nothing but ASCII letters, digits, `_` and `-`.
    pub fn branch_name(&self) -> String {
        let words = self
            .title
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty() && word.is_ascii());
        let parts: Vec<&str> = [self.key.as_str()]
            .into_iter()
            .chain(words.filter(|word| word.len() <= 20).take(5))
            .collect();
        parts.join("-").to_ascii_lowercase()
    }

    /// Known to have no assignee. A restricted item's is withheld.
    pub fn is_unassigned(&self) -> bool {
        self.assignee.is_none() && self.visibility != Visibility::Restricted
    }

    /// The title, or why there is none.
    pub fn shown_title(&self) -> &str {
        match self.visibility {
            Visibility::Restricted if self.title.is_empty() => "(restricted)",
            Visibility::Gone if self.title.is_empty() => "(no longer visible)",
            _ => &self.title,
        }
    }
}
