//! Reading one project's issues: what we hold, what we want, and the cursor that moves only when all is read.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::rc::Rc;

use jiff::Timestamp;
use scrumline_api::Progress;
use scrumline_api::sync::ProjectSynced;
use scrumline_core::{Code, Error, Key, Result, text};
use scrumline_jira::wire::Id;
use scrumline_jira::{Found, Listed, Unread, Wanted};
use scrumline_store::{Store, Writer, facts, mirror};

use super::batch;
use super::holdings::Holdings;
use super::state::Coverage;
use super::survey::Surveyed;

pub(super) struct SyncRun<'a> {
    pub surveyed: Rc<Surveyed>,
    pub store: &'a mut Store,
    /// As it was when the run began.
    pub coverage: Coverage,
    /// Whether any issue was held then.
    pub held_any: bool,
    pub synced: ProjectSynced,
    /// The issues on which Jira has failed in this run.
    pub unread: Vec<Unread>,
    held: Holdings,
    wanted: BTreeMap<Id, Option<Key>>,
    wanted_keys: BTreeSet<Key>,
    /// Those on which it failed in earlier runs, and that this one has asked for again.
    retried: Vec<Wanted>,
    asked: HashSet<Key>,
}

impl<'a> SyncRun<'a> {
    pub fn begin(store: &'a mut Store, surveyed: Rc<Surveyed>) -> Result<Self> {
        let key = &surveyed.project;
        let (coverage, held_any) = store.read(|tx| {
            Ok((
                facts::get::<Coverage>(tx, key)?,
                mirror::holds_any(tx, key)?,
            ))
        })?;
        let coverage = coverage.ok_or_else(|| {
            Error::failed(
                Code::Internal,
                format!("The mirror of {key} was replaced while it was being read"),
            )
        })?;
        let mut run = SyncRun {
            synced: ProjectSynced::unchanged(key.clone(), 0),
            held: Holdings::of(key),
            wanted: BTreeMap::new(),
            wanted_keys: BTreeSet::new(),
            retried: Vec::new(),
            unread: Vec::new(),
            asked: HashSet::new(),
            surveyed,
            store,
            coverage,
            held_any,
        };
        if run.coverage.rules.is_none() {
            run.look_up_all()?;
            run.want_held(|_, _| true);
        }
        Ok(run)
    }

    /// Lets [`Self::want_held`] and [`Self::newest_update`] go by every held issue.
    pub fn look_up_all(&mut self) -> Result<()> {
        self.store.read(|tx| self.held.look_up_all(tx))
    }

