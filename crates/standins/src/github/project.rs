//! The fields of the Project and of its items.

use jiff::ToSpan;
use jiff::tz::TimeZone;
use serde_json::{Value, json};

use super::objects::{PROJECT_ID, handle, issue_handle, page_of, unknown};
use super::site::{Field, Iteration, Project, Site};
use crate::graphql::{FieldError, connection};

pub(super) fn field(
    site: &Site,
    project: &Project,
    field: &str,
    arguments: &Value,
) -> Result<Value, FieldError> {
    match field {
        "id" => Ok(json!(PROJECT_ID)),
        "title" => Ok(json!(project.title)),
        "fields" => connection(&fields(site, project), arguments),
        "items" => {
            let with_archived = arguments["archivedStates"]
                .as_array()
                .is_some_and(|states| states.contains(&json!("ARCHIVED")));
            let mut places = project.order.clone();
            places.retain(|card| with_archived || !project.cards[*card].is_archived);
            page_of(&places, arguments, |card| handle("ProjectV2Item", card))
        }
        _ => Err(unknown(field)),
    }
}

pub(super) fn card_field(
    site: &Site,
    project: &Project,
    place: usize,
    field: &str,
    arguments: &Value,
) -> Result<Value, FieldError> {
    let card = &project.cards[place];
    let is_redacted = card.issue.is_some_and(|issue| !site.is_visible(issue));
    Ok(match field {
        "id" => json!(format!("PVTI_{place}")),
        "project" => json!({ "id": PROJECT_ID }),
        "updatedAt" => json!(card.updated),
        "isArchived" => json!(card.is_archived),
        "type" if is_redacted => json!("REDACTED"),
        "type" => json!(if card.issue.is_some() {
            "ISSUE"
        } else {
            "DRAFT_ISSUE"
        }),
        "content" if is_redacted => Value::Null,
        "content" => card
            .issue
            .map_or_else(|| json!({ "__typename": "DraftIssue" }), issue_handle),
        "fieldValues" => {
            let shown = card.values.iter().filter(|_| !is_redacted);
            let values = shown.map(|(field, (value, at))| {
                let mut value = field_value(*field, value);
                value["__also"] = json!(["ProjectV2ItemFieldValueCommon"]);
                value["field"] = json!({ "__also": ["ProjectV2FieldCommon"], "id": id_of(*field) });
                value["updatedAt"] = json!(at);
                value
            });
            // Every item has values of kinds that nobody asks about.
            let others = [json!({ "__typename": "ProjectV2ItemFieldRepositoryValue" })];
            connection(&Vec::from_iter(others.into_iter().chain(values)), arguments)?
        }
        _ => return Err(unknown(field)),
    })
}

pub(super) fn id_of(field: Field) -> String {
    format!("PVTF_{field:?}")
}

pub(super) fn option_id(name: &str) -> String {
    format!("option {name}")
}

fn field_value(field: Field, value: &Value) -> Value {
    match field {
        Field::Status | Field::Priority => {
            json!({ "__typename": "ProjectV2ItemFieldSingleSelectValue", "name": value, "optionId": value.as_str().map(option_id) })
        }
        Field::Iteration => {
            json!({ "__typename": "ProjectV2ItemFieldIterationValue", "iterationId": value })
        }
        Field::Points => json!({ "__typename": "ProjectV2ItemFieldNumberValue", "number": value }),
        Field::Due => json!({ "__typename": "ProjectV2ItemFieldDateValue", "date": value }),
    }
}

fn fields(site: &Site, project: &Project) -> Vec<Value> {
    let field = |type_name: &str, id: String, name: &str, data_type: &str| json!({ "__typename": type_name, "__also": ["ProjectV2FieldCommon"], "id": id, "name": name, "dataType": data_type });
    let choice = |of: Field, name: &str, options: &[String]| {
        let mut choice = field(
            "ProjectV2SingleSelectField",
            id_of(of),
            name,
            "SINGLE_SELECT",
        );
        choice["options"] = options
            .iter()
            .map(|name| json!({ "id": option_id(name), "name": name }))
            .collect();
        choice
    };
    let mut fields = vec![
        field("ProjectV2Field", "PVTF_Title".to_owned(), "Title", "TITLE"),
        choice(Field::Status, "Status", &project.statuses),
        choice(
            Field::Priority,
            "Priority",
            &["P0", "P1", "P2"].map(str::to_owned),
        ),
        field("ProjectV2Field", id_of(Field::Due), "Target date", "DATE"),
    ];
    for (place, name) in project.number_fields.iter().enumerate() {
        let id = if place == 0 {
            id_of(Field::Points)
        } else {
            format!("PVTF_{place}")
        };
        fields.push(field("ProjectV2Field", id, name, "NUMBER"));
    }
    if !project.iterations.is_empty() {
        let today = TimeZone::UTC.to_datetime(site.now()).date();
        let (past, others): (Vec<&Iteration>, _) = project
            .iterations
            .iter()
            .partition(|it| it.start + it.days.days() <= today);
        let show = |it: &Iteration| json!({ "id": it.id, "title": it.title, "startDate": it.start, "duration": it.days });
        let mut iterations = field(
            "ProjectV2IterationField",
            id_of(Field::Iteration),
            "Iteration",
            "ITERATION",
        );
        iterations["configuration"] = json!({
            "iterations": Vec::from_iter(others.into_iter().map(show)),
            "completedIterations": Vec::from_iter(past.into_iter().rev().map(show)),
        });
        fields.push(iterations);
    }
    fields
}
