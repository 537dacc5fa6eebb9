//! Who a report is about. Every figure belongs to one team, and is learned from its history alone.

mod board;
mod counting;
mod shortfall;
mod unseen;

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::blocker::BlockerRules;
use crate::{Addresses, Calendar, Origin, Project, ProjectKey, Sight, Sprint, text};

pub use self::board::{Board, BoardId, Column, Glimpse, Members};
pub use self::counting::Counting;
pub use self::shortfall::{Hidden, Shortfall, Topic};
pub use self::unseen::{Gap, GapKind, Unseen};

#[derive(Debug, Clone)]
pub struct Team {
    /// That of its entry in the settings, else of its board, else its project's key.
    pub name: String,
    /// It has an entry in the settings.
    pub is_named: bool,
    /// It is all that there is of its project, so nobody needs to be told its name.
    pub is_whole_project: bool,
    /// Where it is at home. A mirror may be yet to be fetched.
    pub project: Project,
    /// Those whose items its answers may show, beginning with its home.
    pub projects: Vec<ProjectKey>,
    /// Its other projects, which the caller may not see. With any, an answer about the team is partial.
    pub hidden_projects: Vec<ProjectKey>,
    /// Of its items, and of any others that its answers name.
    pub addresses: Addresses,
    pub board: Option<Board>,
    /// The board that its settings name, where no such board has been read.
    pub missing_board: Option<String>,
    /// Its work has one of these, if any are given.
    pub labels: Vec<String>,
    /// Some local sprint is its own, or it is a team of the runner's.
    pub has_own_sprints: bool,
    pub calendar: Calendar,
    pub rules: BlockerRules,
}

/// What is stored about a team is kept under this, which outlasts a new name for its board.
#[derive(
    Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
pub struct TeamId(String);

/// What a team's work is judged by.
#[derive(Debug, Clone, Copy)]
pub struct Norms<'a> {
    pub calendar: &'a Calendar,
    pub rules: &'a BlockerRules,
}

impl Team {
    pub fn id(&self) -> TeamId {
        TeamId(match &self.board {
            Some(board) if self.labels.is_empty() => format!("board:{}", board.id),
            _ if self.is_named => format!("team:{}", self.name.to_lowercase()),
            _ if self.is_only_its_sprints() => {
                format!("runner:{}:{}", self.project.key, self.name.to_lowercase())
            }
            _ => format!("project:{}", self.project.key),
        })
    }

    /// `None` for a whole project, whose posts are kept under the project alone, whatever boards come and go.
    pub fn own_id(&self) -> Option<TeamId> {
        (!self.is_whole_project).then(|| self.id())
    }

    /// What answers call it. They name no team where it is the whole project.
    pub fn shown_name(&self) -> Option<&str> {
        (!self.is_whole_project).then_some(&self.name)
    }

    /// As [`shown_name`](Self::shown_name), but also where no one project's key could stand for it in a heading.
    pub fn heading_name(&self) -> Option<&str> {
        let spans_projects = self.has_standalone_board() && self.projects.len() > 1;
        (!self.is_whole_project || spans_projects).then_some(&self.name)
    }

    pub fn has_standalone_board(&self) -> bool {
        self.board.as_ref().is_some_and(|it| it.is_standalone)
    }

    pub fn norms(&self) -> Norms<'_> {
        Norms {
            calendar: &self.calendar,
            rules: &self.rules,
        }
    }

    /// The team as someone with this sight knows it, or `None` if it is another project's.
    /// A named team whose home is hidden is at home in the first of its projects that is not, which `find` gives.
    pub fn within(mut self, sight: &Sight, find: impl Fn(&ProjectKey) -> Project) -> Option<Self> {
        (self.projects, self.hidden_projects) = self
            .projects
            .into_iter()
            .partition(|project| sight.sees(project));
        let addresses = &mut self.addresses.issue_addresses;
        addresses.retain(|project, _| sight.sees(project));
        if !sight.sees(&self.project.key) {
            self.project = find(self.projects.first().filter(|_| self.is_named)?);
        }
        Some(self)
    }

    /// Whether a person could mean this team by `given`.
    pub fn is_called(&self, given: &str) -> bool {
        text::same_name(&self.name, given.trim())
            || self
                .board
                .as_ref()
                .is_some_and(|board| board.is_called(given))
    }

    /// A team of the runner's that has no entry in the settings: its work is what its sprints have held.
    pub fn is_only_its_sprints(&self) -> bool {
        self.has_own_sprints && !self.is_named
    }

    /// Its sprints are its own in several local projects, where each has one id.
    pub fn shares_local_sprints(&self) -> bool {
        self.has_own_sprints && self.projects.len() + self.hidden_projects.len() > 1
    }

    /// Whether a sprint of one of its projects is its own, or one that it shares with the project's other teams.
    pub fn works_in(&self, sprint: &Sprint) -> bool {
        match (&self.board, &sprint.team) {
            (Some(board), _) => board
                .sprints
                .as_ref()
                .is_some_and(|ids| ids.contains(&sprint.id)),
            (None, Some(_)) => self.is_whole_project || sprint.is_of(&self.name),
            // Each local project numbers those of no team by itself.
            (None, None) => !self.is_only_its_sprints() && !self.shares_local_sprints(),
        }
    }

    pub fn has_a_label_among(&self, labels: &[String]) -> bool {
        labels
            .iter()
            .any(|label| self.labels.iter().any(|own| text::same_name(own, label)))
    }

    /// It works without sprints.
    pub fn is_kanban(&self) -> bool {
        self.board
            .as_ref()
            .map_or(self.project.kanban && !self.has_own_sprints, |board| {
                board.sprints.is_none()
            })
    }

    /// Whether its health is that of its flow of work. A backlog that has never used sprints flows like a Kanban board.
    pub fn goes_by_flow(&self, sprints: &[Sprint]) -> bool {
        self.is_kanban() || (self.project.origin != Origin::Mirror && sprints.is_empty())
    }
}

impl TeamId {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for TeamId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
