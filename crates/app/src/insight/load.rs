//! The one way to read a team's record: its own work and sprints as its board counts them, and the work of others
//! that touches it. `steps.rs` says what each answer reads.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use jiff::Timestamp;
use jiff::civil::Date;
use scrumline_core::blocker::BlockerRules;
use scrumline_core::insight::sprints_to_learn_from;
use scrumline_core::team::{Gap, Glimpse, Unseen};
use scrumline_core::{
    Change, History, Item, Key, Neighbour, Outsider, ProjectKey, Result, ShortHistory, Snapshot,
    Sprint, SprintState, Visibility,
};
use scrumline_store::gather::{Depth, Gathering, Part};
use scrumline_store::items::{self, Selection};
use scrumline_store::team_work::TeamWork;
use scrumline_store::{Reader, absences, glimpses, mirror, pull_requests, sprints};

use super::context::Context;
use crate::{forge, sync};

/// A chain of blockers is read this far.
const LONGEST_CHAIN: usize = 50;

/// Builds a snapshot in steps: the short histories of many items, and from those the histories of the few that stand out.
/// Steps that need more of an item's history come first.
pub(crate) struct Loader<'a> {
    pub tx: &'a Reader,
    /// The team's own.
    pub sprints: Vec<Sprint>,
    pub(super) context: &'a Context<'a>,
    /// What is read is rewound to this.
    pub(super) at: Timestamp,
    pub(super) work: Arc<TeamWork>,
    pub(super) unseen: Unseen,
    /// Those of the team's items, and of the outsiders.
    pub(super) histories: Vec<History>,
    pub(super) short_histories: Vec<ShortHistory>,
    pub(super) outsiders: HashMap<Key, Outsider>,
    pub(super) neighbours: Vec<Neighbour>,
    gathering: Gathering<'a>,
    /// Items that were created after `at`.
    to_come: Vec<Item>,
    /// Open children that we may not read.
    unseen_children: BTreeMap<Key, Glimpse>,
    /// Epics that may have more of those.
    unchecked_epics: BTreeSet<Key>,
}

impl<'a> Loader<'a> {
    pub fn new(tx: &'a Reader, context: &'a Context) -> Result<Self> {
        let Context {
            directory, team, ..
        } = context;
        let work = directory.work(tx, team)?;
        let unseen = directory.unseen(tx, team)?;
        context.note(&unseen);
        Ok(Self {
            tx,
            sprints: directory.sprints(tx, team)?,
            context,
            at: context.at,
            gathering: Gathering::new(tx, work.clone()),
            work,
            unseen,
            histories: Vec::new(),
            short_histories: Vec::new(),
            outsiders: HashMap::new(),
            neighbours: Vec::new(),
            to_come: Vec::new(),
            unseen_children: BTreeMap::new(),
            unchecked_epics: BTreeSet::new(),
        })
    }

    /// To be called before any step.
    pub fn rewind_to(&mut self, at: Timestamp) {
        self.at = at;
        self.sprints = self
            .sprints
            .drain(..)
            .map(|sprint| sprint.rewound(at))
            .collect();
    }

    /// Of the team's own items that have been read.
    pub fn keys(&self, keep: impl Fn(&Item) -> bool) -> Vec<Key> {
        self.any_keys(|item| !self.outsiders.contains_key(&item.key) && keep(item))
    }

    /// Of all items that have been read, whoever's they are.
    pub(super) fn any_keys(&self, keep: impl Fn(&Item) -> bool) -> Vec<Key> {
        let items = self.histories.iter().map(|history| &history.item);
        let kept = items.filter(|item| keep(item));
        kept.map(|item| item.key.clone()).collect()
    }

