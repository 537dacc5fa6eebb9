//! One visit to Jira: what we hold, what we want, and the cursor that moves only when all is read.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use jiff::{SignedDuration, Timestamp};
use scrumline_api::Progress;
use scrumline_api::sync::Synced;
use scrumline_core::{
    Code, Error, ItemQuery, Key, Origin, Project, ProjectKey, Result, Sprint, SprintId, text,
};
use scrumline_jira::wire::Id;
use scrumline_jira::{Account, Client, Found, Listed, Shown, Survey, Wanted};
use scrumline_store::mirror::{self, Held};
use scrumline_store::{Reader, Store, facts, items, projects, sprints};

use super::credentials::access;
use super::state::{Coverage, Discovery, OffBoard, Releases};
use super::write;
use crate::Session;

/// Jira's search lags behind its changes.
const OVERLAP: SignedDuration = SignedDuration::from_mins(5);
const DISCOVERY_LASTS: SignedDuration = SignedDuration::from_hours(7 * 24);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Depth {
    Whole,
    Partial,
}

pub(super) struct SyncRun<'a> {
    pub client: Client,
    pub survey: Survey,
    pub project: Project,
    pub store: &'a mut Store,
    depth: Depth,
    now: Timestamp,
    coverage: Coverage,
    held: HashMap<Id, Held>,
    wanted: BTreeMap<Id, Option<Key>>,
    wanted_keys: BTreeSet<Key>,
    synced: Synced,
}

/// What earlier runs stored of a project.
struct Remembered {
    project: Option<Project>,
    discovery: Option<Discovery>,
    coverage: Option<Coverage>,
    sprints: Vec<Sprint>,
    held: Vec<Held>,
}

impl Remembered {
    fn of(tx: &Reader, key: &ProjectKey) -> Result<Self> {
        let project = projects::get(tx, key)?;
        if let Some(project) = &project {
            write::require_mirror(tx, project)?;
        }
        Ok(Self {
            project,
            discovery: facts::get(tx, key)?,
            coverage: facts::get(tx, key)?,
            sprints: sprints::all(tx, key)?,
            held: mirror::held(tx, key)?,
        })
    }
}

impl<'a> SyncRun<'a> {
    /// Signs in, surveys the project and stores its sprints. If Jira refuses, nothing is stored.
    pub fn begin(session: &'a mut Session, depth: Depth) -> Result<Self> {
        access(&session.workspace.environment)?;
        let key = session.project_key()?;
        Self::begin_for(session, key, depth)
    }

