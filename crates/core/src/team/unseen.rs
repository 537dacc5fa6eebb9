//! What an answer about a team cannot see, in the words that every answer uses, and which calls that rules out.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Team;
use super::board::{Board, Glimpse, Members};
use super::shortfall::{Hidden, Shortfall, Topic};
use crate::{Key, ProjectKey, SourceName, Sprint, SprintState, text};

/// A note names no more items than this.
const MOST_KEYS: usize = 3;
const LONGEST_TROUBLE: usize = 160;

/// Empty where an answer sees all that it is about.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Unseen(Vec<Gap>);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Gap {
    pub kind: GapKind,
    /// Where the unseen work is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<ProjectKey>,
    /// What is unseen, and how to add it. It may hold a board's name, which is anyone's text.
    pub note: String,
    #[serde(skip)]
    hides: Hidden,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum GapKind {
    /// Nobody named the project for this team, so only keys and states are known.
    UnnamedProject,
    /// The project may be read, but has not been, or only in part.
    UnmirroredProject,
    /// The caller may not see the project.
    HiddenProject,
    UnknownFilter,
    MissingBoard,
    FailingBoard,
    /// Someone else's board could not be read. The team's own figures stand.
    OtherFailingBoard,
    /// The source fails on some items, which we lack or hold as they were before.
    UnreadItems,
    /// The source would not say whether some Epics have children in other projects.
    UncheckedEpics,
    /// Open work that is no team's.
    NoTeam,
    /// Teams, or their part of a release, that the call was not about.
    OtherTeams,
    /// A repository could not be read, so activity may be missing. The team's figures stand.
    PullRequests,
    /// The source holds work that we may not read, or keeps no history of something.
    Source,
}

impl Hidden {
    /// `count` items, of which some or all were `glimpsed`.
    fn work(count: usize, glimpsed: &[Glimpse]) -> Self {
        let is_all_glimpsed = glimpsed.len() >= count;
        let sprints = glimpsed.iter().flat_map(|glimpse| &glimpse.sprints);
        Self::Work {
            is_open: !is_all_glimpsed || glimpsed.iter().any(|it| it.state.category.is_open()),
            sprints: is_all_glimpsed.then(|| sprints.copied().collect()),
        }
    }
}

impl Unseen {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn gaps(&self) -> &[Gap] {
        &self.0
    }

    pub fn notes(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|gap| gap.note.as_str())
    }

    /// Without those of a source's shortfalls that have nothing to do with `topic`. `sprints` are the team's.
    pub fn bearing_on(&self, topic: Topic, sprints: &[Sprint]) -> Self {
        let bears = |gap: &&Gap| gap.kind != GapKind::Source || gap.hides.bears_on(topic, sprints);
        Self(self.0.iter().filter(bears).cloned().collect())
    }

    /// Whether a sprint may hold more of the team's work than we have, or other work.
    pub fn hides_work_in(&self, sprint: &Sprint) -> bool {
        self.0.iter().any(|gap| match &gap.hides {
            // What an earlier visit read of a closed sprint still holds.
            Hidden::Board if gap.kind == GapKind::FailingBoard => {
                sprint.state != SprintState::Closed
            }
            Hidden::Board | Hidden::Columns => true,
            Hidden::Work { sprints, .. } => {
                sprints.as_ref().is_none_or(|ids| ids.contains(&sprint.id))
            }
            Hidden::Nothing
            | Hidden::AnotherTeam
            | Hidden::Children(_)
            | Hidden::Plans(_)
            | Hidden::EarlyChanges(_) => false,
        })
    }

    /// Whether the team has open work that we do not hold, which could be in any release.
    pub fn hides_open_work(&self) -> bool {
        let is_open = |gap: &Gap| matches!(gap.hides, Hidden::Work { is_open: true, .. });
        self.0.iter().any(is_open)
    }

    /// Whether the open work that we take for the team's may not be all of it, or not its own.
    pub fn hides_flow(&self) -> bool {
        self.hides_open_work() || self.hides(&Hidden::Board) || self.hides_columns()
    }

    /// Whether work that looks open may be finished, or another team's, since the team's board has never been read.
    pub fn hides_columns(&self) -> bool {
        self.hides(&Hidden::Columns)
    }

    /// Whether work that seems to be no team's may be on a board that has never been read.
    pub fn hides_a_team(&self) -> bool {
        self.hides(&Hidden::AnotherTeam)
    }

    /// The same notes, to be told beside figures on which they have no bearing.
    pub fn only_notes(&self) -> Self {
        let told = self.0.iter().cloned().map(|gap| Gap {
            hides: Hidden::Nothing,
            ..gap
        });
        told.collect()
    }

    fn hides(&self, what: &Hidden) -> bool {
        self.0.iter().any(|gap| gap.hides == *what)
    }

    /// Whether there may be pushes, reviews and merges that we have not heard of.
    pub fn hides_pull_requests(&self) -> bool {
        self.0.iter().any(|gap| gap.kind == GapKind::PullRequests)
    }

    /// Whether an item has an open child that we do not hold.
    pub fn hides_work_under(&self, parent: &Key) -> bool {
        let hides = |gap: &Gap| matches!(&gap.hides, Hidden::Children(of) if of.contains(parent));
        self.0.iter().any(hides)
    }
}

