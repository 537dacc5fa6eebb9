//! Work that waits for one caller in particular: theirs to go on with, or another's to review.

use jiff::Timestamp;
use scrumline_core::{Actor, History, Item, Key, Result};
use scrumline_store::work::Work;
use scrumline_store::{Reader, readiness};

use super::lookup::Lookup;
use super::ready;
use crate::settings::Settings;

/// How many items are named for each kind of turn.
pub(super) const MOST_NAMED: usize = 20;

/// What is assigned to one actor, each kind in rank order. An item whose parts are still open is left to them.
#[derive(Default)]
pub(super) struct Holdings {
    /// A reviewer has asked for changes.
    pub sent_back: Vec<Item>,
    pub started: Vec<Item>,
    /// Not started, and nothing is in the way.
    pub assigned: Vec<Item>,
    /// In review or flagged, so that the next move is someone else's.
    pub waiting: Vec<Item>,
    /// Those of `waiting` that are in review.
    pub in_review: Vec<Key>,
}

impl Holdings {
    /// In each of `works`, one after another.
    pub fn of(
        tx: &Reader,
        works: &[Work],
        actor: &Actor,
        settings: &Settings,
        now: Timestamp,
    ) -> Result<Self> {
        let mut holdings = Self::default();
        works
            .iter()
            .try_for_each(|work| holdings.add(tx, *work, actor, settings, now))?;
        Ok(holdings)
    }

    fn add(
        &mut self,
        tx: &Reader,
        work: Work,
        actor: &Actor,
        settings: &Settings,
        now: Timestamp,
    ) -> Result<()> {
        let held = readiness::held_by(tx, work, actor)?;
        for history in held.started {
            let item = &history.item;
            if is_in_review(&history, settings) {
                self.in_review.push(item.key.clone());
                self.waiting.push(history.item);
            } else if item.flagged {
                self.waiting.push(history.item);
            } else if history.owes_a_fix() {
                self.sent_back.push(history.item);
            } else if tx
                .open_children(std::slice::from_ref(&item.key))?
                .is_empty()
            {
                self.started.push(history.item);
            }
        }
        let running = work.running_sprints(tx)?;
        let rules = work.team.map_or(&settings.blockers, |team| &team.rules);
        for item in held.unstarted {
            if self.assigned.len() == MOST_NAMED {
                break;
            }
            let is_for_now =
                running.is_empty() || running.iter().any(|sprint| item.sprints.contains(sprint));
            if is_for_now && ready::obstacle(tx, &item, rules, now)?.is_none() {
                self.assigned.push(item);
            }
        }
        Ok(())
    }

    /// Those that the actor can work on now, most pressing first.
    pub fn to_work_on(&self) -> impl Iterator<Item = &Item> {
        self.sent_back
            .iter()
            .chain(&self.started)
            .chain(&self.assigned)
    }
}

pub(super) fn is_in_review(history: &History, settings: &Settings) -> bool {
    history.awaits_review()
        || history.item.state == settings.states.of(&history.item.item_type).review()
}

/// Others' work that the actor may review.
pub(crate) fn reviews(
    tx: &Reader,
    works: &[Work],
    actor: &Actor,
    settings: &Settings,
) -> Result<Vec<Key>> {
    let mut keys = Vec::new();
    for work in works {
        keys.extend(reviews_in(tx, *work, actor, settings)?);
    }
    keys.truncate(MOST_NAMED);
    Ok(keys)
}

fn reviews_in(tx: &Reader, work: Work, actor: &Actor, settings: &Settings) -> Result<Vec<Key>> {
    let states = settings.states.review_states();
    let mut most = MOST_NAMED;
    loop {
        let waiting = readiness::in_states(tx, work, &states, actor, most)?;
        let others = waiting
            .iter()
            .filter(|history| !history.is_implemented_by(actor));
        let keys: Vec<Key> = others
            .map(|history| history.item.key.clone())
            .take(MOST_NAMED)
            .collect();
        if keys.len() == MOST_NAMED || waiting.len() < most {
            return Ok(keys);
        }
        most *= 4;
    }
}
