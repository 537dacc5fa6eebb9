//! Syncing many teams cheaply. A few shared requests show in which projects no issue has changed.
//!
//! Boards, releases and workflows change with no issue being updated. In those quiet projects, sprints are read in every
//! round, and the rest in turn.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use jiff::Timestamp;
use scrumline_core::team::BoardId;
use scrumline_core::{Key, ProjectKey, Result};
use scrumline_jira::{Board, Converter, Lookout};
use scrumline_store::{Reader, Store, facts, mirror};

use super::contact::Contact;
use super::state::{Coverage, Discovery, WholeSync, unchecked_epics};
use super::{boards, named, outside, whole};
use crate::Session;
use crate::settings::Settings;
use crate::sync::state::{is_trusted, last_failure};
use crate::sync::write;

/// Up to this many teams, every sync reads everything.
pub(super) const FEW_TEAMS: usize = 5;
/// One board's turn comes in a round for each so many teams.
const TEAMS_PER_TURN: usize = 4;

#[derive(Default)]
pub(super) struct Quiet {
    pub projects: Vec<ProjectKey>,
    /// The projects whose turn it is to be surveyed, with the boards to read.
    pub turns: BTreeMap<ProjectKey, BTreeSet<BoardId>>,
}

/// A project that the last sync left whole, and that the settings still describe in the same way.
struct Settled {
    key: ProjectKey,
    whole: WholeSync,
    surveyed: Timestamp,
}

impl Quiet {
    /// Where Jira refuses or fails a shared request, no project is quiet, and each one's own sync tells why.
    pub fn among(
        session: &mut Session,
        contact: &Contact,
        projects: &[ProjectKey],
    ) -> Result<Self> {
        let known = session.store.read(boards::load)?;
        let all = boards::all_of(&known);
        if count_teams(projects, &all) <= FEW_TEAMS {
            return Ok(Self::default());
        }
        let mut settled = Vec::new();
        for key in projects {
            settled.extend(
                session.read(|tx, workspace| {
                    Settled::of(tx, key, contact, &workspace.settings, &all)
                })?,
            );
        }
        let Some(changed) = changed_among(&mut session.store, contact, &settled)? else {
            return Ok(Self::default());
        };
        settled.retain(|project| !changed.contains(&project.key));
        let projects = Vec::from_iter(settled.iter().map(|project| project.key.clone()));
        // An issue that is deleted, archived or hidden leaves no trace but in the count.
        let held = session.store.read(|tx| {
            projects
                .iter()
                .map(|key| mirror::count_held(tx, key))
                .sum::<Result<usize>>()
        })?;
        if projects.is_empty() || contact.account.count(&projects).ok() != Some(held) {
            return Ok(Self::default());
        }
        let turns = turns(
            &settled,
            &all,
            count_teams(&projects, &all).div_ceil(TEAMS_PER_TURN),
        );
        Ok(Self { projects, turns })
    }
}

/// Reads what can change in quiet projects all the same, and moves their cursors. `round` holds all that are being synced.
pub(super) fn finish(
    store: &mut Store,
    contact: &Contact,
    quiet: &[ProjectKey],
    round: &[ProjectKey],
) -> Result<()> {
    let known = store.read(boards::load)?;
    let is_due = |board: &&Board| {
        !contact.read_boards.contains(&board.id) && quiet.iter().any(|key| board.is_a_teams_in(key))
    };
    let mut teams = Vec::from_iter(boards::all_of(&known).into_iter().filter(is_due).cloned());
    contact.account.reread_sprints(&mut teams)?;
    store.write(|tx| {
        let now_known = boards::save(
            tx,
            teams
                .iter()
                .filter(|board| known[&board.id].board != **board),
        )?;
        let all = boards::all_of(&now_known);
        let read = teams
            .iter()
            .map(|board| board.id)
            .chain(contact.read_boards.iter().copied())
            .collect();
        quiet
            .iter()
            .try_for_each(|key| write::sprints(tx, key, &boards::sprints_in(key, &all, &read)))
    })?;

    let cursor = contact.next_cursor();
    let rules = store
        .read(|tx| facts::get::<Coverage>(tx, &quiet[0]))?
        .and_then(|coverage| coverage.rules);
    if let Some(rules) = rules {
        let converter = Converter::new(rules, &BTreeMap::new(), std::iter::empty());
        let lookout = Lookout {
            account: &contact.account,
            converter: &converter,
            read: round,
        };
        teams
            .iter()
            .try_for_each(|board| outside::on_board(store, &lookout, board, &[], cursor))?;
        let epics = store.read(|tx| epics_to_check(tx, quiet))?;
        let mirrored = store.read(|tx| whole::mirrored_among(tx, round, &quiet[0]))?;
        outside::under_epics(
            store,
            &Lookout {
                read: &mirrored,
                ..lookout
            },
            &epics,
        )?;
    }
    let advance = |coverage: &mut Coverage| {
        coverage.cursor = cursor;
        coverage.whole = coverage.whole.map(|whole| WholeSync { cursor, ..whole });
    };
    store.write(|tx| {
        quiet
            .iter()
            .try_for_each(|key| Coverage::amend(tx, key, advance))
    })
}

