//! Asking Jira what it takes to tell a project's own boards from the others. Boards that cannot be mistaken for one
//! another cost no request.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use jiff::{SignedDuration, Timestamp};
use scrumline_core::team::{BoardId, Members};
use scrumline_core::{Category, Key, Sprint, SprintId, SprintState};

use super::board::{Board, Sprints};
use super::ownership::{self, Candidate, Issues, Method, Reach, share};
use super::reading::keep_to_board;
use super::sprints;
use crate::filter::Extent;
use crate::query::{Place, Query};
use crate::wire::Id;
use crate::{Client, Failure, Survey, parallel};

/// A board whose last sprint closed so long ago has been abandoned, if another shows its work.
const ABANDONED_AFTER: SignedDuration = SignedDuration::from_hours(60 * 24);
const RECENT_SPRINTS: usize = 3;
/// That many sprints reach back at least this far.
const LATELY: SignedDuration = SignedDuration::from_hours(21 * 24);

/// A board, and what is known of its work before more is asked.
struct Entrant<'a> {
    board: &'a Board,
    reach: Reach,
    work: Work,
}

enum Work {
    /// All of the project's, for all that we can tell.
    All,
    Listed(Issues),
    /// Its filter may find a whole company's, so only the part in hand is asked for.
    Unlisted,
}

/// What Jira said of one board's work.
#[derive(Default)]
struct Findings {
    /// Of a Kanban board that is [`Work::Unlisted`].
    unfinished: Issues,
    in_recent_sprints: Issues,
}

/// What the project's Kanban boards are judged by.
#[derive(Default)]
struct Movement {
    started: Issues,
    /// Asked for only where some Kanban board has no started work.
    lately_finished: Issues,
}

impl Client {
    /// `members` are the issues of those boards that have just been listed.
    pub(super) fn own_boards(
        &self,
        boards: &[&Board],
        members: &BTreeMap<BoardId, BTreeSet<Key>>,
        survey: &Survey,
        now: Timestamp,
    ) -> Result<BTreeSet<BoardId>, Failure> {
        let answering = boards
            .iter()
            .filter(|board| board.sprints != Sprints::Unknown);
        let entrants = answering.map(|board| self.entrant(board, members.get(&board.id)));
        let (foreign, near): (Vec<_>, Vec<_>) = entrants.partition(|it| it.reach == Reach::Foreign);
        let mut own = self.teams_among(&near, survey, now)?;
        if own.is_empty() {
            // The project's work may all be done in another project's sprints.
            let with_sprints =
                Vec::from_iter(foreign.into_iter().filter(|it| it.board.has_sprints()));
            own = self.teams_among(&with_sprints, survey, now)?;
        }
        if own.is_empty() {
            let idle = near
                .iter()
                .map(|it| it.board)
                .filter(|board| board.belongs_to(&self.project));
            let likeliest =
                idle.min_by_key(|board| (!board.makes_sprints(), board.has_sprints(), board.id));
            own.extend(likeliest.map(|board| board.id));
        }
        Ok(own)
    }

