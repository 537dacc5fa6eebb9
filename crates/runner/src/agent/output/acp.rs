//! What an agent's side of the Agent Client Protocol says of its steps, its usage and its failure.

use scrumline_core::runs::Tokens;
use serde::Deserialize;
use serde_json::Value;

use super::claude::Limit;
use super::refusal::{Refusal, says};
use super::transcript::{Transcript, parse};
use crate::scheduler::Ending;

const AUTH_REQUIRED: i64 = -32000;

/// The protocol has no code for a limit, and agents pass on their services' words without the status.
const LIMITED: &[&str] = &[
    "usage limit",
    "usage_limit",
    "usagelimit",
    "rate limit",
    "rate_limit",
    "hit your limit",
    "too many requests",
    "resource_exhausted",
];

#[derive(Deserialize)]
struct Notification {
    params: Params,
}

#[derive(Deserialize)]
struct Params {
    update: Update,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Update {
    session_update: String,
    tool_call_id: Option<String>,
    status: Option<String>,
    /// Tokens in the model's context.
    used: Option<u64>,
    /// Of the session so far.
    cost: Option<Price>,
    #[serde(rename = "_meta")]
    meta: Option<Meta>,
}

#[derive(Deserialize)]
struct Price {
    amount: f64,
    currency: String,
}

#[derive(Deserialize)]
struct Meta {
    #[serde(rename = "_claude/rateLimit")]
    claudes_limit: Option<Value>,
}

#[derive(Deserialize)]
struct Replied {
    result: TurnEnd,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TurnEnd {
    stop_reason: String,
    /// This part of the protocol is not settled, and a surprise in it must not hide the reason.
    usage: Option<Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Usage {
    input_tokens: Option<u64>,
    output_tokens: Option<u64>,
    thought_tokens: Option<u64>,
    cached_read_tokens: Option<u64>,
    cached_write_tokens: Option<u64>,
}

#[derive(Deserialize)]
struct Failed {
    /// Null where the agent complains of a line, and not of a request.
    id: Value,
    error: Value,
}

pub(super) fn read(transcript: &mut Transcript, line: &str) {
    if let Some(Notification { params }) = parse(line) {
        params.update.apply(transcript);
    } else if let Some(Replied { result }) = parse(line) {
        result.apply(transcript);
    } else if let Some(Failed { id, error }) = parse(line)
        && !id.is_null()
        && !error.is_null()
    {
        fail(transcript, &error);
    }
}

impl Update {
    fn apply(self, transcript: &mut Transcript) {
        if let Some(id) = &self.tool_call_id {
            match self.status.as_deref() {
                Some("completed" | "failed") => transcript.end_step(id),
                _ if self.session_update == "tool_call" => transcript.begin_step(id),
                _ => {}
            }
        }
        transcript.context = transcript.context.max(self.used.unwrap_or(0));
        if let Some(price) = self.cost.filter(|price| price.currency == "USD") {
            // After a cancel, some say that nothing was spent.
            transcript.dollars = transcript.dollars.max(price.amount);
        }
        let limit = self.meta.and_then(|meta| meta.claudes_limit);
        if let Some(limit) = limit.and_then(|limit| serde_json::from_value::<Limit>(limit).ok()) {
            limit.apply(transcript);
        }
    }
}

impl TurnEnd {
    fn apply(self, transcript: &mut Transcript) {
        let usage = self
            .usage
            .and_then(|usage| serde_json::from_value::<Usage>(usage).ok());
        let tokens = usage
            .map(|usage| usage.tokens())
            .filter(|tokens| *tokens != Tokens::default());
        transcript.total = Tokens::total([transcript.total, tokens]);
        transcript.may_undercount = true;
        match self.stop_reason.as_str() {
            "refusal" => transcript.fail(None, "its model refused the work"),
            "max_tokens" | "max_turn_requests" if transcript.failure.is_none() => {
                let why = format!("stopped at its own limit, {}", self.stop_reason);
                transcript.failure = Some(Ending::OverLimit(why));
            }
            _ => {}
        }
    }
}

impl Usage {
    fn tokens(&self) -> Tokens {
        Tokens {
            input: self.input_tokens.unwrap_or(0),
            cache_read: self.cached_read_tokens.unwrap_or(0),
            cache_write: self.cached_write_tokens.unwrap_or(0),
            output: self
                .output_tokens
                .unwrap_or(0)
                .saturating_add(self.thought_tokens.unwrap_or(0)),
        }
    }
}

fn fail(transcript: &mut Transcript, error: &Value) {
    let said = match (error["message"].as_str(), &error["data"]) {
        (Some(message), Value::Null) => message.to_owned(),
        (Some(message), data) => format!("{message} {data}"),
        (None, _) => error.to_string(),
    };
    let status = match error["code"].as_i64() {
        _ if says(&said, LIMITED) => Some(429),
        Some(AUTH_REQUIRED) => Some(401),
        // Some give their service's status as the code.
        code => code.and_then(|code| u16::try_from(code).ok()),
    };
    transcript.fail(Refusal::of(status, &said), &said);
}
