//! Which items each answer needs, and how much of their history. A test holds that reading everything changes no answer.

use std::collections::{HashMap, HashSet};

use jiff::{SignedDuration, Timestamp};
use scrumline_core::insight::{Marks, sprints_to_learn_from, window_start};
use scrumline_core::{Category, History, Item, Key, Level, Result, Snapshot, Sprint, SprintId, SprintState};
use scrumline_store::gather::{self, Depth, Gathering, Part};
use scrumline_store::items::{self, Selection};
use scrumline_store::{Reader, sprints};

use super::Context;
use crate::record;

/// Epics inside Epics are followed this deep.
const DEEPEST_EPIC: usize = 10;

/// Builds a snapshot in steps. Steps that need more of an item's history come first.
pub(crate) struct Loader<'a> {
    pub tx: &'a Reader,
    pub sprints: Vec<Sprint>,
    context: &'a Context<'a>,
    at: Timestamp,
    /// How far back whole items will be rewound.
    earliest: Timestamp,
    gathering: Gathering<'a>,
    /// Rewound to `at`.
    histories: Vec<History>,
}

impl<'a> Loader<'a> {
    pub(super) fn new(tx: &'a Reader, context: &'a Context) -> Result<Self> {
        let key = &context.project.key;
        let (sprints, gathering) = (sprints::all(tx, key)?, Gathering::new(tx, key));
        Ok(Self { tx, sprints, context, at: context.at, earliest: context.at, gathering, histories: Vec::new() })
    }

    /// To be called before any step.
    pub fn rewind_to(&mut self, at: Timestamp) {
        (self.at, self.earliest) = (at, at);
        self.sprints = self.sprints.drain(..).map(|sprint| sprint.rewound(at)).collect();
    }

    /// All that risks and flow figures look at: open work, recently finished work and the latest sprints.
    pub fn present(mut self) -> Result<Self> {
        let at = self.at;
        self.read(&[Part::OpenAndStirred(at), Part::FinishedAfter(at)], Depth::Full)?;
        // Work on a sub-task is activity on its parent.
        let started = self.keys(|item| item.category() == Category::InProgress && item.item_type.level != Level::Epic);
        self.read(&[Part::ChildrenOf(&started)], Depth::Full)?;
        self.sprints_since(at)?.rest_of_backlog()?.finished_parents()?.blockers()
    }

    /// What was finished in the flow window, and all open work. Comes after the sprints.
    pub fn backlog(mut self) -> Result<Self> {
        self.read(&[Part::OpenAndStirred(self.at)], Depth::Outline(self.earliest))?;
        self.rest_of_backlog()
    }

    fn rest_of_backlog(mut self) -> Result<Self> {
        let from = window_start(self.context.team.calendar, self.at) - SignedDuration::from_millis(1);
        self.read(&[Part::FinishedAfter(from)], Depth::Outline(self.earliest))?;
        // The rest has never left its first state, so its history says only since when it is marked as blocked.
        let marks = Marks::new(self.context.team.rules);
        let resting = self.gathering.read(&[Part::Open], Depth::Bare)?.into_iter();
        let (marked, unmarked): (Vec<_>, Vec<_>) = resting.partition(|history| marks.is_marked(&history.item));
        let marked: Vec<Key> = marked.into_iter().map(|history| history.item.key).collect();
        self.keep(items::histories(self.tx, Selection::Keys(&marked))?);
        self.keep(unmarked);
        Ok(self)
    }

    /// The sprints that ran at any time from `from` on, and those that their forecasts learn from.
    pub fn sprints_since(mut self, from: Timestamp) -> Result<Self> {
        let ran = |it: &&Sprint| it.state == SprintState::Active || it.finished().is_some_and(|end| end > from);
        let sprints = self.sprints.iter().filter(ran).chain(sprints_to_learn_from(&self.sprints, from));
        let ids: Vec<SprintId> = sprints.map(|sprint| sprint.id).collect();
        self.read(&[Part::EverInSprints(&ids)], Depth::Outline(self.earliest))?;
        Ok(self)
    }

    /// All that could be different from how it was at `since`.
    pub fn changed_since(mut self, since: Timestamp) -> Result<Self> {
        self.earliest = since;
        self.read(
            &[Part::UpdatedAfter(since), Part::FinishedAfter(since), Part::OpenAndStirred(since)],
            Depth::Outline(self.earliest),
        )?;
        self.sprints_since(since)?.blockers()
    }

    /// These items and, for Epics among them, all that they group.
    pub fn with_descendants(mut self, keys: &[Key]) -> Result<Self> {
        self.read(&[Part::Keys(keys)], Depth::Outline(self.earliest))?;
        let mut epics = keys.to_vec();
        for _ in 0..DEEPEST_EPIC {
            self.read(&[Part::ChildrenOf(&epics)], Depth::Outline(self.earliest))?;
            let parents: HashSet<&Key> = epics.iter().collect();
            let is_inside = |item: &Item| item.parent.as_ref().is_some_and(|parent| parents.contains(parent));
            epics = self.keys(|item| item.item_type.level == Level::Epic && is_inside(item));
            if epics.is_empty() {
                break;
            }
        }
        Ok(self)
    }

    /// The items that those read so far are, or were, blocked by.
    pub fn blockers(mut self) -> Result<Self> {
        let (rules, project) = (self.context.team.rules, &self.context.project.key);
        let moved = self.histories.iter().filter(|history| !history.events.is_empty());
        let related: HashSet<&Key> = moved.flat_map(|history| record::related_keys(history, rules)).collect();
        let keys: Vec<Key> = related.into_iter().filter(|key| key.is_in(project)).cloned().collect();
        self.read(&[Part::Keys(&keys)], Depth::Outline(self.earliest))?;
        Ok(self)
    }

    pub fn keys(&self, keep: impl Fn(&Item) -> bool) -> Vec<Key> {
        self.histories.iter().map(|history| &history.item).filter(|it| keep(it)).map(|item| item.key.clone()).collect()
    }

    pub fn snapshot(mut self) -> Result<Snapshot> {
        record::fill_in_other_projects(
            self.tx,
            &self.context.project.key,
            self.context.team.rules,
            &mut self.histories,
        )?;
        Ok(Snapshot::new(self.at, self.sprints, self.histories))
    }

    /// The children of open items that have no open child.
    fn finished_parents(mut self) -> Result<Self> {
        let open = || self.histories.iter().map(|history| &history.item).filter(|item| item.category().is_open());
        let parents = gather::parents(self.tx)?;
        let mut is_awaiting: HashMap<&Key, bool> = parents.iter().map(|key| (key, false)).collect();
        is_awaiting.extend(open().filter_map(|item| Some((item.parent.as_ref()?, true))));
        let finished = open().filter(|item| is_awaiting.get(&item.key) == Some(&false));
        let finished: Vec<Key> = finished.map(|item| item.key.clone()).collect();
        self.read(&[Part::ChildrenOf(&finished)], Depth::Outline(self.earliest))?;
        Ok(self)
    }

    fn read(&mut self, parts: &[Part], depth: Depth) -> Result<()> {
        let histories = self.gathering.read(parts, depth)?;
        self.keep(histories);
        Ok(())
    }

    fn keep(&mut self, histories: Vec<History>) {
        let ours = histories.into_iter().filter(|history| history.item.key.is_in(&self.context.project.key));
        self.histories.extend(ours.filter_map(|history| history.rewound(self.at)));
    }
}
