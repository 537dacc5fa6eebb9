//! What the token's account can do to an issue.

use serde_json::{Value, json};

use super::objects::{PROJECT_ID, not_found, place_in, unknown};
use super::project::{id_of, option_id};
use super::site::{Field, Reason, Site};
use crate::forge::ME;
use crate::graphql::FieldError;

/// The issue that a mutation's input names, itself or by its item on the Project.
pub(super) fn subject(site: &Site, input: &Value) -> Option<usize> {
    let of_card = || {
        site.project
            .as_ref()?
            .cards
            .get(place_in(&input["itemId"], "PVTI_")?)?
            .issue
    };
    let named = ["subjectId", "issueId"]
        .iter()
        .find_map(|name| place_in(&input[name], "I_"));
    named
        .or_else(of_card)
        .filter(|issue| *issue < site.issues.len() && site.is_visible(*issue))
}

pub(super) fn mutate(
    site: &mut Site,
    issue: usize,
    field: &str,
    input: &Value,
) -> Result<Value, FieldError> {
    let now = site.now();
    let status = chosen_status(site, input);
    let editor = site.editor(issue).by(ME).at(now);
    match field {
        "addComment" => editor.comment(input["body"].as_str().unwrap_or_default()),
        "reopenIssue" => editor.reopen(),
        "closeIssue" => {
            let reason = Reason::ALL
                .into_iter()
                .find(|it| input["stateReason"] == it.name());
            editor.close_as(reason.unwrap_or(Reason::Completed))
        }
        "updateProjectV2ItemFieldValue" => {
            editor.status(&status.ok_or_else(|| not_found("an option of that field"))?)
        }
        _ => return Err(unknown(field)),
    };
    Ok(json!({ "clientMutationId": null }))
}

fn chosen_status(site: &Site, input: &Value) -> Option<String> {
    let is_status = input["projectId"] == PROJECT_ID && input["fieldId"] == id_of(Field::Status);
    let mut statuses = site.project.as_ref().filter(|_| is_status)?.statuses.iter();
    statuses
        .find(|name| input["value"]["singleSelectOptionId"] == option_id(name))
        .cloned()
}