/// Those that are open, and those whose children Jira would not list the last time.
fn epics_to_check(tx: &Reader, projects: &[ProjectKey]) -> Result<Vec<Key>> {
    let mut due = Vec::new();
    for project in projects {
        let unchecked = unchecked_epics(tx, project)?;
        let epics = mirror::epics(tx, project)?.into_iter();
        let epics = epics.filter(|(epic, is_open)| *is_open || unchecked.contains(epic));
        due.extend(epics.map(|(epic, _)| epic));
    }
    Ok(due)
}

impl Settled {
    fn of(
        tx: &Reader,
        key: &ProjectKey,
        contact: &Contact,
        settings: &Settings,
        all: &[&Board],
    ) -> Result<Option<Self>> {
        let (Some(coverage), Some(discovery)) = (
            facts::get::<Coverage>(tx, key)?,
            facts::get::<Discovery>(tx, key)?,
        ) else {
            return Ok(None);
        };
        let is_as_set = coverage
            .rules
            .is_some_and(|rules| rules.follow(&contact.account, &settings.jira))
            && follows(&named::boards_in(settings, key), key, all);
        let is_settled = is_as_set
            && coverage.unread.is_empty()
            && discovery.server == *contact.account.server()
            && last_failure(tx, key)?.is_none();
        let whole = coverage
            .whole
            .filter(|whole| is_settled && is_trusted(whole.listed, contact.now));
        Ok(whole.map(|whole| Self {
            key: key.clone(),
            whole,
            surveyed: discovery.made,
        }))
    }
}

/// Whether each of the boards that are `named` for a project is known, and kept up to date as a team's.
fn follows(named: &[String], project: &ProjectKey, all: &[&Board]) -> bool {
    let is_known = |given: &String| all.iter().any(|board| board.is_called(given));
    let is_neglected = |board: &&Board| {
        board.is_listed_under(project)
            && !board.is_a_teams_in(project)
            && named.iter().any(|given| board.is_called(given))
    };
    named.iter().all(is_known) && !all.iter().any(is_neglected)
}

/// The projects in which an issue has been updated since their last whole sync. `None` if that cannot be told.
fn changed_among(
    store: &mut Store,
    contact: &Contact,
    settled: &[Settled],
) -> Result<Option<BTreeSet<ProjectKey>>> {
    let Some(cursor) = settled.iter().map(|project| project.whole.cursor).min() else {
        return Ok(None);
    };
    let newest = HashMap::<_, _>::from_iter(
        settled
            .iter()
            .map(|project| (project.key.clone(), project.whole.newest_update)),
    );
    let since = whole::changes_since(cursor, newest.values().flatten().copied().max());
    let keys = Vec::from_iter(settled.iter().map(|project| project.key.clone()));
    let Ok(updates) = contact.account.updates(&keys, since) else {
        return Ok(None);
    };
    let Some(keys) = Option::<Vec<_>>::from_iter(updates.iter().map(|issue| issue.key.clone()))
    else {
        return Ok(None);
    };
    let held = store.read(|tx| mirror::held_with_keys(tx, &keys))?;
    let held = HashMap::<_, _>::from_iter(held.into_iter().map(|held| (held.key, held.updated)));
    // One that a standup has read since may still have joined or left another team's board.
    let changed = keys.iter().zip(updates).filter(|(key, issue)| {
        issue.updated.is_none()
            || issue.updated != held.get(*key).copied()
            || issue.updated > newest.get(&key.project()).copied().flatten()
    });
    Ok(Some(changed.map(|(key, _)| key.project()).collect()))
}

/// The `most` that have waited longest, of the boards and of the projects that have no board of their own.
fn turns(
    settled: &[Settled],
    all: &[&Board],
    most: usize,
) -> BTreeMap<ProjectKey, BTreeSet<BoardId>> {
    // A team whose board has failed should not have to wait.
    let waits_since = |board: &Board| {
        board
            .looked
            .filter(|_| !(board.is_a_teams() && board.trouble().is_some()))
    };
    let mut waiting = Vec::new();
    for project in settled {
        let boards = Vec::from_iter(all.iter().filter(|board| *board.home() == project.key));
        waiting.extend(
            boards
                .iter()
                .map(|board| (waits_since(board), &project.key, Some(board.id))),
        );
        if boards.is_empty() {
            waiting.push((Some(project.surveyed), &project.key, None));
        }
    }
    waiting.sort();
    let mut turns = BTreeMap::<_, BTreeSet<_>>::new();
    for (_, project, board) in waiting.into_iter().take(most) {
        turns.entry(project.clone()).or_default().extend(board);
    }
    turns
}

/// A project with no board is one.
fn count_teams(projects: &[ProjectKey], all: &[&Board]) -> usize {
    let in_project = |key: &ProjectKey| {
        all.iter()
            .filter(|board| board.is_a_teams() && board.home() == key)
            .count()
    };
    projects.iter().map(|key| in_project(key).max(1)).sum()
}
