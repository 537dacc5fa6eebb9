//! Issues and their parts as JSON, in each deployment's own way.

use jiff::Timestamp;
use jiff::tz::{TimeZone, offset};
use serde_json::{Map, Value, json};

use super::AUTOMATION;
use super::issue::{
    Comment, EPIC_LINK_FIELD, FLAGGED_FIELD, History, Issue, Link, OTHER_POINTS_FIELD,
    POINTS_FIELD, RANK_FIELD, Readers, SPRINT_FIELD, display_name,
};
use super::site::{Site, Sprint, Status};

/// What a request asked to see of each issue, and how much of its lists it gets.
pub(super) struct View {
    pub fields: Vec<String>,
    pub changelog: bool,
    pub most_comments: usize,
    pub most_histories: usize,
}

/// In the site's zone, which is not the account's, and with no colon in the offset.
pub(super) fn time(at: Timestamp) -> String {
    at.to_zoned_datetime(TimeZone::fixed(offset(2)))
        .strftime("%Y-%m-%dT%H:%M:%S%.3f%z")
        .to_string()
}

pub(super) fn status(status: &Status) -> Value {
    // Category names follow the account's language; only the key can be relied on.
    let (id, name) = match status.category {
        "new" => (2, "Zu erledigen"),
        "done" => (3, "Fertig"),
        _ => (4, "In Arbeit"),
    };
    let category = json!({"id": id, "key": status.category, "name": name});
    json!({"id": status.id, "name": status.name, "statusCategory": category})
}

pub(super) fn sprint(sprint: &Sprint, board_member: &str) -> Value {
    let Sprint {
        id,
        name,
        state,
        goal,
        board,
        ..
    } = sprint;
    let mut json =
        json!({"id": id, "name": name, "state": state, "goal": goal, board_member: board});
    let dates = [
        ("startDate", sprint.start),
        ("endDate", sprint.end),
        ("completeDate", sprint.completed),
    ];
    for (member, at) in dates {
        if let Some(at) = at {
            json[member] = format!("{at:.3}").into();
        }
    }
    json
}

impl Site {
    pub(super) fn issue_json(&self, issue: &Issue, view: &View) -> Value {
        let mut json = json!({"id": issue.id.to_string()});
        if self.is_cloud() && view.fields.iter().all(|field| field == "id") {
            return json;
        }
        let fields = view
            .fields
            .iter()
            .filter_map(|f| Some((f.clone(), self.field(issue, f, view)?)));
        json["key"] = issue.key.as_str().into();
        json["fields"] = fields.collect::<Map<_, _>>().into();
        if view.changelog {
            let mut shown: Vec<&History> = issue.histories.iter().collect();
            if self.is_cloud() {
                shown.reverse();
                shown.truncate(view.most_histories);
            }
            let total = issue.histories.len();
            json["changelog"] = json!({"startAt": 0, "maxResults": shown.len(), "total": total});
            json["changelog"]["histories"] = shown.iter().map(|h| self.history_json(h)).collect();
        }
        json
    }

    pub(super) fn user_json(&self, person: &str) -> Value {
        let name = display_name(person);
        if self.is_cloud() {
            let kind = if person == AUTOMATION {
                "app"
            } else {
                "atlassian"
            };
            json!({"accountId": format!("712020:{person}"), "accountType": kind, "displayName": name})
        } else if person == AUTOMATION {
            json!({"name": "jira-automation", "key": "JIRAUSER1", "displayName": "Automation for Jira"})
        } else {
            json!({"name": person, "key": format!("JIRAUSER-{person}"), "displayName": name})
        }
    }

    pub(super) fn history_json(&self, history: &History) -> Value {
        let items = history.items.iter().map(|change| {
            let id = change.field_id.as_deref();
            let custom = id.is_some_and(|id| id.starts_with("customfield"));
            let mut item = json!({
                "field": change.field, "fieldtype": if custom { "custom" } else { "jira" },
                "from": change.from.0, "fromString": change.from.1,
                "to": change.to.0, "toString": change.to.1,
            });
            if let Some(id) = id.filter(|_| self.is_cloud()) {
                item["fieldId"] = id.into();
            }
            item
        });
        let mut json = json!({"id": history.id.to_string(), "created": time(history.at)});
        json["items"] = items.collect();
        if let Some(author) = &history.author {
            json["author"] = self.user_json(author);
        }
        json
    }

    pub(super) fn comments_json(
        &self,
        issue: &Issue,
        start: usize,
        most: usize,
        with_properties: bool,
    ) -> Value {
        let mut page = json!({"startAt": start, "maxResults": most, "total": issue.comments.len()});
        let shown = issue.comments.iter().skip(start).take(most);
        page["comments"] = shown
            .map(|comment| self.comment_json(comment, with_properties))
            .collect();
        page
    }

    fn comment_json(&self, comment: &Comment, with_properties: bool) -> Value {
        let at = time(comment.at);
        let mut json = json!({"id": comment.id.to_string(), "created": at, "updated": at});
        json["body"] = self.text(&comment.text);
        if let Some(author) = &comment.author {
            json["author"] = self.user_json(author);
        }
        if comment.readers == Readers::Role {
            json["visibility"] = json!({"type": "role", "value": "Administrators"});
        }
        let is_internal = comment.readers == Readers::Agents;
        if self.is_cloud() {
            json["jsdPublic"] = (!is_internal).into();
        }
        if with_properties && self.is_service_desk {
            json["properties"] =
                json!([{"key": "sd.public.comment", "value": {"internal": is_internal}}]);
        }
        json
    }

