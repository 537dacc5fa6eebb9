//! The store as the `Mirror` that a source's reader fills.

use std::collections::{BTreeSet, HashMap};

use jiff::Timestamp;
use scrumline_api::Progress;
use scrumline_api::sync::ProjectSynced;
use scrumline_core::team::{BoardId, Glimpse, Hidden, Shortfall};
use scrumline_core::{
    Code, Error, FullItem, Held, Item, Key, Origin, Project, ProjectKey, Result, SourceName,
    Sprint, SprintState, State, text,
};
use scrumline_source::{Batch, Ending, Extent, Mirror, Notes, Survey, TeamBoard, Unread};
use scrumline_store::facts::{self, Fact};
use scrumline_store::items::{self, Selection};
use scrumline_store::{
    Reader, Store, Writer, boards, full_items, gather, glimpses, mirror, sprints,
};
use serde::{Deserialize, Serialize};

use super::source::{self, Focus};
use super::state::{Releases, is_trusted};
use super::write;
use crate::{Session, privacy};

pub(super) struct StoredMirror<'a> {
    store: &'a mut Store,
    source: SourceName,
    now: Timestamp,
    progress: &'a dyn Fn(Progress),
    extent: Extent,
    /// The version of each issue that the reader was last shown or gave.
    seen: HashMap<Key, Timestamp>,
    synced: ProjectSynced,
}

/// How far a project has been read. It is stored, so a new field needs a default.
#[derive(Debug, Serialize, Deserialize)]
struct Standing {
    source: SourceName,
    identity: String,
    cursor: Timestamp,
    /// When a whole sync last ran to its end.
    whole: Option<Timestamp>,
    states: Vec<State>,
    board: Option<BoardId>,
    unread: Vec<Unread>,
    shortfalls: Vec<Shortfall>,
}

/// Apart from the standing, which every answer reads, since they may be long.
#[derive(Serialize, Deserialize)]
struct ReadersNotes(Notes);

impl Fact for Standing {
    const NAME: &'static str = "mirror_standing";
}

impl Fact for ReadersNotes {
    const NAME: &'static str = "mirror_notes";
}

pub(super) fn mirror_state(
    tx: &Reader,
    project: &ProjectKey,
) -> Result<Option<source::MirrorState>> {
    let standing = facts::get::<Standing>(tx, project)?;
    Ok(standing.map(|standing| source::MirrorState {
        source: standing.source,
        complete: standing.whole.is_some(),
        cursor: standing.cursor,
        states: standing.states,
        unread: standing
            .unread
            .into_iter()
            .map(|it| (it.key, None))
            .collect(),
        unchecked_epics: BTreeSet::new(),
        shortfalls: standing.shortfalls,
    }))
}

pub(super) fn notes(tx: &Reader, project: &ProjectKey) -> Result<Notes> {
    let notes = facts::get::<ReadersNotes>(tx, project)?;
    Ok(notes.map(|notes| notes.0).unwrap_or_default())
}

impl<'a> StoredMirror<'a> {
    pub fn open(
        session: &'a mut Session,
        source: SourceName,
        project: &ProjectKey,
        progress: &'a dyn Fn(Progress),
    ) -> Self {
        Self {
            now: session.now(),
            store: &mut session.store,
            source,
            progress,
            extent: Extent::Whole,
            seen: HashMap::new(),
            synced: ProjectSynced::unchanged(project.clone(), 0),
        }
    }

    /// A report needs only part, as long as the rest has lately been read. One on a named sprint may be about any time.
    pub fn aim_for_report(&mut self, focus: Focus) -> Result<Extent> {
        let whole = self.standing()?.and_then(|standing| standing.whole);
        if focus.sprint.is_none() && whole.is_some_and(|whole| is_trusted(whole, self.now)) {
            self.extent = Extent::Report { since: focus.since };
        }
        Ok(self.extent)
    }

    /// Adds a note on each issue that could not be read, and on what else the source would not give.
    pub fn into_outcome(mut self, notes: &mut Vec<String>) -> Result<ProjectSynced> {
        if let Some(standing) = self.standing()? {
            let unread = standing.unread.into_iter();
            notes.extend(unread.map(|Unread { key, why }| write::unread_note(&key, &why)));
            // What happened before any sync saw it is no news of this one.
            let shortfalls = standing.shortfalls.into_iter();
            let shortfalls = shortfalls
                .filter(|it| !matches!(it.hides, Hidden::Plans(_) | Hidden::EarlyChanges(_)));
            for Shortfall { note, .. } in shortfalls {
                if !notes.contains(&note) {
                    notes.push(note);
                }
            }
        }
        let issues = self
            .store
            .read(|tx| write::count(tx, &self.synced.project))?;
        Ok(ProjectSynced {
            issues,
            ..self.synced
        })
    }

