//! Which work may be started. Finding it and taking it share this one rule.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use jiff::Timestamp;
use scrumline_core::blocker::BlockerRules;
use scrumline_core::waiting::{self, Wait};
use scrumline_core::{
    Code, Error, Item, Key, Origin, Project, ProjectKey, Result, Visibility, text,
};
use scrumline_store::items::{self, Selection};
use scrumline_store::readiness::{self, Wanted};
use scrumline_store::work::{ChosenTeam, Work};
use scrumline_store::{Reader, claims};

use super::{Lookup, Remembering};
use crate::settings::Settings;

/// Narrows the search for ready work.
#[derive(Clone, Copy, Default)]
pub(crate) struct Among<'a> {
    pub item_type: Option<&'a str>,
    pub parent: Option<&'a Key>,
    pub team: Option<&'a ChosenTeam>,
}

impl Among<'_> {
    pub fn includes(&self, tx: &Reader, item: &Item) -> Result<bool> {
        let project = &item.key.project();
        if !(Work {
            project,
            team: self.team,
        })
        .includes(tx, &item.key)?
        {
            return Ok(false);
        }
        let is_of_type = self
            .item_type
            .is_none_or(|name| text::same_name(name, &item.item_type.name));
        match self.parent {
            Some(parent) if is_of_type => Ok(ancestors(tx, item)?
                .iter()
                .any(|above| above.key == *parent)),
            _ => Ok(is_of_type),
        }
    }
}

/// The first `most` items that anyone may pick up, from one project after another.
pub(crate) fn find(
    tx: &Reader,
    projects: &[Project],
    among: Among,
    settings: &Settings,
    now: Timestamp,
    most: usize,
) -> Result<Vec<Item>> {
    let mut found = Vec::new();
    for project in projects {
        found.extend(find_in(
            tx,
            project,
            among,
            settings,
            now,
            most - found.len(),
        )?);
    }
    Ok(found)
}

/// From the running sprints, or with none the whole backlog.
fn find_in(
    tx: &Reader,
    project: &Project,
    among: Among,
    settings: &Settings,
    now: Timestamp,
    most: usize,
) -> Result<Vec<Item>> {
    if let Some(parent) = among.parent {
        super::item(tx, parent)?;
    }
    // A mirror or an import has types of its own.
    if let Some(name) = among.item_type.filter(|_| project.origin == Origin::Local) {
        settings.states.item_type(name)?;
    }
    let project = &project.key;
    let rules = among.team.map_or(&settings.blockers, |team| &team.rules);
    let work = Work {
        project,
        team: among.team,
    };
    let running = work.running_sprints(tx)?;
    let wanted = Wanted {
        work,
        sprints: &running,
        item_type: among.item_type,
        within: among.parent,
        blocking: &rules.links,
        now,
    };

    let mut ready = Vec::new();
    let mut last = None;
    let mut page_size = most;
    let mut is_free_under: HashMap<Option<Key>, bool> = HashMap::new();
    while ready.len() < most {
        let page = readiness::candidates(tx, wanted, last.as_ref(), page_size)?;
        let is_last_page = page.len() < page_size;
        last = page.last().cloned();
        let others = Remembering::around(tx, &page, rules)?;
        let find = |keys: &[Key]| others.items(keys);
        for candidate in page {
            if ready.len() == most
                || mark(&candidate, rules).is_some()
                || !waiting::own(&candidate, &rules.links, &find)?.is_empty()
            {
                continue;
            }
            // It has no obstacle of its own, so what holds it back holds back its siblings.
            let is_free = match is_free_under.entry(candidate.parent.clone()) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(unknown) => {
                    *unknown.insert(obstacle(&others, &candidate, rules, now)?.is_none())
                }
            };
            ready.extend(is_free.then_some(candidate));
        }
        if is_last_page {
            break;
        }
        page_size = page_size.saturating_mul(4);
    }
    for whole in readiness::started_wholes(tx, wanted)? {
        if whole.was_started_by_a_part() && obstacle(tx, &whole.item, rules, now)?.is_none() {
            ready.push(whole.item);
        }
    }
    ready.sort_by(|a, b| a.place().cmp(&b.place()));
    let mut offered = abandoned(tx, project, among, rules, now)?;
    offered.append(&mut ready);
    offered.truncate(most);
    Ok(offered)
}

/// Work that was sent back to an agent whose process has ended. It is nearly finished, so it comes before the rest.
fn abandoned(
    tx: &Reader,
    project: &ProjectKey,
    among: Among,
    rules: &BlockerRules,
    now: Timestamp,
) -> Result<Vec<Item>> {
    let mut keys = claims::of_the_gone(tx, now)?;
    keys.retain(|key| key.project() == *project);
    let mut found = Vec::new();
    for history in items::histories(tx, Selection::Keys(&keys))? {
        let item = &history.item;
        if history.owes_a_fix()
            && among.includes(tx, item)?
            && obstacle(tx, item, rules, now)?.is_none()
        {
            found.push(history.item);
        }
    }
    found.sort_by(|a, b| a.place().cmp(&b.place()));
    Ok(found)
}

