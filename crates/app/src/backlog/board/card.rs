//! An item's card, and why it is flagged.

use std::collections::BTreeSet;

use jiff::Timestamp;
use scrumline_api::backlog::{BoardCard, Flag};
use scrumline_core::blocker::{BlockerRules, Cause};
use scrumline_core::{Calendar, Category, History, Item, Key, Level, Result, Snapshot, text};
use scrumline_store::Reader;

use crate::Workspace;
use crate::backlog::ready::{self, Hold};
use crate::backlog::view::Viewer;
use crate::backlog::{Lookup, Remembering};
use crate::insight::snapshot::{self, Work};
use crate::teams::Directory;

pub(super) fn cards(
    tx: &Reader,
    workspace: &Workspace,
    viewer: &Viewer,
    lanes: Vec<Vec<Item>>,
    now: Timestamp,
) -> Result<Vec<Vec<BoardCard>>> {
    let rules = &workspace.settings.blockers;
    let calendar = workspace.calendar(&viewer.project);
    let open = lanes
        .iter()
        .flatten()
        .filter(|item| item.category().is_open());
    let open: BTreeSet<&Key> = open
        .flat_map(|item| [&item.key].into_iter().chain(item.part_of()))
        .collect();
    let open: Vec<Key> = open.into_iter().cloned().collect();
    let directory = Directory::load(tx, workspace)?;
    // Any of the project's teams will do: an item that is another's is read too, as its own team counts it.
    let team = directory.first_team_in(&viewer.project.key)?;
    let snapshot = snapshot::of_team(tx, &directory, team, Work::Keys(&open), now)?;
    let others = Remembering::around(
        tx,
        lanes
            .iter()
            .flatten()
            .filter(|item| item.category().is_open()),
        rules,
    )?;
    let card = |item: &Item| {
        let history = snapshot
            .get(&item.key)
            .filter(|_| item.category().is_open());
        let flag = history.map(|history| flag(history, &snapshot, &others, rules, &calendar));
        Ok(BoardCard {
            item: viewer.item(item),
            urgency: item.urgency(),
            flag: flag.transpose()?.flatten(),
        })
    };
    lanes
        .iter()
        .map(|items| items.iter().map(card).collect())
        .collect()
}

fn flag(
    history: &History,
    snapshot: &Snapshot,
    others: &impl Lookup,
    rules: &BlockerRules,
    calendar: &Calendar,
) -> Result<Option<Flag>> {
    let item = &history.item;
    if let Some(blocker) = rules.blocker(history, snapshot, calendar) {
        let why = blocker.why().to_string();
        return Ok(match blocker.cause {
            // An Epic's work happens in its children.
            Cause::Silent => (item.item_type.level != Level::Epic).then_some(Flag::Silent(why)),
            _ => Some(Flag::Blocked(why)),
        });
    }
    let waits = ready::waiting_on(others, item, rules)?;
    if !waits.is_empty() {
        return Ok(Some(Flag::Waiting(format!(
            "on {}",
            text::list(waits.iter().take(3))
        ))));
    }
    if item.category() != Category::Proposed {
        return Ok(None);
    }
    Ok(match ready::hold(others, item, rules, snapshot.at)? {
        Some(Hold::Deferred { until, .. }) => Some(Flag::Waiting(format!(
            "until {}",
            calendar.date(until).strftime("%-d %b %Y")
        ))),
        _ => None,
    })
}
