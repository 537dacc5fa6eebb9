//! An issue as the stand-in keeps it. People are short names such as `ana`.

use jiff::Timestamp;
use jiff::civil::Date;

pub(super) const SPRINT_FIELD: &str = "customfield_10020";
pub(super) const POINTS_FIELD: &str = "customfield_10016";
pub(super) const OTHER_POINTS_FIELD: &str = "customfield_10001";
pub(super) const FLAGGED_FIELD: &str = "customfield_10021";
pub(super) const RANK_FIELD: &str = "customfield_10019";
pub(super) const EPIC_LINK_FIELD: &str = "customfield_10014";

pub(super) struct Issue {
    pub id: u64,
    pub key: String,
    pub title: String,
    pub description: Option<String>,
    pub kind: String,
    pub status: String,
    pub resolution: Option<String>,
    pub priority: Option<String>,
    pub assignee: Option<String>,
    pub points: Option<f64>,
    pub other_points: Option<f64>,
    pub flagged: bool,
    pub labels: Vec<String>,
    pub components: Vec<String>,
    pub team: Option<String>,
    pub due: Option<Date>,
    pub release: Option<String>,
    pub sprints: Vec<u64>,
    pub parent: Option<u64>,
    pub subtasks: Vec<u64>,
    pub links: Vec<Link>,
    pub security_level: Option<String>,
    pub forbidden: bool,
    pub archived: Option<Timestamp>,
    /// Any answer that would hold its history is a 500.
    pub breaks_reads: bool,
    pub created: Timestamp,
    pub updated: Timestamp,
    /// Oldest first.
    pub comments: Vec<Comment>,
    /// Oldest first.
    pub histories: Vec<History>,
}

pub(super) struct Link {
    pub id: u64,
    pub other: u64,
    pub blocking: bool,
    pub outward: bool,
}

pub(super) struct Comment {
    pub id: u64,
    pub author: Option<String>,
    pub at: Timestamp,
    pub text: String,
    pub readers: Readers,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Readers {
    Everyone,
    Role,
    /// An internal note, which a service desk's customers do not see.
    Agents,
}

pub(super) struct History {
    pub id: u64,
    pub author: Option<String>,
    pub at: Timestamp,
    pub items: Vec<Change>,
}

pub(super) struct Change {
    pub field: String,
    pub field_id: Option<String>,
    pub from: Side,
    pub to: Side,
}

/// One side of a change: an id, and the words for it.
#[derive(Default)]
pub(super) struct Side(pub Option<String>, pub Option<String>);

impl Side {
    pub fn text(text: Option<impl ToString>) -> Side {
        Side(None, text.map(|text| text.to_string()))
    }

    pub fn named(id: impl ToString, name: impl ToString) -> Side {
        Side(Some(id.to_string()), Some(name.to_string()))
    }
}

impl Issue {
    pub fn new(id: u64, key: String, title: &str, status: &str, created: Timestamp) -> Issue {
        Issue {
            id,
            key,
            title: title.to_owned(),
            description: None,
            kind: "Story".to_owned(),
            status: status.to_owned(),
            resolution: None,
            priority: Some("Medium".to_owned()),
            assignee: None,
            points: None,
            other_points: None,
            flagged: false,
            components: Vec::new(),
            team: None,
            labels: Vec::new(),
            due: None,
            release: None,
            sprints: Vec::new(),
            parent: None,
            subtasks: Vec::new(),
            links: Vec::new(),
            security_level: None,
            forbidden: false,
            archived: None,
            breaks_reads: false,
            created,
            updated: created,
            comments: Vec::new(),
            histories: Vec::new(),
        }
    }

    pub fn project(&self) -> &str {
        self.key.rsplit_once('-').map_or("", |(project, _)| project)
    }

    pub fn is_subtask(&self) -> bool {
        self.kind == "Sub-task"
    }
}

/// `ana` is displayed as `Ana`.
pub(super) fn display_name(person: &str) -> String {
    let mut letters = person.chars();
    letters
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(letters)
        .collect()
}
