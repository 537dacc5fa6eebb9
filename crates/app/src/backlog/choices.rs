//! What menus offer for each field of an item.

use std::collections::HashSet;

use scrumline_api::backlog::{EpicView, ItemChoices, ListChoices, MOST_CHOICES};
use scrumline_core::item_query::FieldValue;
use scrumline_core::{Actor, Item, Origin, Priority, Result, Sprint, SprintState, Urgency, text};
use scrumline_store::items::{self, values};
use scrumline_store::sprints;

use crate::gate::{Admitted, Entry, Handler};
use crate::settings::Settings;

pub(super) const TOOLS: &[Entry] = &[Entry::of::<ListChoices>()];

const MOST_FINISHED_EPICS: usize = 50;

impl Handler for ListChoices {
    fn run(self, session: &mut Admitted) -> Result<ItemChoices> {
        let project = session.project()?;
        // Which sprints are a team's does not depend on which items are, and finding those takes time.
        let team = session.team.is_some().then(|| session.team()).transpose()?;
        session.read(|tx, workspace| {
            let mut all = match project.origin {
                Origin::Mirror => Vec::new(),
                _ => provided(&workspace.settings),
            };
            all.extend(values::in_use(tx, &project.key)?);
            let mut sprints = sprints::all(tx, &project.key)?;
            sprints.retain(|sprint| team.as_ref().is_none_or(|team| team.works_in(sprint)));
            let epics = items::epics(tx, &project.key, MOST_CHOICES, MOST_FINISHED_EPICS)?;
            Ok(ItemChoices {
                epics: epics.iter().map(epic_view).collect(),
                sprints: nearest_first(sprints),
                ..by_field(all)
            })
        })
    }
}

pub(super) fn epic_view(epic: &Item) -> EpicView {
    EpicView {
        key: epic.key.clone(),
        title: epic.shown_title().to_owned(),
        is_open: epic.category().is_open(),
    }
}

/// What a local item may be given, whether or not any has it yet.
fn provided(settings: &Settings) -> Vec<FieldValue> {
    let workflows = &settings.states;
    let mut values = Vec::from_iter(
        workflows
            .usual()
            .states()
            .iter()
            .cloned()
            .map(FieldValue::State),
    );
    for name in workflows.type_names() {
        values.push(FieldValue::Type(name.to_owned()));
        values.extend(
            workflows
                .of_name(name)
                .states()
                .iter()
                .cloned()
                .map(FieldValue::State),
        );
    }
    values.extend(Urgency::ALL.map(|urgency| FieldValue::Priority(urgency.into())));
    let people = settings.people.keys().map(Actor::person);
    values.extend(people.map(FieldValue::Assignee));
    values
}

/// Where there are too many, the first are kept.
fn by_field(values: Vec<FieldValue>) -> ItemChoices {
    let mut choices = ItemChoices::default();
    let mut priorities: Vec<Priority> = Vec::new();
    for value in values {
        match value {
            FieldValue::Type(name) => choices.types.push(name),
            FieldValue::State(state) => choices.states.push(state),
            FieldValue::Priority(priority) => priorities.push(priority),
            FieldValue::Points(points) => choices.points.push(points),
            FieldValue::Assignee(actor) => choices.assignees.push(actor.name),
            FieldValue::Label(name) => choices.labels.push(name),
            FieldValue::Release(name) => choices.releases.push(name),
        }
    }
    keep_distinct(&mut choices.types, String::as_str);
    keep_distinct(&mut choices.states, |state| &state.name);
    choices.states.sort_by_key(|state| state.category);
    keep_distinct(&mut priorities, |priority| &priority.name);
    priorities.sort_by_key(|priority| priority.urgency);
    choices.priorities = priorities
        .into_iter()
        .map(|priority| priority.name)
        .collect();
    choices.points.truncate(MOST_CHOICES);
    choices.points.sort();
    for names in [
        &mut choices.assignees,
        &mut choices.labels,
        &mut choices.releases,
    ] {
        keep_distinct(names, String::as_str);
        names.sort_by_cached_key(|name| text::folded(name));
    }
    choices
}

/// Filters match in any letter case, so one spelling is enough.
fn keep_distinct<T>(values: &mut Vec<T>, name: fn(&T) -> &str) {
    let mut seen = HashSet::new();
    values.retain(|value| seen.insert(text::folded(name(value))));
    values.truncate(MOST_CHOICES);
}

fn nearest_first(sprints: Vec<Sprint>) -> Vec<Sprint> {
    let mut nearest = Sprint::open_among(&sprints);
    let closed = sprints
        .into_iter()
        .filter(|sprint| sprint.state == SprintState::Closed);
    nearest.extend(closed.rev().take(MOST_CHOICES));
    nearest
}
