//! Work that waits for one caller in particular: theirs to go on with, or another's to review.

use scrumline_core::work::Verdict;
use scrumline_core::{Actor, Category, Change, History, Key, ProjectKey, Result};
use scrumline_store::{Reader, readiness};

use super::ready;
use crate::settings::Settings;

/// How many items are looked at for each kind of turn.
const MOST_CONSIDERED: usize = 20;

/// The actor's items that a review has sent back, then those assigned to them that could start.
pub(crate) fn own(tx: &Reader, project: &ProjectKey, actor: &Actor, settings: &Settings) -> Result<Vec<Key>> {
    let held = readiness::assigned_to(tx, project, actor, Category::InProgress, MOST_CONSIDERED)?;
    let mut keys: Vec<Key> = held.into_iter().filter(is_sent_back).map(|history| history.item.key).collect();
    for History { item, .. } in readiness::assigned_to(tx, project, actor, Category::Proposed, MOST_CONSIDERED)? {
        if ready::is_planned_for_now(tx, &item)? && ready::obstacle(tx, &item, &settings.blockers)?.is_none() {
            keys.push(item.key);
        }
    }
    Ok(keys)
}

/// Others' work that the actor may review.
pub(crate) fn reviews(tx: &Reader, project: &ProjectKey, actor: &Actor, settings: &Settings) -> Result<Vec<Key>> {
    let waiting = readiness::in_states(tx, project, &settings.states.review_states(), MOST_CONSIDERED)?;
    Ok(waiting
        .into_iter()
        .filter(|history| !history.is_implemented_by(actor))
        .map(|history| history.item.key)
        .collect())
}

/// Sent back, and its holder has done nothing to it since.
fn is_sent_back(history: &History) -> bool {
    let by_holder = |actor: &Actor| history.item.assignee.as_ref().is_some_and(|holder| holder.is(actor));
    let mut since_holder = history.events.iter().rev().take_while(|event| !by_holder(&event.actor));
    since_holder.any(|event| event.change == Change::Reviewed { verdict: Verdict::ChangesRequested })
}