    fn standing(&mut self) -> Result<Option<Standing>> {
        self.store.read(|tx| facts::get(tx, &self.synced.project))
    }

    fn note_seen<'h>(&mut self, held: impl IntoIterator<Item = &'h Held>) {
        let versions = held
            .into_iter()
            .map(|held| (held.key.clone(), held.updated));
        self.seen.extend(versions);
    }
}

impl Mirror for StoredMirror<'_> {
    fn now(&self) -> Timestamp {
        self.now
    }

    fn held(&mut self) -> Result<Vec<Held>> {
        let held = self
            .store
            .read(|tx| mirror::held(tx, &self.synced.project))?;
        self.note_seen(&held);
        Ok(held)
    }

    fn current(&mut self, since: Timestamp) -> Result<Vec<(Held, Item)>> {
        let project = &self.synced.project;
        let current = self.store.read(|tx| {
            let mut running = sprints::all(tx, project)?;
            running.retain(|sprint| sprint.state == SprintState::Active);
            let running = Vec::from_iter(running.iter().map(|sprint| sprint.id));
            let mut found = HashMap::new();
            for selection in [
                Selection::Open(project),
                Selection::UnderWaySince(project, since),
                Selection::EverInSprints(project, &running),
            ] {
                let items = items::load(tx, selection)?.into_iter();
                found.extend(items.map(|item| (item.key.clone(), item)));
            }
            let held = mirror::held_with_keys(tx, &Vec::from_iter(found.keys().cloned()))?;
            let with_item = |held: Held| found.remove(&held.key).map(|item| (held, item));
            let mut current = Vec::from_iter(held.into_iter().filter_map(with_item));
            current.sort_by(|(one, _), (other, _)| one.key.cmp(&other.key));
            Ok(current)
        })?;
        self.note_seen(current.iter().map(|(held, _)| held));
        Ok(current)
    }

    fn issues(&mut self, keys: &[Key]) -> Result<Vec<FullItem>> {
        let issues = self
            .store
            .read(|tx| full_items::load(tx, Selection::Keys(keys)))?;
        let items = issues.iter().map(|issue| &issue.history.item);
        self.seen
            .extend(items.map(|item| (item.key.clone(), item.updated)));
        Ok(issues)
    }

    fn sprints(&mut self) -> Result<Vec<Sprint>> {
        self.store.read(|tx| sprints::all(tx, &self.synced.project))
    }

    fn notes(&mut self) -> Result<Notes> {
        self.store.read(|tx| notes(tx, &self.synced.project))
    }

    fn put_survey(&mut self, survey: Survey) -> Result<()> {
        let key = &self.synced.project;
        let project = Project {
            source: Some(self.source.clone()),
            site: Some(survey.site),
            issue_address: Some(survey.issue_address),
            time_zone: survey.time_zone,
            kanban: survey.sprints.is_none(),
            ..Project::new(key.clone(), Origin::Mirror)
        };
        self.store.write(|tx| {
            let mut earlier = facts::get::<Standing>(tx, key)?;
            let earlier_board = earlier.as_ref().and_then(|standing| standing.board);
            if earlier
                .take_if(|it| it.identity != survey.identity)
                .is_some()
            {
                require_empty(tx, &project)?;
                facts::put(tx, key, &ReadersNotes(Notes::default()))?;
            }
            write::project(tx, &project)?;
            write::sprints(tx, key, &survey.sprints.unwrap_or_default())?;
            facts::put(tx, key, &Releases(survey.releases))?;
            let board = survey.board.as_ref().map(|it| it.board.id);
            let first = || Standing {
                source: self.source.clone(),
                identity: survey.identity,
                cursor: self.now,
                whole: None,
                states: Vec::new(),
                board,
                unread: Vec::new(),
                shortfalls: Vec::new(),
            };
            let standing = Standing {
                states: survey.states,
                board,
                ..earlier.unwrap_or_else(first)
            };
            facts::put(tx, key, &standing)?;
            if let Some(left) = earlier_board.filter(|earlier| Some(*earlier) != board) {
                leave_board(tx, key, left)?;
            }
            survey
                .board
                .map_or(Ok(()), |board| put_board(tx, key, board))
        })
    }

    fn put_batch(&mut self, batch: Batch) -> Result<()> {
        let Batch {
            mut issues,
            gone,
            notes,
        } = batch;
        let Self {
            store,
            seen,
            synced,
            now,
            ..
        } = self;
        store.write(|tx| {
            let ids = Vec::from_iter(issues.iter().filter_map(|it| it.source_id.clone()));
            let mut held = mirror::held_with_ids(tx, &ids)?;
            held.retain(|held| held.key.is_in(&synced.project));
            let held = HashMap::<_, _>::from_iter(held.iter().map(|it| (&it.source_id, it)));
            let mut renumbered = Vec::new();
            issues.retain(|issue| {
                let item = &issue.history.item;
                let Some(stored) = issue.source_id.as_ref().and_then(|id| held.get(id)) else {
                    return true;
                };
                // Moved away and back, an issue has a new key.
                renumbered.extend((stored.key != item.key).then_some(*stored));
                let is_overtaken =
                    stored.updated > item.updated && seen.get(&stored.key) != Some(&stored.updated);
                !is_overtaken || stored.key != item.key
            });
            for held in gone.iter().chain(renumbered) {
                synced.gone += usize::from(write::mark_gone(tx, held, *now)?);
            }
            let written = privacy::put(tx, &issues)?;
            synced.added += written.added;
            synced.updated += written.updated;
            let items = issues.iter().map(|issue| &issue.history.item);
            seen.extend(items.map(|item| (item.key.clone(), item.updated)));
            put_notes(tx, &synced.project, notes)
        })
    }

    fn put_ending(&mut self, ending: Ending) -> Result<()> {
        let key = &self.synced.project;
        self.store.write(|tx| {
            let Some(mut standing) = facts::get::<Standing>(tx, key)? else {
                let message = format!("The mirror of {key} was replaced while it was being read");
                return Err(Error::failed(Code::Internal, message));
            };
            standing.cursor = self.now;
            if self.extent == Extent::Whole {
                standing.whole = Some(self.now);
            }
            standing.unread = ending.unread;
            standing.shortfalls = ending.shortfalls;
            facts::put(tx, key, &standing)?;
            put_children_elsewhere(tx, key, &ending.children_elsewhere)?;
            put_notes(tx, key, ending.notes)
        })
    }

    fn tell_progress(&self, read: usize, total: usize) {
        (self.progress)(Progress::Issues { read, total });
    }
}