    fn entrant<'a>(&self, board: &'a Board, members: Option<&BTreeSet<Key>>) -> Entrant<'a> {
        let project = &self.project;
        let is_listed = board
            .listing
            .as_ref()
            .is_some_and(|listing| listing.selector.is_some());
        let members = members.filter(|_| is_listed);
        let is_confined = match members {
            Some(members) => members.iter().all(|key| key.is_in(project)),
            None => board.extent(project) != Extent::Wider,
        };
        let reach = match is_confined {
            _ if board.lives_outside(project) => Reach::Foreign,
            true => Reach::Confined,
            false => Reach::Spanning,
        };
        let work = match members {
            Some(members) => Work::Listed(self.numbers(members)),
            None if is_confined || board.members() == Members::WholeProject => Work::All,
            None => Work::Unlisted,
        };
        Entrant { board, reach, work }
    }

    fn teams_among(
        &self,
        entrants: &[Entrant],
        survey: &Survey,
        now: Timestamp,
    ) -> Result<BTreeSet<BoardId>, Failure> {
        let in_doubt = in_doubt(entrants);
        let has_kanban = entrants.iter().any(|it| !it.board.has_sprints());
        let sprints = entrants.iter().flat_map(|it| it.board.listed_sprints());
        let latest = sprints
            .filter_map(|it| it.sprint.start)
            .max()
            .filter(|_| !has_kanban);
        let abandoned_before = latest.map_or(now, |latest| latest.min(now)) - ABANDONED_AFTER;

        let doubted = Vec::from_iter(entrants.iter().filter(|it| in_doubt.contains(&it.board.id)));
        let findings = parallel::map(&doubted, |it| {
            Ok((it.board.id, self.findings(it, abandoned_before)?))
        })?;
        let findings = BTreeMap::from_iter(findings);
        let movement = self.movement(&doubted, survey, now)?;

        let mut everything = &movement.started | &movement.lately_finished;
        everything.extend(
            findings
                .values()
                .flat_map(|it| it.unfinished.iter().chain(&it.in_recent_sprints)),
        );
        everything.extend(entrants.iter().filter_map(Entrant::listed).flatten());
        let candidates = entrants
            .iter()
            .map(|it| it.candidate(findings.get(&it.board.id), &movement, &everything));
        Ok(ownership::teams(&Vec::from_iter(candidates)))
    }

    fn movement(
        &self,
        doubted: &[&Entrant],
        survey: &Survey,
        now: Timestamp,
    ) -> Result<Movement, Failure> {
        let mut kanban = doubted.iter().filter(|it| !it.board.has_sprints());
        if kanban.clone().next().is_none() {
            return Ok(Movement::default());
        }
        let started = self.started(survey)?;
        let has_idle = kanban.any(|it| match it.listed() {
            Some(work) => work.is_disjoint(&started),
            None => started.is_empty(),
        });
        let lately_finished = if has_idle {
            &self.issues(Query::UpdatedSince(now - LATELY))? - &self.issues(Query::Unfinished)?
        } else {
            Issues::new()
        };
        Ok(Movement {
            started,
            lately_finished,
        })
    }

    /// A site that does not know the category by its name finds nothing, so the statuses are tried too.
    fn started(&self, survey: &Survey) -> Result<Issues, Failure> {
        let started = self.issues(Query::Started)?;
        let mut statuses = survey.statuses();
        statuses.retain(|_, state| state.category == Category::InProgress);
        let ids = Vec::from_iter(statuses.keys().filter_map(|id| id.parse().ok()).map(Id));
        if !started.is_empty() || ids.is_empty() {
            return Ok(started);
        }
        self.issues(Query::InStatuses(&ids))
    }

    fn findings(
        &self,
        entrant: &Entrant,
        abandoned_before: Timestamp,
    ) -> Result<Findings, Failure> {
        let board = entrant.board;
        let recent = recent_sprints(board, abandoned_before);
        let through_filter = |query| -> Result<Issues, Failure> {
            let place = Place::In(std::slice::from_ref(&self.project));
            let found = keep_to_board(
                self.account
                    .giving_up_after(2)
                    .search_board(board, place, query),
            )?;
            Ok(found
                .map(|(_, keys)| self.numbers(&keys))
                .unwrap_or_default())
        };
        let mut findings = Findings::default();
        match (&entrant.work, board.has_sprints()) {
            (Work::Unlisted, false) => findings.unfinished = through_filter(Query::Unfinished)?,
            _ if recent.is_empty() => {}
            (Work::Unlisted, true) => {
                findings.in_recent_sprints = through_filter(Query::InSprints(&recent))?
            }
            _ => findings.in_recent_sprints = self.issues(Query::InSprints(&recent))?,
        }
        Ok(findings)
    }

    fn issues(&self, query: Query) -> Result<Issues, Failure> {
        match self.account.keys(self.search(None, query), 0) {
            Err(failure) if failure.is_bad_query() => Ok(Issues::new()),
            keys => Ok(self.numbers(&keys?)),
        }
    }

    fn numbers(&self, keys: &BTreeSet<Key>) -> Issues {
        keys.iter()
            .filter(|key| key.is_in(&self.project))
            .map(Key::number)
            .collect()
    }
}

