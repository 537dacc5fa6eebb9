//! Jira's changelog as events. It is walked backwards from the present, which is the only sure point.

use std::collections::HashMap;
use std::sync::LazyLock;

use jiff::civil::Date;
use scrumline_core::{Change, Event, Item, ItemType, Level, Priority, SprintId};

use super::states::{is_resolution, is_status};
use super::{Converter, filled};
use crate::fields::CustomField;
use crate::wire;

impl Converter {
    /// `entries` and the result are oldest first.
    pub(super) fn events(
        &self,
        issue: &wire::Issue,
        present: &Item,
        entries: &[&wire::History],
    ) -> Vec<Event> {
        let first_move = entries
            .iter()
            .position(|entry| entry.items.iter().any(is_status));
        let mut standing = self.present_standing(issue, entries);
        let points = self.points_fields(present);
        let mut item = present.clone();
        let mut events = Vec::with_capacity(entries.len() + 1);
        for (position, entry) in entries.iter().enumerate().rev() {
            let at = entry.created.0.max(present.created);
            let actor = self.author(entry.author.as_ref());
            let state = self.undo_state(&mut standing, entry, first_move == Some(position));
            let others = entry.items.iter().rev().filter_map(|recorded| {
                self.change(issue, points, &item, recorded)
                    .inspect(|change| change.undo(&mut item))
            });
            events.extend(state.into_iter().chain(others).map(|change| Event {
                at,
                actor: actor.clone(),
                change,
            }));
        }
        events.push(Event {
            at: present.created,
            actor: self.author(issue.fields.creator.as_ref()),
            change: Change::Created,
        });
        events.reverse();
        events
    }

    /// Whether the history shows the issue entering or leaving one of `sprints`.
    pub(crate) fn names_sprint(&self, entries: &[wire::History], sprints: &[SprintId]) -> bool {
        let changes = entries
            .iter()
            .flat_map(|entry| &entry.items)
            .filter(|change| self.is_sprint(change));
        changes
            .flat_map(|change| [&change.from, &change.to])
            .flat_map(sprint_list)
            .any(|id| sprints.contains(&id))
    }

    /// `after` is the item just after the change. The values of fields that we do not track are dropped.
    fn change(
        &self,
        issue: &wire::Issue,
        points: &[CustomField],
        after: &Item,
        change: &wire::ChangeItem,
    ) -> Option<Change> {
        let custom = &self.rules.fields;
        let is_any =
            |fields: &[CustomField]| fields.iter().any(|field| field.is_changed_by(change));
        let from = change.from_string.as_deref();
        let to = change.to_string.as_deref();
        let edited = || Change::Edited {
            field: change.field.clone(),
        };
        let is_points = match filled(points, &issue.fields.custom) {
            Some((field, _)) => field.is_changed_by(change),
            None => is_any(points),
        };
        Some(
            if is_status(change) || is_resolution(change) || change.is_of("workflow") {
                // The first two make the state. A change of workflow is an administrator's doing, on every issue at once.
                return None;
            } else if self.is_sprint(change) {
                Change::Sprints {
                    from: sprint_list(&change.from),
                    to: sprint_list(&change.to),
                }
            } else if is_any(&custom.rank)
                || change.field.to_lowercase().split(' ').next() == Some("rank")
            {
                Change::Ranked
            } else if is_points {
                let points = |text: Option<&str>| text?.replace(',', ".").parse().ok();
                Change::Points {
                    from: points(from),
                    to: points(to),
                }
            } else if is_any(&custom.flagged) {
                match (from, to) {
                    (None, Some(_)) => Change::Flagged,
                    (Some(_), None) => Change::Unflagged,
                    _ => edited(),
                }
            } else if is_any(&custom.epic_link)
                || ["IssueParentAssociation", "parent", "Parent Issue"]
                    .iter()
                    .any(|f| change.is_of(f))
            {
                let key = |text: Option<&str>| text?.parse().ok();
                // Cloud can record one change of parent under two names.
                if key(from) == after.parent {
                    edited()
                } else {
                    Change::Parent {
                        from: key(from),
                        to: after.parent.clone(),
                    }
                }
            } else {
                self.system_change(issue, after, change)
                    .unwrap_or_else(edited)
            },
        )
    }

