//! One pass over a project's boards: reading those that are due, and deciding again which are its own if any has changed.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use scrumline_core::Key;
use scrumline_core::team::BoardId;

use super::board::{Board, Kind, Setup, Sprints, Trouble};
use super::reading::{Answers, keep_to_board};
use crate::filter::Extent;
use crate::query::{Place, Query};
use crate::{Account, Client, Failure, Survey, parallel};

/// What a tour is for.
pub struct Plan<'a> {
    /// The names or ids of the boards that the settings name.
    pub named: &'a [String],
    /// The boards to read, if not all. A new or changed board makes it all anyway.
    pub only: Option<&'a BTreeSet<BoardId>>,
    /// Those that were read a moment ago, for another project.
    pub fresh: &'a BTreeSet<BoardId>,
    pub now: Timestamp,
}

/// What a tour found.
#[derive(Default)]
pub struct Tour {
    /// The project's, with any that have just stopped being listed under it.
    pub boards: BTreeMap<BoardId, Board>,
    /// Those that were asked.
    pub read: BTreeSet<BoardId>,
    /// The issues of those that were listed, in whichever project.
    pub members: BTreeMap<BoardId, BTreeSet<Key>>,
    /// Why a board's sprints or issues are not known to be current.
    pub failures: BTreeMap<BoardId, Failure>,
}

struct Touring<'a> {
    client: &'a Client,
    survey: &'a Survey,
    plan: &'a Plan<'a>,
    tour: Tour,
    /// Something has changed that bears on which boards are the project's own.
    is_unsettled: bool,
}

impl Client {
    /// `known` are the boards that earlier tours of the site found, for any project.
    pub fn tour<'a>(
        &self,
        survey: &Survey,
        known: impl IntoIterator<Item = &'a Board>,
        plan: &Plan,
    ) -> Result<Tour, Failure> {
        let mut touring = Touring {
            client: self,
            survey,
            plan,
            tour: Tour::default(),
            is_unsettled: plan.only.is_none(),
        };
        touring.gather(known);
        if let Some(only) = plan.only.filter(|_| !touring.is_unsettled) {
            touring.read(|board| only.contains(&board.id))?;
        }
        if touring.is_unsettled {
            touring.read(|_| true)?;
            touring.decide()?;
        }
        Ok(touring.tour)
    }
}