    pub fn begin_for(session: &'a mut Session, key: ProjectKey, depth: Depth) -> Result<Self> {
        let access = access(&session.workspace.environment)?;
        let now = session.now();
        let Remembered {
            project: stored,
            discovery,
            coverage,
            sprints: known_sprints,
            held,
        } = session.store.read(|tx| Remembered::of(tx, &key))?;
        let is_mirrored = stored
            .as_ref()
            .is_some_and(|it| it.origin == Origin::Mirror);
        let is_in_settings = session.workspace.settings.project.as_ref() == Some(&key);
        if !(is_mirrored || is_in_settings) {
            // The server's account in Jira may see projects that its callers may not.
            session
                .caller
                .require_keyholder(&format!("starting a mirror of {key}"))?;
        }

        let is_fresh = |known: &&Discovery| {
            depth == Depth::Partial && now.duration_since(known.made).abs() < DISCOVERY_LASTS
        };
        let discovery = discovery.as_ref().filter(is_fresh);
        let settings = &session.workspace.settings.jira;
        let client = Client::new(
            Account::sign_in(&access, settings, discovery.map(|known| &known.server))?,
            &key,
            settings,
        );
        let discovery = discovery.filter(|known| known.server == *client.account.server());
        let survey =
            client.survey(discovery.map(|known| (&known.landmarks, &known_sprints[..])))?;

        let project = Project {
            site: client.account.server().site.clone(),
            time_zone: client
                .account
                .zone()
                .and_then(|zone| zone.iana_name().map(str::to_owned)),
            kanban: survey.sprints.is_none(),
            ..Project::new(key.clone(), Origin::Mirror)
        };
        let is_same_site = stored.is_some_and(|stored| stored.site == project.site);
        let mut coverage = coverage
            .filter(|_| is_same_site)
            .unwrap_or_else(|| Coverage {
                complete: false,
                cursor: next_cursor(&client, now),
                rules: held.is_empty().then(|| survey.converter.rules().clone()),
                searched: BTreeSet::new(),
            });
        coverage
            .rules
            .take_if(|rules| rules != survey.converter.rules());
        let discovery = Discovery {
            server: client.account.server().clone(),
            landmarks: survey.landmarks.clone(),
            made: discovery.map_or(now, |known| known.made),
        };
        session.store.write(|tx| {
            write::project(tx, &project, survey.sprints.as_deref().unwrap_or_default())?;
            facts::put(tx, &key, &Releases(survey.releases.clone()))?;
            facts::put(tx, &key, &discovery)?;
            facts::put(tx, &key, &coverage)
        })?;

        let mut run = SyncRun {
            held: held
                .into_iter()
                .filter_map(|held| Some((Id(held.source_id.parse().ok()?), held)))
                .collect(),
            synced: Synced {
                project: key,
                issues: 0,
                added: 0,
                updated: 0,
                gone: 0,
                pull_requests: Vec::new(),
            },
            store: &mut session.store,
            wanted: BTreeMap::new(),
            wanted_keys: BTreeSet::new(),
            client,
            survey,
            project,
            depth,
            now,
            coverage,
        };
        if run.coverage.rules.is_none() {
            run.want_held(|_, _| true);
        }
        Ok(run)
    }

    pub fn cursor(&self) -> Timestamp {
        self.coverage.cursor
    }

    pub fn was_complete(&self) -> bool {
        self.coverage.complete
    }

    pub fn has_searched(&self, sprint: SprintId) -> bool {
        self.coverage.complete || self.coverage.searched.contains(&sprint)
    }

    pub fn holds_any(&self) -> bool {
        !self.held.is_empty()
    }

    pub fn holds(&self, id: Id) -> bool {
        self.held.contains_key(&id)
    }

    pub fn newest_update(&self) -> Option<Timestamp> {
        self.held.values().map(|held| held.updated).max()
    }

    /// A project that suddenly lists nothing has more likely been hidden from us than emptied.
    pub fn doubt_if_empty(&self, everything: &[Listed]) -> Result<()> {
        if !everything.is_empty() || self.held.len() < 2 {
            return Ok(());
        }
        let key = &self.project.key;
        let held = text::count(self.held.len(), "issue");
        Err(Error::failed(Code::JiraEmpty, format!("Jira lists no issues in {key}, though the mirror holds {held}"))
            .hint("Check what the account may see in Jira. If the project really is empty, start a new store"))
    }

    pub fn want(&mut self, issues: impl IntoIterator<Item = Listed>) {
        for Listed { id, key, .. } in issues {
            self.wanted.insert(
                id,
                key.or_else(|| self.held.get(&id).map(|held| held.key.clone())),
            );
        }
    }

    /// Wants those that we do not hold, or not as listed.
    pub fn want_lacking(&mut self, mut issues: Vec<Listed>) {
        issues.retain(|issue| {
            self.held
                .get(&issue.id)
                .is_none_or(|held| issue.updated.is_some_and(|at| at != held.updated))
        });
        self.want(issues);
    }

    pub fn want_held(&mut self, is_wanted: impl Fn(Id, &Key) -> bool) {
        for (id, held) in self
            .held
            .iter()
            .filter(|(id, held)| is_wanted(**id, &held.key))
        {
            self.wanted
                .entry(*id)
                .or_insert_with(|| Some(held.key.clone()));
        }
    }

