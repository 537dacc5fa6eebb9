//! One sync of one team, from signing in to its ending.

use std::collections::{BTreeSet, HashMap};
use std::sync::OnceLock;
use std::thread;

use jiff::Timestamp;
use scrumline_core::team::Glimpse;
use scrumline_core::{Code, Error, Held, Item, Key, ProjectKey, Result, Sprint, SprintState};
use scrumline_net::parallel::{self, join};
use scrumline_source::{Batch, Ending, Mirror, Notes, Survey, Unread, number_for};
use serde_json::json;

use super::comparison::{Comparison, keep_what_is_lacking};
use super::fetch::{Fetched, fetch};
use super::memory::Memory;
use super::sweep::{self, Sweep, Sweeper};
use super::trial::{OwnList, Trial};
use super::unlisted::Unlisted;
use super::watch;
use crate::background::{Background, Contact, Directory};
use crate::client::{AT_ONCE, Client, Faulty, Listing};
use crate::convert::{CarriedOver, Converter, Cycles, Family, People, Releases};
use crate::failure::Failure;
use crate::operations::CARRIED_OVER;
use crate::optional::Optional;
use crate::scope::Scope;
use crate::wire;

/// Notes that are lost only make the next sync read a few issues again, so not every batch carries them.
const BATCHES_BETWEEN_NOTES: usize = 10;

/// What all the teams of a round share.
pub(crate) struct Shared {
    pub client: Client,
    pub scope: Scope,
    directory: OnceLock<Directory>,
    relations: OnceLock<Listing<wire::Relation>>,
}

#[derive(Clone, Copy)]
pub(crate) enum Aim<'a> {
    Whole,
    Report { since: Timestamp },
    One(&'a Key),
}

pub(crate) struct Run<'a> {
    shared: &'a Shared,
    project: &'a ProjectKey,
    contact: &'a Contact,
    held: &'a [(Held, Item)],
    mirror: &'a mut dyn Mirror,
    memory: Memory,
}

/// What the first requests found.
struct Findings<'a> {
    directory: &'a Directory,
    background: Background,
    sweep: Sweep,
    /// Only a sweep of every issue has them.
    relations: Option<&'a Listing<wire::Relation>>,
    /// The workspace's, where an issue's own list would lack them.
    relations_apart: &'a [wire::Relation],
    unlisted: Unlisted,
}

impl Shared {
    pub fn new(client: Client, scope: Scope) -> Self {
        Self {
            client,
            scope,
            directory: OnceLock::new(),
            relations: OnceLock::new(),
        }
    }

    pub fn directory(&self) -> Result<&Directory, Failure> {
        once(&self.directory, || Directory::read(&self.client))
    }

    fn relations(&self) -> Result<&Listing<wire::Relation>, Failure> {
        once(&self.relations, || sweep::relations(&self.client))
    }
}

impl<'a> Run<'a> {
    pub fn make(
        shared: &Shared,
        project: &ProjectKey,
        aim: Aim,
        mirror: &mut dyn Mirror,
    ) -> Result<()> {
        let (contact, held) = thread::scope(|threads| {
            let contact = threads.spawn(|| Contact::make(&shared.client, &shared.scope, project));
            let held = mirror.current(Timestamp::UNIX_EPOCH);
            (join(contact), held)
        });
        let contact = contact?;
        let held = held?;
        let team = &contact.team.id;
        let memory = mirror.notes()?.read::<Memory>();
        let mut memory = memory
            .filter(|memory| memory.team == *team)
            .unwrap_or_default();
        memory.team.clone_from(team);
        let run = Run {
            shared,
            project,
            contact: &contact,
            held: &held,
            mirror,
            memory,
        };
        run.finish(aim)
    }

