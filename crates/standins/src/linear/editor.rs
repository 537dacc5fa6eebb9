//! Changing an issue as Linear would, with the history and the stamps that it would and would not write.

use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::workspace::{Workspace, extend, stamp, text, time};
use super::{AUTOMATION, CUSTOMER};

/// Changes this soon after an issue's creation are not logged.
const UNLOGGED: SignedDuration = SignedDuration::from_mins(3);
const PRIORITIES: [&str; 5] = ["No priority", "Urgent", "High", "Medium", "Low"];

pub struct Editor<'a> {
    workspace: &'a mut Workspace,
    id: String,
    at: Timestamp,
    by: String,
}

impl Workspace {
    /// Adds an issue in To Do. Until [`Editor::at`], changes are part of its creation.
    pub fn add(&mut self, title: &str, created: Timestamp) -> Editor<'_> {
        self.add_to(&self.team.clone(), title, created)
    }

    pub fn add_to(&mut self, team: &str, title: &str, created: Timestamp) -> Editor<'_> {
        let issue = json!({
            "title": title, "createdAt": stamp(created), "updatedAt": stamp(created), "priority": 0,
            "labelIds": [], "creatorId": self.user("ana"), "sortOrder": self.keys.len(),
        });
        let id = self.insert("Issue", issue);
        let mut editor = self.issue(&id);
        editor.at(created).join(team, "To Do");
        editor
    }

    /// Changes an issue, now and as Ana unless [`Editor::at`] and [`Editor::by`] say otherwise.
    pub fn issue(&mut self, key: &str) -> Editor<'_> {
        Editor {
            id: text(&self.record_mut(key)["id"]).to_owned(),
            workspace: self,
            at: Timestamp::now(),
            by: "ana".to_owned(),
        }
    }
}

