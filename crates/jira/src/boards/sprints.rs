//! Which of the sprints that a board lists are its team's. Jira also lists any that holds one of the board's issues.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use scrumline_core::team::BoardId;
use scrumline_core::{Sprint, SprintId, SprintState};
use serde::{Deserialize, Serialize};

use crate::wire::{self, Id};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct ListedSprint {
    pub sprint: Sprint,
    /// The board that it was made on.
    pub origin: BoardId,
}

/// Those made on the board, and those of other boards that the team shared while it had none of its own.
/// Where two other boards' sprints ran together, the board that lends it more of them counts.
pub(super) fn of_team<'a>(
    board: BoardId,
    listed: impl IntoIterator<Item = &'a ListedSprint>,
) -> Vec<&'a Sprint> {
    let listed = Vec::from_iter(listed);
    let mut lent = BTreeMap::<BoardId, usize>::new();
    for sprint in &listed {
        *lent.entry(sprint.origin).or_default() += 1;
    }
    let standing = |it: &ListedSprint| Reverse((it.origin == board, lent[&it.origin]));
    let (planned, mut begun): (Vec<_>, Vec<_>) = listed
        .into_iter()
        .partition(|it| it.sprint.state == SprintState::Future);
    begun.sort_by_key(|it| standing(it));
    let mut ours: Vec<&ListedSprint> = Vec::new();
    for equals in begun.chunk_by(|a, b| standing(a) == standing(b)) {
        let is_free = |it: &&ListedSprint| {
            !ours
                .iter()
                .any(|better| run_together(&it.sprint, &better.sprint))
        };
        let free = Vec::from_iter(equals.iter().copied().filter(is_free));
        ours.extend(free);
    }
    let latest = ours
        .iter()
        .max_by_key(|it| it.sprint.start)
        .map(|it| it.origin);
    let is_next =
        |it: &&ListedSprint| it.origin == board || latest.is_none_or(|origin| origin == it.origin);
    ours.extend(planned.into_iter().filter(is_next));
    ours.sort_by_key(|it| it.sprint.id);
    ours.into_iter().map(|it| &it.sprint).collect()
}

/// One sprint is often closed a little after the next has begun, so a small overlap does not count.
fn run_together(sprint: &Sprint, other: &Sprint) -> bool {
    if sprint.state == SprintState::Active && other.state == SprintState::Active {
        return true;
    }
    let span = |sprint: &Sprint| sprint.start.zip(sprint.closed.or(sprint.end));
    let (Some((start, end)), Some((other_start, other_end))) = (span(sprint), span(other)) else {
        return false;
    };
    end.min(other_end).duration_since(start.max(other_start)) > end.duration_since(start) / 4
}

impl ListedSprint {
    pub fn new(sprint: wire::Sprint, listed_by: BoardId) -> ListedSprint {
        let end = sprint.end_date.map(|time| time.0);
        let closed = sprint.complete_date.map(|time| time.0);
        // Data Center's `startDate` is only the plan. A sprint that was entered after the fact has nothing better.
        let activated = sprint
            .activated_date
            .map(|time| time.0)
            .filter(|at| end.is_none_or(|end| *at < end));
        ListedSprint {
            origin: sprint.origin_board_id.map_or(listed_by, |id| BoardId(id.0)),
            sprint: Sprint {
                id: sprint.id.into(),
                name: sprint.name,
                goal: sprint.goal,
                state: match sprint.state.to_ascii_lowercase().as_str() {
                    "active" => SprintState::Active,
                    "closed" => SprintState::Closed,
                    _ => SprintState::Future,
                },
                start: activated.or(sprint.start_date.map(|time| time.0)),
                end,
                length: None,
                team: None,
                closed,
            },
        }
    }
}

impl From<Id> for SprintId {
    fn from(id: Id) -> SprintId {
        SprintId(id.0)
    }
}

#[cfg(test)]
mod tests {
    use jiff::{SignedDuration, Timestamp};

    use super::*;

    /// The places of the team's sprints, among some given by their board and the days on which they ran.
    fn ours(listed: &[(i64, Option<(i64, i64)>)]) -> Vec<i64> {
        let day = |day: i64| Timestamp::UNIX_EPOCH + SignedDuration::from_hours(24 * day);
        let listed = listed
            .iter()
            .zip(0..)
            .map(|((origin, days), id)| ListedSprint {
                origin: BoardId(*origin),
                sprint: Sprint {
                    state: days.map_or(SprintState::Future, |_| SprintState::Closed),
                    start: days.map(|(first, _)| day(first)),
                    closed: days.map(|(_, last)| day(last)),
                    ..Sprint::future(SprintId(id), "Sprint")
                },
            });
        let listed = Vec::from_iter(listed);
        of_team(BoardId(1), &listed)
            .iter()
            .map(|sprint| sprint.id.0)
            .collect()
    }

    #[test]
    fn another_boards_sprint_counts_only_where_the_team_had_none() {
        let stray = [
            (1, Some((0, 14))),
            (2, Some((7, 21))),
            (1, Some((14, 28))),
            (2, None),
            (1, None),
        ];
        assert_eq!(ours(&stray), [0, 2, 4]);
        let moved_board = [(9, Some((0, 15))), (1, Some((14, 28)))];
        assert_eq!(ours(&moved_board), [0, 1]);
        let shared = [
            (2, Some((0, 14))),
            (2, Some((14, 28))),
            (3, Some((14, 28))),
            (2, None),
            (3, None),
        ];
        assert_eq!(ours(&shared), [0, 1, 3]);
    }
}