    fn finish(mut self, aim: Aim) -> Result<()> {
        let findings = self.look(aim)?;
        let converter = self.converter(&findings)?;
        if let Some(children) = &findings.background.children_elsewhere {
            let children = children.iter().filter_map(|child| converter.glimpse(child));
            self.memory.children_elsewhere = children.collect();
        }
        let children = self.memory.children_elsewhere.clone();
        let held = HashMap::from_iter(self.held.iter().map(|it| (it.0.source_id.as_str(), it)));
        let lacking = self.shared.client.lacking();
        let mut comparison = Comparison::of(
            &converter,
            &findings.sweep,
            findings.relations,
            &held,
            &lacking,
        );
        let mut wanted = std::mem::take(&mut comparison.wanted);
        let family = self.family(&comparison, &children);

        if let Aim::One(key) = aim {
            let held_one = self.held.iter().find(|(held, _)| held.key == *key);
            let wanted = Vec::from_iter(held_one.map(|(held, _)| held.source_id.clone()));
            let faulty = self.read(&converter, &family, &held, &wanted)?.pop();
            return faulty.map_or(Ok(()), |faulty| Err(unreadable(key, &faulty)));
        }

        let commented = self.memory.with_other_comments(&findings.sweep.comments);
        wanted.extend(
            commented
                .into_iter()
                .filter(|id| held.contains_key(id.as_str())),
        );
        wanted.extend(self.memory.unread.iter().cloned());
        // An item's type depends on its parent and its children.
        for (held, item) in self.held {
            let item_now = comparison.outlines.get(&held.source_id).unwrap_or(item);
            if family.type_of(item_now) != item.item_type {
                wanted.insert(held.source_id.clone());
            }
        }
        if self.memory.since.is_none() {
            // If this sync is interrupted, the next must see the comments that are made meanwhile.
            self.memory
                .advance(&findings.sweep.stamps, self.mirror.now());
            wanted.extend(self.held.iter().map(|(held, _)| held.source_id.clone()));
        }
        for trashed in &comparison.trashed {
            wanted.remove(&trashed.source_id);
        }

        self.put_survey(&converter)?;
        self.mirror.put_batch(Batch {
            gone: comparison.trashed.clone(),
            notes: Some(Notes::of(&self.memory)),
            ..Batch::default()
        })?;
        let wanted = Vec::from_iter(wanted);
        let faulty = self.read(&converter, &family, &held, &wanted)?;
        let unread = self.unread(&converter, faulty, wanted.len())?;
        self.memory
            .advance(&findings.sweep.stamps, self.mirror.now());
        self.memory.turn += usize::from(findings.relations.is_some());
        self.put_ending(unread, &children)
    }