impl Extend<Gap> for Unseen {
    /// Each gap is kept once.
    fn extend<I: IntoIterator<Item = Gap>>(&mut self, gaps: I) {
        for gap in gaps {
            if self.0.iter().all(|known| known.note != gap.note) {
                self.0.push(gap);
            }
        }
    }
}

impl FromIterator<Gap> for Unseen {
    fn from_iter<I: IntoIterator<Item = Gap>>(gaps: I) -> Self {
        let mut unseen = Self::default();
        unseen.extend(gaps);
        unseen
    }
}

impl Gap {
    /// What keeps us from knowing which work is the team's, if anything does.
    pub fn of_board(team: &Team) -> Option<Self> {
        let is_unread = |board: &Board| board.trouble.is_some() && board.columns.is_empty();
        let hides = if team.board.as_ref().is_some_and(is_unread) {
            Hidden::Columns
        } else {
            Hidden::Board
        };
        let gap = |kind, note| Some(Self::new(kind, None, note, hides.clone()));
        let project = &team.project.key;
        if let Some(wanted) = &team.missing_board {
            let note = format!(
                "No board named {} has been read, so this covers all of {project}. \
                 Run `scrumline sync`, or mend `board` in the settings.",
                text::quoted(wanted)
            );
            return gap(GapKind::MissingBoard, note);
        }
        let board = team.board.as_ref()?;
        let name = text::quoted(&board.name);
        let why = trouble(board);
        if board.members == Members::Unknown {
            let note = format!(
                "The filter of the board {name} could not be read{why}, so this covers all of {project} and nothing else. \
                 Let the account see the board and its filter, then run `scrumline sync`."
            );
            return gap(GapKind::UnknownFilter, note);
        }
        board.trouble.as_ref()?;
        let note = format!(
            "The board {name} could not be read{why}, so its sprints and work may have changed. \
             Check that it opens at its source, then run `scrumline sync`."
        );
        gap(GapKind::FailingBoard, note)
    }

    /// One for each board that shows a project of the team's and could not be read, but for the one that it is known to have.
    pub fn of_other_boards(team: &Team, boards: &[Board]) -> Vec<Self> {
        let home = &team.project.key;
        let is_near = |board: &&Board| {
            let is_own = team.board.as_ref().is_some_and(|own| own.id == board.id);
            let shows = |key: &ProjectKey| board.project == *key || board.projects.contains(key);
            !is_own && team.projects.iter().any(shows)
        };
        let lacks_board =
            team.board.is_none() && !boards.iter().any(|it| it.is_own && it.project == *home);
        let gap = |board: &Board| {
            if lacks_board && board.may_be_own_in.contains(home) {
                Self::of_likely_board(board)
            } else {
                Self::of_other_board(board)
            }
        };
        let failing = boards.iter().filter(|board| board.trouble.is_some());
        failing.filter(is_near).map(gap).collect()
    }

    fn of_likely_board(board: &Board) -> Self {
        let note = format!(
            "The board {} could not be read{}. It may be this team's, so its sprints and what counts as done are unknown. \
             Check that it opens at its source, then run `scrumline sync`.",
            text::quoted(&board.name),
            trouble(board)
        );
        Self::new(GapKind::FailingBoard, None, note, Hidden::Columns)
    }

