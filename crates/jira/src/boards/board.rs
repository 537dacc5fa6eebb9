//! What is known of a board, from one visit to the next.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use scrumline_core::team::{self, BoardId, Column, Members};
use scrumline_core::{Key, ProjectKey, Sprint, SprintState};
use serde::{Deserialize, Serialize};

use super::sprints::{self, ListedSprint};
use crate::filter::{Extent, Filter, Selector};
use crate::wire;

/// Callers keep this as JSON, so a new field needs a default.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Board {
    pub id: BoardId,
    pub name: String,
    pub(super) kind: Kind,
    /// The key of the project that it lives in, which only Cloud tells.
    pub(super) location: Option<String>,
    /// The project under which its team is listed.
    pub(super) home: ProjectKey,
    /// The mirrored projects for which Jira lists it.
    pub(super) ties: BTreeMap<ProjectKey, Tie>,
    pub(super) setup: Setup,
    pub(super) sprints: Sprints,
    /// `None` while its issues have not been listed.
    pub(super) listing: Option<Listing>,
    /// When its set-up was last asked for.
    pub looked: Option<Timestamp>,
    pub(super) trouble: Option<Trouble>,
}

/// Why a board could not be read, in words for people.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Trouble {
    Failed(String),
    /// It answers for its sprints, but has always refused its configuration. Some sites offer none.
    NoSetup(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kind {
    Scrum,
    Kanban,
    /// With sprints or without.
    TeamManaged,
}

/// What a board is to one project.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Tie {
    pub extent: Extent,
    /// It is one of the project's teams. `None` while that has not been decided.
    pub is_own: Option<bool>,
    /// The settings name it.
    pub is_named: bool,
}

/// Its configuration. Empty if the account may not read that.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Setup {
    pub filter: Option<Filter>,
    pub columns: Vec<Column>,
    /// The id of the field that it estimates in.
    pub estimation: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Sprints {
    /// The board has never answered.
    Unknown,
    /// It works without.
    Unused,
    Listed(Vec<ListedSprint>),
}

/// What came of asking for a board's issues.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Listing {
    /// `None` if Jira does not let the account use the filter.
    pub selector: Option<Selector>,
    /// Those in which it found any.
    pub projects: BTreeSet<ProjectKey>,
    /// How many it found.
    #[serde(default)]
    pub size: usize,
}

impl Board {
    pub(super) fn new(listed: &wire::Board, project: &ProjectKey) -> Board {
        Board {
            id: BoardId(listed.id.0),
            name: String::new(),
            kind: Kind::Scrum,
            location: None,
            home: project.clone(),
            ties: BTreeMap::new(),
            setup: Setup::default(),
            sprints: Sprints::Unknown,
            listing: None,
            looked: None,
            trouble: None,
        }
    }

    /// Takes in what the list of a project's boards says.
    pub(super) fn list_under(&mut self, project: &ProjectKey, listed: &wire::Board) {
        self.name.clone_from(&listed.name);
        self.location.clone_from(&listed.location.project_key);
        self.kind = match listed.kind.as_str() {
            "scrum" => Kind::Scrum,
            "kanban" => Kind::Kanban,
            _ => Kind::TeamManaged,
        };
        let tie = Tie {
            extent: Extent::Unknown,
            is_own: None,
            is_named: false,
        };
        self.ties.entry(project.clone()).or_insert(tie);
    }

    /// The mirrored projects for which Jira lists it.
    pub fn listed_under(&self) -> impl Iterator<Item = &ProjectKey> {
        self.ties.keys()
    }

    pub fn is_listed_under(&self, project: &ProjectKey) -> bool {
        self.ties.contains_key(project)
    }

    /// By its name or its id.
    pub fn is_called(&self, given: &str) -> bool {
        self.id.is_meant_by(given, &self.name)
    }

    pub fn home(&self) -> &ProjectKey {
        &self.home
    }

    /// It is a project's own, or the settings name it.
    pub fn is_a_teams(&self) -> bool {
        self.ties.values().any(Tie::is_a_teams)
    }