    fn field(&self, issue: &Issue, field: &str, view: &View) -> Option<Value> {
        let named =
            |name: &Option<String>| json!(name.as_ref().map(|n| json!({"id": "1", "name": n})));
        let parent = issue.parent.and_then(|id| self.visible_by_id(id));
        Some(match field {
            "summary" => issue.title.as_str().into(),
            "description" => issue
                .description
                .as_ref()
                .map(|text| self.text(text))
                .into(),
            "project" => json!({"id": "10000", "key": issue.project()}),
            "issuetype" => self.issue_type(issue),
            "status" => status(self.status_by_id(&issue.status)),
            "resolution" => named(&issue.resolution),
            "priority" => named(&issue.priority),
            "security" => named(&issue.security_level),
            "assignee" => issue
                .assignee
                .as_ref()
                .map(|person| self.user_json(person))
                .into(),
            "creator" | "reporter" => self.user_json("ana"),
            "labels" => json!(issue.labels),
            "components" => issue
                .components
                .iter()
                .map(|name| json!({"id": "1", "name": name}))
                .collect(),
            "archiveddate" => issue.archived.map(time).into(),
            "duedate" => json!(issue.due),
            "fixVersions" => issue
                .release
                .iter()
                .map(|n| json!({"id": "1", "name": n}))
                .collect(),
            "created" => time(issue.created).into(),
            "updated" => time(issue.updated).into(),
            "comment" => self.comments_json(
                issue,
                0,
                view.most_comments.min(issue.comments.len()),
                false,
            ),
            "issuelinks" => issue
                .links
                .iter()
                .filter_map(|link| self.link(link))
                .collect(),
            "parent" if self.is_cloud() || issue.is_subtask() => self.reference(parent?),
            "subtasks" => {
                let visible = issue
                    .subtasks
                    .iter()
                    .filter_map(|&id| self.visible_by_id(id));
                visible.map(|subtask| self.reference(subtask)).collect()
            }
            EPIC_LINK_FIELD if !self.is_cloud() => parent
                .filter(|_| !issue.is_subtask())
                .map(|epic| epic.key.as_str())
                .into(),
            POINTS_FIELD if self.has_points_field => issue.points.into(),
            OTHER_POINTS_FIELD => issue.other_points.into(),
            FLAGGED_FIELD if self.has_flagged_field => issue
                .flagged
                .then(|| json!([{"id": "10019", "value": "Impediment"}]))
                .into(),
            RANK_FIELD => format!("0|i{:07}:", issue.id).into(),
            SPRINT_FIELD => {
                let ids = self.sprints_of(issue);
                let sprints = self
                    .sprints
                    .iter()
                    .rev()
                    .filter(|sprint| ids.contains(&sprint.id));
                let sprints: Vec<Value> = sprints.map(|sprint| self.sprint_value(sprint)).collect();
                (!sprints.is_empty()).then_some(sprints).into()
            }
            _ => return None,
        })
    }

    fn sprint_value(&self, value: &Sprint) -> Value {
        if self.is_cloud() {
            return sprint(value, "boardId");
        }
        let date = |at: Option<Timestamp>| at.map_or("<null>".to_owned(), |at| format!("{at:.3}"));
        let Sprint {
            id,
            board,
            name,
            goal,
            ..
        } = value;
        format!(
            "com.atlassian.greenhopper.service.sprint.Sprint@3dafc01c[completeDate={},endDate={},\
             goal={goal},id={id},name={name},rapidViewId={board},sequence={id},startDate={},state={}]",
            date(value.completed),
            date(value.end),
            date(value.start),
            value.state.to_uppercase(),
        )
        .into()
    }

    fn issue_type(&self, issue: &Issue) -> Value {
        let mut json = json!({"id": "10001", "name": issue.kind, "subtask": issue.is_subtask()});
        if self.is_cloud() {
            let level = i8::from(issue.kind == "Epic") - i8::from(issue.is_subtask());
            json["hierarchyLevel"] = level.into();
        }
        json
    }

    fn link(&self, link: &Link) -> Option<Value> {
        let [name, inward, outward] = if link.blocking {
            self.blocks
        } else {
            ["Relates", "relates to", "relates to"]
        };
        let id = if link.blocking { "10000" } else { "10003" };
        let end = if link.outward {
            "outwardIssue"
        } else {
            "inwardIssue"
        };
        Some(json!({
            "id": link.id.to_string(),
            "type": {"id": id, "name": name, "inward": inward, "outward": outward},
            end: self.reference(self.visible_by_id(link.other)?),
        }))
    }

    fn reference(&self, issue: &Issue) -> Value {
        json!({"id": issue.id.to_string(), "key": issue.key, "fields": {
            "summary": issue.title,
            "status": status(self.status_by_id(&issue.status)),
            "issuetype": self.issue_type(issue),
        }})
    }

    fn text(&self, text: &str) -> Value {
        if !self.is_cloud() {
            return text.into();
        }
        let paragraph =
            |line| json!({"type": "paragraph", "content": [{"type": "text", "text": line}]});
        let paragraphs: Vec<Value> = text
            .lines()
            .filter(|l| !l.is_empty())
            .map(paragraph)
            .collect();
        json!({"type": "doc", "version": 1, "content": paragraphs})
    }
}
