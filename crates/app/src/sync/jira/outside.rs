//! Keeping the keys and states of what lies outside the projects that are read: on our teams' boards, and under our Epics.

use std::collections::{BTreeSet, HashSet};

use jiff::Timestamp;
use scrumline_core::team::{Glimpse, Members};
use scrumline_core::{Category, Key, ProjectKey, Result, SprintState};
use scrumline_jira::{Board, Lookout};
use scrumline_store::{Reader, Store, Writer, glimpses, mirror};

use super::boards;
use super::state::Coverage;
use super::survey::Surveyed;

impl Surveyed {
    pub fn lookout<'a>(&'a self, read: &'a [ProjectKey]) -> Lookout<'a> {
        Lookout {
            account: &self.client.account,
            converter: &self.converter,
            read,
        }
    }

    /// Glimpses what each team's board that was just read has outside the `read` projects.
    pub fn glimpse_boards(&self, store: &mut Store, read: &[ProjectKey]) -> Result<()> {
        let tour = &self.tour;
        let is_fresh =
            |board: &&Board| tour.read.contains(&board.id) || tour.members.contains_key(&board.id);
        for board in tour
            .boards
            .values()
            .filter(|board| board.is_a_teams())
            .filter(is_fresh)
        {
            let under_way = match tour.members.get(&board.id) {
                Some(members) => store.read(|tx| to_glimpse(tx, members, read))?,
                None => Vec::new(),
            };
            on_board(
                store,
                &self.lookout(read),
                board,
                &under_way,
                self.next_cursor,
            )?;
        }
        Ok(())
    }
}

/// Glimpses `keys`, and whatever else of the board's has changed since the last time.
pub(super) fn on_board(
    store: &mut Store,
    lookout: &Lookout,
    board: &Board,
    keys: &[Key],
    cursor: Timestamp,
) -> Result<()> {
    if board.members() == Members::Unknown {
        return in_sprints(store, lookout, board);
    }
    let reaches_out = board
        .projects()
        .any(|project| !lookout.read.contains(project));
    let Some(selector) = board.selector().filter(|_| reaches_out) else {
        return Ok(());
    };
    let since = store
        .read(boards::load)?
        .get(&board.id)
        .and_then(|kept| kept.glimpsed);
    let changed = since
        .map(|since| lookout.updated_on(selector, since))
        .transpose()?
        .unwrap_or_default();
    let asked_for = lookout.at(keys)?;
    store.write(|tx| {
        let mut members = scrumline_store::boards::members(tx, board.id)?;
        members.extend(keys_of(&changed));
        scrumline_store::boards::set_members(tx, board.id, &members)?;
        changed
            .iter()
            .chain(&asked_for)
            .try_for_each(|glimpse| glimpses::put(tx, glimpse))?;
        glimpses::prune(tx)?;
        boards::amend(tx, board.id, |kept| {
            kept.glimpsed = Some(cursor);
            kept.board
                .note_members(changed.iter().map(|glimpse| &glimpse.key));
        })
    })
}

/// Brings the children of `epics` up to date. False if Jira will not list them.
pub(super) fn under_epics(store: &mut Store, lookout: &Lookout, epics: &[Key]) -> Result<bool> {
    if epics.is_empty() {
        return Ok(true);
    }
    let Some(children) = lookout.under(epics)? else {
        store.write(|tx| {
            note_unchecked(tx, epics, |unchecked, epic| unchecked.insert(epic.clone()))
        })?;
        return Ok(false);
    };
    let found = keys_of(&children);
    store.write(|tx| {
        note_unchecked(tx, epics, |unchecked, epic| unchecked.remove(epic))?;
        for earlier in glimpses::children_of(tx, epics)? {
            let project = earlier.key.project();
            // A project that was left out of the search tells of its own issues only once it has all been read.
            let is_known = !lookout.read.contains(&project) || Coverage::is_complete(tx, &project)?;
            if is_known && !found.contains(&earlier.key) {
                glimpses::put(
                    tx,
                    &Glimpse {
                        parent: None,
                        ..earlier
                    },
                )?;
            }
        }
        children
            .iter()
            .try_for_each(|glimpse| glimpses::put(tx, glimpse))?;
        glimpses::prune(tx)
    })?;
    Ok(true)
}

/// Applies `change` to each Epic, and to the set of unchecked ones in its project.
fn note_unchecked(
    tx: &Writer,
    epics: &[Key],
    change: fn(&mut BTreeSet<Key>, &Key) -> bool,
) -> Result<()> {
    for project in BTreeSet::from_iter(epics.iter().map(Key::project)) {
        Coverage::amend(tx, &project, |coverage| {
            for epic in epics.iter().filter(|epic| epic.is_in(&project)) {
                change(&mut coverage.unchecked_epics, epic);
            }
        })?;
    }
    Ok(())
}

/// With no filter to go by, the sprints that a report may be about show whether the team works elsewhere too.
fn in_sprints(store: &mut Store, lookout: &Lookout, board: &Board) -> Result<()> {
    let sprints = board.team_sprints(&[]);
    let last = sprints
        .iter()
        .filter(|sprint| sprint.finished().is_some())
        .max_by_key(|sprint| sprint.finished());
    let running = sprints
        .iter()
        .filter(|sprint| sprint.state == SprintState::Active);
    let found = lookout.in_sprints(&Vec::from_iter(running.chain(last).map(|sprint| sprint.id)))?;
    store.write(|tx| {
        let members = keys_of(&found);
        scrumline_store::boards::set_members(tx, board.id, &members)?;
        found
            .iter()
            .try_for_each(|glimpse| glimpses::put(tx, glimpse))?;
        glimpses::prune(tx)?;
        boards::amend(tx, board.id, |kept| kept.board.note_members(&members))
    })
}

/// Those of a board's `members` that no mirror tells of, and that are new to us or under way.
fn to_glimpse(tx: &Reader, members: &BTreeSet<Key>, read: &[ProjectKey]) -> Result<Vec<Key>> {
    let mut unread = BTreeSet::new();
    for project in BTreeSet::from_iter(members.iter().map(Key::project)) {
        if !read.contains(&project) && !Coverage::is_complete(tx, &project)? {
            unread.insert(project);
        }
    }
    let mut keys = Vec::from_iter(
        members
            .iter()
            .filter(|key| unread.contains(&key.project()))
            .cloned(),
    );
    let is_under_way = |glimpse: &Glimpse| match glimpse.state.category {
        Category::InProgress => true,
        Category::Proposed => !glimpse.sprints.is_empty(),
        Category::Done | Category::Removed => false,
    };
    let at_rest = glimpses::of(tx, &keys)?
        .into_iter()
        .filter(|glimpse| !is_under_way(glimpse));
    let held = mirror::held_with_keys(tx, &keys)?
        .into_iter()
        .map(|held| held.key);
    let known = HashSet::<Key>::from_iter(at_rest.map(|glimpse| glimpse.key).chain(held));
    keys.retain(|key| !known.contains(key));
    Ok(keys)
}

fn keys_of(glimpses: &[Glimpse]) -> BTreeSet<Key> {
    glimpses.iter().map(|glimpse| glimpse.key.clone()).collect()
}
