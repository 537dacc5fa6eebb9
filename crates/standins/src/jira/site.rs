//! Everything one Jira site holds, and how it behaves.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::board::{Board, BoardKind};
use super::issue::Issue;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deployment {
    Cloud,
    DataCenter,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    Classic,
    /// Works only at the gateway.
    Scoped,
    /// A scoped token that lacks the scopes of the agile API.
    ScopedWithoutBoards,
    /// Callers are treated as anonymous, mostly with a 200.
    Expired,
}

#[derive(Clone, Debug)]
pub struct Sprint {
    pub id: u64,
    /// The board that it was made on.
    pub board: u64,
    pub name: String,
    pub goal: String,
    /// `future`, `active` or `closed`.
    pub state: &'static str,
    pub start: Option<Timestamp>,
    /// When it really began, if not at the planned start.
    pub activated: Option<Timestamp>,
    pub end: Option<Timestamp>,
    pub completed: Option<Timestamp>,
}

#[derive(Clone, Debug)]
pub struct Status {
    pub id: String,
    pub name: String,
    /// `new`, `indeterminate` or `done`.
    pub category: &'static str,
    /// A deleted status is named only by history.
    pub deleted: bool,
}

pub struct Site {
    pub deployment: Deployment,
    /// The project that [`Site::add`] adds to.
    pub project: String,
    pub token: Token,
    /// A path in front of every address, such as `/jira`.
    pub prefix: String,
    /// The account's zone, in which JQL dates are read.
    pub account_zone: TimeZone,
    pub is_service_desk: bool,
    pub has_points_field: bool,
    pub has_flagged_field: bool,
    /// The words of the blocking link type: its name, then inward and outward.
    pub blocks: [&'static str; 3],
    pub boards: Vec<Board>,
    pub sprints: Vec<Sprint>,
    pub statuses: Vec<Status>,
    /// The releases that every project has: name, date, and whether it is out.
    pub releases: Vec<(String, Option<jiff::civil::Date>, bool)>,
    /// The account has lost its permission to browse any project.
    pub project_forbidden: bool,
    /// No page of any list is longer than this.
    pub page_limit: usize,
    /// Cloud's search hands back the token that it was given, and Data Center's ignores the offset.
    pub repeats_page: bool,
    /// A board with no sprints leaves `values` out of its answer.
    pub omits_empty_values: bool,
    /// An answer with the history of more issues than this takes so long that the gateway answers 504.
    pub most_with_history: usize,
    /// A search is answered with 400 if its JQL holds any of these texts.
    pub refused_jql: Vec<&'static str>,
    /// Added to every request.
    pub latency: Duration,
    pub(super) issues: BTreeMap<u64, Issue>,
    /// Old keys stay, because Jira still answers to them.
    pub(super) keys: BTreeMap<String, u64>,
    last_numbers: BTreeMap<String, u64>,
    last_id: u64,
}

impl Site {
    /// A Cloud site with one project, a Scrum board (id 1) and the usual statuses.
    pub fn cloud(project: &str) -> Site {
        Site::new(Deployment::Cloud, project)
    }

    /// The same on Data Center, under `/jira`.
    pub fn data_center(project: &str) -> Site {
        Site::new(Deployment::DataCenter, project)
    }

    pub fn new(deployment: Deployment, project: &str) -> Site {
        let mut site = Site {
            deployment,
            project: project.to_owned(),
            token: Token::Classic,
            prefix: match deployment {
                Deployment::Cloud => String::new(),
                Deployment::DataCenter => "/jira".to_owned(),
            },
            account_zone: TimeZone::UTC,
            is_service_desk: false,
            has_points_field: true,
            has_flagged_field: true,
            blocks: ["Blocks", "is blocked by", "blocks"],
            boards: Vec::new(),
            sprints: Vec::new(),
            statuses: Vec::new(),
            releases: Vec::new(),
            project_forbidden: false,
            page_limit: usize::MAX,
            repeats_page: false,
            omits_empty_values: false,
            most_with_history: usize::MAX,
            refused_jql: Vec::new(),
            latency: Duration::ZERO,
            issues: BTreeMap::new(),
            keys: BTreeMap::new(),
            last_numbers: BTreeMap::new(),
            last_id: 10_000,
        };
        site.board(&format!("{project} board"), BoardKind::Scrum);
        site.status("To Do", "new");
        for started in ["In Progress", "In Review", "Blocked"] {
            site.status(started, "indeterminate");
        }
        site.status("Done", "done");
        site
    }

