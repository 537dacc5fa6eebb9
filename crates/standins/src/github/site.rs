//! Made-up repositories, their issues and one Project.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use jiff::civil::Date;
use serde_json::Value;

use crate::forge::{ME, Repository};

pub struct Site {
    /// Each has its pull requests, and says who may push. The first is meant where none is named.
    pub repositories: Vec<Repository>,
    /// Each has its place in its id.
    pub issues: Vec<Issue>,
    pub milestones: Vec<Milestone>,
    pub project: Option<Project>,
    /// Repositories that the token cannot see.
    pub hidden: BTreeSet<&'static str>,
    /// Fields, arguments and types that the schema lacks, as an Enterprise Server's does.
    pub absent: BTreeSet<&'static str>,
    /// Fields that a thin server leaves empty, like `Repository.issues`.
    pub empty: BTreeSet<&'static str>,
    /// Fields that err, on the first repository's issue of this number or, with `None`, everywhere.
    pub erring: Vec<(&'static str, Option<u32>)>,
    /// GitHub has had months in which a change of Status left no event.
    pub writes_status_events: bool,
    /// The time of what the stand-in does itself. With `None`, the real one.
    pub now: Option<Timestamp>,
    /// How many issues each repository has had.
    pub(super) counts: BTreeMap<usize, u32>,
    /// The merged pull requests that have closed their issues, by repository and number.
    pub(super) followed: BTreeSet<(usize, u64)>,
}

#[derive(Debug, Clone)]
pub struct Issue {
    pub number: u32,
    pub title: String,
    pub body: String,
    pub author: String,
    pub created: Timestamp,
    pub updated: Timestamp,
    pub edited: Option<(Timestamp, String)>,
    pub closed: Option<(Timestamp, Reason)>,
    pub issue_type: Option<String>,
    pub milestone: Option<String>,
    pub assignees: Vec<String>,
    pub labels: Vec<String>,
    pub comments: Vec<String>,
    pub(super) repository: usize,
    pub(super) is_deleted: bool,
    pub(super) parent: Option<usize>,
    pub(super) children: Vec<usize>,
    pub(super) blockers: Vec<usize>,
    pub(super) blocking: Vec<usize>,
    pub(super) card: Option<usize>,
    /// As GraphQL shows its entries.
    pub(super) timeline: Vec<Value>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reason {
    Completed,
    NotPlanned,
    Duplicate,
}

#[derive(Debug, Clone)]
pub struct Milestone {
    pub title: String,
    pub due: Option<Date>,
    pub is_closed: bool,
}

/// Its owner is the first repository's.
#[derive(Debug, Clone)]
pub struct Project {
    pub number: u32,
    pub title: String,
    pub is_a_users: bool,
    pub statuses: Vec<String>,
    /// With none, it has no such field.
    pub iterations: Vec<Iteration>,
    /// Points go in the first.
    pub number_fields: Vec<String>,
    /// Each has its place in its id.
    pub(super) cards: Vec<Card>,
    /// Those that are on it, from the top.
    pub(super) order: Vec<usize>,
}

#[derive(Debug, Clone)]
pub struct Iteration {
    pub id: String,
    pub title: String,
    pub start: Date,
    pub days: i32,
}

/// One of a Project's items.
#[derive(Debug, Clone)]
pub(super) struct Card {
    /// `None` for a draft.
    pub issue: Option<usize>,
    pub updated: Timestamp,
    pub is_archived: bool,
    pub is_removed: bool,
    /// With the time of its last change. An iteration's value is its id.
    pub values: BTreeMap<Field, (Value, Timestamp)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Field {
    Status,
    Iteration,
    Points,
    Priority,
    Due,
}

impl Site {
    pub fn new(path: &str) -> Self {
        Self::of(Repository::new(path))
    }

    /// For a repository that has rules, or is [on git](Repository::on_git).
    pub fn of(repository: Repository) -> Self {
        Self {
            repositories: vec![repository],
            issues: Vec::new(),
            milestones: Vec::new(),
            project: None,
            hidden: BTreeSet::new(),
            absent: BTreeSet::new(),
            empty: BTreeSet::new(),
            erring: Vec::new(),
            writes_status_events: true,
            now: None,
            counts: BTreeMap::new(),
            followed: BTreeSet::new(),
        }
    }

    /// With the stock statuses and an Estimate. Every issue that is created from now on is put on it.
    #[must_use]
    pub fn with_project(mut self, number: u32, title: &str) -> Self {
        self.project = Some(Project {
            number,
            title: title.to_owned(),
            is_a_users: false,
            statuses: ["Todo", "In Progress", "Done"].map(str::to_owned).into(),
            iterations: Vec::new(),
            number_fields: vec!["Estimate".to_owned()],
            cards: Vec::new(),
            order: Vec::new(),
        });
        self
    }

