//! Times that another clock gave, and that have not come yet by ours.
//!
//! A history stays in order, so a new event is never dated before the last one. That absorbs small
//! skew, but would let one wrong clock date all that follows. Times far ahead are corrected instead.

use std::collections::HashSet;

use jiff::{SignedDuration, Timestamp};
use scrumline_core::{
    Actor, Change, Comment, Event, FullItem, Key, Origin, Project, ProjectKey, Result,
};
use scrumline_store::claims::Claim;
use scrumline_store::clock::{self, Bounds};
use scrumline_store::{Reader, full_items};

use super::Editor;
use super::find::find_full_item;

/// Clocks that differ by no more are both taken to be right.
const MOST_SKEW: SignedDuration = SignedDuration::from_hours(1);
/// An item that is this far ahead is corrected without waiting for a change to the item itself.
const FAR_AHEAD: SignedDuration = SignedDuration::from_hours(30 * 24);
/// How many of the latest events judge our clock.
const WITNESSES: usize = 1000;
pub(super) const MOMENT: SignedDuration = SignedDuration::from_millis(1);

/// Whether skew cannot explain that `time` has not come yet.
pub(super) fn is_ahead(time: Timestamp, now: Timestamp) -> bool {
    time.duration_since(now) > MOST_SKEW
}

/// It may be our clock that is behind. We believe it if the project was lately written to on at
/// least as many days before `now` as after. Days are counted, so that one busy session is one witness.
fn is_believable(tx: &Reader, project: &ProjectKey, now: Timestamp) -> Result<bool> {
    let times = clock::last_written(tx, project, WITNESSES)?;
    let days = |ahead: bool| {
        let times = times.iter().filter(|time| is_ahead(**time, now) == ahead);
        times
            .map(|time| time.as_second() / (24 * 60 * 60))
            .collect::<HashSet<_>>()
            .len()
    };
    Ok(days(false) >= days(true))
}

/// The items whose claims would not lapse for far too long.
pub(super) fn claims_ahead(tx: &Reader, claims: &[Claim], now: Timestamp) -> Result<Vec<Key>> {
    let mut keys = Vec::new();
    for claim in claims.iter().filter(|claim| is_ahead(claim.heard, now)) {
        if is_believable(tx, &claim.key.project(), now)? {
            keys.push(claim.key.clone());
        }
    }
    Ok(keys)
}

impl Editor<'_> {
    pub(super) fn correct_far_times(&self, project: &Project) -> Result<()> {
        self.correct_times(&self.far_ahead(project)?)
    }

    /// An imported project's times may be its source's, so there only an item that is changed is corrected.
    pub(super) fn far_ahead(&self, project: &Project) -> Result<Vec<Key>> {
        let far = self.now.checked_add(FAR_AHEAD).ok();
        let far = far.filter(|_| project.origin == Origin::Local);
        far.map_or(Ok(Vec::new()), |far| {
            clock::updated_after(self.tx, &project.key, far)
        })
    }

    /// Of items of one project whose times are ahead.
    pub(super) fn correct_times(&self, keys: &[Key]) -> Result<()> {
        let Some(first) = keys.first() else {
            return Ok(());
        };
        if !is_believable(self.tx, &first.project(), self.now)? {
            return Ok(());
        }
        // Correcting writes events anew, which would spoil the order that the others are judged by.
        let bounds = keys.iter().map(|key| clock::bounds(self.tx, key, self.now));
        for (key, bounds) in keys.iter().zip(bounds.collect::<Result<Vec<_>>>()?) {
            let stored = find_full_item(self.tx, key)?;
            full_items::update(
                self.tx,
                &stored,
                &corrected(stored.clone(), &bounds, self.now),
            )?;
            clock::bring_back_to(self.tx, key, self.now)?;
        }
        Ok(())
    }
}

/// Each event that is dated after `now` happened before whatever was written next. A comment records the correction.
fn corrected(mut full_item: FullItem, bounds: &[Bounds], now: Timestamp) -> FullItem {
    let FullItem {
        history, comments, ..
    } = &mut full_item;
    let wrong = history.item.updated;
    let first_ahead = history.split_at(now).0.len();
    let (sound, ahead) = history.events.split_at_mut(first_ahead);
    let mut latest = sound.last().map(|event| event.at);
    let mut comments_ahead = comments.iter_mut().filter(|comment| comment.at > now);
    for (event, Bounds { after, before }) in ahead.iter_mut().zip(bounds) {
        let last_possible = before.unwrap_or(now) - MOMENT;
        event.at = latest.max(*after).map_or(last_possible, |first_possible| {
            first_possible.max(last_possible)
        });
        latest = Some(event.at);
        if matches!(event.change, Change::Commented { .. })
            && let Some(comment) = comments_ahead.next()
        {
            comment.at = event.at;
        }
    }
    comments_ahead.for_each(|comment| comment.at = now);
    let first = history.events.first().map_or(now, |event| event.at);
    if history.item.created > now {
        history.item.created = first;
    }

    history.item.updated = now;
    history.events.push(Event {
        at: now,
        actor: Actor::system(),
        change: Change::Commented { ours: true },
    });
    comments.push(Comment {
        at: now,
        author: Actor::system(),
        text: format!(
            "Some changes were dated as late as {wrong:.0}, by a clock that was ahead. Each is now dated just before whatever was written next."
        ),
    });
    full_item
}
