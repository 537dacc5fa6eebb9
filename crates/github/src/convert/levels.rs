//! Which issues group other work, and which are parts of their parents. GitHub lets any issue hold any other.

use std::collections::{BTreeSet, HashMap};

use scrumline_core::workflow::USUAL_TYPE;
use scrumline_core::{FullItem, Item, ItemType, Key, Level, Result, Visibility, text};
use scrumline_source::Mirror;

use crate::wire::Issue;

const EPIC: &str = "Epic";
const GROUPING_TYPES: [&str; 2] = [EPIC, "Initiative"];
/// One of GitHub's stock types. It is ordinary work until it is divided.
const FEATURE: &str = "Feature";

/// Without regard to its parent. `type_name` is `None` for an issue that nothing gives a type.
/// `is_parent` is what other issues say of it.
pub(super) fn own_type(
    type_name: Option<&str>,
    issue: &Issue,
    item: &Item,
    is_parent: bool,
) -> ItemType {
    let counts_children = issue
        .sub_issues_summary
        .as_ref()
        .is_some_and(|it| it.total > 0);
    let has_children = is_parent || counts_children || !issue.sub_issues.entries.is_empty();
    let is_divided = has_children && item.points.is_none();
    let groups = match type_name {
        Some(name) if text::same_name(name, FEATURE) => is_divided,
        Some(name) => GROUPING_TYPES.iter().any(|it| text::same_name(it, name)),
        None => is_divided && item.sprints.is_empty() && issue.pulls.entries.is_empty(),
    };
    if groups {
        ItemType::new(type_name.unwrap_or(EPIC), Level::Epic)
    } else {
        ItemType::new(type_name.unwrap_or(USUAL_TYPE), Level::Standard)
    }
}

/// Makes sub-tasks of those that are. Of `children`, those that are held and whose level changes join the issues.
pub(crate) fn settle_levels(
    issues: &mut Vec<FullItem>,
    children: &[Key],
    mirror: &mut dyn Mirror,
) -> Result<()> {
    let mut items = HashMap::<Key, Item>::new();
    items.extend(
        issues
            .iter()
            .map(|it| (it.history.item.key.clone(), it.history.item.clone())),
    );
    let parents = items.values().filter_map(|item| {
        item.parent
            .as_ref()
            .filter(|it| it.is_in(&item.key.project()))
    });
    let mut relatives = BTreeSet::from_iter(parents.chain(children).cloned());
    relatives.retain(|key| !items.contains_key(key));
    let mut held = if relatives.is_empty() {
        Vec::new()
    } else {
        mirror.issues(&Vec::from_iter(relatives))?
    };
    held.retain(|it| it.history.item.visibility == Visibility::Visible);
    items.extend(
        held.iter()
            .map(|it| (it.history.item.key.clone(), it.history.item.clone())),
    );

    let level_of = |item: &Item| match item.parent.as_ref().and_then(|key| items.get(key)) {
        _ if item.item_type.level == Level::Epic => Level::Epic,
        Some(parent) if is_part_of(item, parent) => Level::Subtask,
        _ => Level::Standard,
    };
    held.retain(|it| {
        children.contains(&it.history.item.key)
            && level_of(&it.history.item) != it.history.item.item_type.level
    });
    issues.extend(held);
    for issue in issues {
        issue.history.item.item_type.level = level_of(&issue.history.item);
    }
    Ok(())
}

/// A sub-task is in its parent's sprints and inside its estimate, so one that is planned apart is none.
fn is_part_of(item: &Item, parent: &Item) -> bool {
    let is_planned_apart = item.sprints.iter().any(|it| !parent.sprints.contains(it))
        || (item.points.is_some() && parent.points.is_none());
    parent.item_type.level != Level::Epic && !is_planned_apart
}
