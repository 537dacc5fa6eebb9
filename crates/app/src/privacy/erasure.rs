//! When text is withheld, erases it from wherever in the record it went.

use std::collections::{BTreeSet, HashMap};

use jiff::Timestamp;
use scrumline_core::proposal::Action;
use scrumline_core::prose::Passages;
use scrumline_core::transfer::Written;
use scrumline_core::version::Version;
use scrumline_core::{Actor, Change, Comment, Event, FullItem, Key, Result, Visibility};
use scrumline_store::items::Selection;
use scrumline_store::{
    Reader, Writer, audit_log, backlog, erasures, full_items, proposals, versions,
};

use super::relatives;
use super::screening::is_from_csv;
use super::secret::Secret;
use super::traces::{self, Wanted};
use crate::standup;

/// As [`full_items::put`], for a sync: it also erases the traces of each issue and comment that this withholds.
pub(crate) fn put(tx: &Writer, issues: &[FullItem]) -> Result<Written> {
    // A copy may lie in a project that the caller may not see.
    tx.seeing_all(|| put_and_erase(tx, issues))
}

fn put_and_erase(tx: &Writer, issues: &[FullItem]) -> Result<Written> {
    let is_withholding = |issue: &&FullItem| {
        !is_visible(issue) || comment_times(issue).count() > issue.comments.len()
    };
    let withholding = Vec::from_iter(issues.iter().filter(is_withholding));
    let stored = visible_in_store(tx, &withholding)?;
    let written = full_items::put(tx, issues)?;
    for new in withholding {
        let key = &new.history.item.key;
        let Some(old) = stored.get(key) else { continue };
        let mut secret = Secret::default();
        if is_visible(new) {
            secret.add_comments(old.comments.iter().filter(|comment| {
                new.comments.iter().all(|kept| kept.text != comment.text)
                    && is_hidden(new, comment.at)
            }));
            erase_comments(tx, key, &secret)?;
        } else {
            secret.add_issue(old);
            erase_issue(tx, key, secret)?;
        }
    }
    Ok(written)
}

/// As [`put`], for an import. The store must still hold the `issues` as they were, and already hold the
/// versions that the import adds. `restricted_rows` are those with a security level, as the file shows
/// them: they tell the file's words from edits made here.
pub(crate) fn put_imported(
    tx: &Writer,
    issues: &[FullItem],
    restricted_rows: &[FullItem],
) -> Result<Written> {
    let stored = visible_in_store(tx, &Vec::from_iter(restricted_rows))?;
    let written = full_items::put(tx, issues)?;
    for row in restricted_rows {
        let key = &row.history.item.key;
        let (Some(old), Some(new)) = (stored.get(key), full_items::get(tx, key)?) else {
            continue;
        };
        let mut secret = Secret::default();
        let earlier = versions::of_item(tx, key)?;
        secret.add_issue(row);
        secret.add_copy(old, &earlier);
        // Whatever of these was written here outlasts the erasure.
        let mut last = Version::between(old, &new, new.history.item.updated, &Actor::system());
        last.retain(|version| earlier.iter().all(|kept| kept.text != version.text));
        versions::keep(tx, key, &last)?;
        erase_issue(tx, key, secret)?;
    }
    Ok(written)
}

/// For an issue that an earlier version withheld. Only its traces still tell what it said.
pub(super) fn erase_leftovers(tx: &Writer, issue: &Key) -> Result<()> {
    let mut secret = Secret::default();
    if is_from_csv(tx, &issue.project())? {
        for (title, brief) in crate::runs::erasure::copied_texts(tx, issue)? {
            secret.add_title(&title);
            secret.add_text(&brief);
        }
    }
    erase_issue(tx, issue, secret)
}

fn is_visible(issue: &FullItem) -> bool {
    issue.history.item.visibility == Visibility::Visible
}

/// When comments were made. A restricted one leaves its event, which a deleted one does not.
fn comment_times(issue: &FullItem) -> impl Iterator<Item = Timestamp> {
    let events = issue.history.events.iter();
    events
        .filter(|event| matches!(event.change, Change::Commented { .. }))
        .map(|event| event.at)
}

fn is_hidden(issue: &FullItem, made: Timestamp) -> bool {
    let shown = issue.comments.iter().filter(|comment| comment.at == made);
    comment_times(issue).filter(|at| *at == made).count() > shown.count()
}