impl Touring<'_> {
    fn gather<'b>(&mut self, known: impl IntoIterator<Item = &'b Board>) {
        let project = &self.client.project;
        let listed = self.survey.boards.as_deref();
        let is_listed =
            |id: BoardId| listed.map(|listed| listed.iter().any(|board| board.id.0 == id.0));
        for board in known {
            if board.is_listed_under(project) || is_listed(board.id) == Some(true) {
                self.tour.boards.insert(board.id, board.clone());
            }
        }
        for entry in listed.unwrap_or_default() {
            let board = self
                .tour
                .boards
                .entry(BoardId(entry.id.0))
                .or_insert_with(|| Board::new(entry, project));
            board.list_under(project, entry);
        }
        for board in self.tour.boards.values_mut() {
            if is_listed(board.id) == Some(false) {
                board.ties.remove(project);
                self.is_unsettled = true;
            }
            let is_named = self.plan.named.iter().any(|given| board.is_called(given));
            if let Some(tie) = board.ties.get_mut(project) {
                tie.is_named = is_named;
                self.is_unsettled |= tie.is_own.is_none();
            }
            measure(board, self.client, self.survey);
        }
    }

    fn read(&mut self, is_due: impl Fn(&Board) -> bool) -> Result<(), Failure> {
        let is_unread = |board: &&Board| {
            !self.tour.read.contains(&board.id) && !self.plan.fresh.contains(&board.id)
        };
        let due = Vec::from_iter(
            self.listed()
                .filter(is_unread)
                .filter(|board| is_due(board))
                .cloned(),
        );
        let statuses = self.survey.statuses();
        let answers = parallel::map(&due, |board| self.account_for(board).ask(board, &statuses))?;
        for (earlier, answers) in due.iter().zip(answers) {
            self.take(earlier.clone(), answers);
        }
        self.list_members()?;
        self.is_unsettled |= due
            .iter()
            .any(|earlier| is_another_board(earlier, &self.tour.boards[&earlier.id]));
        Ok(())
    }

    /// What could not be read stays as it was.
    fn take(&mut self, mut board: Board, answers: Answers) {
        board.looked = Some(self.plan.now);
        board.trouble = None;
        // A Kanban board is asked for nothing but its set-up, so without that it has not answered at all.
        let is_silent = board.sprints == Sprints::Unknown
            && board.kind == Kind::Kanban
            && self.listed().count() > 1;
        let mut sprints = answers.sprints;
        match answers.setup {
            Ok(setup) => {
                if setup.filter != board.setup.filter {
                    board.listing = None;
                }
                board.setup = setup;
            }
            Err(failure) if is_silent => sprints = Err(failure),
            Err(failure) if failure.is_refusal() && board.setup == Setup::default() => {
                board.trouble = Some(Trouble::NoSetup(failure.in_brief()));
            }
            Err(failure) => board.trouble = Some(Trouble::Failed(failure.in_brief())),
        }
        match sprints {
            Ok(sprints) => board.sprints = sprints,
            Err(failure) => self.fail(&mut board, failure),
        }
        measure(&mut board, self.client, self.survey);
        if let Some(members) = answers.members.filter(|members| !members.is_empty())
            && let Some(listing) = &mut board.listing
        {
            listing.projects = members.iter().map(Key::project).collect();
            listing.size = members.len();
            self.tour.members.insert(board.id, members);
        }
        self.tour.read.insert(board.id);
        self.tour.boards.insert(board.id, board);
    }

    /// Lists the issues of each followed board that has been read, or has only now come to be followed.
    fn list_members(&mut self) -> Result<(), Failure> {
        let mut due = Vec::new();
        for board in self.tour.boards.values_mut() {
            if !board.is_followed() || board.needs_no_listing() {
                board.listing = None;
            } else if board.listing.is_none() || self.tour.read.contains(&board.id) {
                due.push(board.clone());
            }
        }
        due.retain(|board| {
            !self.tour.members.contains_key(&board.id)
                && !self.tour.failures.contains_key(&board.id)
        });
        let lists = parallel::map(&due, |board| {
            keep_to_board(self.account_for(board).search_board(
                board,
                Place::Anywhere,
                Query::Everything,
            ))
        })?;
        for (mut board, list) in due.into_iter().zip(lists) {
            match list {
                Ok((listing, members)) => {
                    board.listing = Some(listing);
                    self.tour.members.insert(board.id, members);
                }
                Err(failure) => self.fail(&mut board, failure),
            }
            self.tour.boards.insert(board.id, board);
        }
        Ok(())
    }

    fn decide(&mut self) -> Result<(), Failure> {
        let project = &self.client.project;
        let (failing, answering): (Vec<_>, Vec<_>) = self
            .listed()
            .partition(|board| self.tour.failures.contains_key(&board.id));
        let mut own =
            self.client
                .own_boards(&answering, &self.tour.members, self.survey, self.plan.now)?;
        if failing
            .iter()
            .any(|board| board.ties[project].is_own == Some(true))
        {
            // While a team's board fails, no view of its work should take its place, so only new boards are judged.
            let stays_own = |board: &&Board| {
                board.ties[project]
                    .is_own
                    .unwrap_or(own.contains(&board.id))
            };
            own = self
                .listed()
                .filter(stays_own)
                .map(|board| board.id)
                .collect();
        }
        // With no board to go by, and Jira in difficulty over one that may be ours, nothing can be said.
        let may_be_ours = failing
            .iter()
            .filter(|board| own.is_empty() && !board.lives_outside(project));
        for board in may_be_ours {
            let failure = &self.tour.failures[&board.id];
            if !failure.is_refusal() {
                return Err(failure.of_board(&board.name));
            }
        }
        for board in self.tour.boards.values_mut() {
            if let Some(tie) = board.ties.get_mut(project) {
                tie.is_own = Some(own.contains(&board.id));
            }
            board.settle_home();
        }
        self.list_members()
    }

    fn fail(&mut self, board: &mut Board, failure: Failure) {
        board.trouble = Some(Trouble::Failed(failure.in_brief()));
        self.tour.failures.insert(board.id, failure);
    }

    fn listed(&self) -> impl Iterator<Item = &Board> {
        self.tour
            .boards
            .values()
            .filter(|board| board.is_listed_under(&self.client.project))
    }

    /// Nobody should wait long for a board that is not theirs.
    fn account_for(&self, board: &Board) -> Account {
        let account = &self.client.account;
        let is_awaited = board.is_a_teams() || self.listed().count() == 1;
        match (is_awaited, board.trouble()) {
            (true, None) => account.clone(),
            (true, Some(_)) | (false, None) => account.giving_up_after(2),
            (false, Some(_)) => account.giving_up_after(1),
        }
    }
}

/// Notes how much of the project the board's filter can find.
fn measure(board: &mut Board, client: &Client, survey: &Survey) {
    let filter = board.setup.filter.as_ref();
    if let Some(tie) = board.ties.get_mut(&client.project) {
        tie.extent = filter.map_or(Extent::Unknown, |filter| {
            filter.extent(&survey.project_names)
        });
    }
    board.settle_home();
}

/// Whether it has changed so that it, or a board beside it, may have become a team's or stopped being one.
fn is_another_board(earlier: &Board, later: &Board) -> bool {
    let has_work = |board: &Board| {
        board
            .listing
            .as_ref()
            .map(|listing| !listing.projects.is_empty())
    };
    earlier.setup.filter != later.setup.filter
        || std::mem::discriminant(&earlier.sprints) != std::mem::discriminant(&later.sprints)
        || (earlier.selector().is_some() && has_work(earlier) != has_work(later))
        || (!later.is_own() && later.runs_own_sprint() && !earlier.runs_own_sprint())
}