    /// Adds a board that shows all of [`Site::project`].
    pub fn board(&mut self, name: &str, kind: BoardKind) -> u64 {
        let id = self.boards.iter().map(|board| board.id).max().unwrap_or(0) + 1;
        self.boards.push(Board::new(id, name, kind, &self.project));
        id
    }

    /// Adds a board that lives in `project` and shows what `filter` finds.
    pub fn board_in(&mut self, project: &str, name: &str, kind: BoardKind, filter: &str) -> u64 {
        let id = self.board(name, kind);
        let board = self.board_mut(id);
        board.project = project.to_owned();
        board.filter = Some(filter.to_owned());
        if !project.is_empty() {
            self.add_project(project);
        }
        id
    }

    pub fn board_mut(&mut self, id: u64) -> &mut Board {
        self.boards
            .iter_mut()
            .find(|board| board.id == id)
            .expect("no such board")
    }

    /// A project also comes to be with its first issue or board.
    pub fn add_project(&mut self, key: &str) {
        self.last_numbers.entry(key.to_owned()).or_default();
    }

    pub fn status(&mut self, name: &str, category: &'static str) -> &mut Status {
        let id = self.next_id().to_string();
        self.statuses.push_mut(Status {
            id,
            name: name.to_owned(),
            category,
            deleted: false,
        })
    }

    /// Adds an active sprint to board 1.
    pub fn sprint(&mut self, name: &str, start: Timestamp, end: Timestamp) -> u64 {
        self.sprint_on(1, name, start, end)
    }

    pub fn sprint_on(&mut self, board: u64, name: &str, start: Timestamp, end: Timestamp) -> u64 {
        let id = self
            .sprints
            .iter()
            .map(|sprint| sprint.id)
            .max()
            .unwrap_or(0)
            + 1;
        self.sprints.push(Sprint {
            id,
            board,
            name: name.to_owned(),
            goal: String::new(),
            state: "active",
            start: Some(start),
            activated: None,
            end: Some(end),
            completed: None,
        });
        id
    }

    pub fn sprint_mut(&mut self, id: u64) -> &mut Sprint {
        self.sprints
            .iter_mut()
            .find(|sprint| sprint.id == id)
            .expect("no such sprint")
    }

    pub fn close_sprint(&mut self, id: u64, at: Timestamp) {
        let sprint = self.sprint_mut(id);
        (sprint.state, sprint.completed) = ("closed", Some(at));
    }

    pub fn delete(&mut self, key: &str) {
        self.issues.remove(&self.keys[key]);
    }

    pub(super) fn insert(&mut self, issue: Issue) {
        self.keys.insert(issue.key.clone(), issue.id);
        self.issues.insert(issue.id, issue);
    }

    /// The issue with this id or key, if the account may see it.
    pub(super) fn visible(&self, id_or_key: &str) -> Option<&Issue> {
        let id = id_or_key
            .parse()
            .ok()
            .or_else(|| self.keys.get(id_or_key).copied())?;
        self.visible_by_id(id)
    }

    pub(super) fn visible_by_id(&self, id: u64) -> Option<&Issue> {
        self.issues
            .get(&id)
            .filter(|issue| !issue.forbidden && !self.project_forbidden)
    }

    pub(super) fn has_project(&self, key: &str) -> bool {
        !self.project_forbidden && (key == self.project || self.last_numbers.contains_key(key))
    }

    /// The JQL of the filter with this id, if the account may use it.
    pub(super) fn saved_filter(&self, id: &str) -> Option<&str> {
        let board = self
            .boards
            .iter()
            .find(|board| board.id.to_string() == id)?;
        board.filter.as_deref()
    }

    /// A sub-task is in its parent's sprints.
    pub(super) fn sprints_of<'a>(&'a self, issue: &'a Issue) -> &'a [u64] {
        let parent = issue.parent.filter(|_| issue.is_subtask());
        &parent
            .and_then(|id| self.issues.get(&id))
            .unwrap_or(issue)
            .sprints
    }

    pub(super) fn status_by_id(&self, id: &str) -> &Status {
        self.statuses
            .iter()
            .find(|status| status.id == id)
            .expect("no such status")
    }

    pub(super) fn is_cloud(&self) -> bool {
        self.deployment == Deployment::Cloud
    }

    pub(super) fn next_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }

    pub(super) fn next_key(&mut self, project: &str) -> String {
        let number = self.last_numbers.entry(project.to_owned()).or_default();
        *number += 1;
        format!("{project}-{number}")
    }
}
