//! Reads only what one team's report needs of one project, yet enough for it to say the same as after a whole sync.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use jiff::Timestamp;
use scrumline_core::insight::{is_emergency, sprints_to_learn_from};
use scrumline_core::team::{BoardId, Team};
use scrumline_core::{
    Category, Item, Key, Level, Result, Sprint, SprintId, SprintState, State, Visibility,
};
use scrumline_jira::wire::Id;
use scrumline_jira::{Content, Failure, Found, Listed, Query, Selector};
use scrumline_store::items::{self, Selection};
use scrumline_store::{Reader, Store, sprints};

use super::boards::{self, Progress};
use super::run::SyncRun;
use super::survey::Surveyed;
use super::{outside, relatives};
use crate::sync::source::Focus;

/// Of the issues in no sprint, so many of the newest are read, and so many of the pressing are read again.
const FROM_THE_BACKLOG: usize = 50;

pub(super) enum Scope {
    Sprints {
        reported: Vec<Sprint>,
        earlier: Vec<Sprint>,
        at: Option<Timestamp>,
    },
    Board {
        since: Timestamp,
        at: Option<Timestamp>,
    },
}

struct Part<'a> {
    run: SyncRun<'a>,
    team: &'a Team,
    /// Set where the team has only some of the project, whose other changes are then left for others to read.
    narrowing: Option<Narrowing>,
    progress: Progress,
}

struct Narrowing {
    board: BoardId,
    selector: Selector,
    members: BTreeSet<Key>,
}

/// Returns the parents and blockers that have to be read from other projects.
pub(super) fn read(
    store: &mut Store,
    surveyed: &Rc<Surveyed>,
    team: &Team,
    scope: &Scope,
) -> Result<BTreeSet<Key>> {
    let mut part = Part::begin(store, surveyed, team)?;
    match scope {
        // With no sprint to report on there is nothing to read, and so the cursor stays.
        Scope::Sprints { reported, .. } if reported.is_empty() => return Ok(BTreeSet::new()),
        Scope::Sprints {
            reported, earlier, ..
        } => part.want_sprints(scope, reported, earlier)?,
        Scope::Board { since, .. } => part.want_board(scope, *since)?,
    }
    part.fetch(scope)?;
    let family = part.family(scope)?;
    let epics = family
        .values()
        .filter(|item| item.item_type.level == Level::Epic && item.category().is_open());
    let epics = Vec::from_iter(BTreeSet::from_iter(epics.map(|item| item.key.clone())));
    let lookout = surveyed.lookout(std::slice::from_ref(&surveyed.project));
    outside::under_epics(part.run.store, &lookout, &epics)?;
    part.finish(scope)?;
    store.read(|tx| relatives::behind_elsewhere(tx, &family, &team.rules))
}

impl Scope {
    pub fn of(tx: &Reader, team: &Team, focus: Focus) -> Result<Scope> {
        if team.is_kanban() && focus.sprint.is_none() {
            return Ok(Scope::Board {
                since: focus.since,
                at: focus.at,
            });
        }
        let sprints = sprints_of(tx, team)?;
        let named = focus
            .sprint
            .map(|name| Sprint::named(&sprints, name))
            .transpose()?;
        let at = focus.at.or_else(|| named?.last_moment());
        let state_then =
            |sprint: &Sprint| at.map_or(sprint.state, |at| sprint.clone().rewound(at).state);
        let (mut reported, mut others): (Vec<_>, Vec<_>) =
            sprints.iter().cloned().partition(|sprint| match named {
                Some(named) => sprint.id == named.id,
                None => state_then(sprint) == SprintState::Active,
            });
        let then = at.unwrap_or(Timestamp::MAX);
        if reported.is_empty() {
            // Between sprints, a report tells how the last one ended.
            reported.extend(
                sprints_to_learn_from(&others, then)
                    .first()
                    .copied()
                    .cloned(),
            );
            others.retain(|sprint| !reported.contains(sprint));
        }
        let earlier = sprints_to_learn_from(&others, then)
            .into_iter()
            .cloned()
            .collect();
        Ok(Scope::Sprints {
            reported,
            earlier,
            at,
        })
    }