impl Entrant<'_> {
    fn listed(&self) -> Option<&Issues> {
        match &self.work {
            Work::Listed(issues) => Some(issues),
            Work::All | Work::Unlisted => None,
        }
    }

    /// There are `findings` only for a board that is in doubt. `everything` is all of the project's that we know of.
    fn candidate(
        &self,
        findings: Option<&Findings>,
        movement: &Movement,
        everything: &Issues,
    ) -> Candidate {
        let board = self.board;
        let work = match (&self.work, findings) {
            (Work::Listed(issues), _) => issues.clone(),
            (Work::Unlisted, Some(found)) => &found.unfinished | &found.in_recent_sprints,
            (Work::Unlisted, None) | (Work::All, _) => everything.clone(),
        };
        let has_work = matches!(self.work, Work::All) || !work.is_empty();
        let in_hand = match findings {
            None => work.clone(),
            Some(found) if board.has_sprints() => &work & &found.in_recent_sprints,
            Some(_) if work.is_disjoint(&movement.started) => &work & &movement.lately_finished,
            Some(_) => &work & &movement.started,
        };
        let (method, is_in_use) = if board.has_sprints() {
            let has_begun =
                findings.map_or(!board.listed_sprints().is_empty(), |_| !in_hand.is_empty());
            let method = if board.makes_sprints() {
                Method::OwnSprints
            } else {
                Method::BorrowedSprints
            };
            (method, has_work && has_begun)
        } else {
            (Method::Kanban, has_work)
        };
        let begun = board
            .own_sprints()
            .filter(|sprint| sprint.state != SprintState::Future);
        let last_closed = board.own_sprints().filter_map(Sprint::finished).max();
        Candidate {
            id: board.id,
            sprinting_since: begun.filter_map(|sprint| sprint.start).min(),
            dormant_since: last_closed.filter(|_| !board.runs_own_sprint() && !board.is_named()),
            method,
            reach: self.reach,
            is_in_use,
            work,
            in_hand,
        }
    }
}

/// The boards that reach beyond the project, and those that share much of their work with another.
fn in_doubt(entrants: &[Entrant]) -> BTreeSet<BoardId> {
    let confined = || entrants.iter().filter(|it| it.reach == Reach::Confined);
    let has_one_of_all = confined().any(|it| it.listed().is_none());
    let mut boards_of = HashMap::<u32, usize>::new();
    for issue in confined().filter_map(Entrant::listed).flatten() {
        *boards_of.entry(*issue).or_default() += 1;
    }
    let is_in_doubt = |it: &&Entrant| match it.listed() {
        _ if it.reach != Reach::Confined => true,
        _ if entrants.len() == 1 => false,
        Some(issues) if it.board.makes_sprints() || confined().count() == entrants.len() => {
            has_one_of_all || share(issues, |issue| boards_of[issue] > 1) > 0.1
        }
        _ => true,
    };
    entrants
        .iter()
        .filter(is_in_doubt)
        .map(|it| it.board.id)
        .collect()
}

/// Those of its team's that are running, and the last few that closed.
fn recent_sprints(board: &Board, abandoned_before: Timestamp) -> Vec<SprintId> {
    let sprints = sprints::of_team(board.id, board.listed_sprints());
    let is_recent =
        |sprint: &&&Sprint| sprint.finished().is_some_and(|end| end >= abandoned_before);
    let mut closed = Vec::from_iter(sprints.iter().filter(is_recent));
    closed.sort_by_key(|sprint| sprint.finished());
    let running = sprints
        .iter()
        .filter(|sprint| sprint.state == SprintState::Active);
    running
        .chain(closed.into_iter().rev().take(RECENT_SPRINTS))
        .map(|sprint| sprint.id)
        .collect()
}