    /// Asks at once for all that shows what has changed.
    fn look(&mut self, aim: Aim) -> Result<Findings<'a>> {
        let shared = self.shared;
        let team = &self.contact.team;
        let sprints = self.mirror.sprints()?;
        let sweeper = Sweeper {
            client: &shared.client,
            team: &team.id,
            memory: &self.memory,
        };
        let is_trusted = self.memory.trial.is_passed() && !matches!(aim, Aim::Whole);
        let mut trial = self.memory.trial;
        let mut findings = thread::scope(|threads| -> Result<Findings<'a>> {
            let new_trial =
                (!is_trusted).then(|| threads.spawn(move || Trial::make(&shared.client, &team.id)));
            let directory = threads.spawn(move || shared.directory());
            let background = threads.spawn(move || Background::read(&shared.client, team));
            let part = match (aim, self.memory.since) {
                (Aim::One(_), _) => Some(Sweep::default()),
                (Aim::Report { since }, Some(read_until)) => {
                    let watched = watch::for_report(self.held, &sprints, since);
                    // If all have vanished, only a whole list can tell whether to believe it.
                    Some(sweeper.recent(read_until, &watched)?).filter(|sweep| !sweep.is_empty())
                }
                _ => None,
            };
            let (sweep, relations) = match part {
                Some(sweep) => (sweep, None),
                None => {
                    let (sweep, relations) = self.sweep_whole(&sweeper)?;
                    (sweep, Some(relations))
                }
            };
            trial = new_trial.map_or(Ok(trial), join)?;
            Ok(Findings {
                directory: join(directory)?,
                background: join(background)?,
                sweep,
                relations,
                relations_apart: &[],
                unlisted: self.memory.unlisted.clone(),
            })
        })?;
        if trial.relations == OwnList::Empty {
            findings.relations_apart = &shared.relations()?.entries;
        }
        let glances = findings.sweep.glances.values();
        findings
            .unlisted
            .update(&shared.client, findings.directory, glances)?;
        self.memory.unlisted = findings.unlisted.clone();
        self.memory.trial = trial;
        Ok(findings)
    }

    fn sweep_whole(&self, sweeper: &Sweeper) -> Result<(Sweep, &'a Listing<wire::Relation>)> {
        let shared = self.shared;
        let (sweep, relations) = thread::scope(|threads| {
            let relations = threads.spawn(move || shared.relations());
            let sweep = sweeper.whole(self.held.iter().map(|(held, _)| &held.source_id));
            (sweep, join(relations))
        });
        let mut sweep = sweep?;
        let relations = relations?;
        if sweep.is_empty() && !self.held.is_empty() {
            return Err(self.suddenly_no("issues"));
        }
        if !relations.is_whole {
            sweeper.watch(&mut sweep, &watch::in_turn(self.held, self.memory.turn))?;
        }
        Ok((sweep, relations))
    }

    fn suddenly_no(&self, things: &str) -> Error {
        let message = format!(
            "Linear suddenly lists no {things} in {}, so {} is left as it was",
            self.contact.team.key, self.project
        );
        Error::failed(Code::SourceEmpty, message).hint("Check that the key may still read the team")
    }

    fn converter<'f>(&mut self, findings: &'f Findings) -> Result<Converter<'f>>
    where
        'a: 'f,
    {
        let shared = self.shared;
        let carried_over = self.carried_over(&findings.background.cycles)?;
        let glances = || {
            findings
                .sweep
                .glances
                .values()
                .filter(|it| !it.is_trashed())
        };
        let is_listed = |id: &str| findings.background.cycles.iter().any(|it| it.id == id);
        let open = glances().filter(|it| it.state.state().category.is_open());
        let mut their_cycles = open.filter_map(|it| it.cycle.as_ref());
        if self.contact.team.cycles_enabled && their_cycles.any(|it| !is_listed(&it.id)) {
            shared.client.note_lack(Optional::Cycles);
        }
        let lacks_releases = shared.client.lacking().contains(&Optional::Releases);
        if findings.relations.is_some() && findings.sweep.faulty.is_empty() && !lacks_releases {
            self.memory.projects.clear();
        }
        let projects = glances().filter_map(|it| Some(it.project.as_ref()?.id.clone()));
        self.memory.projects.extend(projects);

        let holders = glances().flat_map(|it| it.assignee.iter().chain(&it.delegate));
        let held = self
            .held
            .iter()
            .map(|(held, _)| (held.source_id.clone(), held.key.clone()));
        let listed = glances().filter_map(|it| {
            Some((
                it.id.clone(),
                shared.scope.key(self.project, &it.identifier)?,
            ))
        });
        let Findings {
            directory,
            unlisted,
            ..
        } = findings;
        let labels = directory.labels.iter().map(|it| (&*it.id, &*it.name));
        let unlisted_labels = unlisted.labels.iter().map(|(id, name)| (&**id, &**name));
        let projects = Vec::from_iter(directory.projects.iter().chain(unlisted.projects.values()));
        let mut relations_apart: HashMap<&str, Vec<&wire::Relation>> = HashMap::new();
        for relation in findings.relations_apart {
            if let Some(issue) = &relation.issue {
                relations_apart
                    .entry(&issue.identifier)
                    .or_default()
                    .push(relation);
            }
        }
        Ok(Converter {
            project: self.project,
            scope: &shared.scope,
            contact: self.contact,
            people: People::new(
                holders.chain(&findings.directory.users),
                &shared.scope.people,
            ),
            cycles: Cycles::new(
                &findings.background.cycles,
                &carried_over,
                self.mirror.now(),
            ),
            releases: Releases::new(&projects, &directory.milestones, &self.memory.projects),
            labels: unlisted_labels.chain(labels).collect(),
            relations_apart,
            keys: held.chain(listed).collect(),
        })
    }

    /// A completed cycle is asked once.
    fn carried_over(&mut self, cycles: &[wire::Cycle]) -> Result<CarriedOver> {
        let client = &self.shared.client;
        let now = self.mirror.now();
        let known = &mut self.memory.carried_over;
        let new = Vec::from_iter(
            cycles
                .iter()
                .filter(|it| it.closed(now).is_some() && !known.contains_key(&it.id)),
        );
        let lists = parallel::map(AT_ONCE, &new, |cycle| {
            let issues = client.all::<wire::Id>(CARRIED_OVER, json!({ "cycle": cycle.id }));
            client.unless_denied(Optional::CarriedOver, issues)
        })?;
        let mut all = known.clone();
        for (cycle, issues) in new.into_iter().zip(lists) {
            let Some(issues) = issues else { continue };
            let issues = BTreeSet::from_iter(issues.iter().map(|issue| number_for(&issue.id)));
            if cycle.completed_at.is_some() {
                known.insert(cycle.id.clone(), issues.clone());
            }
            all.insert(cycle.id.clone(), issues);
        }
        Ok(all)
    }

    fn family<'f>(&self, comparison: &'f Comparison, children: &'f [Glimpse]) -> Family<'f>
    where
        'a: 'f,
    {
        let is_unseen = |held: &Held| {
            !comparison.outlines.contains_key(&held.source_id) && !comparison.trashed.contains(held)
        };
        let unseen = self
            .held
            .iter()
            .filter(|(held, _)| is_unseen(held))
            .map(|(_, item)| item);
        let team = &self.contact.team;
        Family::new(
            unseen.chain(comparison.outlines.values()),
            children.iter().filter_map(|child| child.parent.as_ref()),
            team.cycles_enabled || team.estimates(),
        )
    }

    fn put_survey(&mut self, converter: &Converter) -> Result<()> {
        let Contact { team, site, .. } = self.contact;
        let sprints = team.cycles_enabled.then(|| converter.cycles.sprints());
        // Only a cycle that has not begun can be removed.
        let has_begun = |sprint: &Sprint| sprint.state != SprintState::Future;
        if sprints.as_ref().is_some_and(Vec::is_empty)
            && self.mirror.sprints()?.iter().any(has_begun)
        {
            return Err(self.suddenly_no("cycles"));
        }
        let mut releases = converter.releases.listed.clone();
        if self.shared.client.lacking().contains(&Optional::Releases) {
            let is_listed = |name: &str| converter.releases.listed.iter().any(|it| it.name == name);
            releases.extend(
                self.memory
                    .releases
                    .iter()
                    .filter(|it| !is_listed(&it.name))
                    .cloned(),
            );
        }
        self.memory.releases.clone_from(&releases);
        self.mirror.put_survey(Survey {
            identity: team.id.clone(),
            site: site.clone(),
            issue_address: format!("{site}/issue/{}-", team.key),
            time_zone: team.timezone.clone(),
            states: team
                .usable_states()
                .iter()
                .map(|it| it.named.state())
                .collect(),
            sprints,
            releases,
            board: None,
        })
    }

    /// Stores the issues with these ids as they are now, or as gone. Returns those that Linear would not give.
    fn read(
        &mut self,
        converter: &Converter,
        family: &Family,
        held: &HashMap<&str, &(Held, Item)>,
        ids: &[String],
    ) -> Result<Vec<Faulty>> {
        let client = &self.shared.client;
        let mut faulty = Vec::new();
        let mut done = 0;
        let mut batches = 0;
        if ids.is_empty() {
            return Ok(faulty);
        }
        let team = &self.contact.team.id;
        let mut comments = self.memory.trial.comments_apart(client, team)?;
        let outcome = fetch(client, team, ids, |mut fetched: Fetched| {
            let mut batch = Batch::default();
            let lacking = client.lacking();
            for issue in &mut fetched.issues {
                if issue.comments.entries.is_empty() {
                    issue.comments.entries = comments.remove(&issue.glance.id).unwrap_or_default();
                }
                let Some(mut full_item) = converter.full_item(issue) else {
                    continue;
                };
                let item = &mut full_item.history.item;
                if let Some((_, held)) = held.get(issue.glance.id.as_str()) {
                    keep_what_is_lacking(item, held, &lacking);
                }
                item.item_type = family.type_of(item);
                self.memory
                    .note_comments(&issue.glance.id, &issue.comments.entries);
                batch.issues.push(full_item);
            }
            let gone = fetched.absent.iter().filter_map(|id| held.get(id.as_str()));
            batch.gone = gone.map(|(held, _)| held.clone()).collect();
            batches += 1;
            batch.notes = (batches % BATCHES_BETWEEN_NOTES == 0).then(|| Notes::of(&self.memory));
            done += fetched.issues.len() + fetched.absent.len() + fetched.faulty.len();
            faulty.extend(fetched.faulty);
            self.mirror.put_batch(batch)?;
            self.mirror.tell_progress(done, ids.len());
            Ok(())
        });
        if outcome.is_err() && batches > 0 {
            self.mirror.put_batch(Batch {
                notes: Some(Notes::of(&self.memory)),
                ..Batch::default()
            })?;
        }
        outcome.map(|()| faulty)
    }

    /// Fails if the fault is Linear's, or if nothing at all could be read.
    fn unread(
        &mut self,
        converter: &Converter,
        faulty: Vec<Faulty>,
        asked_for: usize,
    ) -> Result<Vec<Unread>> {
        if let Some(first) = faulty.first() {
            Contact::make(&self.shared.client, &self.shared.scope, self.project)?;
            if self.held.is_empty() && faulty.len() == asked_for {
                return Err(unreadable(
                    format_args!("Every issue of {}", self.project),
                    first,
                ));
            }
        }
        self.memory.unread = faulty.iter().map(|it| it.id.clone()).collect();
        let mut unread = Vec::new();
        for Faulty {
            id,
            identifier,
            why,
        } in faulty
        {
            let key = identifier.and_then(|it| converter.key(&it));
            let key = key.or_else(|| converter.keys.get(&id).cloned());
            let key = key.ok_or_else(|| Failure::Erred(why.clone()))?;
            unread.push(Unread { key, why });
        }
        unread.sort_by(|a, b| a.key.cmp(&b.key));
        Ok(unread)
    }

    fn put_ending(&mut self, unread: Vec<Unread>, children: &[Glimpse]) -> Result<()> {
        let lacking = self.shared.client.lacking().into_iter();
        let is_unread =
            |child: &&Glimpse| !self.shared.scope.teams.contains_key(&child.key.project());
        let children_elsewhere = children.iter().filter(is_unread).cloned().collect();
        self.mirror.put_ending(Ending {
            unread,
            children_elsewhere,
            shortfalls: lacking
                .map(|it| it.shortfall(self.project.as_str()))
                .collect(),
            notes: Some(Notes::of(&self.memory)),
        })
    }
}

fn unreadable(what: impl std::fmt::Display, faulty: &Faulty) -> Error {
    Error::failed(
        Code::SourceRefused,
        format!("{what} could not be read. {}", faulty.why),
    )
    .hint("Check the workspace's plan and the key's rights, or try again later")
}

/// A failure is not kept.
fn once<T>(cell: &OnceLock<T>, read: impl FnOnce() -> Result<T, Failure>) -> Result<&T, Failure> {
    match cell.get() {
        Some(known) => Ok(known),
        None => read().map(|found| cell.get_or_init(|| found)),
    }
}
