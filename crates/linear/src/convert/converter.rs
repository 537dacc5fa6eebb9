//! An issue's present fields.

use std::collections::HashMap;

use scrumline_core::team::Glimpse;
use scrumline_core::{Item, Key, Points, Priority, ProjectKey, Rank, Urgency};

use super::cycles::Cycles;
use super::people::People;
use super::releases::Releases;
use crate::background::Contact;
use crate::scope::Scope;
use crate::wire::{Child, Glance, Relation};

/// From 1 to 4. Zero is no priority.
const PRIORITIES: [(&str, Urgency); 4] = [
    ("Urgent", Urgency::Highest),
    ("High", Urgency::High),
    ("Medium", Urgency::Medium),
    ("Low", Urgency::Low),
];

pub(crate) struct Converter<'a> {
    pub project: &'a ProjectKey,
    pub scope: &'a Scope,
    pub contact: &'a Contact,
    pub people: People<'a>,
    pub cycles: Cycles,
    pub releases: Releases,
    /// Names, by id.
    pub labels: HashMap<&'a str, &'a str>,
    /// By an issue's identifier, the relations that its own list would lack.
    pub relations_apart: HashMap<&'a str, Vec<&'a Relation>>,
    /// Of the team's issues, by id.
    pub keys: HashMap<String, Key>,
}

impl Converter<'_> {
    pub fn key(&self, identifier: &str) -> Option<Key> {
        self.scope.key(self.project, identifier)
    }

    /// What a glance tells: no title, type, links or time of creation, and of its sprints only those that are certain.
    /// `None` if the issue is not the team's.
    pub fn outline(&self, glance: &Glance) -> Option<Item> {
        let key = self
            .key(&glance.identifier)
            .filter(|key| key.is_in(self.project))?;
        let mut item = Item::new(key, "", glance.state.state(), glance.updated_at);
        item.priority = priority(glance.priority);
        item.points = points(glance.estimate);
        item.due = glance.due_date;
        item.labels = self.label_names(&glance.label_ids);
        let holder = glance.assignee.as_ref().or(glance.delegate.as_ref());
        item.assignee = holder.map(|user| self.people.holder(user));
        item.parent = glance
            .parent
            .as_ref()
            .and_then(|it| self.key(&it.identifier));
        item.sprints = self.cycles.certain(glance);
        item.releases = self.releases.names(
            glance.project.as_ref().map(|it| &*it.id),
            glance.project_milestone.as_ref().map(|it| &*it.id),
        );
        item.rank = glance.sort_order.map_or(item.rank, rank);
        Some(item)
    }

    /// `None` unless it is another team's issue under one of ours.
    pub fn glimpse(&self, child: &Child) -> Option<Glimpse> {
        let key = self.key(&child.issue.identifier)?;
        let parent = self.key(&child.parent.as_ref()?.identifier)?;
        let counts = parent.is_in(self.project)
            && !key.is_in(self.project)
            && child.issue.trashed != Some(true);
        counts.then(|| Glimpse {
            key,
            state: child.issue.state.state(),
            parent: Some(parent),
            sprints: Vec::new(),
        })
    }

    /// Labels that have been deleted are left out.
    pub(super) fn label_names(&self, ids: &[String]) -> Vec<String> {
        let names = ids.iter().filter_map(|id| self.labels.get(id.as_str()));
        let mut names = Vec::from_iter(names.map(|name| (*name).to_owned()));
        names.sort_unstable();
        names.dedup();
        names
    }
}

pub(super) fn priority(number: f64) -> Option<Priority> {
    let (name, urgency) = *PRIORITIES.get((number as usize).checked_sub(1)?)?;
    Some(Priority {
        name: name.to_owned(),
        urgency,
    })
}

pub(super) fn points(estimate: Option<f64>) -> Option<Points> {
    estimate?.try_into().ok()
}

/// Text that sorts as the number does.
fn rank(order: f64) -> Rank {
    let bits = order.to_bits();
    let sortable = if order.is_sign_negative() {
        !bits
    } else {
        bits | 1 << 63
    };
    format!("{sortable:016x}").into()
}

#[cfg(test)]
mod tests {
    #[test]
    fn ranks_sort_as_their_numbers() {
        let orders = [-1e9, -2.5, -1e-9, 0.0, 1e-9, 2.0, 10.0, 1e12];
        assert!(orders.map(super::rank).is_sorted_by(|a, b| a < b));
    }
}