    fn of_other_board(board: &Board) -> Self {
        let note = format!(
            "The board {} could not be read{}, and is left out. Its owner can mend it.",
            text::quoted(&board.name),
            trouble(board)
        );
        let hides = if board.may_be_own_in.is_empty() {
            Hidden::Nothing
        } else {
            Hidden::AnotherTeam
        };
        Self::new(GapKind::OtherFailingBoard, None, note, hides)
    }

    /// A project of the team's, where not even the keys of its work are known.
    pub fn of_project(team: &Team, project: &ProjectKey, kind: GapKind) -> Self {
        let note = format!(
            "{} also works in {project}{}",
            subject(team),
            remedy(team, project, kind)
        );
        let hides = Hidden::Work {
            is_open: true,
            sprints: None,
        };
        Self::new(kind, Some(project), note, hides)
    }

    /// A mirror that holds only what standups have needed, and so all that is in a running sprint.
    pub fn of_part_mirror(project: &ProjectKey) -> Self {
        let note = format!(
            "Only part of {project} has been read. Run `scrumline sync --project {project}` to read the rest."
        );
        let hides = Hidden::Work {
            is_open: true,
            sprints: Some(BTreeSet::new()),
        };
        Self::new(GapKind::UnmirroredProject, Some(project), note, hides)
    }

    /// A mirror that holds whatever happened to be read before its first sync stopped.
    pub fn of_unfinished_sync(project: &ProjectKey) -> Self {
        let note = format!(
            "The first sync of {project} has not finished, so any of its work may be missing. \
             Run `scrumline sync --project {project}` to read the rest."
        );
        let hides = Hidden::Work {
            is_open: true,
            sprints: None,
        };
        Self::new(GapKind::UnmirroredProject, Some(project), note, hides)
    }

    /// `count` of the items on a team's board, of which some or all were `glimpsed`.
    pub fn of_members(
        team: &Team,
        project: &ProjectKey,
        kind: GapKind,
        count: usize,
        glimpsed: &[Glimpse],
    ) -> Self {
        let open = glimpsed.iter().filter(|it| it.state.category.is_open());
        let open = Vec::from_iter(open.map(|glimpse| &glimpse.key));
        let is_all_glimpsed = glimpsed.len() >= count;
        let which = match (open.len(), is_all_glimpsed) {
            (0, true) => " (all finished)".to_owned(),
            (0, false) => String::new(),
            (count, _) => format!(" ({count} open: {})", first_of(&open)),
        };
        let note = format!(
            "{} also has {}{which} in {project}{}",
            subject(team),
            text::count(count, "item"),
            remedy(team, project, kind)
        );
        Self::new(kind, Some(project), note, Hidden::work(count, glimpsed))
    }

    /// Open items that lie under items which we hold.
    pub fn of_children(team: &Team, project: &ProjectKey, kind: GapKind, open: &[Glimpse]) -> Self {
        let parents = BTreeSet::from_iter(open.iter().filter_map(|it| it.parent.clone()));
        let note = format!(
            "Under {} there is open work ({}) in {project}{}",
            first_of(&Vec::from_iter(&parents)),
            first_of(&Vec::from_iter(open.iter().map(|glimpse| &glimpse.key))),
            remedy(team, project, kind)
        );
        Self::new(kind, Some(project), note, Hidden::Children(parents))
    }

    /// Epics that may have open children in other projects.
    pub fn of_unchecked(epics: BTreeSet<Key>) -> Option<Self> {
        let note = format!(
            "The source would not say whether other projects have work under {}. Each `scrumline sync` asks again.",
            first_of(&Vec::from_iter(&epics))
        );
        let gap = |epics| Self::new(GapKind::UncheckedEpics, None, note, Hidden::Children(epics));
        Some(epics).filter(|epics| !epics.is_empty()).map(gap)
    }

    /// Items on which the source fails, of which some or all were `glimpsed`.
    pub fn of_unread(
        project: &ProjectKey,
        source: &SourceName,
        keys: &[Key],
        glimpsed: &[Glimpse],
    ) -> Self {
        let note = format!(
            "{source} failed to give {}, which may be missing or out of date here. Each `scrumline sync` tries again.",
            first_of(&Vec::from_iter(keys))
        );
        Self::new(
            GapKind::UnreadItems,
            Some(project),
            note,
            Hidden::work(keys.len(), glimpsed),
        )
    }

