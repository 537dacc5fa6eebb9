//! Claude Code's `stream-json`.

use std::collections::BTreeMap;

use scrumline_app::scrum::{Tokens, Window, Windows};
use serde::Deserialize;

use super::{Transcript, from_epoch};
use crate::scheduler::Ending;

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Event {
    #[serde(rename = "rate_limit_event")]
    RateLimit {
        rate_limit_info: Limit,
    },
    Assistant {
        message: Message,
        error: Option<String>,
    },
    Result {
        #[serde(default)]
        is_error: bool,
        api_error_status: Option<u16>,
        subtype: Option<String>,
        result: Option<String>,
        #[serde(default, rename = "modelUsage")]
        by_model: BTreeMap<String, Usage>,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Limit {
    status: String,
    rate_limit_type: Option<String>,
    #[serde(flatten)]
    window: Fill,
    #[serde(default)]
    is_using_overage: bool,
    #[serde(default)]
    unified_windows: BTreeMap<String, Fill>,
}

#[derive(Deserialize, Clone, Copy)]
#[serde(rename_all = "camelCase")]
struct Fill {
    utilization: Option<f64>,
    resets_at: Option<f64>,
}

#[derive(Deserialize)]
struct Message {
    id: Option<String>,
    usage: Option<Usage>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Usage {
    #[serde(alias = "inputTokens")]
    input_tokens: u64,
    #[serde(alias = "outputTokens")]
    output_tokens: u64,
    #[serde(alias = "cacheReadInputTokens")]
    cache_read_input_tokens: u64,
    #[serde(alias = "cacheCreationInputTokens")]
    cache_creation_input_tokens: u64,
}

pub(super) fn read(transcript: &mut Transcript, line: &str) -> Option<()> {
    match serde_json::from_str(line).ok()? {
        Event::RateLimit { rate_limit_info: limit } => {
            transcript
                .windows
                .update(Windows { five_hour: limit.window("five_hour"), seven_day: limit.window("seven_day") });
            if limit.status == "rejected" && !limit.is_using_overage {
                transcript.failure = Some(Ending::RateLimited(limit.window.resets_at.and_then(from_epoch)));
            }
        }
        Event::Assistant { message, error } => {
            transcript.finished = false;
            match error.as_deref() {
                Some("rate_limit") => transcript.fail(Some(429), ""),
                Some(error @ ("authentication_failed" | "billing_error")) => transcript.fail(Some(401), error),
                _ => {}
            }
            // All that a killed run leaves. One message is printed in several parts.
            transcript.calls.insert(message.id?, message.usage?.tokens());
        }
        Event::Result { is_error, api_error_status, subtype, result, by_model } => {
            transcript.finished = true;
            if let Some(total) = Tokens::total(by_model.values().map(|usage| Some(usage.tokens()))) {
                (transcript.total, transcript.calls) = (Some(total), BTreeMap::new());
            }
            if !is_error {
                transcript.failure = None;
            } else if !matches!(transcript.failure, Some(Ending::Unusable(_))) {
                transcript.fail(api_error_status, &result.or(subtype).unwrap_or_default());
            }
        }
    }
    Some(())
}

impl Limit {
    fn window(&self, name: &str) -> Option<Window> {
        let own = Some(&self.window).filter(|_| self.rate_limit_type.as_deref() == Some(name));
        let fill = self.unified_windows.get(name).or(own)?;
        Some(Window { used: fill.utilization?, resets: from_epoch(fill.resets_at?)? })
    }
}

impl Usage {
    fn tokens(&self) -> Tokens {
        Tokens {
            input: self.input_tokens,
            cache_read: self.cache_read_input_tokens,
            cache_write: self.cache_creation_input_tokens,
            output: self.output_tokens,
        }
    }
}
