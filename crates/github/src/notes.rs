//! What is remembered of a repository and its board between syncs: ids, stamps and states, and none of an issue's text.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use jiff::Timestamp;
use scrumline_core::{Key, Rank, SprintId};
use scrumline_source::{Release, number_for};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::documents::Parts;
use crate::wire::{self, CardKind, CardTimes, Openness};

/// The fields that can change while an issue's `updatedAt` does not, and that one itself.
const MARKED: [&str; 8] = [
    "updatedAt",
    "state",
    "milestone",
    "parent",
    "subIssuesSummary",
    "issueDependenciesSummary",
    "blockedBy",
    "closedByPullRequestsReferences",
];

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Notes {
    /// The ids of the repository and the board that these are about.
    pub repository: String,
    pub board: Option<String>,
    /// A checksum of the settings and fields by which the issues were read.
    pub rules: i64,
    pub lacking: Parts,
    /// Some sync has run to its end.
    pub has_ended: bool,
    /// When the board was first read.
    pub watched_since: Option<Timestamp>,
    /// The sprints during which there was a sync.
    pub watched: BTreeSet<SprintId>,
    /// As the repository lists them.
    pub releases: Vec<Release>,
    /// What comes before an issue's number in its address, as the issues give it.
    pub issue_address: Option<String>,
    /// Whether each of the members who were asked about may write.
    pub writers: BTreeMap<String, bool>,
    /// How many more issues GitHub counts than it lists, as where it hides spam.
    pub unlisted: usize,
    pub issues: Issues,
    pub cards: Cards,
}

/// Every issue of the repository, by its id.
pub(crate) type Issues = BTreeMap<String, Issue>;
pub(crate) type Families = HashMap<String, Vec<u32>>;
/// Every card on the board, by its id.
pub(crate) type Cards = BTreeMap<String, Card>;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Issue {
    pub number: u32,
    /// As it was when it was read. `None` if it is still to be read, for the first time or again.
    pub marks: Option<Marks>,
    /// A checksum of its card at that time.
    pub card: Option<u32>,
    pub is_finished: bool,
    /// Its parent's id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<String>,
    /// When it was read, some issue had it as its parent.
    pub was_parent: bool,
    /// Its own, where the repository lists none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub milestone: Option<Release>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub departure: Option<Departure>,
    /// Its state follows from its pull requests, since it has no status.
    pub goes_by_pulls: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trouble: Option<Trouble>,
    #[serde(skip_serializing_if = "Parts::is_empty")]
    pub erred: Parts,
    /// Its open children in repositories that are not read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unseen_children: Vec<Key>,
    /// Repositories that have open pull requests for it, and that are not read.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub unseen_pulls: BTreeSet<String>,
}

/// An issue's being archived, or taken off the board.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Departure {
    pub at: Timestamp,
    /// It was finished, and so is still the team's. Any other left its sprint then.
    pub is_history: bool,
}

/// Why an issue was not stored.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Trouble {
    Failed(String),
    UnexplainedStatus,
}

/// A checksum of each of the marked fields that was asked for.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Marks([Option<u32>; MARKED.len()]);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Card {
    pub times: CardTimes,
    pub rank: Rank,
    pub content: Content,
    /// For one that is not mirrored, once it has been read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub placing: Option<Placing>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Content {
    Issue {
        id: String,
        repository: String,
        is_open: bool,
        /// Its parent's id.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        parent: Option<String>,
    },
    PullRequest,
    Draft,
    Hidden,
}

/// Where a card stands on the board.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Placing {
    pub status: Option<String>,
    pub sprint: Option<SprintId>,
}

impl Notes {
    /// The id of each issue's card, by the issue's id.
    pub fn cards_by_issue(&self) -> HashMap<&str, &str> {
        let cards = self.cards.iter();
        cards
            .filter_map(|(id, card)| Some((card.issue()?, id.as_str())))
            .collect()
    }

