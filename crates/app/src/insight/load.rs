//! Which items each answer needs, and how much of their history. A test holds that reading everything changes no answer.

use std::collections::HashSet;

use jiff::{SignedDuration, Timestamp};
use scrumline_core::insight::{Marks, could_be_pressing, sprints_to_learn_from, window_start};
use scrumline_core::{
    Category, History, Item, Key, Level, Result, ShortHistory, Snapshot, Sprint, SprintId,
    SprintState,
};
use scrumline_store::gather::{self, Depth, Gathering, Part};
use scrumline_store::{Reader, sprints};

use super::context::Context;
use super::snapshot;

/// Epics inside Epics are followed this deep.
const DEEPEST_EPIC: usize = 10;

/// Builds a snapshot in steps: the short histories of many items, and from those the histories of the few that stand out.
/// Steps that need more of an item's history come first.
pub(super) struct Loader<'a> {
    pub tx: &'a Reader,
    pub sprints: Vec<Sprint>,
    context: &'a Context<'a>,
    at: Timestamp,
    gathering: Gathering<'a>,
    /// Both rewound to `at`.
    histories: Vec<History>,
    short_histories: Vec<ShortHistory>,
}

impl<'a> Loader<'a> {
    pub(super) fn new(tx: &'a Reader, context: &'a Context) -> Result<Self> {
        let key = &context.project.key;
        let sprints = sprints::all(tx, key)?;
        let gathering = Gathering::new(tx, key);
        Ok(Self {
            tx,
            sprints,
            context,
            at: context.at,
            gathering,
            histories: Vec::new(),
            short_histories: Vec::new(),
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

    /// All that risks and flow figures look at: open work, recently finished work and the latest sprints.
    pub fn present(self) -> Result<Self> {
        let at = self.at;
        self.backlog()?
            .sprints_since(at)?
            .eventful()?
            .notable_backlog()?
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
        let ran = |it: &&Sprint| {
            it.state == SprintState::Active || it.finished().is_some_and(|end| end > from)
        };
        let sprints = self
            .sprints
            .iter()
            .filter(ran)
            .chain(sprints_to_learn_from(&self.sprints, from));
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

    /// These items and, for Epics among them, all that they group.
    pub fn with_descendants(mut self, keys: &[Key]) -> Result<Self> {
        self.read(&[Part::Keys(keys)], Depth::BackTo(self.at))?;
        let mut epics = keys.to_vec();
        for _ in 0..DEEPEST_EPIC {
            self.read(&[Part::ChildrenOf(&epics)], Depth::BackTo(self.at))?;
            let parents: HashSet<&Key> = epics.iter().collect();
            let is_inside = |item: &Item| {
                item.parent
                    .as_ref()
                    .is_some_and(|parent| parents.contains(parent))
            };
            epics = self.keys(|item| item.item_type.level == Level::Epic && is_inside(item));
            if epics.is_empty() {
                break;
            }
        }
        Ok(self)
    }

    pub fn keys(&self, keep: impl Fn(&Item) -> bool) -> Vec<Key> {
        self.histories
            .iter()
            .map(|history| &history.item)
            .filter(|it| keep(it))
            .map(|item| item.key.clone())
            .collect()
    }

    pub fn snapshot(self) -> Result<Snapshot> {
        let linked = snapshot::linked(self.tx, &self.histories, self.context.norms.rules)?;
        Ok(Snapshot::new(self.at, self.sprints, self.histories)
            .with_short_histories(self.short_histories)
            .with_linked(linked))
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

    /// Of the work that has never left its first state, whatever could be a risk or be held up by one.
    fn notable_backlog(mut self) -> Result<Self> {
        let finished_parents = self.finished_parents()?;
        self.read_short_histories(&[Part::ChildrenOf(&finished_parents)])?;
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

    /// The open items that have children, none of them open.
    fn finished_parents(&self) -> Result<Vec<Key>> {
        let open = self
            .short_histories
            .iter()
            .map(|short_history| (short_history, short_history.position()))
            .filter(|it| it.1.category.is_open());
        let mut parents = HashSet::<Key>::from_iter(gather::parents(self.tx)?);
        open.clone()
            .filter_map(|(_, position)| position.parent)
            .for_each(|parent| _ = parents.remove(parent));
        Ok(open
            .map(|(short_history, _)| &short_history.key)
            .filter(|key| parents.contains(key))
            .cloned()
            .collect())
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
            let related = snapshot::related_keys(history, self.context.norms.rules);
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

    fn read(&mut self, parts: &[Part], depth: Depth) -> Result<()> {
        let found = self.gathering.histories(parts, depth)?.into_iter();
        let ours = found.filter(|history| history.item.key.is_in(&self.context.project.key));
        self.histories
            .extend(ours.filter_map(|history| history.rewound(self.at)));
        Ok(())
    }

    fn read_short_histories(&mut self, parts: &[Part]) -> Result<()> {
        let found = self.gathering.short_histories(parts)?.into_iter();
        self.short_histories.reserve(found.len());
        let ours = found.filter(|short_history| short_history.key.is_in(&self.context.project.key));
        self.short_histories
            .extend(ours.filter_map(|short_history| short_history.rewound(self.at)));
        Ok(())
    }
}