    fn at(&self) -> Option<Timestamp> {
        let (Scope::Sprints { at, .. } | Scope::Board { at, .. }) = self;
        *at
    }

    fn sprints(&self) -> Vec<SprintId> {
        match self {
            Scope::Sprints {
                reported, earlier, ..
            } => ids(reported.iter().chain(earlier)),
            Scope::Board { .. } => Vec::new(),
        }
    }

    fn reports_on(&self, found: &Found) -> bool {
        let Content::Whole(full_item) = &found.content else {
            return true;
        };
        match self {
            Scope::Sprints { reported, .. } => {
                let ever = full_item.history.sprints_ever();
                reported.iter().any(|sprint| ever.contains(&sprint.id))
            }
            Scope::Board { since, .. } => {
                let item = &full_item.history.item;
                item.category() == Category::InProgress || item.updated > *since
            }
        }
    }
}

impl<'a> Part<'a> {
    fn begin(store: &'a mut Store, surveyed: &Rc<Surveyed>, team: &'a Team) -> Result<Self> {
        let project = &surveyed.project;
        let mut run = SyncRun::begin(store, surveyed.clone())?;
        let mut progress = Progress {
            cursor: run.coverage.cursor,
            searched: run.coverage.searched.clone(),
        };
        let known = run.store.read(boards::load)?;
        let kept = team.board.as_ref().and_then(|board| known.get(&board.id));
        let mut narrowing = None;
        if let Some(kept) = kept.filter(|kept| !kept.board.shows_all_of(project))
            && let Some(selector) = kept.board.selector()
        {
            let board = kept.board.id;
            let members = run
                .store
                .read(|tx| scrumline_store::boards::members(tx, board))?;
            if members.is_empty() {
                let everything = surveyed.client.list(&[Query::Everything])?.concat();
                run.doubt_if_empty(&everything)?;
            }
            // One that has left the board may have been deleted, or hidden from us.
            let left = surveyed.left.get(&board).cloned().unwrap_or_default();
            run.look_up_keys(&left)?;
            run.want_held(|_, key| left.contains(key));
            if let Some(own) = kept.progress.get(project) {
                progress.cursor = progress.cursor.max(own.cursor);
                progress.searched.extend(&own.searched);
            }
            narrowing = Some(Narrowing {
                board,
                selector: selector.clone(),
                members,
            });
        }
        Ok(Self {
            run,
            team,
            narrowing,
            progress,
        })
    }

    fn want_sprints(
        &mut self,
        scope: &Scope,
        reported: &[Sprint],
        earlier: &[Sprint],
    ) -> Result<()> {
        let all = scope.sprints();
        let reported_ids = ids(reported);
        let surveyed = self.run.surveyed.clone();
        let mut expected = self.held_among(Selection::EverInSprints(&surveyed.project, &all))?;
        expected.retain(|item| item.sprints.iter().any(|id| all.contains(id)));
        let is_new = |sprint: &SprintId| !expected.iter().any(|item| item.sprints.contains(sprint));
        if self.run.held_any && reported_ids.iter().any(is_new) {
            // Work that was carried over is listed with the old sprint either way.
            let carried_over = self.list(&[Query::InSprints(&reported_ids)])?.concat();
            self.run.want(carried_over)?;
        }

        // Jira cannot be asked who left a sprint, but leaving is an update made since the sprint began.
        let is_unsearched = |sprint: &&Sprint| {
            !self.run.coverage.complete && !self.progress.searched.contains(&sprint.id)
        };
        let unsearched = Vec::from_iter(reported.iter().chain(earlier).filter(is_unsearched));
        let began = unsearched.iter().filter_map(|sprint| sprint.start).min();
        let (members, mut candidates) = self.list_with_changes(Query::InSprints(&all), began)?;
        let listed = self.want_again(scope, &expected, members)?;
        self.run.look_up(&candidates)?;
        candidates.retain(|issue| !listed.contains(&issue.id) && !self.run.holds(issue.id));
        // An incident that nobody has planned is most likely among the newest.
        let newest = candidates.split_off(candidates.len().saturating_sub(FROM_THE_BACKLOG));
        self.run.want(newest)?;
        self.want_pressing_again()?;
        let leavers = surveyed
            .client
            .leavers(&surveyed.converter, candidates, &ids(unsearched))?;
        self.run.want(leavers)
    }

