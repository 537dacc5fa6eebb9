//! The requests about one board. A board that is set up wrongly answers them with errors, which stop nothing else.

use std::collections::{BTreeMap, BTreeSet};
use std::thread;

use scrumline_core::team::{BoardId, Column};
use scrumline_core::{Key, SprintState, State};

use super::board::{Board, Kind, Listing, Setup, Sprints, Trouble};
use super::sprints::ListedSprint;
use crate::failure::optional;
use crate::filter::{Filter, Selector};
use crate::paging::AGILE_PAGE;
use crate::parallel::{self, join};
use crate::query::{Place, Query, Search};
use crate::wire::{self, Id};
use crate::{Account, Failure};

/// What a board answered.
pub(super) struct Answers {
    pub setup: Result<Setup, Failure>,
    pub sprints: Result<Sprints, Failure>,
    /// What found its issues before finds these now.
    pub members: Option<BTreeSet<Key>>,
}

impl Account {
    /// Reads nothing but the boards' sprints again, which change with no issue being updated.
    pub fn reread_sprints(&self, boards: &mut [Board]) -> Result<(), Failure> {
        let answers = parallel::map(boards, |board| {
            keep_to_board(self.giving_up_after(2).sprints(board))
        })?;
        for (board, answer) in boards.iter_mut().zip(answers) {
            match answer {
                Ok(sprints) => board.sprints = sprints,
                Err(failure) => board.trouble = Some(Trouble::Failed(failure.in_brief())),
            }
        }
        Ok(())
    }

    /// Asks for everything at once, in the hope that the filter is still the same. `statuses` are the site's, by id.
    pub(super) fn ask(
        &self,
        board: &Board,
        statuses: &BTreeMap<String, State>,
    ) -> Result<Answers, Failure> {
        let selector = board.selector().filter(|_| board.is_followed());
        thread::scope(|scope| {
            let sprints = scope.spawn(|| self.sprints(board));
            let members = scope.spawn(|| {
                selector.map(|selector| {
                    let expected = board.listing.as_ref().map_or(0, |listing| listing.size);
                    self.keys(
                        on_board(selector, Place::Anywhere, Query::Everything),
                        expected,
                    )
                })
            });
            let setup = self.setup(board, statuses);
            let members = keep_to_board(join(members).transpose())?.ok().flatten();
            Ok(Answers {
                setup: keep_to_board(setup)?,
                sprints: keep_to_board(join(sprints))?,
                members,
            })
        })
    }

    /// Tries each way to ask for a board's issues, until one finds some.
    pub(super) fn search_board(
        &self,
        board: &Board,
        place: Place,
        query: Query,
    ) -> Result<(Listing, BTreeSet<Key>), Failure> {
        let Some(filter) = &board.setup.filter else {
            return Ok(Default::default());
        };
        let mut found = self.search_filter(filter, place, query)?;
        if found.is_none() && filter.sub_filter.is_some() {
            // The filter alone is still nearer to the team's work than the whole project is.
            let alone = Filter {
                sub_filter: None,
                ..filter.clone()
            };
            found = self.search_filter(&alone, place, query)?;
        }
        Ok(found.unwrap_or_default())
    }

    /// `None` if Jira refuses every way.
    fn search_filter(
        &self,
        filter: &Filter,
        place: Place,
        query: Query,
    ) -> Result<Option<(Listing, BTreeSet<Key>)>, Failure> {
        let mut fruitless = None;
        for selector in filter.selectors() {
            let Some(keys) = optional(self.keys(on_board(&selector, place, query), 0))? else {
                continue;
            };
            let listing = Listing {
                // Cloud also finds nothing for a filter that the account may not use.
                selector: (!keys.is_empty() || filter.text.is_some()).then_some(selector),
                projects: keys.iter().map(Key::project).collect(),
                size: keys.len(),
            };
            if !keys.is_empty() {
                return Ok(Some((listing, keys)));
            }
            fruitless.get_or_insert((listing, keys));
        }
        Ok(fruitless)
    }