    /// Lets these people push to every repository that there is so far.
    #[must_use]
    pub fn with_writers(mut self, logins: &[&str]) -> Self {
        for repository in &mut self.repositories {
            repository
                .writers
                .extend(logins.iter().map(ToString::to_string));
        }
        self
    }

    pub fn project(&mut self) -> &mut Project {
        self.project.as_mut().expect("a Project")
    }

    pub fn add_iteration(&mut self, title: &str, start: Date, days: i32) {
        let iterations = &mut self.project().iterations;
        iterations.push(Iteration {
            id: format!("it{}", iterations.len()),
            title: title.to_owned(),
            start,
            days,
        });
    }

    /// Every repository has it.
    pub fn add_milestone(&mut self, title: &str, due: Option<Date>) {
        self.milestones.push(Milestone {
            title: title.to_owned(),
            due,
            is_closed: false,
        });
    }

    pub fn add_draft(&mut self, status: &str, iteration: Option<&str>, at: Timestamp) {
        let project = self.project();
        let card = project.add_card(None, at);
        project.set(card, Field::Status, status.into(), at);
        let id = iteration.map(|title| project.iteration_id(title));
        project.set(card, Field::Iteration, id.into(), at);
    }

    /// As saving the list without its ids does: each gets a new id, and no item is in any.
    pub fn rewrite_iterations(&mut self) {
        let project = self.project();
        for iteration in &mut project.iterations {
            iteration.id.push('x');
        }
        for card in &mut project.cards {
            card.values.remove(&Field::Iteration);
        }
    }

    pub(super) fn now(&self) -> Timestamp {
        self.now.unwrap_or_else(Timestamp::now)
    }

    pub(super) fn repository_named(&self, path: &str) -> Option<usize> {
        self.repositories
            .iter()
            .position(|it| it.path.eq_ignore_ascii_case(path))
    }

    /// One that is new has the first one's writers.
    pub(super) fn repository_or_new(&mut self, path: &str) -> usize {
        self.repository_named(path).unwrap_or_else(|| {
            let mut repository = Repository::new(path);
            repository.writers = self.repositories[0].writers.clone();
            self.repositories.push(repository);
            self.repositories.len() - 1
        })
    }

    pub(super) fn next_number(&mut self, repository: usize) -> u32 {
        let count = self.counts.entry(repository).or_default();
        *count += 1;
        *count
    }

    pub(super) fn find(&self, path: &str, number: u32) -> Option<usize> {
        let repository = self.repository_named(path)?;
        self.issues
            .iter()
            .position(|it| it.repository == repository && it.number == number && !it.is_deleted)
    }

    pub(super) fn path_of(&self, issue: usize) -> &str {
        &self.repositories[self.issues[issue].repository].path
    }

    pub(super) fn is_visible(&self, issue: usize) -> bool {
        !self.issues[issue].is_deleted && !self.hidden.contains(self.path_of(issue))
    }

    pub(super) fn association(&self, issue: usize, login: &str) -> &'static str {
        let repository = &self.repositories[self.issues[issue].repository];
        let belongs =
            login == ME || repository.writers.contains(login) || repository.readers.contains(login);
        if belongs { "MEMBER" } else { "NONE" }
    }
}

impl Project {
    pub(super) fn add_card(&mut self, issue: Option<usize>, at: Timestamp) -> usize {
        self.order.push(self.cards.len());
        self.cards.push(Card {
            issue,
            updated: at,
            is_archived: false,
            is_removed: false,
            values: BTreeMap::new(),
        });
        self.cards.len() - 1
    }

    /// Null clears it.
    pub(super) fn set(&mut self, card: usize, field: Field, value: Value, at: Timestamp) {
        let card = &mut self.cards[card];
        card.updated = card.updated.max(at);
        if value.is_null() {
            card.values.remove(&field);
        } else {
            card.values.insert(field, (value, at));
        }
    }

    pub(super) fn iteration_id(&self, title: &str) -> String {
        self.iterations
            .iter()
            .find(|it| it.title == title)
            .expect("an iteration of that title")
            .id
            .clone()
    }
}

impl Reason {
    pub(super) const ALL: [Self; 3] = [Self::Completed, Self::NotPlanned, Self::Duplicate];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Completed => "COMPLETED",
            Self::NotPlanned => "NOT_PLANNED",
            Self::Duplicate => "DUPLICATE",
        }
    }
}