    /// A report names these though they are in no sprint, and an issue's deletion or hiding is no update.
    fn want_pressing_again(&mut self) -> Result<()> {
        let surveyed = self.run.surveyed.clone();
        let today = self.team.calendar.date(surveyed.next_cursor);
        let mut pressing = self.held_among(Selection::Open(&surveyed.project))?;
        pressing.retain(|item| {
            item.category() == Category::Proposed
                && (is_emergency(item) || item.due.is_some_and(|due| due <= today))
        });
        pressing.sort_by_cached_key(|item| (!is_emergency(item), item.urgency()));
        let first = pressing.into_iter().take(FROM_THE_BACKLOG);
        let keys = BTreeSet::from_iter(first.map(|item| item.key));
        self.run.look_up_keys(&keys)?;
        self.run.want_held(|_, key| keys.contains(key));
        Ok(())
    }

    /// What was under way at `since` or later is either unfinished still, or has been updated since.
    fn want_board(&mut self, scope: &Scope, since: Timestamp) -> Result<()> {
        let surveyed = self.run.surveyed.clone();
        let mut open = self.held_among(Selection::Open(&surveyed.project))?;
        open.retain(|item| item.category().is_open());
        let (unfinished, recent) = self.list_with_changes(Query::Unfinished, Some(since))?;
        self.want_again(scope, &open, unfinished)?;
        self.run.want_lacking(recent)?;

        // A board may count as unfinished what Jira calls done.
        let columns = self.team.board.iter().flat_map(|board| {
            board
                .columns
                .iter()
                .take_while(|column| Some(*column) != board.done_column())
        });
        let before_done = Vec::from_iter(columns.flat_map(|column| &column.states));
        let is_held_back =
            |state: &State| state.category == Category::Done && before_done.contains(&&state.name);
        let held_back = surveyed.converter.rules().status_ids(is_held_back);
        if held_back.is_empty() {
            return Ok(());
        }
        match self.list(&[Query::InStatuses(&held_back)]) {
            Err(failure) if failure.is_bad_query() => Ok(()),
            lists => self.run.want(lists?.concat()),
        }
    }

    /// Lists `members` and what was updated `since`, and wants whatever has changed since the last run.
    fn list_with_changes(
        &mut self,
        members: Query,
        since: Option<Timestamp>,
    ) -> Result<(Vec<Listed>, Vec<Listed>)> {
        let cursor = self.run.held_any.then_some(self.progress.cursor);
        let queries = [
            Some(members),
            since.map(Query::UpdatedSince),
            cursor.map(Query::UpdatedSince),
        ];
        let ask = |queries: [Option<Query>; 3]| {
            let mut lists = self
                .list(&Vec::from_iter(queries.into_iter().flatten()))?
                .into_iter();
            Ok::<_, Failure>(
                queries.map(|query| query.and_then(|_| lists.next()).unwrap_or_default()),
            )
        };
        let [members, recent, changed] = match ask(queries) {
            Err(failure) if failure.is_bad_query() => ask([None, queries[1], queries[2]])?,
            lists => lists?,
        };
        // No members can mean that Jira did not understand the query, so only all of the team's work is sure.
        if members.is_empty() {
            let everything = self.list(&[Query::Everything])?.concat();
            if self.narrowing.is_none() {
                self.run.doubt_if_empty(&everything)?;
            }
            self.run.want_lacking(everything)?;
        }
        self.run.want(changed)?;
        Ok((members, recent))
    }

    /// Wants what the report shows whether or not it changed, since losing access to an issue, or a
    /// blocker's progress in another project, is no update. Also wants every issue about which Jira's
    /// list and the `expected` one differ. Returns the listed ids.
    fn want_again(
        &mut self,
        scope: &Scope,
        expected: &[Item],
        listed: Vec<Listed>,
    ) -> Result<HashSet<Id>> {
        let shown = self.family(scope)?;
        let expected: HashMap<&Key, Level> = expected
            .iter()
            .map(|item| (&item.key, item.item_type.level))
            .collect();
        let ids: HashSet<_> = listed.iter().map(|issue| issue.id).collect();
        self.run
            .look_up_keys(shown.keys().chain(expected.keys().copied()))?;
        self.run.look_up(&listed)?;
        self.run.want_held(|id, key| {
            let is_surprise = match expected.get(key) {
                // A sub-task counts only through its parent, and need not be listed.
                Some(level) => *level != Level::Subtask && !ids.contains(&id),
                None => ids.contains(&id),
            };
            is_surprise || shown.contains_key(key)
        });
        self.run.want_lacking(listed)?;
        Ok(ids)
    }