    fn system_change(
        &self,
        issue: &wire::Issue,
        after: &Item,
        change: &wire::ChangeItem,
    ) -> Option<Change> {
        let from = change.from_string.as_deref();
        let to = change.to_string.as_deref();
        let from_id = change.from.as_deref();
        let to_id = change.to.as_deref();
        Some(
            match change
                .field_id
                .as_ref()
                .unwrap_or(&change.field)
                .to_lowercase()
                .as_str()
            {
                "summary" => Change::Title {
                    from: from?.to_owned(),
                    to: after.title.clone(),
                },
                "issuetype" => Change::Type {
                    from: ItemType::new(from?, level_by_name(from?)),
                    to: after.item_type.clone(),
                },
                "priority" => Change::Priority {
                    from: from.map(Priority::named),
                    to: after.priority.clone(),
                },
                "assignee" => Change::Assignee {
                    from: self.past_assignee(issue, from_id, from),
                    to: self.past_assignee(issue, to_id, to),
                },
                "duedate" => Change::Due {
                    from: from_id.or(from).and_then(date),
                    to: after.due,
                },
                "labels" => {
                    let from = from
                        .unwrap_or_default()
                        .split_whitespace()
                        .map(str::to_owned)
                        .collect();
                    Change::Labels {
                        from,
                        to: after.labels.clone(),
                    }
                }
                // Each entry adds or removes one release.
                "fixversions" | "fix version" => {
                    let kept = after
                        .releases
                        .iter()
                        .map(String::as_str)
                        .filter(|name| Some(*name) != to);
                    Change::Releases {
                        from: kept.chain(from).map(str::to_owned).collect(),
                        to: after.releases.clone(),
                    }
                }
                "link" | "issuelinks" if to_id.is_some() => {
                    let (relation, key) = self.past_link(issue, to_id?, to?)?;
                    Change::Linked { relation, key }
                }
                "link" | "issuelinks" => {
                    let (relation, key) = self.past_link(issue, from_id?, from?)?;
                    Change::Unlinked { relation, key }
                }
                _ => return None,
            },
        )
    }

    fn is_sprint(&self, change: &wire::ChangeItem) -> bool {
        change.field == "Sprint"
            || self
                .rules
                .fields
                .sprint
                .iter()
                .any(|field| field.is_changed_by(change))
    }
}

fn sprint_list(ids: &Option<String>) -> Vec<SprintId> {
    let ids = ids.as_deref().unwrap_or_default().split(',');
    let mut sprints: Vec<_> = ids
        .filter_map(|id| id.trim().parse().ok().map(SprintId))
        .collect();
    sprints.sort_unstable();
    sprints
}

/// A due date, which history follows with a time of midnight.
pub(super) fn date(text: &str) -> Option<Date> {
    text.get(..10)?.parse().ok()
}

/// In lower case, without spaces or hyphens.
const EPICS: &str = "epic|épica|épico|epopée|épopée|epik|epika|epos|eepos|eepika|eposz|epică|epopee|эпик|епік|เอพิค|\
    อีปิค|エピック|史诗|长篇故事|史詩|大型工作|에픽|큰틀";
const SUBTASKS: &str = "subtask|subtarea|subtarefa|soustâche|unteraufgabe|sottotask|sottoattività|attivitàsecondaria|subtaak|\
    podzadanie|podúkol|dílčíúkol|podúloha|čiastkováúloha|underopgave|delopgave|underoppgave|deloppgave|underuppgift|\
    deluppgift|alitehtävä|alamülesanne|alfeladat|részfeladat|undirverk|undirverkefni|subsarcină|subactivitate|altgörev|\
    подзадача|підзавдання|підзадача|งานย่อย|nhiệmvụcon|nhiệmvụphụ|tácvụcon|サブタスク|子任务|子任務|하위작업|부작업";

/// For where Jira gives only a type's name: in history, in CSV exports, and for epics on Data Center.
pub(crate) fn level_by_name(name: &str) -> Level {
    static LEVELS: LazyLock<HashMap<&str, Level>> = LazyLock::new(|| {
        let subtasks = SUBTASKS.split('|').map(|name| (name, Level::Subtask));
        let epics = EPICS.split('|').map(|name| (name, Level::Epic));
        subtasks.chain(epics).collect()
    });
    let name = name.to_lowercase().replace(['-', ' '], "");
    LEVELS
        .get(name.as_str())
        .copied()
        .unwrap_or(Level::Standard)
}