    pub fn is_a_teams_in(&self, project: &ProjectKey) -> bool {
        self.ties.get(project).is_some_and(Tie::is_a_teams)
    }

    /// Its issues and sprints are kept. Those of a board that reaches into our projects from outside may be a whole
    /// company's, and are not until a team needs them.
    pub fn is_followed(&self) -> bool {
        self.is_a_teams() || self.ties.keys().any(|project| self.belongs_to(project))
    }

    /// Why it could not be read at the last attempt. A team can do without a configuration that it never had.
    pub fn trouble(&self) -> Option<&str> {
        match self.trouble.as_ref()? {
            Trouble::NoSetup(_) if self.is_a_teams() => None,
            Trouble::Failed(why) | Trouble::NoSetup(why) => Some(why),
        }
    }

    pub fn has_sprints(&self) -> bool {
        matches!(self.sprints, Sprints::Listed(_))
    }

    /// What finds its issues, if it does not simply show a project.
    pub fn selector(&self) -> Option<&Selector> {
        let listing = self
            .listing
            .as_ref()
            .filter(|_| self.members() == Members::Listed)?;
        listing.selector.as_ref()
    }

    /// Its filter leaves out none of the project's work but what has aged.
    pub fn shows_all_of(&self, project: &ProjectKey) -> bool {
        self.extent(project) == Extent::Whole
    }

    /// The id of the field that it estimates in.
    pub fn estimation(&self) -> Option<&str> {
        self.setup.estimation.as_deref()
    }

    pub fn members(&self) -> Members {
        if self.needs_no_listing() {
            return Members::WholeProject;
        }
        let Some(Listing {
            selector: Some(_),
            projects,
            ..
        }) = &self.listing
        else {
            return match self.kind {
                Kind::TeamManaged => Members::WholeProject,
                Kind::Scrum | Kind::Kanban => Members::Unknown,
            };
        };
        // Cloud finds nothing for a filter that it cannot run. A team's only board must not hide its work that way.
        if projects.is_empty() && self.is_own() {
            Members::Unknown
        } else {
            Members::Listed
        }
    }

