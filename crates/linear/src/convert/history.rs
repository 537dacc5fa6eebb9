//! An issue's history as events. It is walked backwards from the present, which is the only sure point.

use jiff::{SignedDuration, Timestamp};
use scrumline_core::{Actor, Category, Change, Event, Item, State};

use super::UNLOGGED;
use super::converter::{Converter, points, priority};
use crate::wire::{Entry, Issue};

/// An entry that was rewritten later than this was not rewritten for a change that joined it.
const GROUPED: SignedDuration = SignedDuration::from_hours(1);

/// As an issue comes from another team, Linear takes that team's labels and project off it.
const ARRIVING: SignedDuration = SignedDuration::from_mins(1);

/// An issue as it was just after the entry that comes next in the walk.
struct Walk<'a> {
    item: Item,
    label_ids: Vec<String>,
    project: Option<&'a str>,
    milestone: Option<&'a str>,
}

/// An entry with when its changes had all been made, and by whom.
pub(super) struct Dated<'a> {
    pub at: Timestamp,
    pub actor: Actor,
    pub entry: &'a Entry,
}

impl Converter<'_> {
    /// Oldest first.
    pub(super) fn dated<'a>(&self, issue: &'a Issue) -> Vec<Dated<'a>> {
        let mut entries = Vec::from_iter(&issue.history.entries);
        entries.sort_by_key(|entry| std::cmp::Reverse(entry.created_at));
        entries.dedup_by(|a, b| a.id == b.id);
        let mut later = Timestamp::MAX;
        let mut dated = Vec::new();
        for entry in entries {
            let is_grouped = entry.created_at.duration_until(entry.updated_at) <= GROUPED;
            let at = if is_grouped {
                entry.updated_at
            } else {
                entry.created_at
            };
            let user = entry
                .actor_id
                .as_deref()
                .map(|id| self.people.holder_with_id(issue, id));
            dated.push(Dated {
                at: at.min(later).max(entry.created_at).max(issue.created_at),
                actor: self
                    .people
                    .author(&issue.glance, user, entry.bot_actor.as_ref()),
                entry,
            });
            later = entry.created_at;
        }
        dated.reverse();
        dated
    }

    /// All but the changes of cycle, oldest first.
    pub(super) fn events(&self, issue: &Issue, present: &Item, entries: &[Dated]) -> Vec<Event> {
        let mut walk = Walk {
            item: present.clone(),
            label_ids: issue.glance.label_ids.clone(),
            project: issue.glance.project.as_ref().map(|it| &*it.id),
            milestone: issue.glance.project_milestone.as_ref().map(|it| &*it.id),
        };
        let unlogged = self.unlogged_moves(issue, present, entries);
        for event in unlogged.iter().rev() {
            event.change.undo(&mut walk.item);
        }
        let first_move = entries.iter().position(|it| is_move(it.entry));
        let arrival = entries.iter().rfind(|it| it.entry.to_team_id.is_some());
        let mut events = Vec::new();
        for (place, Dated { at, actor, entry }) in entries.iter().enumerate().rev() {
            let after = walk.item.clone();
            // Another team may be private, so of the issue's time there only its progress is kept.
            let is_ours =
                arrival.is_none_or(|it| it.at.duration_until(entry.created_at) > ARRIVING);
            let was_started = issue
                .started_at
                .is_some_and(|started| started < entry.created_at);
            let was_waiting = first_move == Some(place) || !(is_ours || was_started);
            self.undo_state(&mut walk.item, entry, was_waiting);
            if is_ours {
                self.undo_fields(issue, &mut walk, entry);
            }
            let mut changes = Change::between(&walk.item, &after);
            let relation_changes = entry.relation_changes.iter().filter(|_| is_ours);
            for logged in relation_changes.flatten().rev() {
                let change = self.link_change(logged, &walk.item);
                changes.splice(..0, change.inspect(|change| change.undo(&mut walk.item)));
            }
            if entry.updated_description == Some(true) {
                changes.push(Change::Edited {
                    field: "description".to_owned(),
                });
            }
            events.extend(changes.into_iter().rev().map(|change| Event {
                at: *at,
                actor: actor.clone(),
                change,
            }));
        }
        events.reverse();
        events.extend(unlogged);
        events
    }

    /// A state that is not the team's was another team's, or has been deleted.
    fn undo_state(&self, item: &mut Item, entry: &Entry, was_waiting: bool) {
        if !is_move(entry) {
            return;
        }
        match self.state(entry.from_state_id.as_deref()) {
            Some(state) => item.state = state,
            None if entry.to_team_id.is_some() => {}
            None if was_waiting => item.state = not_started(),
            None => item.state = State::new("Earlier state", Category::InProgress),
        }
    }

    fn undo_fields<'a>(&self, issue: &Issue, walk: &mut Walk<'a>, entry: &'a Entry) {
        let item = &mut walk.item;
        if let Some(title) = &entry.from_title {
            item.title.clone_from(title);
        }
        if let Some(from) = changed(&entry.from_assignee_id, &entry.to_assignee_id) {
            item.assignee = from.map(|id| self.people.holder_with_id(issue, id));
        }
        if let Some(from) = changed(&entry.from_estimate, &entry.to_estimate) {
            item.points = points(from.copied());
        }
        if let Some(from) = changed(&entry.from_priority, &entry.to_priority) {
            item.priority = from.copied().and_then(priority);
        }
        if let Some(from) = changed(&entry.from_due_date, &entry.to_due_date) {
            item.due = from.copied();
        }
        if let Some(from) = changed(&entry.from_parent_id, &entry.to_parent_id) {
            item.parent = from.and_then(|id| self.keys.get(id)).cloned();
        }

        let added = entry.added_label_ids.as_deref().unwrap_or_default();
        let removed = entry.removed_label_ids.as_deref().unwrap_or_default();
        // One that a grouped entry both adds and removes ends as it began.
        walk.label_ids
            .retain(|id| !added.contains(id) || removed.contains(id));
        walk.label_ids
            .extend(removed.iter().filter(|id| !added.contains(id)).cloned());
        item.labels = self.label_names(&walk.label_ids);

        if let Some(from) = changed(&entry.from_project_id, &entry.to_project_id) {
            walk.project = from.map(String::as_str);
            // A milestone belongs to its project.
            walk.milestone = None;
            item.releases = self.releases.names(walk.project, None);
        }
        if let Some(from) = changed(&entry.from_project_milestone, &entry.to_project_milestone) {
            walk.milestone = from.map(|it| &*it.id);
            item.releases = self.releases.names(walk.project, walk.milestone);
        }
    }

    /// Where history does not lead to the present state, as after an import, the issue's own dates are believed.
    fn unlogged_moves(&self, issue: &Issue, present: &Item, entries: &[Dated]) -> Vec<Event> {
        let reached = match present.category() {
            Category::Proposed => None,
            Category::InProgress => issue.started_at,
            Category::Done => issue.completed_at,
            Category::Removed => issue.canceled_at,
        };
        let event = |at, from, to| Event {
            at,
            actor: Actor::unknown(),
            change: Change::State { from, to },
        };
        if let Some(last) = entries.iter().rfind(|it| is_move(it.entry)) {
            let logged = self.state(last.entry.to_state_id.as_deref());
            let at = reached
                .filter(|at| *at > last.at)
                .unwrap_or(present.updated)
                .max(last.at);
            let from = logged.filter(|logged| *logged != present.state);
            return Vec::from_iter(from.map(|from| event(at, from, present.state.clone())));
        }
        let is_late = |at: &Timestamp| issue.created_at.duration_until(*at) > UNLOGGED;
        let Some(reached) = reached.filter(is_late) else {
            return Vec::new();
        };
        let started = State::new("Started", Category::InProgress);
        let last = |from| event(reached, from, present.state.clone());
        match issue.started_at.filter(|at| *at < reached) {
            Some(at) if is_late(&at) => {
                vec![event(at, not_started(), started.clone()), last(started)]
            }
            Some(_) => vec![last(started)],
            None => vec![last(not_started())],
        }
    }

    fn state(&self, id: Option<&str>) -> Option<State> {
        let id = id?;
        let mut states = self.contact.team.states.entries.iter();
        Some(states.find(|state| state.id == id)?.named.state())
    }
}

/// The earlier value, if the entry changed it.
fn changed<'a, T>(from: &'a Option<T>, to: &Option<T>) -> Option<Option<&'a T>> {
    (from.is_some() || to.is_some()).then_some(from.as_ref())
}

fn is_move(entry: &Entry) -> bool {
    changed(&entry.from_state_id, &entry.to_state_id).is_some()
}

fn not_started() -> State {
    State::new("Not started", Category::Proposed)
}
