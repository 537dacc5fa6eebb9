//! All that a workspace holds, as records with the schema's own field names.
//!
//! A record names another in a field like `stateId`, and a list of others under the list's name.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::{AGENT, ME};

const STATES: [(&str, &str); 9] = [
    ("To Do", "unstarted"),
    ("Triage", "triage"),
    ("Backlog", "backlog"),
    ("In Progress", "started"),
    ("In Review", "started"),
    ("Blocked", "started"),
    ("Done", "completed"),
    ("Canceled", "canceled"),
    ("Duplicate", "duplicate"),
];

pub struct Workspace {
    /// The key of the team that [`Workspace::add`] adds to.
    pub team: String,
    /// Added to each request.
    pub latency: Duration,
    /// What an hour allows. The default is a personal key's.
    pub allowance: Usage,
    /// The most that one query may cost.
    pub most_complexity: u64,
    /// One actor's changes within this time make one entry of history.
    pub grouping: SignedDuration,
    /// Whether closing a cycle writes history on the issues that roll over.
    pub logs_rollovers: bool,
    /// Fields that err, like `delegate`, or on one issue only, like `ENG-1.estimate`.
    pub failing: BTreeSet<String>,
    /// Fields that are left empty with no error, like `Query.projects` or `Issue.comments`.
    pub empty: BTreeSet<&'static str>,
    /// Whether a list heeds a filter on its entries' ids.
    pub filters_by_id: bool,
    /// The keys of the teams that the token may not see.
    pub hidden_teams: BTreeSet<String>,
    pub(super) records: HashMap<String, Value>,
    /// The ids of each type's records, oldest first.
    ids: HashMap<&'static str, Vec<String>>,
    /// Issues' ids, by their present and earlier identifiers.
    pub(super) keys: HashMap<String, String>,
    made: usize,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Usage {
    pub requests: u64,
    pub complexity: u64,
}

impl Workspace {
    /// With one team, whose states are To Do, Triage, Backlog, In Progress, In Review, Blocked, Done, Canceled and
    /// Duplicate.
    pub fn new(team: &str) -> Self {
        let mut workspace = Self {
            team: team.to_owned(),
            latency: Duration::ZERO,
            allowance: Usage {
                requests: 2_500,
                complexity: 3_000_000,
            },
            most_complexity: 10_000,
            grouping: SignedDuration::from_mins(2),
            logs_rollovers: true,
            failing: BTreeSet::new(),
            empty: BTreeSet::new(),
            filters_by_id: true,
            hidden_teams: BTreeSet::new(),
            records: HashMap::new(),
            ids: HashMap::new(),
            keys: HashMap::new(),
            made: 0,
        };
        workspace.user(ME);
        workspace.add_team(team);
        workspace
    }

    /// Returns its id, as all that follow do.
    pub fn add_team(&mut self, key: &str) -> String {
        let team = json!({
            "key": key, "name": format!("Team {key}"), "timezone": "UTC", "cyclesEnabled": false,
            "issueEstimationType": "fibonacci", "issueCount": 0,
        });
        let team = self.insert("Team", team);
        for (name, kind) in STATES {
            self.add_state(key, name, kind);
        }
        team
    }

    pub fn add_state(&mut self, team: &str, name: &str, kind: &str) -> String {
        let team = self.team_id(team);
        let state = json!({ "name": name, "type": kind, "position": self.made, "teamId": team });
        let state = self.insert("WorkflowState", state);
        self.append(&team, "states", &state);
        state
    }

    /// Made at first mention: `ana` is named Ana, and has the address `ana@example.com`.
    pub fn user(&mut self, handle: &str) -> String {
        self.find("User", "displayName", handle).unwrap_or_else(|| {
            let (initial, rest) = handle.split_at(1);
            let user = json!({
                "displayName": handle, "name": initial.to_uppercase() + rest,
                "email": format!("{handle}@example.com"), "app": handle == AGENT,
            });
            self.insert("User", user)
        })
    }

