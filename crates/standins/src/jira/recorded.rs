//! A site rebuilt from a recorded search answer and sprint list.

use std::path::Path;

use jiff::Timestamp;
use serde_json::Value;

use super::issue::{Change, History, Issue, POINTS_FIELD, SPRINT_FIELD, Side};
use super::site::{Deployment, Site, Sprint, Status};

impl Site {
    /// Loads `issues.json` and `sprints.json`. A search answer gives no category for a status that
    /// only history names, so `other_statuses` lists names with categories; the rest count as deleted.
    pub fn recorded(
        deployment: Deployment,
        folder: &Path,
        other_statuses: &[(&str, &'static str)],
    ) -> Site {
        let read = |name| -> Value {
            let bytes = std::fs::read(folder.join(name)).expect("a recording");
            serde_json::from_slice(&bytes).expect("JSON")
        };
        let issues = read("issues.json");
        let sprints = read("sprints.json");
        let project = text(&issues["issues"][0]["fields"]["project"]["key"]).expect("a project");
        let mut site = Site::new(deployment, &project);
        site.sprints = list(&sprints["values"]).map(sprint).collect();
        site.statuses.clear();
        for recorded in list(&issues["issues"]) {
            let status = &recorded["fields"]["status"];
            let category = one_of(
                &status["statusCategory"]["key"],
                ["new", "indeterminate", "done"],
            );
            site.learn_status(&status["id"], &status["name"], category);
            for item in list(&recorded["changelog"]["histories"]).flat_map(|h| list(&h["items"])) {
                for (id, name) in [("from", "fromString"), ("to", "toString")] {
                    let known = other_statuses
                        .iter()
                        .find(|(known, _)| item[name] == *known);
                    if let Some((_, category)) = known.filter(|_| item["field"] == "status") {
                        site.learn_status(&item[id], &item[name], category);
                    }
                }
            }
            site.insert(issue(recorded));
        }
        site
    }

    fn learn_status(&mut self, id: &Value, name: &Value, category: &'static str) {
        if let (Some(id), Some(name)) = (text(id), text(name))
            && self.statuses.iter().all(|status| status.id != id)
        {
            self.statuses.push(Status {
                id,
                name,
                category,
                deleted: false,
            });
        }
    }
}

fn issue(json: &Value) -> Issue {
    let fields = &json["fields"];
    let required = |value: &Value| text(value).expect("a required member");
    Issue {
        kind: required(&fields["issuetype"]["name"]),
        resolution: text(&fields["resolution"]["name"]),
        priority: text(&fields["priority"]["name"]),
        assignee: text(&fields["assignee"]["accountId"]),
        points: fields[POINTS_FIELD].as_f64(),
        sprints: list(&fields[SPRINT_FIELD])
            .filter_map(|sprint| sprint["id"].as_u64())
            .collect(),
        updated: time(&fields["updated"]).expect("a time"),
        histories: list(&json["changelog"]["histories"]).map(history).collect(),
        ..Issue::new(
            required(&json["id"]).parse().expect("an id"),
            required(&json["key"]),
            &required(&fields["summary"]),
            &required(&fields["status"]["id"]),
            time(&fields["created"]).expect("a time"),
        )
    }
}

fn history(json: &Value) -> History {
    let change = |item: &Value| Change {
        field: text(&item["field"]).unwrap_or_default(),
        field_id: text(&item["fieldId"]),
        from: Side(text(&item["from"]), text(&item["fromString"])),
        to: Side(text(&item["to"]), text(&item["toString"])),
    };
    History {
        id: text(&json["id"])
            .and_then(|id| id.parse().ok())
            .expect("an id"),
        author: text(&json["author"]["accountId"]),
        at: time(&json["created"]).expect("a time"),
        items: list(&json["items"]).map(change).collect(),
    }
}

fn sprint(json: &Value) -> Sprint {
    Sprint {
        id: json["id"].as_u64().expect("an id"),
        board: 1,
        name: text(&json["name"]).expect("a name"),
        goal: String::new(),
        state: one_of(&json["state"], ["future", "active", "closed"]),
        start: time(&json["startDate"]),
        activated: None,
        end: time(&json["endDate"]),
        completed: time(&json["completeDate"]),
    }
}

fn one_of(value: &Value, words: [&'static str; 3]) -> &'static str {
    words
        .into_iter()
        .find(|word| value == word)
        .expect("a known word")
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn text(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

fn time(value: &Value) -> Option<Timestamp> {
    value.as_str()?.parse().ok()
}