    pub fn snapshot(mut self) -> Result<Snapshot> {
        self.follow_links()?;
        self.prefer_held_states();
        self.add_states_out_of_view()?;
        let Context {
            directory, team, ..
        } = self.context;
        let children = self.unseen_children.into_values().collect();
        self.unseen
            .extend(directory.gaps_of_children(self.tx, team, children)?);
        self.unseen.extend(Gap::of_unchecked(self.unchecked_epics));
        let keys = Vec::from_iter(self.histories.iter().map(|history| &history.item.key));
        let requests = pull_requests::of_items(self.tx, &keys)?;
        self.unseen.extend(forge::unread(
            self.tx,
            &self.context.team.projects,
            self.context.at,
        )?);
        let mut unknown_plans = BTreeSet::new();
        let last_closed = sprints_to_learn_from(&self.sprints, self.at)
            .first()
            .map(|it| it.id);
        for (sprints, gap) in directory.unknown_plans(self.tx, team)? {
            // Once a later sprint has been seen whole, the figures that are missing say enough.
            self.unseen.extend(
                last_closed
                    .is_some_and(|id| sprints.contains(&id))
                    .then_some(gap),
            );
            unknown_plans.extend(sprints);
        }
        self.context.note(&self.unseen);
        let mut snapshot = Snapshot::new(self.at, self.sprints, self.histories)
            .with_short_histories(self.short_histories)
            .with_outsiders(self.outsiders)
            .with_pull_requests(requests)
            .with_linked(self.to_come);
        let needs_a_name = !team.is_whole_project || !self.neighbours.is_empty();
        snapshot.team = needs_a_name.then(|| team.name.clone());
        snapshot.unseen = self.unseen;
        snapshot.unknown_plans = unknown_plans;
        snapshot.absences = absences::since(self.tx, Date::ZERO)?;
        snapshot.neighbours = self.neighbours;
        Ok(snapshot)
    }

    /// Parts that name items find other teams' too, and those are read in full.
    pub(super) fn read(&mut self, parts: &[Part], depth: Depth) -> Result<()> {
        let found = self.gathering.histories(parts, depth)?;
        for mut history in found.own {
            self.work.counting.recount(&mut history);
            self.keep(history);
        }
        self.keep_outsiders(found.others)
    }

    /// Only what is not the team's own.
    pub(super) fn read_outsiders(&mut self, parts: &[Part]) -> Result<()> {
        let found = self.gathering.others(parts)?;
        self.keep_outsiders(found)
    }

    /// Only what is the team's own.
    pub(super) fn read_short_histories(&mut self, parts: &[Part]) -> Result<()> {
        let Context {
            directory, team, ..
        } = self.context;
        let projects = directory.projects_of(team);
        let mut apart = projects.clone();
        apart.retain(|project| !directory.shares_sprints(team, project));
        let mut found = self.gathering.short_histories(parts)?;
        forget_old_keys(self.tx, &mut found, &projects)?;
        self.short_histories.reserve(found.len());
        // Sprints find work that has since left the board, and that is no longer the team's backlog or flow.
        let finds_former = team.has_standalone_board()
            && parts.iter().any(|it| matches!(it, Part::EverInSprints(_)));
        let keys = found.iter().map(|it| &it.key);
        let members = finds_former
            .then(|| self.work.among(self.tx, keys))
            .transpose()?;
        for mut short_history in found {
            self.work.counting.recount_short(&mut short_history);
            if short_history.gone().is_some() {
                short_history.drop_if_gone();
            } else if members
                .as_ref()
                .is_some_and(|it| !it.contains(&short_history.key))
            {
                short_history.drop_after(&self.sprints);
            }
            if apart.iter().any(|project| short_history.key.is_in(project)) {
                short_history.forget_sprints();
            }
            self.short_histories.extend(short_history.rewound(self.at));
        }
        Ok(())
    }

