//! Which items each answer needs, and how much of their history. A test holds that reading everything changes no answer.

use std::collections::{BTreeSet, HashMap, HashSet};

use jiff::{SignedDuration, Timestamp};
use scrumline_core::insight::{Marks, could_be_pressing, sprints_to_learn_from, window_start};
use scrumline_core::team::Team;
use scrumline_core::{
    Category, History, Item, Key, Level, Neighbour, Relation, Result, ShortHistory, SprintId,
    SprintState, WorkingTime,
};
use scrumline_store::gather::{Depth, Part};

use super::context::Context;
use super::load::{Loader, related_keys};

/// Epics inside Epics are followed this deep.
const DEEPEST_EPIC: usize = 10;

impl Loader<'_> {
    /// All that risks and flow figures look at: open work, recently finished work and the latest sprints.
    pub fn present(self) -> Result<Self> {
        let at = self.at;
        self.backlog()?
            .sprints_since(at)?
            .eventful()?
            .under_quiet_epics()?
            .notable_backlog()?
            .waiting_outsiders()?
            .blockers(at)
    }

    /// The short histories of all open work, and of what was finished in the flow window.
    pub fn backlog(mut self) -> Result<Self> {
        let from =
            window_start(self.context.norms.calendar, self.at) - SignedDuration::from_millis(1);
        self.read_short_histories(&[Part::Open, Part::FinishedAfter(from)])?;
        Ok(self)
    }

    /// The short histories in the sprints that ran at any time from `from` on, and in those that their forecasts learn from.
    pub fn sprints_since(mut self, from: Timestamp) -> Result<Self> {
        let ran = self.sprints.iter().filter(|sprint| {
            sprint.state == SprintState::Active || sprint.finished().is_some_and(|end| end > from)
        });
        let sprints = ran.chain(sprints_to_learn_from(&self.sprints, from));
        let ids: Vec<SprintId> = sprints.map(|sprint| sprint.id).collect();
        self.read_short_histories(&[Part::EverInSprints(&ids)])?;
        Ok(self)
    }

    /// The histories of all that a sprint ever held.
    pub fn sprint(mut self, sprint: SprintId) -> Result<Self> {
        self.read(&[Part::EverInSprints(&[sprint])], Depth::Full)?;
        let at = self.at;
        self.blockers(at)
    }

    /// The parents of the items that have been read, in whichever team or project.
    pub fn parents(mut self) -> Result<Self> {
        let parents = self
            .histories
            .iter()
            .filter_map(|history| history.item.parent.clone());
        let parents = Vec::from_iter(BTreeSet::from_iter(parents));
        self.read(&[Part::Keys(&parents)], Depth::BackTo(self.at))?;
        Ok(self)
    }

    /// All that could be different from how it was at `since`.
    pub fn changed_since(mut self, since: Timestamp) -> Result<Self> {
        self = self.sprints_since(since)?;
        let turned = self.short_history_keys(|short_history| short_history.has_turned_since(since));
        let parts = [
            Part::UpdatedAfter(since),
            Part::FinishedAfter(since),
            Part::InProgress,
            Part::Keys(&turned),
        ];
        self.read(&parts, Depth::Full)?;
        self.blockers(since)
    }

    /// These items and, for Epics among them, all that they group, in whichever team or project.
    /// The pace of each team that has some of it left is read too.
    pub fn with_descendants(mut self, keys: &[Key]) -> Result<Self> {
        let depth = Depth::BackTo(self.at);
        self.read(&[Part::Keys(keys)], depth)?;
        let scope = self.descend(keys, depth, |item| item.item_type.level == Level::Epic)?;
        self.doubt_unchecked(&scope)?;
        for key in &scope {
            if let Some(outsider) = self.outsiders.get_mut(key) {
                outsider.is_in_scope = true;
                self.context.drawn_on.borrow_mut().insert(key.project());
            }
        }
        let open = self.any_keys(|item| {
            item.category().is_open()
                && scope.contains(&item.key)
                && self.outsiders.contains_key(&item.key)
        });
        self.read_outsiders(&[Part::SubtasksOf(&open)])?;
        let names = open
            .iter()
            .filter_map(|key| self.outsiders[key].team.clone());
        let names = BTreeSet::from_iter(names);
        let teams = &self.context.directory.teams;
        self.beside(teams.iter().filter(|team| names.contains(&team.name)))
    }

    /// The backlog and pace of other teams, for an answer that waits for all of them.
    pub fn beside<'t>(mut self, teams: impl IntoIterator<Item = &'t Team>) -> Result<Self> {
        for team in teams {
            let is_known = |neighbour: &Neighbour| neighbour.team.name == team.name;
            if team.name == self.context.team.name || self.neighbours.iter().any(is_known) {
                continue;
            }
            let context = Context::new(self.context.directory, team, self.at);
            let record = Loader::new(self.tx, &context)?.backlog()?.snapshot()?;
            self.context.note(&record.unseen);
            self.neighbours.push(Neighbour {
                team: team.clone(),
                record,
            });
        }
        Ok(self)
    }

    /// Whatever of the neighbours' open work could be an emergency.
    pub fn pressing_beside(mut self) -> Result<Self> {
        let theirs = self.neighbours.iter();
        let theirs = theirs.flat_map(|neighbour| neighbour.record.short_histories());
        let pressing =
            theirs.filter(|it| it.position().category.is_open() && could_be_pressing(it));
        let keys = Vec::from_iter(pressing.map(|short_history| short_history.key.clone()));
        self.read_outsiders(&[Part::Keys(&keys)])?;
        Ok(self)
    }

    /// Reads the children of `roots`, and theirs in turn where `goes_on`. Gives all of their keys, with the roots.
    fn descend(
        &mut self,
        roots: &[Key],
        depth: Depth,
        goes_on: impl Fn(&Item) -> bool,
    ) -> Result<HashSet<Key>> {
        let mut found = HashSet::from_iter(roots.iter().cloned());
        let mut parents = roots.to_vec();
        for _ in 0..DEEPEST_EPIC {
            if parents.is_empty() {
                break;
            }
            self.read(&[Part::ChildrenOf(&parents)], depth)?;
            self.glimpse_children(&parents)?;
            let above: HashSet<Key> = parents.drain(..).collect();
            for History { item, .. } in &self.histories {
                let is_child = item.parent.as_ref().is_some_and(|it| above.contains(it));
                if is_child && found.insert(item.key.clone()) && goes_on(item) {
                    parents.push(item.key.clone());
                }
            }
        }
        Ok(found)
    }

    /// Open work that has moved or been marked as blocked, and work that could have been blocked in the flow window.
    fn eventful(mut self) -> Result<Self> {
        let marks = Marks::new(self.context.norms.rules);
        let from = window_start(self.context.norms.calendar, self.at);
        let eventful = self.short_history_keys(|short_history| {
            let milestones = short_history.milestones();
            match milestones.finished {
                None => {
                    milestones.started.is_some()
                        || short_history.stays().count() > 1
                        || marks.was_ever_marked(short_history)
                }
                Some(finished) => {
                    finished >= from
                        && (short_history.ever.link || marks.was_ever_marked(short_history))
                }
            }
        });
        self.read(&[Part::Keys(&eventful)], Depth::Full)?;
        // Work on a sub-task is activity on its parent.
        let started = self.keys(|item| item.category() == Category::InProgress);
        self.read(&[Part::SubtasksOf(&started)], Depth::Full)?;
        Ok(self)
    }

    /// An Epic's work happens below it. Where what has been read shows none lately, all of that is read.
    pub(super) fn under_quiet_epics(mut self) -> Result<Self> {
        let epics = self.keys(|item| {
            item.item_type.level == Level::Epic && item.category() == Category::InProgress
        });
        let mut latest: HashMap<Key, Timestamp> =
            epics.into_iter().map(|key| (key, Timestamp::MIN)).collect();
        for history in &self.histories {
            for key in [&history.item.key].into_iter().chain(&history.item.parent) {
                if let Some(time) = latest.get_mut(key) {
                    *time = history.last_activity().max(*time);
                }
            }
        }
        let norms = self.context.norms;
        let rules = norms.rules;
        let hours = rules.quiet_hours.min(rules.stale_hours);
        let patience = WorkingTime::from_hours(hours.min(rules.critical_hours));
        latest.retain(|_, time| norms.calendar.working_time(*time, self.context.at) >= patience);

        // At a past time, an Epic may have had children that have since been moved to another.
        let children = self.short_history_keys(|short_history| {
            let parent = short_history.position().parent;
            parent.is_some_and(|parent| latest.contains_key(parent))
        });
        self.read(&[Part::Keys(&children)], Depth::Full)?;
        let quiet = Vec::from_iter(latest.into_keys());
        self.descend(&quiet, Depth::Full, |item| item.part_of().is_none())?;
        Ok(self)
    }

    /// Of the work that has never left its first state, whatever could be a risk or be held up by one.
    fn notable_backlog(mut self) -> Result<Self> {
        let finished_parents = self.finished_parents()?;
        self.read_short_histories(&[Part::ChildrenOf(&finished_parents)])?;
        self.read_outsiders(&[Part::ChildrenOf(&finished_parents)])?;
        self.glimpse_children(&finished_parents)?;
        self.doubt_unchecked(&finished_parents.iter().cloned().collect())?;
        let running = Vec::from_iter(
            self.sprints
                .iter()
                .filter(|sprint| sprint.state == SprintState::Active),
        );
        let notable = self.short_history_keys(|short_history| {
            short_history.position().category.is_open()
                && (short_history.ever.link
                    || could_be_pressing(short_history)
                    || running
                        .iter()
                        .any(|sprint| short_history.was_in(sprint.id, self.at)))
        });
        self.read(
            &[Part::Keys(&notable), Part::Keys(&finished_parents)],
            Depth::BackTo(self.at),
        )?;
        Ok(self)
    }

    /// The open items that have children, and none open in this team.
    fn finished_parents(&self) -> Result<Vec<Key>> {
        let open = self
            .short_histories
            .iter()
            .map(|short_history| (short_history, short_history.position()))
            .filter(|it| it.1.category.is_open());
        let mut parents = HashSet::<Key>::from_iter(self.work.parents(self.tx)?);
        open.clone()
            .filter_map(|(_, position)| position.parent)
            .for_each(|parent| _ = parents.remove(parent));
        Ok(open
            .map(|(short_history, _)| &short_history.key)
            .filter(|key| parents.contains(key))
            .cloned()
            .collect())
    }

    /// Other teams' items that could be waiting on this team's open work.
    fn waiting_outsiders(mut self) -> Result<Self> {
        // What the far end of any other kind of link is called, we cannot tell.
        let kinds = &self.context.norms.rules.links;
        let has_other_kinds = kinds.iter().any(|kind| *kind != Relation::BlockedBy);
        let items = self.histories.iter().map(|history| &history.item);
        let open =
            items.filter(|it| it.category().is_open() && !self.outsiders.contains_key(&it.key));
        let keys: Vec<Key> = open
            .flat_map(|item| &item.links)
            .filter(|link| link.relation == Relation::Blocks || has_other_kinds)
            .map(|link| link.key.clone())
            .collect();
        self.read_outsiders(&[Part::Keys(&keys)])?;
        Ok(self)
    }

    /// The items that those read so far are, or were, blocked by, as they have been since `earliest`.
    fn blockers(mut self, earliest: Timestamp) -> Result<Self> {
        let held: HashSet<&Key> = self
            .histories
            .iter()
            .map(|history| &history.item.key)
            .collect();
        let mut of_started = Vec::new();
        let mut of_others = Vec::new();
        for history in &self.histories {
            // When a blocker was finished matters only to work that had begun.
            let keys = if history.milestones().started.is_some() {
                &mut of_started
            } else {
                &mut of_others
            };
            let related = related_keys(history, self.context.norms.rules);
            keys.extend(related.filter(|key| !held.contains(key)).cloned());
        }
        self.read(&[Part::Keys(&of_started)], Depth::Full)?;
        self.read(&[Part::Keys(&of_others)], Depth::BackTo(earliest))?;
        Ok(self)
    }

    fn short_history_keys(&self, keep: impl Fn(&ShortHistory) -> bool) -> Vec<Key> {
        self.short_histories
            .iter()
            .filter(|short_history| keep(short_history))
            .map(|short_history| short_history.key.clone())
            .collect()
    }
}