    /// Wants those of the project's that we do not hold, and tells whether there are any.
    pub fn want_keys(&mut self, mut keys: BTreeSet<Key>) -> bool {
        keys.retain(|key| key.is_in(&self.project.key));
        for held in self.held.values() {
            keys.remove(&held.key);
        }
        self.wanted_keys = keys;
        !self.wanted_keys.is_empty()
    }

    /// Reads and stores all that is wanted, showing each issue to `visit`.
    pub fn fetch(&mut self, progress: &dyn Fn(Progress), visit: impl FnMut(&Found)) -> Result<()> {
        let by_id = std::mem::take(&mut self.wanted)
            .into_iter()
            .map(
                |(id, key)| match self.held.get(&id).filter(|_| self.coverage.rules.is_some()) {
                    Some(held) => Wanted::new(id, key).held_at(held.updated),
                    None => Wanted::new(id, key),
                },
            );
        let wanted: Vec<_> = by_id
            .chain(
                std::mem::take(&mut self.wanted_keys)
                    .into_iter()
                    .map(Wanted::by_key),
            )
            .collect();
        self.read(&wanted, progress, visit)
    }

    /// Reads and stores one held issue, even if Jira says that it is unchanged.
    pub fn fetch_whole(&mut self, key: &Key) -> Result<()> {
        let held = self.held.iter().filter(|(_, held)| held.key == *key);
        let wanted: Vec<_> = held
            .map(|(id, _)| Wanted::new(*id, Some(key.clone())))
            .collect();
        self.read(&wanted, &|_| {}, |_| {})
    }

    fn read(
        &mut self,
        wanted: &[Wanted],
        progress: &dyn Fn(Progress),
        mut visit: impl FnMut(&Found),
    ) -> Result<()> {
        let total = wanted.len();
        let mut read = 0;
        progress(Progress::Issues { read, total });
        self.client.read(&self.survey.converter, wanted, |batch| {
            batch.issues.iter().for_each(&mut visit);
            read += batch.asked;
            self.store
                .write(|tx| write::batch(tx, batch, &mut self.held, self.now, &mut self.synced))?;
            progress(Progress::Issues { read, total });
            Ok(())
        })
    }

    /// Notes what the board shows, and moves the cursor. `searched` are the sprints whose leavers have now been read.
    pub fn finish(mut self, searched: &[SprintId]) -> Result<Synced> {
        let off_board = OffBoard(match self.client.shown(&self.survey)? {
            Shown::Only(shown) => self
                .held
                .iter()
                .filter(|(id, _)| !shown.contains(id))
                .map(|(_, held)| held.key.clone())
                .collect(),
            Shown::Everything | Shown::Unknown => BTreeSet::new(),
        });
        self.coverage.complete |= self.depth == Depth::Whole;
        self.coverage.cursor = next_cursor(&self.client, self.now);
        self.coverage.rules = Some(self.survey.converter.rules().clone());
        self.coverage.searched.extend(searched);
        self.synced.issues = self.store.write(|tx| {
            facts::put(tx, &self.project.key, &self.coverage)?;
            facts::put(tx, &self.project.key, &off_board)?;
            items::count(
                tx,
                &self.project.key,
                &ItemQuery {
                    all: true,
                    ..ItemQuery::default()
                },
            )
        })?;
        Ok(self.synced)
    }
}

/// What was stored before a failure may have erased text too.
pub(super) fn then_erase<T>(
    session: &mut Session,
    read: impl FnOnce(&mut Session) -> Result<T>,
) -> Result<T> {
    let outcome = read(session);
    let finished = session.finish_erasures();
    outcome.and_then(|value| finished.map(|()| value))
}

/// Where the next run's search for changes begins: before this one's, by either clock.
fn next_cursor(client: &Client, now: Timestamp) -> Timestamp {
    client.account.clock().map_or(now, |clock| clock.min(now)) - OVERLAP
}