    /// Lets [`Self::want_held`] go by these.
    pub fn look_up_keys<'k>(&mut self, keys: impl IntoIterator<Item = &'k Key>) -> Result<()> {
        self.store.read(|tx| self.held.look_up_keys(tx, keys))
    }

    pub fn look_up(&mut self, issues: &[Listed]) -> Result<()> {
        self.store.read(|tx| {
            self.held
                .look_up_ids(tx, issues.iter().map(|issue| issue.id))
        })
    }

    /// Of those that have been looked up.
    pub fn holds(&self, id: Id) -> bool {
        self.held.known.contains_key(&id)
    }

    pub fn newest_update(&self) -> Option<Timestamp> {
        self.held.known.values().map(|held| held.updated).max()
    }

    /// A project that suddenly lists nothing has more likely been hidden from us than emptied.
    pub fn doubt_if_empty(&mut self, everything: &[Listed]) -> Result<()> {
        if !everything.is_empty() {
            return Ok(());
        }
        let key = &self.surveyed.project;
        let held = self.store.read(|tx| mirror::count_held(tx, key))?;
        if held < 2 {
            return Ok(());
        }
        let held = text::count(held, "issue");
        Err(Error::failed(Code::JiraEmpty, format!("Jira lists no issues in {key}, though the mirror holds {held}"))
            .hint("Check what the account may see in Jira. If the project really is empty, start a new store"))
    }

    pub fn want(&mut self, issues: Vec<Listed>) -> Result<()> {
        self.look_up(&issues)?;
        for Listed { id, key, .. } in issues {
            let held = || self.held.known.get(&id).map(|held| held.key.clone());
            self.wanted.insert(id, key.or_else(held));
        }
        Ok(())
    }

    /// Wants those that we do not hold, or not as listed.
    pub fn want_lacking(&mut self, mut issues: Vec<Listed>) -> Result<()> {
        self.look_up(&issues)?;
        issues.retain(|issue| {
            self.held
                .known
                .get(&issue.id)
                .is_none_or(|held| issue.updated.is_some_and(|at| at != held.updated))
        });
        self.want(issues)
    }

    /// Of those that have been looked up.
    pub fn want_held(&mut self, is_wanted: impl Fn(Id, &Key) -> bool) {
        for (id, held) in self
            .held
            .known
            .iter()
            .filter(|(id, held)| is_wanted(**id, &held.key))
        {
            self.wanted
                .entry(*id)
                .or_insert_with(|| Some(held.key.clone()));
        }
    }

    /// Wants those on which Jira failed in earlier runs.
    pub fn want_unread(&mut self) {
        for Unread { issue, .. } in &self.coverage.unread {
            match issue.id {
                Some(id) => _ = self.wanted.insert(id, issue.key.clone()),
                None => self.wanted_keys.extend(issue.key.clone()),
            }
        }
    }

    /// Wants those of the project's that this run has not asked for, and tells whether there are any.
    pub fn want_keys(&mut self, mut keys: BTreeSet<Key>) -> Result<bool> {
        keys.retain(|key| key.is_in(&self.surveyed.project) && !self.asked.contains(key));
        let any = !keys.is_empty();
        self.look_up_keys(&keys)?;
        self.want_held(|_, key| keys.contains(key));
        for held in self.held.known.values() {
            keys.remove(&held.key);
        }
        self.wanted_keys = keys;
        Ok(any)
    }

    /// Reads and stores all that is wanted, showing each issue to `visit`.
    pub fn fetch(&mut self, progress: &dyn Fn(Progress), visit: impl FnMut(&Found)) -> Result<()> {
        let mut retried = Vec::new();
        for Unread { issue, .. } in &self.coverage.unread {
            if take_out(issue, &mut self.wanted, &mut self.wanted_keys)
                && !self.retried.contains(issue)
            {
                retried.push(issue.clone());
            }
        }
        for Unread { issue, .. } in &self.unread {
            take_out(issue, &mut self.wanted, &mut self.wanted_keys);
        }
        self.retried.extend(retried.iter().cloned());
        let by_id = std::mem::take(&mut self.wanted)
            .into_iter()
            .map(|(id, key)| {
                match self
                    .held
                    .known
                    .get(&id)
                    .filter(|_| self.coverage.rules.is_some())
                {
                    Some(held) => Wanted::new(id, key).held_at(held.updated),
                    None => Wanted::new(id, key),
                }
            });
        let by_key = std::mem::take(&mut self.wanted_keys)
            .into_iter()
            .map(Wanted::by_key);
        let wanted = Vec::from_iter(by_id.chain(by_key).chain(retried));
        self.read(&wanted, progress, visit)
    }

    /// Reads and stores one held issue, even if Jira says that it is unchanged.
    pub fn fetch_whole(&mut self, key: &Key) -> Result<()> {
        self.look_up_keys([key])?;
        let held = self.held.known.iter().filter(|(_, held)| held.key == *key);
        let wanted = Vec::from_iter(held.map(|(id, _)| Wanted::new(*id, Some(key.clone()))));
        self.read(&wanted, &|_| {}, |_| {})?;
        let Some(Unread { why, .. }) = self.unread.pop() else {
            return Ok(());
        };
        Err(Error::failed(
            Code::JiraUnavailable,
            format!("{key} could not be read ({why})"),
        )
        .hint("Check that it opens in Jira, and try again"))
    }

    fn read(
        &mut self,
        wanted: &[Wanted],
        progress: &dyn Fn(Progress),
        mut visit: impl FnMut(&Found),
    ) -> Result<()> {
        let Surveyed {
            client,
            converter,
            now,
            ..
        } = &*self.surveyed;
        let total = wanted.len();
        let mut read = 0;
        progress(Progress::Issues { read, total });
        self.asked
            .extend(wanted.iter().filter_map(|issue| issue.key.clone()));
        client.read(converter, wanted, |mut batch| {
            batch.issues.iter().for_each(&mut visit);
            self.asked
                .extend(batch.issues.iter().map(|found| found.key.clone()));
            self.unread.append(&mut batch.unread);
            read += batch.asked;
            self.store.write(|tx| {
                let ids = batch
                    .issues
                    .iter()
                    .map(|found| found.id)
                    .chain(batch.gone.iter().copied());
                self.held.look_up_ids(tx, ids)?;
                batch::store(tx, batch, &mut self.held.known, *now, &mut self.synced)
            })?;
            progress(Progress::Issues { read, total });
            Ok(())
        })
    }

    /// Notes that all that was wanted has been fetched. `advance` records what that amounts to.
    pub fn finish(
        &mut self,
        advance: impl FnOnce(&mut Coverage),
        also: impl FnOnce(&Writer) -> Result<()>,
    ) -> Result<()> {
        self.store.write(|tx| {
            Coverage::amend(tx, &self.surveyed.project, |coverage| {
                coverage.rules = Some(self.surveyed.converter.rules().clone());
                let is_asked_again = |old: &Unread| {
                    self.retried.contains(&old.issue)
                        || self.unread.iter().any(|new| new.issue == old.issue)
                };
                coverage.unread.retain(|old| !is_asked_again(old));
                coverage.unread.extend(self.unread.iter().cloned());
                advance(coverage);
            })?;
            also(tx)
        })
    }
}

/// Tells whether the issue was among those wanted by id or by key.
fn take_out(
    issue: &Wanted,
    by_id: &mut BTreeMap<Id, Option<Key>>,
    by_key: &mut BTreeSet<Key>,
) -> bool {
    let had_id = issue.id.is_some_and(|id| by_id.remove(&id).is_some());
    let had_key = issue.key.as_ref().is_some_and(|key| by_key.remove(key));
    had_id || had_key
}
