//! Answers an agent's request for permission by the rules of the [hook](crate::agent::hook), since no person is there.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::agent::hook::{Referee, ToolUse};

const WRITING: [&str; 3] = ["edit", "delete", "move"];

/// By default, no option is chosen.
#[derive(Default)]
pub(super) struct Decision {
    option: Option<String>,
    pub objection: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Request<'a> {
    #[serde(borrow)]
    tool_call: Option<&'a RawValue>,
    options: Vec<Choice>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Choice {
    option_id: String,
    kind: Option<String>,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase")]
struct ToolCall<'a> {
    kind: Option<String>,
    locations: Option<Vec<Place>>,
    /// A diff among these names its file.
    content: Option<Vec<Place>>,
    #[serde(borrow)]
    raw_input: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Place {
    path: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Shell {
    command: String,
}

/// Options are chosen by their kind, since their ids differ from agent to agent.
pub(super) fn decide(params: &str, referee: &Referee) -> Decision {
    let Ok(Request { tool_call, options }) = serde_json::from_str(params) else {
        return Decision::default();
    };
    let call: Option<ToolCall> = tool_call.and_then(|call| serde_json::from_str(call.get()).ok());
    let uses = call.unwrap_or_default().uses();
    let objection = uses.iter().find_map(|tool_use| referee.objection(tool_use));
    // A choice for always would stop the agent from asking about the next file.
    let kinds = match objection {
        None => ["allow_once", "allow_always"],
        Some(_) => ["reject_once", "reject_always"],
    };
    let of_kind = |kind: &&str| options.iter().find(|it| it.kind.as_deref() == Some(*kind));
    Decision {
        option: kinds
            .iter()
            .find_map(of_kind)
            .map(|it| it.option_id.clone()),
        objection,
    }
}

impl Decision {
    pub fn result(&self) -> Value {
        match &self.option {
            Some(id) => json!({"outcome": {"outcome": "selected", "optionId": id}}),
            None => json!({"outcome": {"outcome": "cancelled"}}),
        }
    }
}

impl ToolCall<'_> {
    fn uses(self) -> Vec<ToolUse> {
        if self
            .kind
            .is_some_and(|kind| WRITING.contains(&kind.as_str()))
        {
            let places = self.locations.into_iter().chain(self.content).flatten();
            return places
                .filter_map(|place| place.path)
                .map(ToolUse::writing)
                .collect();
        }
        let shell = self
            .raw_input
            .and_then(|input| serde_json::from_str::<Shell>(input.get()).ok());
        Vec::from_iter(shell.map(|shell| ToolUse::running(shell.command)))
    }
}