    fn setup(&self, board: &Board, statuses: &BTreeMap<String, State>) -> Result<Setup, Failure> {
        let earlier = board.setup.filter.as_ref();
        let (configuration, earlier_text) = thread::scope(|scope| {
            let text = scope.spawn(|| {
                earlier.map(|filter| self.filter_text(filter.id, filter.text.as_deref()))
            });
            let path = format!("board/{}/configuration", board.id);
            (
                self.agile::<wire::BoardConfiguration>(&path, &[]),
                join(text),
            )
        });
        let configuration = match configuration {
            // Reading it takes a scope of its own, which a token may lack.
            Err(Failure::Unauthorized { .. } | Failure::Refused { status: 403, .. }) => {
                return Ok(Setup::default());
            }
            other => other?,
        };
        let sub_filter = configuration.sub_query.and_then(|sub| sub.query);
        let filter = match configuration.filter {
            None => None,
            Some(wire::Filter { id }) => Some(Filter {
                id,
                text: earlier_text
                    .filter(|_| earlier.is_some_and(|filter| filter.id == id))
                    .unwrap_or_else(|| self.filter_text(id, None))?,
                sub_filter,
            }),
        };
        Ok(Setup {
            filter,
            columns: columns(configuration.column_config, statuses),
            estimation: configuration
                .estimation
                .and_then(|it| Some(it.field?.field_id)),
        })
    }

    /// Its id finds its issues too, so where Jira fails on the text, that which is `known` will do.
    fn filter_text(&self, id: Id, known: Option<&str>) -> Result<Option<String>, Failure> {
        let path = format!("filter/{id}");
        match optional(self.giving_up_after(2).get::<wire::SavedFilter>(&path, &[])) {
            Err(failure) if failure.may_be_particular() => Ok(known.map(str::to_owned)),
            filter => Ok(filter?.and_then(|filter| filter.jql)),
        }
    }

    /// Years of closed sprints take several requests, so the known ones stand in while no other has changed state.
    fn sprints(&self, board: &Board) -> Result<Sprints, Failure> {
        if board.kind == Kind::Kanban {
            return Ok(Sprints::Unused);
        }
        let known = board.listed_sprints();
        if known.len() >= AGILE_PAGE
            && let Sprints::Listed(mut sprints) =
                self.sprints_in(board, &[("state", "active,future")])?
        {
            let (closed, open): (Vec<_>, Vec<_>) = known
                .iter()
                .partition(|it| it.sprint.state == SprintState::Closed);
            let state = |it: &ListedSprint| (it.sprint.id, it.sprint.state);
            if open.into_iter().map(state).eq(sprints.iter().map(state)) {
                sprints.extend(closed.into_iter().cloned());
                sprints.sort_by_key(|it| it.sprint.id);
                return Ok(Sprints::Listed(sprints));
            }
        }
        self.sprints_in(board, &[])
    }

    /// In order of id.
    fn sprints_in(&self, board: &Board, query: &[(&str, &str)]) -> Result<Sprints, Failure> {
        let path = format!("board/{}/sprint", board.id);
        match self.agile_list::<wire::Sprint>(&path, query, |sprint| sprint.id) {
            // 400: sprints are turned off. 422: the board has no statuses.
            Err(failure) if failure.has_status(&[400]) && board.kind != Kind::Scrum => {
                Ok(Sprints::Unused)
            }
            Err(failure) if failure.has_status(&[422]) => Ok(Sprints::Unused),
            sprints => Ok(Sprints::Listed(in_order(sprints?, board.id))),
        }
    }
}

pub(super) fn on_board<'a>(
    selector: &'a Selector,
    place: Place<'a>,
    query: Query<'a>,
) -> Search<'a> {
    Search {
        place,
        board: Some(selector),
        query,
    }
}

/// The outer failure is the site's, and the inner one the board's alone.
pub(super) fn keep_to_board<T>(answer: Result<T, Failure>) -> Result<Result<T, Failure>, Failure> {
    match answer {
        Err(failure)
            if !failure.may_be_particular() && !matches!(failure, Failure::Refused { .. }) =>
        {
            Err(failure)
        }
        answer => Ok(answer),
    }
}

fn in_order(sprints: Vec<wire::Sprint>, board: BoardId) -> Vec<ListedSprint> {
    let by_id = BTreeMap::from_iter(
        sprints
            .into_iter()
            .map(|sprint| (sprint.id, ListedSprint::new(sprint, board))),
    );
    by_id.into_values().collect()
}

fn columns(config: wire::ColumnConfig, statuses: &BTreeMap<String, State>) -> Vec<Column> {
    let has_limits = config.constraint_type.as_deref() != Some("none");
    // A status that we cannot name keeps its id, or the column before would pass for the last.
    let name = |status: wire::ColumnStatus| {
        let id = status.id?;
        Some(statuses.get(&id).map_or(id, |state| state.name.clone()))
    };
    let column = |column: wire::Column| Column {
        name: column.name,
        states: column.statuses.into_iter().filter_map(name).collect(),
        least: column.min.filter(|_| has_limits),
        most: column.max.filter(|_| has_limits),
    };
    config.columns.into_iter().map(column).collect()
}