impl Editor<'_> {
    pub fn key(&mut self) -> String {
        text(&self.record()["identifier"]).to_owned()
    }

    pub fn at(&mut self, at: Timestamp) -> &mut Self {
        self.at = at;
        self
    }

    pub fn by(&mut self, person: &str) -> &mut Self {
        person.clone_into(&mut self.by);
        self
    }

    pub fn title(&mut self, title: &str) -> &mut Self {
        self.change("title", title.into())
    }

    pub fn description(&mut self, text: &str) -> &mut Self {
        self.set("description", text.into());
        self.log(json!({ "updatedDescription": true })).touch()
    }

    pub fn state(&mut self, name: &str) -> &mut Self {
        let state = self.state_named(name);
        let now = stamp(self.at);
        let started = Some(self.record()["startedAt"].clone()).filter(|it| !it.is_null());
        let kind = text(&state["type"]);
        let started = match kind {
            "started" => started.or(Some(now.clone())),
            "completed" => started,
            _ => None,
        };
        let is_canceled = matches!(kind, "canceled" | "duplicate");
        self.set("startedAt", started.into());
        self.set(
            "completedAt",
            (kind == "completed").then(|| now.clone()).into(),
        );
        self.set("canceledAt", is_canceled.then_some(now).into());
        self.change("stateId", state["id"].clone())
    }

    /// Urgent, High, Medium, Low or No priority.
    pub fn priority(&mut self, name: &str) -> &mut Self {
        let number = PRIORITIES.iter().position(|it| *it == name);
        self.change(
            "priority",
            number.expect("one of Linear's priorities").into(),
        )
    }

    pub fn assignee(&mut self, person: &str) -> &mut Self {
        let user = self.workspace.user(person);
        self.change("assigneeId", user.into())
    }

    pub fn unassign(&mut self) -> &mut Self {
        self.change("assigneeId", Value::Null)
    }

    pub fn delegate(&mut self, agent: &str) -> &mut Self {
        let user = self.workspace.user(agent);
        self.change("delegateId", user.into())
    }

    pub fn estimate(&mut self, points: f64) -> &mut Self {
        self.change("estimate", points.into())
    }

    pub fn due(&mut self, due: Date) -> &mut Self {
        self.change("dueDate", due.to_string().into())
    }

    /// Takes an id from [`Workspace::cycle`].
    pub fn cycle(&mut self, cycle: &str) -> &mut Self {
        if self.record()["cycleId"] != cycle {
            self.set("addedToCycleAt", stamp(self.at));
        }
        self.change("cycleId", cycle.into())
    }

    pub fn no_cycle(&mut self) -> &mut Self {
        self.set("addedToCycleAt", Value::Null);
        self.change("cycleId", Value::Null)
    }

    /// Takes an id from [`Workspace::project`].
    pub fn project(&mut self, project: &str) -> &mut Self {
        self.change("projectId", project.into())
    }

    /// Takes an id from [`Workspace::milestone`], and joins its project too.
    pub fn milestone(&mut self, milestone: &str) -> &mut Self {
        let project = self.workspace.records[milestone]["projectId"].clone();
        self.change("projectId", project)
            .change("projectMilestoneId", milestone.into())
    }

    pub fn parent(&mut self, key: &str) -> &mut Self {
        let parent = self.workspace.keys[key].clone();
        self.change("parentId", parent.into())
    }

    /// In place of those that it has.
    pub fn labels(&mut self, names: &[&str]) -> &mut Self {
        let new: Vec<Value> = names
            .iter()
            .map(|it| self.workspace.label(it).into())
            .collect();
        let old = self.record()["labelIds"]
            .as_array()
            .cloned()
            .unwrap_or_default();
        let added = Vec::from_iter(new.iter().filter(|id| !old.contains(id)));
        let removed = Vec::from_iter(old.iter().filter(|id| !new.contains(id)));
        self.log(json!({ "addedLabelIds": added, "removedLabelIds": removed }));
        self.set("labelIds", new.into()).touch()
    }

    /// Lower comes first. No stamp moves.
    pub fn rank(&mut self, order: f64) -> &mut Self {
        self.set("sortOrder", order.into())
    }

    /// As with every relation, no stamp moves.
    pub fn blocked_by(&mut self, key: &str) -> &mut Self {
        let blocker = self.workspace.keys[key].clone();
        self.relate("blocks", &blocker, &self.id.clone())
    }

    pub fn relates_to(&mut self, key: &str) -> &mut Self {
        let other = self.workspace.keys[key].clone();
        self.relate("related", &self.id.clone(), &other)
    }

    pub fn duplicates(&mut self, key: &str) -> &mut Self {
        let other = self.workspace.keys[key].clone();
        self.relate("duplicate", &self.id.clone(), &other)
    }

    /// Ends every relation with that issue.
    pub fn unlink(&mut self, key: &str) -> &mut Self {
        let ends = [self.id.clone(), self.workspace.keys[key].clone()];
        let is_end = |id: &Value| ends.iter().any(|end| end == text(id));
        let between = self.workspace.all("IssueRelation");
        let between = between.filter(|it| is_end(&it["issueId"]) && is_end(&it["relatedIssueId"]));
        for relation in Vec::from_iter(between.cloned()) {
            self.workspace.delete(text(&relation["id"]));
            self.log_relation(&relation, 'r');
        }
        self
    }

    /// Only writes history, with a code like `br` for a blocker that was resolved.
    pub fn log_relation_change(&mut self, code: &str, key: &str) -> &mut Self {
        self.log(json!({ "relationChanges": [{ "type": code, "identifier": key }] }))
    }

    /// The issue's stamp does not move.
    pub fn comment(&mut self, body: &str) -> &mut Self {
        self.comment_with_id(Value::Null, body)
    }

    /// Rewrites its last comment.
    pub fn edit_comment(&mut self, body: &str) -> &mut Self {
        let id = self.last("comments").expect("a comment");
        let comment = self.workspace.record_mut(&id);
        comment["body"] = body.into();
        comment["editedAt"] = stamp(self.at);
        comment["updatedAt"] = stamp(self.at);
        self
    }

    /// Its last one, without a trace.
    pub fn delete_comment(&mut self) -> &mut Self {
        let id = self.last("comments").expect("a comment");
        self.workspace.delete(&id);
        self
    }

    /// `updatedAt` does not move.
    pub fn archive(&mut self) -> &mut Self {
        self.set("archivedAt", stamp(self.at));
        self.log(json!({ "archived": true }))
    }

    /// Takes its sub-issues along.
    pub fn trash(&mut self) -> &mut Self {
        let children = self
            .workspace
            .all("Issue")
            .filter(|it| it["parentId"] == self.id);
        for child in Vec::from_iter(children.map(|it| text(&it["id"]).to_owned())) {
            self.workspace.issue(&child).at(self.at).trash();
        }
        self.set("trashed", true.into()).archive()
    }

    /// From the archive or the trash. No stamp moves.
    pub fn restore(&mut self) -> &mut Self {
        self.set("trashed", Value::Null)
            .set("archivedAt", Value::Null)
    }

    /// It gets that team's next number, and its state of the same name.
    pub fn move_to(&mut self, team: &str) -> &mut Self {
        let key = self.key();
        let state = self.workspace.state_of(&key).to_owned();
        self.no_cycle().join(team, &state);
        self
    }

    pub(super) fn comment_with_id(&mut self, id: Value, body: &str) -> &mut Self {
        let mut comment = json!({
            "id": id, "issueId": self.id, "body": body, "createdAt": stamp(self.at), "updatedAt": stamp(self.at),
        });
        match self.by.as_str() {
            AUTOMATION => comment["botActor"] = bot(),
            CUSTOMER => comment["externalUser"] = json!({ "id": CUSTOMER, "name": "A customer" }),
            person => comment["userId"] = self.workspace.user(person).into(),
        }
        let comment = self.workspace.insert("Comment", comment);
        self.workspace.append(&self.id, "comments", &comment);
        self
    }

    fn join(&mut self, team_key: &str, state: &str) {
        let team = self.workspace.team_id(team_key);
        let count = &mut self.workspace.record_mut(&team)["issueCount"];
        let number = count.as_u64().expect("a count") + 1;
        *count = number.into();
        let key = format!("{team_key}-{number}");
        self.workspace.keys.insert(key.clone(), self.id.clone());
        self.set("identifier", key.into())
            .change("teamId", team.into());
        let state = self.state_named(state);
        self.change("stateId", state["id"].clone());
    }

    fn state_named(&self, name: &str) -> Value {
        let records = &self.workspace.records;
        let team = &records[text(&records[&self.id]["teamId"])];
        let mut states = self.workspace.listed(team, "states");
        let state = states.find(|state| state["name"] == name);
        state.expect("a state with that name").clone()
    }

    fn relate(&mut self, kind: &str, from: &str, to: &str) -> &mut Self {
        let relation = json!({ "type": kind, "issueId": from, "relatedIssueId": to, "createdAt": stamp(self.at) });
        let id = self.workspace.insert("IssueRelation", relation.clone());
        self.workspace.append(from, "relations", &id);
        self.workspace.append(to, "inverseRelations", &id);
        self.log_relation(&relation, 'a');
        self
    }

    /// `verb` is `a` for added and `r` for removed.
    fn log_relation(&mut self, relation: &Value, verb: char) {
        let [from_code, to_code] = match text(&relation["type"]) {
            "blocks" => ['x', 'b'],
            "duplicate" => ['d', 'm'],
            _ => ['r', 'r'],
        };
        let from = text(&relation["issueId"]);
        let to = text(&relation["relatedIssueId"]);
        for (issue, code, other) in [(from, from_code, to), (to, to_code, from)] {
            let other = self.workspace.issue(other).key();
            let change = json!({ "type": format!("{verb}{code}"), "identifier": other });
            let mut editor = self.workspace.issue(issue);
            editor
                .at(self.at)
                .by(&self.by)
                .log(json!({ "relationChanges": [change] }));
        }
    }

    /// Logs `stateId` as `fromStateId` and `toStateId`, and so on.
    fn change(&mut self, field: &str, value: Value) -> &mut Self {
        let old = std::mem::replace(&mut self.record()[field], value.clone());
        if old != value {
            let name = field[..1].to_uppercase() + &field[1..];
            self.log(json!({ format!("from{name}"): old, format!("to{name}"): value }));
        }
        self.touch()
    }

    fn log(&mut self, changes: Value) -> &mut Self {
        let created = time(&self.record()["createdAt"]);
        if self.at < created + UNLOGGED {
            return self;
        }
        let entry = self.entry();
        let entry = self.workspace.record_mut(&entry);
        entry["updatedAt"] = stamp(self.at);
        for (name, value) in changes.as_object().expect("fields") {
            match value {
                Value::Array(more) => extend(&mut entry[name], more),
                _ if name.starts_with("from") && entry.get(name).is_some() => {}
                _ => entry[name] = value.clone(),
            }
        }
        self
    }

    /// The newest entry of history if this change joins it, or else a new one.
    fn entry(&mut self) -> String {
        let actor = (self.by != AUTOMATION).then(|| self.workspace.user(&self.by));
        let actor = Value::from(actor);
        let joined = self.last("history").filter(|id| {
            let entry = &self.workspace.records[id];
            let age = self.at.duration_since(time(&entry["createdAt"]));
            entry["actorId"] == actor && !age.is_negative() && age <= self.workspace.grouping
        });
        joined.unwrap_or_else(|| {
            let bot = actor.is_null().then(bot);
            let entry = json!({ "createdAt": stamp(self.at), "actorId": actor, "botActor": bot });
            let id = self.workspace.insert("IssueHistory", entry);
            self.workspace.append(&self.id, "history", &id);
            id
        })
    }

    fn last(&self, list: &str) -> Option<String> {
        let issue = &self.workspace.records[&self.id];
        let last = self.workspace.listed(issue, list).last()?;
        Some(text(&last["id"]).to_owned())
    }

    fn touch(&mut self) -> &mut Self {
        let latest = self.at.max(time(&self.record()["updatedAt"]));
        self.set("updatedAt", stamp(latest))
    }

    fn set(&mut self, field: &str, value: Value) -> &mut Self {
        self.record()[field] = value;
        self
    }

    fn record(&mut self) -> &mut Value {
        self.workspace.record_mut(&self.id)
    }
}

fn bot() -> Value {
    json!({ "type": "integration", "name": "Automation" })
}
