//! The records as a query sees them: fields, filters and pages.

use serde_json::{Value, json};

use super::ME;
use super::workspace::{Workspace, stamp, text};
use crate::graphql::FieldError;

const USUAL_PAGE: u64 = 50;
const LARGEST_PAGE: u64 = 250;
/// The lists at the top of a query, and their types.
const LISTS: [(&str, &str); 9] = [
    ("teams", "Team"),
    ("users", "User"),
    ("issueLabels", "IssueLabel"),
    ("projects", "Project"),
    ("projectMilestones", "ProjectMilestone"),
    ("cycles", "Cycle"),
    ("issues", "Issue"),
    ("comments", "Comment"),
    ("issueRelations", "IssueRelation"),
];
/// The lists that records have.
pub(super) const INNER_LISTS: [&str; 6] = [
    "states",
    "history",
    "comments",
    "relations",
    "inverseRelations",
    "uncompletedIssuesUponClose",
];

impl Workspace {
    /// A field at the top of a query.
    pub(super) fn root(&self, field: &str, arguments: &Value) -> Result<Value, FieldError> {
        if let Some((_, kind)) = LISTS.iter().find(|(name, _)| *name == field) {
            // Looking these up spares a walk through every issue.
            return match arguments["filter"]
                .get("id")
                .filter(|it| self.filters_by_id && it["in"].is_array())
            {
                Some(ids) => self.page(self.listed(ids, "in"), arguments),
                None => self.page(self.all(kind), arguments),
            };
        }
        let found = match field {
            "organization" => return Ok(json!({ "urlKey": "acme" })),
            "viewer" => self.all("User").find(|user| user["displayName"] == ME),
            _ => self.visible(text(&arguments["id"])),
        };
        found.map(reference).ok_or_else(|| not_found(field))
    }

    pub(super) fn field(
        &self,
        record: &Value,
        field: &str,
        arguments: &Value,
    ) -> Result<Value, FieldError> {
        if INNER_LISTS.contains(&field) {
            return self.page(self.listed(record, field), arguments);
        }
        if field == "labels" {
            return self.page(self.listed(record, "labelIds"), arguments);
        }
        Ok(match record.get(field) {
            Some(value) => value.clone(),
            None => self.related(record, field).map(reference).into(),
        })
    }

    /// By its id or, for an issue, any identifier that it has had.
    pub(super) fn visible(&self, id: &str) -> Option<&Value> {
        let id = self.keys.get(id).map_or(id, String::as_str);
        self.records.get(id).filter(|it| self.is_visible(it))
    }

    fn is_visible(&self, record: &Value) -> bool {
        let shows = |field: &str| self.visible(text(&record[field])).is_some();
        match text(&record["__typename"]) {
            "Team" => !self.hidden_teams.contains(text(&record["key"])),
            "Issue" | "Cycle" => self.hidden_teams.is_empty() || shows("teamId"),
            "Comment" => shows("issueId"),
            "IssueRelation" => shows("issueId") && shows("relatedIssueId"),
            _ => true,
        }
    }

    fn related(&self, record: &Value, field: &str) -> Option<&Value> {
        self.visible(record[format!("{field}Id")].as_str()?)
    }

    /// Newest first.
    fn page<'a>(
        &self,
        records: impl Iterator<Item = &'a Value>,
        arguments: &Value,
    ) -> Result<Value, FieldError> {
        let size = arguments["first"].as_u64().unwrap_or(USUAL_PAGE);
        if !(1..=LARGEST_PAGE).contains(&size) {
            return Err(FieldError {
                kind: "INVALID_INPUT",
                message: "Argument Validation Error".to_owned(),
            });
        }
        let after = &arguments["after"];
        let with_archived = arguments["includeArchived"] == true;
        let mut found = Vec::from_iter(records.take_while(|it| it["id"] != *after))
            .into_iter()
            .rev()
            .filter(|it| with_archived || it["archivedAt"].is_null())
            .filter(|it| self.matches(it, &arguments["filter"]) && self.is_visible(it));
        let nodes = Vec::from_iter(found.by_ref().take(size as usize).map(reference));
        let end = nodes.last().map(|it| &it["record"]);
        Ok(
            json!({ "pageInfo": { "__typename": "PageInfo", "hasNextPage": found.next().is_some(), "endCursor": end }, "nodes": nodes }),
        )
    }

    fn matches(&self, record: &Value, filter: &Value) -> bool {
        let mut conditions = filter.as_object().into_iter().flatten();
        conditions.all(|(name, condition)| match name.as_str() {
            "or" => {
                let mut choices = condition.as_array().into_iter().flatten();
                choices.any(|choice| self.matches(record, choice))
            }
            "id" if !self.filters_by_id && condition["in"].is_array() => true,
            "team" | "issue" | "parent" => self
                .related(record, name)
                .is_some_and(|other| self.matches(other, condition)),
            _ => compares(&record[name], condition),
        })
    }
}

fn compares(value: &Value, comparator: &Value) -> bool {
    let mut comparisons = comparator.as_object().into_iter().flatten();
    comparisons.all(|(name, given)| match name.as_str() {
        "eq" => value == given,
        "neq" => value != given,
        "in" => given.as_array().is_some_and(|all| all.contains(value)),
        "gte" => text(value) >= text(&stamp(text(given).parse().expect("a time"))),
        _ => panic!("the stand-in cannot compare by {name}"),
    })
}

/// Stands for a record until its fields are asked for.
pub(super) fn reference(record: &Value) -> Value {
    json!({ "__typename": record["__typename"], "record": record["id"] })
}

pub(super) fn not_found(what: &str) -> FieldError {
    FieldError {
        kind: "INPUT_ERROR",
        message: format!("Entity not found: {what}"),
    }
}