    fn fetch(&mut self, scope: &Scope) -> Result<()> {
        let rules = &self.team.rules;
        let mut near = BTreeSet::new();
        let is_ours = |key: &Key| {
            self.narrowing
                .as_ref()
                .is_none_or(|board| board.members.contains(key))
        };
        self.run.fetch(&|_| {}, |found| {
            if is_ours(&found.key) && scope.reports_on(found) {
                near.extend(relatives::of_found(found, scope.at(), rules));
            }
        })?;
        for _ in 0..relatives::DEPTH {
            if !self.run.want_keys(std::mem::take(&mut near))? {
                break;
            }
            self.run.fetch(&|_| {}, |found| {
                near.extend(relatives::of_found(found, scope.at(), rules))
            })?;
        }
        Ok(())
    }

    fn finish(mut self, scope: &Scope) -> Result<()> {
        let surveyed = self.run.surveyed.clone();
        let cursor = surveyed.next_cursor;
        let Some(Narrowing { board, .. }) = self.narrowing else {
            return self.run.finish(
                |coverage| {
                    coverage.cursor = cursor;
                    coverage.is_reported = true;
                    coverage.searched.extend(scope.sprints());
                },
                |_| Ok(()),
            );
        };
        let mut progress = Progress {
            cursor,
            ..self.progress
        };
        progress.searched.extend(scope.sprints());
        self.run.finish(
            |_| {},
            |tx| {
                boards::amend(tx, board, |kept| {
                    _ = kept.progress.insert(surveyed.project.clone(), progress)
                })
            },
        )
    }

    fn list(&self, queries: &[Query]) -> Result<Vec<Vec<Listed>>, Failure> {
        let selector = self.narrowing.as_ref().map(|board| &board.selector);
        self.run.surveyed.client.list_on(selector, queries)
    }

    /// What the report would show of what we hold, with its relatives.
    fn family(&mut self, scope: &Scope) -> Result<HashMap<Key, Item>> {
        let project = &self.run.surveyed.project;
        self.run.store.read(|tx| {
            let mut shown = match scope {
                Scope::Sprints { reported, .. } => {
                    items::load(tx, Selection::EverInSprints(project, &ids(reported)))?
                }
                Scope::Board { since, .. } => {
                    items::load(tx, Selection::UnderWaySince(project, *since))?
                }
            };
            shown.retain(|item| {
                self.narrowing
                    .as_ref()
                    .is_none_or(|board| board.members.contains(&item.key))
            });
            relatives::family(tx, shown, &self.team.rules)
        })
    }

    /// The team's part of `selection`, and perhaps more of its work. Its members are quicker to load than a large project's.
    fn held_among(&mut self, selection: Selection) -> Result<Vec<Item>> {
        let Some(board) = &self.narrowing else {
            return self.run.store.read(|tx| items::load(tx, selection));
        };
        let keys = board
            .members
            .iter()
            .filter(|key| key.is_in(&self.run.surveyed.project));
        let keys = Vec::from_iter(keys.cloned());
        let mut held = self
            .run
            .store
            .read(|tx| items::load(tx, Selection::Keys(&keys)))?;
        held.retain(|item| item.visibility != Visibility::Gone);
        Ok(held)
    }
}

/// In the order they started.
fn sprints_of(tx: &Reader, team: &Team) -> Result<Vec<Sprint>> {
    match &team.board {
        Some(board) => sprints::among(
            tx,
            &team.project.key,
            board.sprints.iter().flatten().copied(),
        ),
        None => sprints::all(tx, &team.project.key),
    }
}

fn ids<'a>(sprints: impl IntoIterator<Item = &'a Sprint>) -> Vec<SprintId> {
    sprints.into_iter().map(|sprint| sprint.id).collect()
}
