//! Chat completions, as OpenAI and compatible servers speak them.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::conversation::Received;
use crate::{Call, CapField, Failure, Model, Options, Prompt, Reply, ToolSpec, Turn, Usage};

pub(crate) const ADDRESS: &str = "https://api.openai.com/v1";

#[derive(Deserialize)]
struct Response {
    choices: Vec<Completion>,
    usage: Option<Counts>,
}

#[derive(Deserialize)]
struct Completion {
    message: Value,
    finish_reason: Option<String>,
}

#[derive(Deserialize)]
struct Message {
    content: Option<Content>,
    refusal: Option<String>,
    tool_calls: Option<Vec<WireCall>>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Content {
    Text(String),
    Parts(Vec<Part>),
}

/// One that holds thinking has no text.
#[derive(Deserialize)]
struct Part {
    text: Option<String>,
}

/// Cached and reasoning tokens are already inside these.
#[derive(Deserialize)]
struct Counts {
    prompt_tokens: Option<u32>,
    completion_tokens: Option<u32>,
}

#[derive(Deserialize)]
pub(crate) struct WireCall {
    id: Option<String>,
    function: Function,
}

#[derive(Deserialize)]
struct Function {
    name: String,
    #[serde(default)]
    arguments: Value,
}

pub(crate) fn request(model: &Model, options: &Options, prompt: Prompt) -> Value {
    let mut messages = vec![json!({"role": "system", "content": prompt.system})];
    for turn in prompt.turns {
        match turn {
            Turn::User(text) => messages.push(json!({"role": "user", "content": text})),
            Turn::Assistant(reply) => messages.push(assistant(reply)),
            Turn::Results(results) => messages.extend(results.iter().map(
                |it| json!({"role": "tool", "tool_call_id": it.call.id, "content": it.content}),
            )),
        }
    }
    let usual = if model.is_openai_reasoner() {
        CapField::MaxCompletionTokens
    } else {
        CapField::MaxTokens
    };
    let cap_field = match options.cap_field.unwrap_or(usual) {
        CapField::MaxTokens => "max_tokens",
        CapField::MaxCompletionTokens => "max_completion_tokens",
    };
    let mut body =
        json!({"model": model.name, "messages": messages, cap_field: prompt.most_tokens});
    if let Some(effort) = &options.effort {
        body["reasoning_effort"] = json!(effort);
    }
    if !prompt.tools.is_empty() {
        body["tools"] = tools(prompt.tools);
        // On this interface, these models take tools only with reasoning off.
        if model.is_gpt_from((5, 6)) {
            body["reasoning_effort"] = json!("none");
        }
    }
    if let Some(schema) = prompt.schema {
        body["response_format"] = json!({"type": "json_schema", "json_schema": {"name": "reply", "schema": schema, "strict": true}});
    }
    body
}

/// Some servers keep their state in fields of their own, in the message or in a call, and refuse a history without them.
fn assistant(reply: &Reply) -> Value {
    let mut message = reply
        .blocks
        .as_ref()
        .and_then(Value::as_object)
        .cloned()
        .unwrap_or_default();
    let received_calls = message.remove("tool_calls").unwrap_or_default();
    message.retain(|_, value| !value.is_null() && *value != json!([]));
    message.insert("role".to_owned(), json!("assistant"));
    message
        .entry("content")
        .or_insert_with(|| json!(reply.text));
    if !reply.calls.is_empty() {
        let call = |(place, it): (usize, &Call)| {
            let mut call = received_calls[place]
                .as_object()
                .cloned()
                .unwrap_or_default();
            // It belongs to a stream, and strict servers refuse it in a request.
            call.remove("index");
            let function =
                json!({"name": it.name, "arguments": it.replayable_arguments().to_string()});
            call.extend(
                [
                    ("id", json!(it.id)),
                    ("type", json!("function")),
                    ("function", function),
                ]
                .map(|(name, value)| (name.to_owned(), value)),
            );
            Value::Object(call)
        };
        message.insert(
            "tool_calls".to_owned(),
            reply.calls.iter().enumerate().map(call).collect(),
        );
    }
    message.into()
}

pub(crate) fn tools(tools: &[ToolSpec]) -> Value {
    tools
        .iter()
        .map(|tool| json!({"type": "function", "function": tool}))
        .collect()
}

pub(crate) fn read(body: &[u8]) -> serde_json::Result<Received> {
    let Response { choices, usage } = serde_json::from_slice(body)?;
    let reply = match choices.into_iter().next() {
        Some(completion) => completion.reply()?,
        None => Err(Failure::Empty),
    };
    Ok(Received {
        usage: usage.map(|it| Usage::of([it.prompt_tokens], it.completion_tokens)),
        reply,
    })
}

impl Completion {
    fn reply(self) -> serde_json::Result<Result<Reply, Failure>> {
        let message = Message::deserialize(&self.message)?;
        let text = match message.content {
            Some(Content::Text(text)) => text,
            Some(Content::Parts(parts)) => parts.into_iter().filter_map(|part| part.text).collect(),
            None => String::new(),
        };
        Ok(match self.finish_reason.as_deref() {
            Some("length") => Err(Failure::CutOff),
            // Some servers say `stop` while calling tools.
            Some("stop" | "tool_calls") | None
                if message.refusal.as_deref().is_none_or(str::is_empty) =>
            {
                Ok(Reply {
                    text,
                    calls: calls(message.tool_calls),
                    blocks: Some(self.message),
                })
            }
            _ => Err(Failure::Declined),
        })
    }
}

/// Arguments are an object from Ollama, and JSON inside a string from the others.
pub(crate) fn calls(calls: Option<Vec<WireCall>>) -> Vec<Call> {
    let call = |(place, WireCall { id, function }): (usize, WireCall)| Call {
        id: id.unwrap_or_else(|| format!("call_{place}")),
        name: function.name,
        arguments: match function.arguments {
            Value::Null => json!({}),
            Value::String(json) if json.trim().is_empty() => json!({}),
            Value::String(json) => serde_json::from_str(&json).unwrap_or(Value::String(json)),
            object => object,
        },
    };
    calls.into_iter().flatten().enumerate().map(call).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_servers_own_state_goes_back_as_it_came() {
        let function = json!({"name": "get_risks", "arguments": "{}"});
        let message = json!({
            "role": "assistant",
            "content": [{"type": "thinking", "thinking": [{"type": "text", "text": "Hm"}]}, {"type": "text", "text": "Looking"}],
            "reasoning_content": "First the risks",
            "tool_calls": [{"id": "a", "type": "function", "function": function, "extra_content": {"google": {"thought_signature": "c2ln"}}}],
        });
        let body = json!({"choices": [{"message": message, "finish_reason": "tool_calls"}]});
        let reply = read(body.to_string().as_bytes()).unwrap().reply.unwrap();
        assert_eq!((reply.text.as_str(), reply.calls.len()), ("Looking", 1));
        assert_eq!(assistant(&reply), message);
    }
}