    pub fn of_shortfall(project: &ProjectKey, shortfall: Shortfall) -> Self {
        Self::new(
            GapKind::Source,
            Some(project),
            shortfall.note,
            shortfall.hides,
        )
    }

    /// Open items of a project that none of its teams has.
    pub fn of_no_team(project: &ProjectKey, keys: &[Key]) -> Self {
        let note = format!(
            "No team has {} of {project} ({}), so no team's figures count them. \
             Widen a board's filter or a team's `labels` to include them.",
            text::count(keys.len(), "open item"),
            first_of(&Vec::from_iter(keys))
        );
        Self::new(GapKind::NoTeam, Some(project), note, Hidden::Nothing)
    }

    /// The teams that a call which named none does not cover. `None` if there are none.
    pub fn of_other_teams(covered: &[Team], all: &[Team]) -> Option<Self> {
        let is_left_out = |team: &&Team| covered.iter().all(|it| it.name != team.name);
        let others = all.iter().filter(is_left_out);
        let names = Vec::from_iter(others.map(|team| text::quoted(&team.name)));
        let note = format!(
            "This covers {} of the {} teams, and leaves out {}. Add --team NAME for one of those, \
             or give it an entry under [teams] in the settings to have it always covered.",
            all.len() - names.len(),
            all.len(),
            text::list_first(names.iter(), MOST_KEYS)
        );
        (!names.is_empty()).then(|| Self::new(GapKind::OtherTeams, None, note, Hidden::Nothing))
    }

    /// Projects that the answer is not about, and that have open work in a release of the same name.
    pub fn of_same_release(name: &str, projects: &[&ProjectKey]) -> Option<Self> {
        let note = format!(
            "A release named {} also has open work in {}, which this may not count. \
             If it is the same release, give each of its teams an entry under [teams] in the settings, and name no team or project here.",
            text::quoted(name),
            text::list_first(projects.iter(), MOST_KEYS)
        );
        (!projects.is_empty()).then(|| Self::new(GapKind::OtherTeams, None, note, Hidden::Nothing))
    }

    /// Repositories whose pull requests were not all read, for the same reason.
    pub fn of_repositories(names: &BTreeSet<String>, trouble: &str) -> Self {
        let listed = text::list_first(names.iter(), MOST_KEYS);
        let note = format!(
            "Pull requests in {listed} could not be read in full ({}), so work that looks silent may not be.",
            text::shorten(trouble, LONGEST_TROUBLE)
        );
        Self::new(GapKind::PullRequests, None, note, Hidden::Nothing)
    }

    fn new(kind: GapKind, project: Option<&ProjectKey>, note: String, hides: Hidden) -> Self {
        Self {
            kind,
            project: project.cloned(),
            note,
            hides,
        }
    }
}

fn subject(team: &Team) -> String {
    match &team.board {
        Some(board) => format!("The board {}", text::quoted(&board.name)),
        None => format!("The team {}", text::quoted(&team.name)),
    }
}

/// What follows a project's name: why it is unseen, and what to do.
fn remedy(team: &Team, project: &ProjectKey, kind: GapKind) -> String {
    let sync = format!("`scrumline sync --project {project}`");
    match kind {
        GapKind::HiddenProject => {
            format!(", which you may not see. Ask for access to {project} to include it.")
        }
        GapKind::UnmirroredProject => {
            format!(", which has not been read yet. Run {sync} to include it.")
        }
        _ if team.project.needs_a_section() => format!(
            ", which is not read. To include it, add `[projects.{project}]` to the settings, with its place in {}, and have it among the team's `projects`: `scrumline teams` prints the settings.",
            team.project.source_words()
        ),
        _ if team.is_named => format!(
            ", which is not read. To include it, add \"{project}\" to the `projects` of the team {} in the settings.",
            text::quoted(&team.name)
        ),
        _ => format!(
            ", which is not read. To include it, run {sync}, or add it to the team's `projects`: `scrumline teams` prints the settings."
        ),
    }
}

/// In brackets, after a space.
fn trouble(board: &Board) -> String {
    let words = board.trouble.as_ref().map(|why| why.trim_end_matches('.'));
    words
        .map(|why| format!(" ({})", text::shorten(why, LONGEST_TROUBLE)))
        .unwrap_or_default()
}

fn first_of(keys: &[&Key]) -> String {
    let mut keys = keys.to_vec();
    keys.sort();
    text::list_first(keys.iter(), MOST_KEYS)
}