fn visible_in_store(tx: &Reader, issues: &[&FullItem]) -> Result<HashMap<Key, FullItem>> {
    let keys = Vec::from_iter(issues.iter().map(|issue| issue.history.item.key.clone()));
    let stored = full_items::load(tx, Selection::Keys(&keys))?
        .into_iter()
        .filter(is_visible);
    Ok(stored
        .map(|issue| (issue.history.item.key.clone(), issue))
        .collect())
}

fn erase_comments(tx: &Writer, issue: &Key, secret: &Secret) -> Result<()> {
    if secret.is_empty() {
        return Ok(());
    }
    let (quoted, names) = (
        Passages::quoted(&[], &secret.texts),
        Passages::quoted(&[], &[]),
    );
    let wanted = Wanted {
        in_own_text: &quoted,
        in_remarks: &quoted,
        names: &names,
    };
    traces::erase_from_proposals(tx, issue, wanted, false)?;
    let near = Vec::from_iter(
        backlog::stand_in_for(tx, issue)?
            .into_iter()
            .chain([issue.clone()]),
    );
    erase_quotes(tx, issue, &relatives::of(tx, &near)?, wanted)
}

/// The issue itself is withheld already.
fn erase_issue(tx: &Writer, issue: &Key, mut secret: Secret) -> Result<()> {
    // Items that name the issue are found by a search.
    scrumline_store::search::catch_up(tx)?;
    let adopted = backlog::stand_in_for(tx, issue)?;
    if let Some(key) = &adopted
        && let Some(copy) = full_items::get(tx, key)?
    {
        secret.add_copy(&copy, &versions::of_item(tx, key)?);
    }
    for proposal in proposals::about(tx, issue)? {
        if let Action::Comment { seen, .. } | Action::Transition { seen, .. } = proposal.action
            && seen.source.is_some()
        {
            secret.add_title(&seen.title);
            secret.names.extend(seen.assignee);
        }
    }
    let copied = Passages::copied(&secret.titles, &secret.texts);
    let quoted = Passages::quoted(&secret.titles, &secret.texts);
    let names = Passages::copied(&secret.names, &[]);
    let in_copies = Wanted {
        in_own_text: &copied,
        in_remarks: &quoted,
        names: &names,
    };
    traces::erase_from_proposals(tx, issue, in_copies, true)?;
    if secret.is_empty() {
        return Ok(());
    }

    let copies = Vec::from_iter(adopted.iter().chain([issue]).cloned());
    // Before the copies change, since erasing may take a key with it.
    let mut others = relatives::of(tx, &copies)?;
    for key in &copies {
        if others.remove(key) {
            traces::erase_from_item(tx, key, in_copies, issue)?;
        }
        traces::withhold_pull_requests(tx, key)?;
    }
    if let Some(key) = &adopted {
        traces::erase_from_proposals(tx, key, in_copies, false)?;
        mark_adopted(tx, key, issue)?;
        erasures::note(tx, key)?;
    }
    erase_quotes(
        tx,
        issue,
        &others,
        Wanted {
            in_own_text: &quoted,
            ..in_copies
        },
    )
}

/// From these items, and from what belongs to no item.
fn erase_quotes(tx: &Writer, issue: &Key, items: &BTreeSet<Key>, wanted: Wanted) -> Result<()> {
    for key in items {
        if traces::erase_from_item(tx, key, wanted, issue)? {
            erasures::note(tx, key)?;
        }
        traces::erase_from_proposals(tx, key, wanted, false)?;
        traces::erase_from_pull_requests(tx, key, wanted.in_remarks)?;
    }
    audit_log::reword(tx, |text| wanted.in_remarks.erase(text))?;
    standup::forget_wording(tx)?;
    erasures::note(tx, issue)
}

/// Says why the item has lost its text, to whoever works on it.
fn mark_adopted(tx: &Writer, key: &Key, issue: &Key) -> Result<()> {
    let Some(old) = full_items::get(tx, key)? else {
        return Ok(());
    };
    let mut new = old.clone();
    traces::erase_adopted_figures(&mut new.history);
    let at = old.history.item.updated;
    let author = Actor::system();
    let text = format!(
        "{issue} is restricted or no longer visible at its source, so what came from it was erased here."
    );
    new.history.events.push(Event {
        at,
        actor: author.clone(),
        change: Change::Commented { ours: true },
    });
    new.comments.push(Comment { at, author, text });
    full_items::update(tx, &old, &new)
}