/// What keeps an item from starting whether or not its blockers finish.
pub(crate) enum Hold {
    Record,
    /// `on` is the item itself or one above it.
    Deferred {
        on: Key,
        until: Timestamp,
    },
    Marked {
        on: Key,
        how: String,
        undo: String,
    },
}

/// Why an item cannot be started, as the refusal to give.
pub(crate) fn obstacle(
    tx: &impl Lookup,
    item: &Item,
    rules: &BlockerRules,
    now: Timestamp,
) -> Result<Option<Error>> {
    match waiting(tx, item, rules)? {
        Some(refusal) => Ok(Some(refusal)),
        None => Ok(hold(tx, item, rules, now)?.map(|hold| hold.refusal(&item.key))),
    }
}

pub(crate) fn hold(
    tx: &impl Lookup,
    item: &Item,
    rules: &BlockerRules,
    now: Timestamp,
) -> Result<Option<Hold>> {
    if item.is_record() {
        return Ok(Some(Hold::Record));
    }
    let mut above = ancestors(tx, item)?;
    above.retain(|ancestor| {
        ancestor.category().is_open() && ancestor.visibility != Visibility::Gone
    });
    Ok([item].into_iter().chain(&above).find_map(|held| {
        let on = held.key.clone();
        match held.deferral(now) {
            Some(until) => Some(Hold::Deferred { on, until }),
            None => mark(held, rules).map(|(how, undo)| Hold::Marked { on, how, undo }),
        }
    }))
}

impl Hold {
    /// Follows the item's name.
    pub fn reason(&self) -> &'static str {
        match self {
            Self::Record => "is a record, not work",
            Self::Deferred { .. } => "is deferred",
            Self::Marked { .. } => "is marked as blocked",
        }
    }

    fn refusal(&self, key: &Key) -> Error {
        let which = |on: &Key| {
            if on == key {
                "it".to_owned()
            } else {
                format!("{on}, which it is part of,")
            }
        };
        match self {
            Self::Record => Error::refused(Code::NotWork, format!("{key} {}", self.reason())).hint(
                format!("To make work of it, run `scrumline edit {key} --type task`"),
            ),
            Self::Deferred { on, until } => Error::refused(
                Code::Deferred,
                format!(
                    "{key} is not ready: {} is deferred until {until}",
                    which(on)
                ),
            )
            .hint(format!(
                "To start sooner, run `scrumline edit {on} --defer-until none`"
            )),
            Self::Marked { on, how, undo } => Error::refused(
                Code::Blocked,
                format!("{key} is blocked: {} is {how}", which(on)),
            )
            .hint(format!("If the block is gone, run `scrumline {undo}`")),
        }
    }
}

/// How someone has marked an item as blocked, and the command that undoes it.
fn mark(item: &Item, rules: &BlockerRules) -> Option<(String, String)> {
    let key = &item.key;
    match rules.blocking_label(item).map(|label| text::quoted(label)) {
        Some(label) => Some((
            format!("labelled {label}"),
            format!("edit {key} --remove-label {label}"),
        )),
        None if rules.flag && item.flagged => {
            Some(("flagged".to_owned(), format!("edit {key} --unflag")))
        }
        None if rules.is_blocked_state(&item.state.name) => Some((
            format!("in state {}", text::quoted(&item.state.name)),
            format!("progress {key} --state proposed"),
        )),
        None => None,
    }
}

/// The refusal for an item that waits for others.
pub(crate) fn waiting(
    tx: &impl Lookup,
    item: &Item,
    rules: &BlockerRules,
) -> Result<Option<Error>> {
    let waits = waiting_on(tx, item, rules)?;
    let Some(first) = waits.first() else {
        return Ok(None);
    };
    let more = if waits.len() > 10 {
        format!(" and {} more", waits.len() - 10)
    } else {
        String::new()
    };
    let hint = if first.is_unseen {
        let above = ancestors(tx, item)?;
        let unlink = [item].into_iter().chain(&above).find_map(|waiter| {
            let link = rules
                .blocking_links(waiter)
                .find(|link| link.key == first.key)?;
            Some(format!(
                "link {} {} {} --remove",
                waiter.key,
                text::quoted(link.relation.as_str()),
                link.key
            ))
        });
        format!(
            "{} is not in this store. Import it or, if it is finished, run `scrumline {}`",
            first.key,
            unlink.unwrap_or_default()
        )
    } else {
        format!("Finish {first} first, or find other work with `scrumline ready`")
    };
    let message = format!(
        "{} is blocked by {}{more}",
        item.key,
        text::list(waits.iter().take(10))
    );
    Ok(Some(Error::refused(Code::Blocked, message).hint(hint)))
}

/// What blocks this item or any open item above it.
pub(crate) fn waiting_on(tx: &impl Lookup, item: &Item, rules: &BlockerRules) -> Result<Vec<Wait>> {
    waiting::all(item, &rules.links, &|keys: &[Key]| tx.items(keys))
}

/// Nearest first.
pub(crate) fn ancestors(tx: &impl Lookup, item: &Item) -> Result<Vec<Item>> {
    waiting::ancestors(item, &|keys: &[Key]| tx.items(keys))
}