    /// Looks for open children of these items in projects that we do not read.
    pub(super) fn glimpse_children(&mut self, parents: &[Key]) -> Result<()> {
        let mut found = glimpses::children_of(self.tx, parents)?;
        let keys = Vec::from_iter(found.iter().map(|glimpse| glimpse.key.clone()));
        let held = items::load(self.tx, Selection::Keys(&keys))?;
        let held = HashSet::<&Key>::from_iter(held.iter().map(|item| &item.key));
        found.retain(|glimpse| !held.contains(&glimpse.key));
        found.into_iter().for_each(|it| self.keep_glimpse(it));
        Ok(())
    }

    /// For items that an answer could call finished. Notes those whose children elsewhere the source would not list.
    pub(super) fn doubt_unchecked(&mut self, keys: &HashSet<Key>) -> Result<()> {
        for project in BTreeSet::from_iter(keys.iter().map(Key::project)) {
            let unchecked = sync::unchecked_epics(self.tx, &project)?.into_iter();
            self.unchecked_epics
                .extend(unchecked.filter(|epic| keys.contains(epic)));
        }
        Ok(())
    }

    fn keep_glimpse(&mut self, mut glimpse: Glimpse) {
        self.work.counting.recount_state(&mut glimpse.state);
        if glimpse.parent.is_some() && glimpse.state.category.is_open() {
            self.unseen_children.insert(glimpse.key.clone(), glimpse);
        }
    }

    fn keep(&mut self, mut history: History) {
        let Context {
            directory, team, ..
        } = self.context;
        let key = &history.item.key;
        if !key.is_in(&team.project.key) && !directory.shares_sprints(team, &key.project()) {
            history.item.sprints.clear();
            let events = &mut history.events;
            events.retain(|event| !matches!(event.change, Change::Sprints { .. }));
        }
        if history.item.created > self.at {
            self.to_come.push(history.item);
        } else {
            self.histories.extend(history.rewound(self.at));
        }
    }

    /// Each is counted as its own team counts it.
    fn keep_outsiders(&mut self, found: Vec<History>) -> Result<()> {
        let directory = self.context.directory;
        let keys = Vec::from_iter(found.iter().map(|history| history.item.key.clone()));
        let owners = directory.owners(self.tx, &keys)?;
        let mut running = HashMap::new();
        for project in BTreeSet::from_iter(keys.iter().map(Key::project)) {
            let then = sprints::all(self.tx, &project)?.into_iter();
            let then = then.map(|sprint| sprint.rewound(self.at));
            let active = then.filter(|sprint| sprint.state == SprintState::Active);
            running.insert(project, Vec::from_iter(active.map(|sprint| sprint.id)));
        }
        for mut history in found {
            let project = history.item.key.project();
            if directory.project(&project).is_none() {
                if history.item.visibility != Visibility::Gone {
                    self.keep_glimpse(Glimpse::from(&history.item));
                }
                continue;
            }
            let owner = owners.get(&history.item.key);
            if let Some(team) = owner {
                let work = directory.work(self.tx, team)?;
                work.counting.recount(&mut history);
            }
            let is_in_running_sprint = history
                .item_at(self.at)
                .is_some_and(|item| item.sprints.iter().any(|id| running[&project].contains(id)));
            let outsider = Outsider {
                team: owner.map(|team| team.name.clone()),
                is_of_same_team: owner.is_some_and(|team| team.name == self.context.team.name),
                is_in_running_sprint,
                is_in_scope: false,
            };
            self.outsiders.insert(history.item.key.clone(), outsider);
            self.keep(history);
        }
        Ok(())
    }

    /// Reads all that the items so far are or were blocked by, and what the open ones among those wait on in turn.
    fn follow_links(&mut self) -> Result<()> {
        let mut followed = 0;
        for round in 0..LONGEST_CHAIN {
            let held = HashSet::<&Key>::from_iter(self.histories.iter().map(|it| &it.item.key));
            let lacking: BTreeSet<&Key> = self.histories[followed..]
                .iter()
                .filter(|history| round == 0 || history.item.category().is_open())
                .flat_map(|history| related_keys(history, self.context.norms.rules))
                .filter(|key| !held.contains(key))
                .collect();
            if lacking.is_empty() {
                break;
            }
            let lacking = Vec::from_iter(lacking.into_iter().cloned());
            followed = self.histories.len();
            self.read(&[Part::Keys(&lacking)], Depth::Full)?;
        }
        Ok(())
    }

