//! An item's card, and why it is flagged.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use scrumline_api::backlog::{BoardCard, Flag};
use scrumline_core::blocker::{BlockerRules, Cause};
use scrumline_core::team::Team;
use scrumline_core::{Calendar, Category, Item, Key, Level, Project, Result, Snapshot, text};

use super::lineage::Lineage;
use crate::backlog::choices::epic_view;
use crate::backlog::query::Asking;
use crate::backlog::ready::{self, Hold};
use crate::backlog::view::Viewer;
use crate::backlog::{Lookup, Remembering};
use crate::insight::snapshot::{self, Work};
use crate::teams::{Directory, Rulebook};

pub(super) fn cards(
    asking: Asking,
    viewer: &Viewer,
    lanes: Vec<Vec<Item>>,
) -> Result<Vec<Vec<BoardCard>>> {
    let all = || lanes.iter().flatten();
    let open = Vec::from_iter(all().filter(|item| item.category().is_open()));
    let flags = flags(asking, &viewer.project, &open)?;
    let lineage = Lineage::load(asking.tx, all().flat_map(|item| &item.parent))?;
    let card = |item: &Item| BoardCard {
        item: viewer.item(item),
        urgency: item.urgency(),
        flag: flags.get(&item.key).cloned(),
        epic: lineage.epic(item.parent.as_ref()).map(epic_view),
        inherited_releases: match item.releases[..] {
            [] => lineage
                .releases(&viewer.project.key, item.parent.as_ref())
                .to_vec(),
            _ => Vec::new(),
        },
    };
    Ok(lanes
        .iter()
        .map(|items| items.iter().map(card).collect())
        .collect())
}

/// Each item is judged by the rules and the calendar of its team.
fn flags(asking: Asking, project: &Project, open: &[&Item]) -> Result<HashMap<Key, Flag>> {
    let Asking { tx, workspace, .. } = asking;
    let named: Option<&Team> = asking.team.map(|team| &**team);
    let keys = Vec::from_iter(open.iter().map(|item| item.key.clone()));
    let book = Rulebook::load(tx, workspace, named, &keys)?;
    let team_of = |item: &Item| book.team(&item.key).or(named);
    let mut by_team: BTreeMap<Option<&str>, Vec<&Item>> = BTreeMap::new();
    for item in open {
        let name = team_of(item).map(|team| team.name.as_str());
        by_team.entry(name).or_default().push(item);
    }

    let directory = Directory::load(tx, workspace)?;
    let usual_calendar = workspace.calendar(project);
    let mut flags = HashMap::new();
    for items in by_team.into_values() {
        let team = team_of(items[0]);
        let rules = team.map_or(&workspace.settings.blockers, |team| &team.rules);
        let calendar = team.map_or(&usual_calendar, |team| &team.calendar);
        let suspects = items.iter().filter(|item| rules.could_be_blocker(item));
        let keys = suspects.flat_map(|item| [&item.key].into_iter().chain(item.part_of()));
        let keys = Vec::from_iter(BTreeSet::from_iter(keys).into_iter().cloned());
        let snapshot = histories(asking, &directory, project, team, &keys)?;
        let others = Remembering::around(tx, items.iter().copied(), rules)?;
        for item in items {
            let flag = flag(item, &snapshot, &others, rules, calendar)?;
            flags.extend(flag.map(|flag| (item.key.clone(), flag)));
        }
    }
    Ok(flags)
}

fn histories(
    asking: Asking,
    directory: &Directory,
    project: &Project,
    team: Option<&Team>,
    keys: &[Key],
) -> Result<Snapshot> {
    if keys.is_empty() {
        return Ok(Snapshot::new(asking.now, Vec::new(), Vec::new()));
    }
    // With no team, any of the project's will do: an item that is another's is read too, as its own team counts it.
    let reader = team.map_or_else(|| directory.first_team_in(&project.key), Ok)?;
    snapshot::of_team(asking.tx, directory, reader, Work::Keys(keys), asking.now)
}

/// `snapshot` holds the item if it could be a blocker.
fn flag(
    item: &Item,
    snapshot: &Snapshot,
    others: &impl Lookup,
    rules: &BlockerRules,
    calendar: &Calendar,
) -> Result<Option<Flag>> {
    let history = snapshot.get(&item.key);
    // There it is as its team counts it.
    let item = history.map_or(item, |history| &history.item);
    if let Some(blocker) = history.and_then(|it| rules.blocker(it, snapshot, calendar)) {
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
