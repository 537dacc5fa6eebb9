//! What is said to a model and what it says back, whoever serves it.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Failure, Usage, estimate};

#[derive(Debug, Clone, Copy)]
pub struct Prompt<'a> {
    pub system: &'a str,
    pub turns: &'a [Turn],
    pub tools: &'a [ToolSpec],
    /// The reply's text must be JSON of this schema: every property required, and no others.
    pub schema: Option<&'a Value>,
    /// Of the reply itself. Room for thinking is added where a model needs it.
    pub most_tokens: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Turn {
    User(String),
    Assistant(Reply),
    /// One for each call of the turn before.
    Results(Vec<ToolResult>),
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ToolSpec {
    pub name: &'static str,
    pub description: String,
    pub parameters: Map<String, Value>,
}

/// A whole reply. One that was cut off is a [`Failure`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    pub text: String,
    pub calls: Vec<Call>,
    /// What must go back unchanged, thinking included: Anthropic's blocks, or another server's whole message.
    pub(crate) blocks: Option<Value>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub id: String,
    pub name: String,
    /// An object, unless the model sent something else.
    pub arguments: Value,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ToolResult {
    pub call: Call,
    pub content: String,
    pub is_error: bool,
}

/// A call's cost and its outcome. A failed call may have cost something too.
#[derive(Debug)]
pub struct Exchange {
    pub usage: Usage,
    pub reply: Result<Reply, Failure>,
}

/// What a wire format reads from a response.
pub(crate) struct Received {
    pub usage: Option<Usage>,
    pub reply: Result<Reply, Failure>,
}

impl Prompt<'_> {
    pub fn estimated_tokens(&self) -> usize {
        let in_turn = |turn: &Turn| match turn {
            Turn::User(text) => estimate(text),
            Turn::Assistant(reply) => reply.estimated_tokens(),
            Turn::Results(results) => results.iter().map(|result| estimate(&result.content)).sum(),
        };
        let tools = self
            .tools
            .iter()
            .map(|tool| estimate(&serde_json::json!(tool).to_string()));
        let schema = self
            .schema
            .map_or(0, |schema| estimate(&schema.to_string()));
        estimate(self.system) + self.turns.iter().map(in_turn).chain(tools).sum::<usize>() + schema
    }
}

impl Reply {
    pub fn saying(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            ..Self::default()
        }
    }

    pub fn calling(call: Call) -> Self {
        Self {
            calls: vec![call],
            ..Self::default()
        }
    }

    pub(crate) fn estimated_tokens(&self) -> usize {
        estimate(&self.text)
            + self
                .calls
                .iter()
                .map(|call| estimate(&call.arguments.to_string()) + 10)
                .sum::<usize>()
    }
}

impl Call {
    /// Servers refuse a history whose arguments are not an object.
    pub(crate) fn replayable_arguments(&self) -> Value {
        self.arguments
            .as_object()
            .cloned()
            .unwrap_or_default()
            .into()
    }
}
