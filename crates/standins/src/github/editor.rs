//! Doing things to an issue as its people would.

use jiff::Timestamp;
use jiff::civil::Date;
use serde_json::{Value, json};

use super::objects::{PROJECT_ID, issue_handle, who};
use super::site::{Field, Issue, Reason, Site};

/// Each act is by the last person and at the last time that were named: at first its author, at its last update.
/// Another issue is named like `"#12"` or `"acme/api#12"`.
pub struct Editor<'a> {
    site: &'a mut Site,
    place: usize,
    by: String,
    at: Timestamp,
}

impl Site {
    pub fn create(&mut self, title: &str, author: &str, at: Timestamp) -> Editor<'_> {
        self.create_in(&self.repositories[0].path.clone(), title, author, at)
    }

    /// The repository is made if it is new. On a Project the issue gets the first status.
    pub fn create_in(
        &mut self,
        path: &str,
        title: &str,
        author: &str,
        at: Timestamp,
    ) -> Editor<'_> {
        let repository = self.repository_or_new(path);
        let number = self.next_number(repository);
        self.issues.push(Issue {
            number,
            title: title.to_owned(),
            body: String::new(),
            author: author.to_owned(),
            created: at,
            updated: at,
            edited: None,
            closed: None,
            issue_type: None,
            milestone: None,
            assignees: Vec::new(),
            labels: Vec::new(),
            comments: Vec::new(),
            repository,
            is_deleted: false,
            parent: None,
            children: Vec::new(),
            blockers: Vec::new(),
            blocking: Vec::new(),
            card: None,
            timeline: Vec::new(),
        });
        let has_project = self.project.is_some();
        let editor = self.editor(self.issues.len() - 1);
        if has_project {
            editor.put_on_project()
        } else {
            editor
        }
    }

    pub fn issue(&mut self, number: u32) -> Editor<'_> {
        self.issue_in(&self.repositories[0].path.clone(), number)
    }

    pub fn issue_in(&mut self, path: &str, number: u32) -> Editor<'_> {
        self.editor(self.find(path, number).expect("an issue of that number"))
    }

    pub(super) fn editor(&mut self, place: usize) -> Editor<'_> {
        let issue = &self.issues[place];
        Editor {
            by: issue.author.clone(),
            at: issue.updated,
            place,
            site: self,
        }
    }
}