    /// By the id of each issue that has children, the numbers of those that are in this repository.
    /// It goes by what the children say, since not every server lists them under their parent.
    pub fn families(&self) -> Families {
        let mut families = Families::new();
        for card in self.cards.values() {
            if let Content::Issue {
                id,
                parent: Some(parent),
                ..
            } = &card.content
                && !self.issues.contains_key(id)
            {
                families.entry(parent.clone()).or_default();
            }
        }
        for issue in self.issues.values() {
            if let Some(parent) = &issue.parent {
                families
                    .entry(parent.clone())
                    .or_default()
                    .push(issue.number);
            }
        }
        families
    }

    /// Those that the repository lists, or else those that its issues have.
    pub fn all_releases(&self) -> Vec<Release> {
        if !self.releases.is_empty() {
            return self.releases.clone();
        }
        // Unfinished issues are looked at more often, so theirs come last and hold.
        let mut issues = Vec::from_iter(self.issues.values());
        issues.sort_by_key(|issue| !issue.is_finished);
        let milestones = issues.into_iter().filter_map(|it| it.milestone.as_ref());
        let by_name = BTreeMap::from_iter(milestones.map(|it| (&it.name, it)));
        by_name.into_values().cloned().collect()
    }

    /// For when the settings name another board, or none.
    pub fn forget_board(&mut self) {
        self.watched_since = None;
        self.watched.clear();
        for issue in self.issues.values_mut() {
            issue.card = None;
            issue.departure = None;
        }
    }

    /// So that everything is read again.
    pub fn forget_marks(&mut self) {
        self.issues
            .values_mut()
            .for_each(|issue| issue.marks = None);
        self.cards.values_mut().for_each(|card| card.placing = None);
    }
}

impl Marks {
    pub fn of(issue: &Value) -> Self {
        Self(MARKED.map(|name| {
            let field = issue.get(name)?;
            let field = field.get("nodes").unwrap_or(field);
            Some(if field.is_null() {
                0
            } else {
                checksum(&field.to_string())
            })
        }))
    }

    /// Whether a look at an issue, which may leave fields out, shows it as it was read.
    pub fn agree_with(self, look: Self) -> bool {
        self.0
            .into_iter()
            .zip(look.0)
            .all(|(read, seen)| seen.is_none() || seen == read)
    }
}

impl Card {
    pub fn new(card: &wire::Card, rank: Rank) -> Self {
        Self {
            times: card.times,
            rank,
            content: Content::of(card),
            placing: None,
        }
    }

    pub fn issue(&self) -> Option<&str> {
        match &self.content {
            Content::Issue { id, .. } => Some(id),
            _ => None,
        }
    }

    pub fn set_times(&mut self, times: CardTimes) {
        self.placing.take_if(|_| self.times != times);
        self.times = times;
    }

    /// Content that was lost to an error is taken to be what it was.
    pub fn update(&mut self, card: &wire::Card) {
        self.set_times(card.times);
        let content = Content::of(card);
        if content != Content::Hidden || card.kind == CardKind::Redacted {
            self.content = content;
        }
    }

    pub fn mark(&self, id: &str) -> u32 {
        checksum(&format!(
            "{id} {} {} {}",
            self.times.updated_at,
            self.times.is_archived,
            self.rank.as_str()
        ))
    }
}

impl Content {
    fn of(card: &wire::Card) -> Self {
        let issue = |content: &wire::Content| {
            Some(Self::Issue {
                id: content.id.clone()?,
                repository: content.repository.clone()?.name_with_owner,
                is_open: content.state? == Openness::Open,
                parent: content.parent.clone().and_then(|it| it.id),
            })
        };
        match card.kind {
            CardKind::Issue => card
                .content
                .as_ref()
                .and_then(issue)
                .unwrap_or(Self::Hidden),
            CardKind::PullRequest => Self::PullRequest,
            CardKind::DraftIssue => Self::Draft,
            CardKind::Redacted => Self::Hidden,
        }
    }
}

fn checksum(text: &str) -> u32 {
    number_for(text) as u32
}
