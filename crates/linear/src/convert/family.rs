//! Items' types. Linear has none, and uses sub-issues both for an Epic's stories and for a story's steps.

use std::collections::{HashMap, HashSet};

use scrumline_core::text::same_name;
use scrumline_core::workflow::USUAL_TYPE;
use scrumline_core::{Item, ItemType, Key, Level};

const EPIC: &str = "Epic";
/// Labels that give an issue its type. The first that it has counts.
const TYPES: [&str; 3] = ["Incident", "Bug", "Story"];

pub(crate) struct Family<'a> {
    items: HashMap<&'a Key, &'a Item>,
    parents: HashSet<&'a Key>,
    /// Whether the team uses cycles or estimates, so that having neither says something.
    plans: bool,
}

impl<'a> Family<'a> {
    /// `parents_elsewhere` have sub-issues in other teams.
    pub fn new(
        items: impl IntoIterator<Item = &'a Item>,
        parents_elsewhere: impl IntoIterator<Item = &'a Key>,
        plans: bool,
    ) -> Self {
        let items: HashMap<_, _> = items.into_iter().map(|item| (&item.key, item)).collect();
        let parents = items
            .values()
            .copied()
            .filter_map(|item| item.parent.as_ref());
        Self {
            parents: parents.chain(parents_elsewhere).collect(),
            items,
            plans,
        }
    }

    pub fn type_of(&self, item: &Item) -> ItemType {
        if self.is_epic(item) {
            return ItemType::new(EPIC, Level::Epic);
        }
        let (usual, level) = if self.is_part(item) {
            ("Sub-task", Level::Subtask)
        } else {
            (USUAL_TYPE, Level::Standard)
        };
        let labelled = TYPES.into_iter().find(|name| has_label(item, name));
        ItemType::new(labelled.unwrap_or(usual), level)
    }

    fn is_epic(&self, item: &Item) -> bool {
        let is_unplanned = self.plans && item.points.is_none() && item.sprints.is_empty();
        has_label(item, EPIC)
            || (is_unplanned && item.parent.is_none() && self.parents.contains(&item.key))
    }

    /// One with an estimate or a cycle of its own counts beside its parent, as it does in Linear's totals.
    fn is_part(&self, item: &Item) -> bool {
        let parent = item.parent.as_ref().and_then(|key| self.items.get(key));
        parent.is_some_and(|parent| {
            let goes_with_it = item.sprints.iter().all(|id| parent.sprints.contains(id));
            item.points.is_none() && goes_with_it && !self.is_epic(parent)
        })
    }
}

fn has_label(item: &Item, name: &str) -> bool {
    item.labels.iter().any(|label| same_name(label, name))
}