impl Editor<'_> {
    pub fn by(self, login: &str) -> Self {
        Self {
            by: login.to_owned(),
            ..self
        }
    }

    pub fn at(self, at: Timestamp) -> Self {
        Self { at, ..self }
    }

    pub fn get(&self) -> &Issue {
        &self.site.issues[self.place]
    }

    /// Its Status on the Project.
    pub fn get_status(&self) -> Option<&str> {
        let card = &self.site.project.as_ref()?.cards[self.get().card?];
        card.values.get(&Field::Status)?.0.as_str()
    }

    /// Changes its fields, with no event.
    pub fn with(self, change: impl FnOnce(&mut Issue)) -> Self {
        change(&mut self.site.issues[self.place]);
        self
    }

    pub fn retitle(self, title: &str) -> Self {
        let event = json!({ "previousTitle": self.get().title, "currentTitle": title });
        self.with(|issue| issue.title = title.to_owned())
            .did("RenamedTitleEvent", event)
    }

    /// At the time of its creation, that is no edit.
    pub fn describe(self, body: &str) -> Self {
        let edit = (self.at > self.get().created).then(|| (self.at, self.by.clone()));
        self.touch()
            .with(|issue| issue.edited = edit)
            .with(|issue| issue.body = body.to_owned())
    }

    pub fn issue_type(self, name: &str) -> Self {
        self.touch()
            .with(|issue| issue.issue_type = Some(name.to_owned()))
    }

    pub fn assign(self, login: &str) -> Self {
        self.with(|issue| issue.assignees.push(login.to_owned()))
            .did("AssignedEvent", json!({ "assignee": who(login) }))
    }

    pub fn unassign(self, login: &str) -> Self {
        self.with(|issue| issue.assignees.retain(|it| it != login))
            .did("UnassignedEvent", json!({ "assignee": who(login) }))
    }

    pub fn label(self, name: &str) -> Self {
        self.with(|issue| issue.labels.push(name.to_owned()))
            .did("LabeledEvent", json!({ "label": { "name": name } }))
    }

    pub fn unlabel(self, name: &str) -> Self {
        self.with(|issue| issue.labels.retain(|it| it != name))
            .did("UnlabeledEvent", json!({ "label": { "name": name } }))
    }

    pub fn milestone(mut self, title: &str) -> Self {
        if let Some(old) = self.get().milestone.clone() {
            self = self.did("DemilestonedEvent", json!({ "milestoneTitle": old }));
        }
        self.with(|issue| issue.milestone = Some(title.to_owned()))
            .did("MilestonedEvent", json!({ "milestoneTitle": title }))
    }

    pub fn comment(self, text: &str) -> Self {
        let association = self.site.association(self.place, &self.by);
        let comment = json!({ "body": text, "author": who(&self.by), "authorAssociation": association, "lastEditedAt": null });
        self.with(|issue| issue.comments.push(text.to_owned()))
            .did("IssueComment", comment)
    }

    pub fn block_by(self, other: &str) -> Self {
        let other = self.other(other);
        self.site.issues[other].blocking.push(self.place);
        self.with(|issue| issue.blockers.push(other)).record(
            "BlockedByAddedEvent",
            json!({ "blockingIssue": issue_handle(other) }),
        )
    }

    pub fn unblock(self, other: &str) -> Self {
        let other = self.other(other);
        self.site.issues[other]
            .blocking
            .retain(|it| *it != self.place);
        self.with(|issue| issue.blockers.retain(|it| *it != other))
            .record(
                "BlockedByRemovedEvent",
                json!({ "blockingIssue": issue_handle(other) }),
            )
    }

    pub fn under(mut self, parent: &str) -> Self {
        let parent = self.other(parent);
        if let Some(old) = self.get().parent {
            self.site.issues[old]
                .children
                .retain(|it| *it != self.place);
            self = self.record(
                "ParentIssueRemovedEvent",
                json!({ "parent": issue_handle(old) }),
            );
        }
        self.site.issues[parent].children.push(self.place);
        self.with(|issue| issue.parent = Some(parent)).record(
            "ParentIssueAddedEvent",
            json!({ "parent": issue_handle(parent) }),
        )
    }

    pub fn close(self) -> Self {
        self.close_as(Reason::Completed)
    }

    /// Its Status stays as it is.
    pub fn close_as(self, reason: Reason) -> Self {
        let closed = Some((self.at, reason));
        self.with(|issue| issue.closed = closed)
            .did("ClosedEvent", json!({ "stateReason": reason.name() }))
    }

    pub fn reopen(self) -> Self {
        self.with(|issue| issue.closed = None)
            .did("ReopenedEvent", json!({}))
    }

    /// Opens a pull request that says it closes this issue, as the next of that repository's.
    pub fn open_pull_in(self, path: &str) -> Self {
        let body = format!(
            "Closes {}#{}",
            self.site.path_of(self.place),
            self.get().number
        );
        let repository = self.site.repository_or_new(path);
        self.site.repositories[repository]
            .open("Some work", &self.by, self.at)
            .with(|pull| pull.body = body);
        self
    }

    pub fn open_pull(self) -> Self {
        let path = self.site.path_of(self.place).to_owned();
        self.open_pull_in(&path)
    }

    pub fn delete(self) {
        self.take_off_project()
            .with(|issue| issue.is_deleted = true);
    }

    /// It keeps its id and its stamp, and gets that repository's next number.
    pub fn transfer(self, path: &str) -> Self {
        let repository = self.site.repository_or_new(path);
        let number = self.site.next_number(repository);
        self.with(|issue| issue.repository = repository)
            .with(|issue| issue.number = number)
    }

    /// At the bottom, with the first status.
    pub fn put_on_project(self) -> Self {
        let card = self.site.project().add_card(Some(self.place), self.at);
        let first = self.site.project().statuses[0].clone();
        self.with(|issue| issue.card = Some(card))
            .move_card(&first, true)
    }

    pub fn take_off_project(self) -> Self {
        if let Some(card) = self.site.issues[self.place].card.take() {
            self.site.project().cards[card].is_removed = true;
            self.site.project().order.retain(|it| *it != card);
            let event = json!({ "project": { "id": PROJECT_ID } });
            return self.record("RemovedFromProjectV2Event", event);
        }
        self
    }

    pub fn status(self, name: &str) -> Self {
        self.move_card(name, false)
    }

    pub fn iteration(self, title: &str) -> Self {
        let id = self.site.project().iteration_id(title);
        self.set(Field::Iteration, id.into())
    }

    pub fn no_iteration(self) -> Self {
        self.set(Field::Iteration, Value::Null)
    }

    pub fn points(self, points: f64) -> Self {
        self.set(Field::Points, points.into())
    }

    pub fn priority(self, name: &str) -> Self {
        self.set(Field::Priority, name.into())
    }

    pub fn due(self, date: Date) -> Self {
        self.set(Field::Due, json!(date))
    }

    pub fn archive(self) -> Self {
        let card = self.card();
        let card = &mut self.site.project().cards[card];
        card.is_archived = true;
        card.updated = card.updated.max(self.at);
        self
    }

    pub fn restore(self) -> Self {
        let card = self.card();
        let card = &mut self.site.project().cards[card];
        card.is_archived = false;
        card.updated = card.updated.max(self.at);
        self
    }

    /// To this place on the Project, from 0. That moves no stamp.
    pub fn rank(self, place: usize) -> Self {
        let card = self.card();
        let order = &mut self.site.project().order;
        order.retain(|it| *it != card);
        order.insert(place, card);
        self
    }

    fn move_card(self, status: &str, was_automated: bool) -> Self {
        let previous = self.get_status().unwrap_or_default();
        let event = json!({ "project": { "id": PROJECT_ID }, "previousStatus": previous, "status": status, "wasAutomated": was_automated });
        let moved = self.set(Field::Status, status.into());
        if moved.site.writes_status_events {
            moved.record("ProjectV2ItemStatusChangedEvent", event)
        } else {
            moved
        }
    }

    fn set(self, field: Field, value: Value) -> Self {
        let card = self.card();
        self.site.project().set(card, field, value, self.at);
        self
    }

    fn card(&self) -> usize {
        self.get().card.expect("an issue on the Project")
    }

    fn other(&self, name: &str) -> usize {
        let (path, number) = name.split_once('#').expect("a name like #12");
        let path = if path.is_empty() {
            self.site.path_of(self.place)
        } else {
            path
        };
        self.site
            .find(path, number.parse().expect("a number"))
            .expect("an issue of that name")
    }

    fn did(self, type_name: &str, event: Value) -> Self {
        self.touch().record(type_name, event)
    }

    fn touch(self) -> Self {
        let at = self.at;
        self.with(|issue| issue.updated = issue.updated.max(at))
    }

    fn record(self, type_name: &str, mut event: Value) -> Self {
        event["__typename"] = json!(type_name);
        event["createdAt"] = json!(self.at);
        event["actor"] = who(&self.by);
        self.with(|issue| issue.timeline.push(event))
    }
}