    /// A blocker in a project that the answer may not show still holds only until it is finished.
    fn add_states_out_of_view(&mut self) -> Result<()> {
        let rules = self.context.norms.rules;
        let items = self.histories.iter().map(|history| &history.item);
        let links = items.flat_map(|item| rules.blocking_links(item));
        let keys = links.filter(|it| it.state.is_none()).map(|it| &it.key);
        let states = self.context.directory.states_out_of_view(self.tx, keys)?;
        let links = self.histories.iter_mut().flat_map(|it| &mut it.item.links);
        for link in links.filter(|it| it.state.is_none()) {
            link.state = states.get(&link.key).cloned();
        }
        Ok(())
    }

    /// A link to another project carries a state, which knows neither columns nor the past. It yields to the item
    /// itself where that is as fresh: in a project that is synced with the team, or in the same state.
    fn prefer_held_states(&mut self) {
        let links = self.histories.iter().flat_map(|it| &it.item.links);
        let stated = links.filter(|link| link.state.is_some());
        let stated = HashSet::<&Key>::from_iter(stated.map(|link| &link.key));
        let items = self.histories.iter().map(|history| &history.item);
        let held: HashMap<Key, String> = items
            .filter(|item| stated.contains(&item.key))
            .map(|item| (item.key.clone(), item.state.name.clone()))
            .collect();
        let projects = &self.context.team.projects;
        for link in self.histories.iter_mut().flat_map(|it| &mut it.item.links) {
            if let Some(name) = held.get(&link.key) {
                let is_synced_with = projects.iter().any(|project| link.key.is_in(project));
                link.state
                    .take_if(|state| is_synced_with || state.name == *name);
            }
        }
    }
}

/// What an item is or was blocked by, and what it is a part of.
pub(super) fn related_keys<'a>(
    history: &'a History,
    rules: &BlockerRules,
) -> impl Iterator<Item = &'a Key> {
    let once_linked = history
        .events
        .iter()
        .filter_map(|event| match &event.change {
            Change::Unlinked { key, .. } => Some(key),
            _ => None,
        });
    rules
        .blocking_links(&history.item)
        .map(|link| &link.key)
        .chain(once_linked)
        .chain(history.item.part_of())
}

/// An issue that got a new key in one of the team's `projects` took its past along, which must count once.
fn forget_old_keys(
    tx: &Reader,
    found: &mut Vec<ShortHistory>,
    projects: &[ProjectKey],
) -> Result<()> {
    let gone = Vec::from_iter(found.iter().filter(|it| it.gone().is_some()));
    let keys = Vec::from_iter(gone.iter().map(|it| it.key.clone()));
    let moves = mirror::new_keys(tx, &keys)?.into_iter();
    let moves = moves.filter(|(_, new)| projects.contains(&new.project()));
    let mut old_keys = HashSet::<Key>::from_iter(moves.map(|(old, _)| old));
    // GitHub gives a transferred issue a new id, and only the time of its creation tells that it is the same.
    if projects.len() > 1 && !gone.is_empty() {
        let present = found.iter().filter(|it| it.gone().is_none());
        let present = HashSet::<_>::from_iter(present.map(|it| (it.created(), it.key.project())));
        let is_transferred = |old: &&ShortHistory| {
            let mut others = projects.iter().filter(|project| !old.key.is_in(project));
            others.any(|project| present.contains(&(old.created(), project.clone())))
        };
        old_keys.extend(
            gone.into_iter()
                .filter(is_transferred)
                .map(|old| old.key.clone()),
        );
    }
    if !old_keys.is_empty() {
        found.retain(|it| !old_keys.contains(&it.key));
    }
    Ok(())
}
