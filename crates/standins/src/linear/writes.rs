//! Comments and moves.

use serde_json::{Value, json};

use super::ME;
use super::graph::{not_found, reference};
use super::workspace::{Workspace, text};
use crate::graphql::FieldError;

impl Workspace {
    pub(super) fn mutate(&mut self, field: &str, arguments: &Value) -> Result<Value, FieldError> {
        let input = &arguments["input"];
        match field {
            "commentCreate" => self.create_comment(input),
            "issueUpdate" => self.update_issue(text(&arguments["id"]), input),
            _ => panic!("the stand-in has no mutation {field}"),
        }
    }

    fn create_comment(&mut self, input: &Value) -> Result<Value, FieldError> {
        let issue = text(&input["issueId"]);
        self.visible(issue).ok_or_else(|| not_found("Issue"))?;
        let id = text(&input["id"]);
        let is_v4 = matches!(id.split('-').collect::<Vec<_>>()[..], [_, _, version, variant, _]
            if id.len() == 36 && version.starts_with('4') && variant.starts_with(['8', '9', 'a', 'b']));
        if !is_v4 {
            return Err(FieldError {
                kind: "INVALID_INPUT",
                message: "id must be a UUID".to_owned(),
            });
        }
        if self.records.contains_key(id) {
            return Err(FieldError {
                kind: "INPUT_ERROR",
                message: "conflict on insert of Comment".to_owned(),
            });
        }
        self.issue(issue)
            .by(ME)
            .comment_with_id(id.into(), text(&input["body"]));
        Ok(json!({ "success": true, "comment": reference(&self.records[id]) }))
    }

    fn update_issue(&mut self, id: &str, input: &Value) -> Result<Value, FieldError> {
        let issue = self.visible(id).ok_or_else(|| not_found("Issue"))?;
        let state = self.visible(text(&input["stateId"]));
        let state = state.filter(|state| state["teamId"] == issue["teamId"]);
        let name = state.ok_or_else(|| not_found("WorkflowState"))?["name"].clone();
        let answer = json!({ "success": true, "issue": reference(issue) });
        self.issue(id).by(ME).state(text(&name));
        Ok(answer)
    }
}