    /// Those in which its team works. `all` are the boards that are known.
    pub fn team_sprints<'a>(&'a self, all: &[&Board]) -> Vec<&'a Sprint> {
        // Where no filter tells two teams' work apart, only their sprints do.
        let is_told_apart = self.members() == Members::Listed || !self.makes_sprints();
        let is_another_teams = |origin: BoardId| {
            !is_told_apart
                && origin != self.id
                && all.iter().any(|other| other.id == origin && other.is_own())
        };
        sprints::of_team(
            self.id,
            self.listed_sprints()
                .iter()
                .filter(|it| !is_another_teams(it.origin)),
        )
    }

    /// As the rest of Scrumline knows it. `all` are the boards that are known.
    pub fn described(&self, all: &[&Board]) -> team::Board {
        let sprints = if self.is_followed() {
            self.team_sprints(all)
        } else {
            Vec::new()
        };
        team::Board {
            id: self.id,
            name: self.name.clone(),
            project: self.home.clone(),
            is_own: self.is_own(),
            is_standalone: false,
            may_be_own_in: self
                .listed_under()
                .filter(|project| self.may_be_own_in(project))
                .cloned()
                .collect(),
            projects: self.projects().cloned().collect(),
            members: if self.needs_no_filter(all) {
                Members::WholeProject
            } else {
                self.members()
            },
            sprints: self
                .has_sprints()
                .then(|| sprints.iter().map(|sprint| sprint.id).collect()),
            columns: self.setup.columns.clone(),
            trouble: self.trouble().map(str::to_owned),
        }
    }

    /// Those that it is listed under or has work in, whether or not they may be read. One may come twice.
    pub fn projects(&self) -> impl Iterator<Item = &ProjectKey> {
        self.ties
            .keys()
            .chain(self.listing.iter().flat_map(|listing| &listing.projects))
    }

    /// For issues that were found on it by other means than its whole list.
    pub fn note_members<'a>(&mut self, keys: impl IntoIterator<Item = &'a Key>) {
        let projects = keys.into_iter().map(Key::project);
        self.listing
            .get_or_insert_default()
            .projects
            .extend(projects);
    }

    /// Its filter is unknown, but could change nothing: it is its project's only team, no other board lists its
    /// sprints, and they hold no other project's work. With no sprints to go by, it must be the only board.
    fn needs_no_filter(&self, all: &[&Board]) -> bool {
        let shares_sprint =
            |other: &Board| other.listed_sprints().iter().any(|it| it.origin == self.id);
        let is_beside = |other: &&Board| other.id != self.id && other.is_listed_under(&self.home);
        let is_rival =
            |other: &&Board| is_beside(other) && (other.is_a_teams() || shares_sprint(other));
        let is_only_board = !all.iter().any(is_beside) && self.extent(&self.home) != Extent::Wider;
        self.members() == Members::Unknown
            && self.is_own()
            && (self.has_sprints() || is_only_board)
            && self.projects().all(|project| *project == self.home)
            && !all.iter().any(is_rival)
    }

    /// It has never answered well enough to tell whether it is one of the project's teams.
    fn may_be_own_in(&self, project: &ProjectKey) -> bool {
        let is_unread = self.sprints == Sprints::Unknown
            || (self.belongs_to(project) && self.members() == Members::Unknown);
        matches!(self.trouble, Some(Trouble::Failed(_)))
            && is_unread
            && !self.is_a_teams()
            && !self.lives_outside(project)
    }

    pub(super) fn is_own(&self) -> bool {
        self.ties.values().any(|tie| tie.is_own == Some(true))
    }

    /// It lives in the project, or shows nothing else.
    pub fn belongs_to(&self, project: &ProjectKey) -> bool {
        match &self.location {
            Some(location) => location == project.as_str(),
            None => self.extent(project) != Extent::Wider,
        }
    }

    pub(super) fn lives_outside(&self, project: &ProjectKey) -> bool {
        self.location
            .as_ref()
            .is_some_and(|location| location != project.as_str())
    }

    pub(super) fn extent(&self, project: &ProjectKey) -> Extent {
        self.ties
            .get(project)
            .map_or(Extent::Wider, |tie| tie.extent)
    }

    pub(super) fn needs_no_listing(&self) -> bool {
        let has_sub_filter = self
            .setup
            .filter
            .as_ref()
            .is_some_and(|filter| filter.sub_filter.is_some());
        !has_sub_filter && self.shows_all_of(&self.home)
    }

    pub(super) fn listed_sprints(&self) -> &[ListedSprint] {
        match &self.sprints {
            Sprints::Listed(sprints) => sprints,
            Sprints::Unknown | Sprints::Unused => &[],
        }
    }

    pub(super) fn makes_sprints(&self) -> bool {
        self.own_sprints().next().is_some()
    }

    pub(super) fn own_sprints(&self) -> impl Iterator<Item = &Sprint> {
        let listed = self.listed_sprints().iter();
        listed
            .filter(|it| it.origin == self.id)
            .map(|it| &it.sprint)
    }

    pub(super) fn is_named(&self) -> bool {
        self.ties.values().any(|tie| tie.is_named)
    }

    pub(super) fn runs_own_sprint(&self) -> bool {
        self.own_sprints()
            .any(|sprint| sprint.state == SprintState::Active)
    }

    /// Where it lives if it is that project's own, or else the first project to which it meant most.
    pub(super) fn settle_home(&mut self) {
        let claim = |(project, tie): &(&ProjectKey, &Tie)| {
            let lives_there = self.location.as_deref() == Some(project.as_str());
            (
                tie.is_own == Some(true),
                lives_there,
                tie.extent == Extent::Whole,
                **project == self.home,
            )
        };
        if let Some((project, _)) = self.ties.iter().max_by_key(claim) {
            self.home = project.clone();
        }
    }
}

impl Tie {
    fn is_a_teams(&self) -> bool {
        self.is_named || self.is_own == Some(true)
    }
}