    /// Made at first mention.
    pub fn label(&mut self, name: &str) -> String {
        self.find("IssueLabel", "name", name)
            .unwrap_or_else(|| self.insert("IssueLabel", json!({ "name": name })))
    }

    pub fn project(&mut self, name: &str, target: Option<Date>) -> String {
        let target = target.map(|date| date.to_string());
        let project =
            json!({ "name": name, "targetDate": target, "status": { "type": "started" } });
        self.insert("Project", project)
    }

    pub fn milestone(&mut self, project: &str, name: &str, target: Option<Date>) -> String {
        let target = target.map(|date| date.to_string());
        let milestone =
            json!({ "name": name, "targetDate": target, "status": "next", "projectId": project });
        self.insert("ProjectMilestone", milestone)
    }

    /// Sets a field of the record with this id, or of the issue with this key. No stamp moves.
    pub fn set(&mut self, id: &str, field: &str, value: impl Into<Value>) {
        self.record_mut(id)[field] = value.into();
    }

    /// Leaves no trace of an issue, or of the record with this id.
    pub fn delete(&mut self, id: &str) {
        self.records
            .remove(self.keys.get(id).map_or(id, String::as_str));
    }

    pub fn team_id(&self, key: &str) -> String {
        self.find("Team", "key", key).expect("a team with that key")
    }

    /// An issue's, oldest first.
    pub fn comments(&self, key: &str) -> Vec<String> {
        let comments = self.listed(&self.records[&self.keys[key]], "comments");
        comments.map(|it| text(&it["body"]).to_owned()).collect()
    }

    pub fn state_of(&self, key: &str) -> &str {
        let issue = &self.records[&self.keys[key]];
        text(&self.records[text(&issue["stateId"])]["name"])
    }

    pub(super) fn insert(&mut self, kind: &'static str, mut record: Value) -> String {
        self.made += 1;
        if record["id"].is_null() {
            record["id"] = format!("{:08x}-0000-4000-8000-000000000000", self.made).into();
        }
        record["__typename"] = kind.into();
        let id = text(&record["id"]).to_owned();
        self.ids.entry(kind).or_default().push(id.clone());
        self.records.insert(id.clone(), record);
        id
    }

    pub(super) fn append(&mut self, owner: &str, list: &str, id: &str) {
        extend(&mut self.record_mut(owner)[list], &[id.into()]);
    }

    pub(super) fn record_mut(&mut self, id: &str) -> &mut Value {
        let id = self.keys.get(id).map_or(id, String::as_str);
        self.records.get_mut(id).expect("a record with that id")
    }

    /// Oldest first.
    pub(super) fn all(&self, kind: &str) -> impl Iterator<Item = &Value> + use<'_> {
        let ids = self.ids.get(kind).into_iter().flatten();
        ids.filter_map(|id| self.records.get(id))
    }

    /// The records in one of a record's lists, oldest first.
    pub(super) fn listed<'a>(
        &'a self,
        owner: &'a Value,
        list: &str,
    ) -> impl Iterator<Item = &'a Value> + use<'a> {
        let ids = owner[list].as_array().into_iter().flatten();
        ids.filter_map(|id| self.records.get(text(id)))
    }

    fn find(&self, kind: &str, field: &str, value: &str) -> Option<String> {
        let found = self.all(kind).find(|record| record[field] == value)?;
        Some(text(&found["id"]).to_owned())
    }
}

/// Empty for null.
pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// All have one width, so they sort as text.
pub(super) fn stamp(time: Timestamp) -> Value {
    format!("{time:.3}").into()
}

pub(super) fn time(stamp: &Value) -> Timestamp {
    text(stamp).parse().expect("a time")
}

/// Null counts as an empty list.
pub(super) fn extend(list: &mut Value, more: &[Value]) {
    match list {
        Value::Array(list) => list.extend_from_slice(more),
        _ => *list = more.into(),
    }
}
