//! Keeping what was read of the boards, and the sprints and fields that follow from it.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use scrumline_core::team::{BoardId, Members};
use scrumline_core::{Key, ProjectKey, Result, Sprint, SprintId, SprintState};
use scrumline_jira::{Board, Estimate};
use scrumline_store::{Reader, Writer, boards};
use serde::{Deserialize, Serialize};

pub(super) type Known = BTreeMap<BoardId, Kept>;

/// The store keeps this as JSON, so a new field needs a default.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Kept {
    pub board: Board,
    /// How far standups have read the board's part of each project.
    pub progress: BTreeMap<ProjectKey, Progress>,
    /// Its issues in other projects have been glimpsed as they were at this time.
    pub glimpsed: Option<Timestamp>,
}

/// What `Coverage` is to a project.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Progress {
    pub cursor: Timestamp,
    pub searched: BTreeSet<SprintId>,
}

pub(super) fn load(tx: &Reader) -> Result<Known> {
    let all = boards::notes::<Kept>(tx)?;
    Ok(all.into_iter().map(|kept| (kept.board.id, kept)).collect())
}

/// Stores the `changed` boards among those that are stored now, which other runs may have changed too. Returns all.
pub(super) fn save<'a>(tx: &Writer, changed: impl IntoIterator<Item = &'a Board>) -> Result<Known> {
    let mut known = load(tx)?;
    let mut ids = Vec::new();
    for board in changed {
        let earlier = known.remove(&board.id);
        if board.listed_under().next().is_none() {
            boards::remove(tx, board.id)?;
            continue;
        }
        // Another filter finds other issues, of which nothing has been read.
        let kept = match earlier.filter(|kept| kept.board.selector() == board.selector()) {
            Some(earlier) => Kept {
                board: board.clone(),
                ..earlier
            },
            None => {
                boards::set_members(tx, board.id, &BTreeSet::new())?;
                Kept {
                    board: board.clone(),
                    progress: BTreeMap::new(),
                    glimpsed: None,
                }
            }
        };
        known.insert(board.id, kept);
        ids.push(board.id);
    }
    let all = all_of(&known);
    for id in ids {
        boards::put(tx, &known[&id].board.described(&all))?;
        boards::put_notes(tx, id, &known[&id])?;
    }
    Ok(known)
}

/// Does nothing if the board has been removed meanwhile.
pub(super) fn amend(tx: &Writer, id: BoardId, change: impl FnOnce(&mut Kept)) -> Result<()> {
    let mut known = load(tx)?;
    let Some(kept) = known.get_mut(&id) else {
        return Ok(());
    };
    change(kept);
    boards::put(tx, &known[&id].board.described(&all_of(&known)))?;
    boards::put_notes(tx, id, &known[&id])
}

/// Returns the issues that have left the board.
pub(super) fn set_members(
    tx: &Writer,
    board: BoardId,
    members: &BTreeSet<Key>,
) -> Result<BTreeSet<Key>> {
    let left = &boards::members(tx, board)? - members;
    boards::set_members(tx, board, members)?;
    Ok(left)
}

pub(super) fn all_of(known: &Known) -> Vec<&Board> {
    known.values().map(|kept| &kept.board).collect()
}

/// The sprints of the project's boards, and of other teams that work in it. Where two boards list one sprint, that
/// which was `just_read` is believed, or else that which has seen more of it.
pub(super) fn sprints_in(
    project: &ProjectKey,
    all: &[&Board],
    just_read: &BTreeSet<BoardId>,
) -> Vec<Sprint> {
    if !all.iter().any(|board| board.is_a_teams_in(project)) {
        return Vec::new();
    }
    let works_there =
        |board: &Board| board.is_a_teams() && board.projects().any(|key| key == project);
    let boards = all.iter().filter(|board| {
        works_there(board) || (board.is_listed_under(project) && board.belongs_to(project))
    });
    let mut listed = Vec::from_iter(boards.flat_map(|board| {
        let is_fresh = just_read.contains(&board.id);
        board
            .team_sprints(all)
            .into_iter()
            .map(move |sprint| (is_fresh, sprint))
    }));
    listed.sort_by_key(|(is_fresh, sprint)| {
        (
            *is_fresh,
            sprint.state == SprintState::Closed,
            sprint.state == SprintState::Active,
        )
    });
    let by_id = BTreeMap::from_iter(listed.into_iter().map(|(_, sprint)| (sprint.id, sprint)));
    by_id.into_values().cloned().collect()
}

/// How each of the project's teams estimates. `members` is asked only if they differ.
pub(super) fn estimates(
    project: &ProjectKey,
    all: &[&Board],
    mut members: impl FnMut(BoardId) -> Result<BTreeSet<Key>>,
) -> Result<Vec<Estimate>> {
    let teams = all.iter().filter(|board| board.is_a_teams_in(project));
    let mut estimates = Vec::from_iter(teams.filter_map(|board| {
        Some(Estimate {
            board: board.id,
            field: board.estimation()?.to_owned(),
            selector: board.selector().cloned(),
            members: (board.members() == Members::Listed).then(BTreeSet::new),
            sprints: board
                .team_sprints(all)
                .iter()
                .map(|sprint| sprint.id)
                .collect(),
        })
    }));
    if Estimate::differ(&estimates) {
        for estimate in estimates
            .iter_mut()
            .filter(|estimate| estimate.members.is_some())
        {
            estimate.members = Some(members(estimate.board)?);
        }
    }
    Ok(estimates)
}
