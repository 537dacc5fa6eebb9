//! The operations under `/rest/api`.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::issue::{
    EPIC_LINK_FIELD, FLAGGED_FIELD, Issue, OTHER_POINTS_FIELD, POINTS_FIELD, RANK_FIELD,
    SPRINT_FIELD,
};
use super::refusal::refusal;
use super::render::{self, View};
use super::site::Site;
use super::{EMAIL, ME};
use crate::http::{Answer, Request};

const FLOAT: &str = "com.atlassian.jira.plugin.system.customfieldtypes:float";
const CHECKBOXES: &str = "com.atlassian.jira.plugin.system.customfieldtypes:multicheckboxes";

impl Site {
    pub(super) fn platform(&self, request: &Request, path: &[&str]) -> Answer {
        let cloud = self.is_cloud();
        match (request.method.as_str(), path) {
            ("GET" | "POST", ["search"]) => self.search_by_offset(request),
            ("GET" | "POST", ["search", "jql"]) if cloud => self.search_by_token(request),
            ("POST", ["issue", "bulkfetch"]) if cloud => self.bulk_issues(request),
            ("POST", ["changelog", "bulkfetch"]) if cloud => self.bulk_changelogs(request),
            ("GET", ["myself"]) => {
                let mut me = self.user_json(ME);
                me["emailAddress"] = EMAIL.into();
                me["timeZone"] = self.account_zone.iana_name().unwrap_or("UTC").into();
                Answer::ok(me)
            }
            ("GET", ["field"]) => Answer::ok(self.fields()),
            ("GET", ["status"]) => Answer::ok(self.statuses_json()),
            ("GET", ["filter", id]) => match self.saved_filter(id) {
                Some(jql) => {
                    Answer::ok(json!({"id": id, "name": format!("Filter {id}"), "jql": jql}))
                }
                None => refusal(400, "The selected filter is not available to you."),
            },
            ("GET", ["project", key, ..]) if !self.has_project(key) => {
                refusal(404, &format!("No project could be found with key '{key}'."))
            }
            ("GET", ["project", key]) => Answer::ok(self.project_json(key)),
            ("GET", ["project", _, "statuses"]) => Answer::ok(json!([{
                "id": "10001", "name": "Story", "subtask": false, "statuses": self.statuses_json(),
                "self": "https://example.com/rest/api/2/issuetype/10001",
            }])),
            ("GET", ["issue", id, rest @ ..]) => match self.visible(id) {
                Some(issue) => self.issue_part(request, issue, rest),
                None => refusal(404, "Issue does not exist or you do not have permission."),
            },
            ("POST", ["issue", id, part]) if self.visible(id).is_some() => {
                self.accept(request, part)
            }
            ("GET", _) => Answer::page(404, "Oops, you've found a dead link"),
            _ => refusal(405, "The stand-in takes no such write."),
        }
    }

    pub(super) fn server_info(&self, origin: &str) -> Answer {
        Answer::ok(json!({
            "baseUrl": format!("{origin}{}", self.prefix),
            "deploymentType": if self.is_cloud() { "Cloud" } else { "Server" },
            "version": if self.is_cloud() { "1001.0.0-SNAPSHOT" } else { "10.3.2" },
            "serverTime": render::time(Timestamp::now()),
        }))
    }

    fn issue_part(&self, request: &Request, issue: &Issue, part: &[&str]) -> Answer {
        let start = request.number("startAt", 0);
        let most = request
            .number("maxResults", 100)
            .min(100)
            .min(self.page_limit);
        match part {
            [] => {
                let view = View {
                    most_comments: 100,
                    most_histories: 100,
                    ..self.view(request)
                };
                self.choke_on(&[issue], &view)
                    .unwrap_or_else(|| Answer::ok(self.issue_json(issue, &view)))
            }
            ["comment"] => {
                let with_properties = request.text("expand") == Some("properties");
                Answer::ok(self.comments_json(issue, start, most, with_properties))
            }
            ["transitions"] => self.transitions(),
            ["changelog"] if self.is_cloud() => {
                let total = issue.histories.len();
                let page = issue.histories.iter().skip(start);
                let values: Vec<Value> = page.take(most).map(|h| self.history_json(h)).collect();
                Answer::ok(json!({
                    "startAt": start, "maxResults": most, "total": total,
                    "isLast": start + most >= total, "values": values,
                }))
            }
            _ => Answer::page(404, "Oops, you've found a dead link"),
        }
    }

    fn project_json(&self, key: &str) -> Value {
        let versions = self
            .releases
            .iter()
            .enumerate()
            .map(|(id, (name, date, released))| {
                let mut version = json!({"id": id.to_string(), "name": name, "released": released});
                if let Some(date) = date {
                    version["releaseDate"] = json!(date);
                }
                version
            });
        let versions: Vec<Value> = versions.collect();
        let kind = if self.is_service_desk {
            "service_desk"
        } else {
            "software"
        };
        json!({
            "id": "10000", "key": key, "name": format!("Project {key}"),
            "projectTypeKey": kind, "versions": versions,
        })
    }

    fn statuses_json(&self) -> Value {
        self.statuses
            .iter()
            .filter(|status| !status.deleted)
            .map(render::status)
            .collect()
    }

    /// With the look-alikes that real sites have, ahead of the right fields.
    fn fields(&self) -> Value {
        let points = self.has_points_field;
        let flagged = self.has_flagged_field;
        let custom = [
            (true, OTHER_POINTS_FIELD, "QE Story Points", FLOAT),
            (
                true,
                "customfield_10002",
                "Rank (Obsolete)",
                "com.pyxis.greenhopper.jira:gh-global-rank",
            ),
            (true, "customfield_10003", "Platforms", CHECKBOXES),
            (
                true,
                SPRINT_FIELD,
                "Sprint",
                "com.pyxis.greenhopper.jira:gh-sprint",
            ),
            (
                true,
                RANK_FIELD,
                "Rank",
                "com.pyxis.greenhopper.jira:gh-lexo-rank",
            ),
            (
                true,
                EPIC_LINK_FIELD,
                "Epic Link",
                "com.pyxis.greenhopper.jira:gh-epic-link",
            ),
            (points, POINTS_FIELD, "Story Points", FLOAT),
            (flagged, FLAGGED_FIELD, "Flagged", CHECKBOXES),
        ];
        let custom = custom.into_iter().filter(|field| field.0).map(|(_, id, name, kind)| {
            json!({"id": id, "name": name, "custom": true, "schema": {"type": "any", "custom": kind}})
        });
        custom
            .chain([json!({"id": "issuekey", "name": "Key", "custom": false})])
            .collect()
    }
}
