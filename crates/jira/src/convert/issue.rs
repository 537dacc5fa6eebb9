//! An issue as an item, with its history and comments.

use std::collections::BTreeMap;

use super::{Converter, changes, filled, gaps, states};
use crate::wire;
use scrumline_core::team::Glimpse;
use scrumline_core::{
    Actor, Change, Comment, Event, FullItem, History, Item, ItemType, Key, Level, Points, Priority,
    SprintId, Visibility,
};
use scrumline_source::is_ours;
use serde_json::Value;

impl Converter {
    /// `None` if the issue's key is not a key.
    pub fn full_item(&self, issue: &wire::Issue) -> Option<FullItem> {
        let mut entries: Vec<&wire::History> = issue
            .changelog
            .iter()
            .flat_map(|log| &log.histories)
            .collect();
        entries.sort_by_key(|entry| (entry.created, entry.id));
        let item = self.item(issue, &entries)?;
        let events = self.events(issue, &item, &entries);
        let mut full_item = FullItem {
            history: History { item, events },
            source_id: Some(issue.id.to_string()),
            description: issue
                .fields
                .description
                .as_ref()
                .map(|text| text.0.clone())
                .unwrap_or_default(),
            comments: Vec::new(),
        };
        self.add_comments(issue, &mut full_item);
        if !entries
            .iter()
            .flat_map(|entry| &entry.items)
            .any(states::is_status)
        {
            gaps::fill(
                &mut full_item.history,
                &issue.fields,
                entries.last().map(|entry| entry.created.0),
            );
        }
        if issue.fields.security.is_some() && !self.rules.keep_restricted {
            scrumline_source::withhold(&mut full_item, Visibility::Restricted);
        }
        Some(full_item)
    }

    fn item(&self, issue: &wire::Issue, entries: &[&wire::History]) -> Option<Item> {
        let fields = &issue.fields;
        let custom = &self.rules.fields;
        let value = |candidates| filled(candidates, &fields.custom).map(|(_, value)| value);
        let created = fields
            .created
            .or(entries.first().map(|entry| entry.created))
            .unwrap_or(fields.updated);
        let title = fields.summary.clone().unwrap_or_default();
        let mut item = Item::new(
            issue.key.parse().ok()?,
            title,
            self.present_state(issue, entries),
            created.0,
        );
        item.updated = fields.updated.0;
        item.item_type = fields.issuetype.as_ref().map_or(item.item_type, item_type);
        item.priority = fields
            .priority
            .as_ref()
            .map(|priority| Priority::named(&priority.name));
        item.assignee = fields.assignee.as_ref().map(|user| self.assignee(user));
        item.labels.clone_from(&fields.labels);
        item.due = fields.duedate.as_deref().and_then(changes::date);
        item.releases = fields
            .fix_versions
            .iter()
            .map(|version| version.name.clone())
            .collect();
        item.links = self.links(issue);
        item.flagged = value(&custom.flagged).is_some();
        if let Some(rank) = value(&custom.rank).and_then(Value::as_str) {
            item.rank = rank.to_owned().into();
        }
        item.parent = self.parent(fields.parent.as_ref(), &fields.custom);
        item.sprints = self.sprints_in(&fields.custom);
        item.points = value(self.points_fields(&item)).and_then(points);
        Some(item)
    }

    /// `None` if the issue's key is not a key.
    pub(crate) fn glimpse(&self, issue: &wire::Outline) -> Option<Glimpse> {
        let fields = &issue.fields;
        Some(Glimpse {
            key: issue.key.parse().ok()?,
            state: self.linked_state(&fields.status),
            parent: self.parent(fields.parent.as_ref(), &fields.custom),
            sprints: self.sprints_in(&fields.custom),
        })
    }

    fn parent(
        &self,
        parent: Option<&wire::Reference>,
        values: &BTreeMap<String, Value>,
    ) -> Option<Key> {
        let epic =
            filled(&self.rules.fields.epic_link, values).and_then(|(_, value)| value.as_str());
        parent
            .and_then(|parent| parent.key.as_deref())
            .or(epic)?
            .parse()
            .ok()
    }

    fn sprints_in(&self, values: &BTreeMap<String, Value>) -> Vec<SprintId> {
        let Some((_, value)) = filled(&self.rules.fields.sprint, values) else {
            return Vec::new();
        };
        let ids = wire::sprint_ids(value, |id| self.sprints.contains(&id.into()));
        let mut sprints = Vec::from_iter(ids.into_iter().map(SprintId::from));
        sprints.sort_unstable();
        sprints
    }

    /// A restricted comment still shows that someone is at work, so its event is kept without its words.
    fn add_comments(&self, issue: &wire::Issue, full_item: &mut FullItem) {
        let mut comments: Vec<_> = issue
            .fields
            .comment
            .iter()
            .flat_map(|page| &page.comments)
            .collect();
        comments.sort_by_key(|comment| (comment.created, comment.id));
        let mut events = Vec::with_capacity(comments.len());
        for comment in comments {
            let at = comment.created.0;
            let author = self.author(comment.author.as_ref());
            let text = comment
                .body
                .as_ref()
                .map(|body| body.0.clone())
                .unwrap_or_default();
            let written = |at, actor: Actor| {
                let ours = is_ours(&full_item.history, &self.rules.account, &actor, &text, at);
                Event {
                    at,
                    actor,
                    change: Change::Commented { ours },
                }
            };
            events.push(written(at, author.clone()));
            // An edit has no entry in the changelog, and some people keep one comment up to date.
            if let (Some(edited), Some(editor)) = (comment.updated, &comment.update_author)
                && edited.0 > at
            {
                let mut edit = written(edited.0, self.author(Some(editor)));
                if edit.change == (Change::Commented { ours: false }) {
                    edit.change = Change::Edited {
                        field: "Comment".to_owned(),
                    };
                }
                events.push(edit);
            }
            if !comment.is_restricted() || self.rules.keep_restricted {
                full_item.comments.push(Comment { at, author, text });
            }
        }
        full_item.history.events.extend(events);
        full_item.history.events.sort_by_key(|event| event.at);
    }
}

fn points(value: &Value) -> Option<Points> {
    value.as_f64().map_or_else(
        || value.as_str()?.parse().ok(),
        |number| number.try_into().ok(),
    )
}

fn item_type(kind: &wire::IssueType) -> ItemType {
    let level = match kind.hierarchy_level {
        _ if kind.subtask == Some(true) => Level::Subtask,
        Some(..0) => Level::Subtask,
        Some(0) => Level::Standard,
        Some(1..) => Level::Epic,
        None if changes::level_by_name(&kind.name) == Level::Epic => Level::Epic,
        None => Level::Standard,
    };
    ItemType::new(&kind.name, level)
}
