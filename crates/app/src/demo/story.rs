//! One made-up item, told as what happened to it, in order of time.

use jiff::Timestamp;
use scrumline_core::{
    Actor, Category, Change, Comment, Event, FullItem, History, Item, ItemType, Key, Level, Points,
    SprintId, State,
};

pub(super) struct Story(FullItem);

fn member(name: &str) -> Actor {
    if name.starts_with("builder") {
        Actor::agent(name)
    } else {
        Actor::person(name)
    }
}

impl Story {
    pub fn new(key: Key, item_type: &str, title: &str, created: Timestamp, by: &str) -> Self {
        let level = if item_type == "Epic" {
            Level::Epic
        } else {
            Level::Standard
        };
        let item = Item {
            item_type: ItemType::new(item_type, level),
            ..Item::new(key, title, State::new("To Do", Category::Proposed), created)
        };
        let events = vec![Event {
            at: created,
            actor: member(by),
            change: Change::Created,
        }];
        Self(History { item, events }.into())
    }

    pub fn key(&self) -> Key {
        self.0.history.item.key.clone()
    }

    pub fn item(&self) -> &Item {
        &self.0.history.item
    }

    /// Sets what it had from the start.
    pub fn with(&mut self, set: impl FnOnce(&mut Item)) -> &mut Self {
        set(&mut self.0.history.item);
        self
    }

    pub fn planned(&mut self, epic: &Key, points: u32, sprint: Option<SprintId>) -> &mut Self {
        self.with(|item| {
            (item.parent, item.points, item.sprints) = (
                Some(epic.clone()),
                Some(Points::whole(points)),
                Vec::from_iter(sprint),
            )
        })
    }

    pub fn edit(&mut self, at: Timestamp, edit: impl FnOnce(&mut Item)) -> &mut Self {
        let old = self.0.history.item.clone();
        edit(&mut self.0.history.item);
        for change in Change::between(&old, &self.0.history.item) {
            self.record(at, change);
        }
        self
    }

    pub fn started(&mut self, at: Timestamp, by: &str) -> &mut Self {
        self.edit(at, |item| {
            (item.assignee, item.state) = (
                Some(member(by)),
                State::new("In Progress", Category::InProgress),
            )
        })
    }

    pub fn in_review(&mut self, at: Timestamp) -> &mut Self {
        self.edit(at, |item| {
            item.state = State::new("In Review", Category::InProgress)
        })
    }

    pub fn done(&mut self, at: Timestamp) -> &mut Self {
        self.edit(at, |item| item.state = State::new("Done", Category::Done))
    }

    pub fn removed(&mut self, at: Timestamp) -> &mut Self {
        self.edit(at, |item| {
            item.state = State::new("Removed", Category::Removed)
        })
    }

    pub fn joins(&mut self, at: Timestamp, sprint: SprintId) -> &mut Self {
        self.edit(at, |item| item.sprints.push(sprint))
    }

    pub fn comment(&mut self, at: Timestamp, text: &str) -> &mut Self {
        self.0.comments.push(Comment {
            at,
            author: self.actor(),
            text: text.to_owned(),
        });
        self.record(at, Change::Commented { ours: false });
        self
    }

    pub fn into_full_item(mut self) -> FullItem {
        self.0.history.events.sort_by_key(|event| event.at);
        self.0
    }

    fn record(&mut self, at: Timestamp, change: Change) {
        self.0.history.events.push(Event {
            at,
            actor: self.actor(),
            change,
        });
        self.0.history.item.updated = self.0.history.item.updated.max(at);
    }

    fn actor(&self) -> Actor {
        let History { item, events } = &self.0.history;
        let creator = &events[0].actor;
        item.assignee.as_ref().unwrap_or(creator).clone()
    }
}