/// Keys go by number, so another repository's or team's issues would take the place of those that are held.
fn require_empty(tx: &Reader, project: &Project) -> Result<()> {
    let key = &project.key;
    let held = write::count(tx, key)?;
    if held == 0 {
        return Ok(());
    }
    let message = format!(
        "{key} holds {} from another place in {} than the settings now name",
        text::count(held, "issue"),
        project.source_words()
    );
    Err(Error::refused(Code::NotAMirror, message).hint(format!(
        "Put [projects.{key}] back as it was, and give the new place a key of its own"
    )))
}

fn put_notes(tx: &Writer, project: &ProjectKey, notes: Option<Notes>) -> Result<()> {
    notes.map_or(Ok(()), |notes| {
        facts::put(tx, project, &ReadersNotes(notes))
    })
}

fn put_board(
    tx: &Writer,
    project: &ProjectKey,
    TeamBoard { board, members }: TeamBoard,
) -> Result<()> {
    boards::put(tx, &board)?;
    members.map_or(Ok(()), |members| {
        set_members(tx, project, board.id, members)
    })
}

/// A board goes with the last project that is on it.
fn leave_board(tx: &Writer, project: &ProjectKey, board: BoardId) -> Result<()> {
    let standings = facts::of_all::<Standing>(tx)?;
    if standings
        .values()
        .any(|standing| standing.board == Some(board))
    {
        set_members(tx, project, board, BTreeSet::new())
    } else {
        boards::remove(tx, board)
    }
}

/// Those of other projects stay.
fn set_members(
    tx: &Writer,
    project: &ProjectKey,
    board: BoardId,
    mut members: BTreeSet<Key>,
) -> Result<()> {
    let stored = boards::members(tx, board)?.into_iter();
    members.extend(stored.filter(|key| !key.is_in(project)));
    boards::set_members(tx, board, &members)
}

fn put_children_elsewhere(tx: &Writer, project: &ProjectKey, children: &[Glimpse]) -> Result<()> {
    for earlier in glimpses::of(tx, &gather::glimpsed_under(tx, project)?)? {
        let parent = None;
        glimpses::put(tx, &Glimpse { parent, ..earlier })?;
    }
    children
        .iter()
        .try_for_each(|child| glimpses::put(tx, child))?;
    glimpses::prune(tx)
}
