//! Which of the boards that show a project are its teams'. Jira lists views, abandoned boards and programmes' too.
//!
//! A board is a team's if its standup would tell of work that no better board's does.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};
use scrumline_core::team::BoardId;

/// An old board's last sprint may be closed this long after the first has begun on its successor.
const HANDOVER: SignedDuration = SignedDuration::from_hours(24);

/// Some of the project's issues, by number.
pub(super) type Issues = BTreeSet<u32>;

#[derive(Debug)]
pub(super) struct Candidate {
    pub id: BoardId,
    pub method: Method,
    pub reach: Reach,
    /// When the first of its own sprints began.
    pub sprinting_since: Option<Timestamp>,
    /// When the last of them closed, unless one is running or the settings name the board.
    pub dormant_since: Option<Timestamp>,
    /// It has work, and if it has sprints, they have lately held some.
    pub is_in_use: bool,
    /// What its filter finds.
    pub work: Issues,
    /// What its standups would tell of: the work in its recent sprints, or on a Kanban board the started work.
    /// While a Kanban board has none, what it has lately finished stands in.
    pub in_hand: Issues,
}

/// Of two boards over the same work, that with the earlier method is the team's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Method {
    OwnSprints,
    BorrowedSprints,
    Kanban,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    /// It shows this project alone.
    Confined,
    /// It shows other projects too.
    Spanning,
    /// It lives in another project.
    Foreign,
}

pub(super) fn teams(candidates: &[Candidate]) -> BTreeSet<BoardId> {
    let lately_used = || candidates.iter().filter(|board| board.is_in_use);
    let is_current = |board: &&Candidate| !lately_used().any(|other| other.succeeds(board));
    let in_use = Vec::from_iter(lately_used().filter(is_current));
    let mut boards = in_use.clone();
    boards.retain(|board| !board.is_umbrella_over(&in_use));
    boards.sort_by_key(|board| {
        (
            board.method,
            board.reach,
            Reverse(board.work.len()),
            board.id,
        )
    });
    let mut teams = Vec::new();
    for board in boards {
        if !board.is_view_of(&teams) {
            teams.push(board);
        }
    }
    let own = teams
        .iter()
        .filter(|board| !board.borrows_from_kanban(&teams));
    own.map(|board| board.id).collect()
}

impl Candidate {
    /// It shows the same work, and its sprints began when the other's ended: the team has made itself a new board.
    fn succeeds(&self, other: &Candidate) -> bool {
        let (Some(began), Some(ended)) = (self.sprinting_since, other.dormant_since) else {
            return false;
        };
        other.sprinting_since.is_some_and(|first| first < began)
            && ended.duration_since(began) <= HANDOVER
            && self.reach == other.reach
            && self.contains(other)
            && other.contains(self)
    }

    /// Nearly all its work is that of two or more smaller boards, which show different things.
    fn is_umbrella_over(&self, boards: &[&Candidate]) -> bool {
        // Kanban boards over a team's sprint are ways to look at it.
        let is_part = |part: &&Candidate| {
            (self.is_kanban() || !part.is_kanban()) && self.contains(part) && !part.contains(self)
        };
        let parts = Vec::from_iter(boards.iter().copied().filter(is_part));
        let are_apart = |a: &Candidate, b: &Candidate| !a.contains(b) && !b.contains(a);
        let has_two = parts.iter().any(|a| parts.iter().any(|b| are_apart(a, b)));
        let is_theirs = |issue: &u32| {
            parts.iter().any(|part| {
                if self.is_kanban() {
                    &part.work
                } else {
                    &part.in_hand
                }
                .contains(issue)
            })
        };
        has_two && share(&self.in_hand, is_theirs) > 2.0 / 3.0
    }

    fn is_view_of(&self, teams: &[&Candidate]) -> bool {
        if self.is_kanban() {
            let is_within = |team: &&Candidate| {
                team.reach == Reach::Confined
                    && team.contains(self)
                    && (team.is_kanban() || self.contains(team))
            };
            let is_on_theirs = |issue: &u32| teams.iter().any(|team| team.work.contains(issue));
            let looks_in = self.reach != Reach::Confined && share(&self.work, is_on_theirs) > 0.5;
            if looks_in || teams.iter().any(is_within) {
                return true;
            }
        }
        if self.in_hand.is_empty() {
            return teams.iter().any(|team| team.contains(self));
        }
        let told_by = |teams: &[&Candidate]| {
            share(&self.in_hand, |issue| {
                teams.iter().any(|team| team.in_hand.contains(issue))
            })
        };
        // A board that reaches further may be a programme's, so it stands for a Kanban board only by telling of all.
        let mut peers = teams.to_vec();
        peers.retain(|team| !self.is_kanban() || team.reach <= self.reach);
        told_by(&peers) > 0.5 || told_by(teams) >= 1.0
    }

    /// It is a programme's, whose sprint holds a little of what the project's Kanban teams are doing.
    fn borrows_from_kanban(&self, teams: &[&Candidate]) -> bool {
        let kanban = Vec::from_iter(
            teams
                .iter()
                .filter(|team| team.is_kanban() && team.reach == Reach::Confined),
        );
        let started = Issues::from_iter(kanban.iter().flat_map(|team| &team.in_hand).copied());
        !self.is_kanban()
            && self.reach != Reach::Confined
            && share(&self.in_hand, |issue| {
                kanban.iter().any(|team| team.work.contains(issue))
            }) > 0.5
            && !started.is_empty()
            && share(&started, |issue| self.in_hand.contains(issue)) <= 1.0 / 3.0
    }

    /// Allowing for a few strays.
    fn contains(&self, other: &Candidate) -> bool {
        share(&other.work, |issue| self.work.contains(issue)) >= 0.9
    }

    fn is_kanban(&self) -> bool {
        self.method == Method::Kanban
    }
}

/// All of nothing is as said.
pub(super) fn share(issues: &Issues, is_so: impl Fn(&u32) -> bool) -> f64 {
    if issues.is_empty() {
        return 1.0;
    }
    issues.iter().filter(|issue| is_so(issue)).count() as f64 / issues.len() as f64
}
