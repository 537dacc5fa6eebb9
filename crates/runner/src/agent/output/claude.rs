//! Claude Code's `stream-json`.

use std::collections::BTreeMap;

use scrumline_core::runs::{Tokens, Window, Windows};
use serde::Deserialize;

use super::refusal::Refusal;
use super::transcript::{Transcript, from_epoch, parse, window};
use crate::scheduler::Ending;

#[derive(Deserialize)]
struct RateLimit {
    rate_limit_info: Limit,
}

#[derive(Deserialize)]
struct Assistant {
    message: Message,
    error: Option<String>,
}

#[derive(Deserialize)]
struct Outcome {
    is_error: Option<bool>,
    api_error_status: Option<u16>,
    terminal_reason: Option<String>,
    subtype: Option<String>,
    result: Option<String>,
    total_cost_usd: Option<f64>,
    #[serde(rename = "modelUsage")]
    by_model: Option<BTreeMap<String, Usage>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Limit {
    status: String,
    rate_limit_type: Option<String>,
    utilization: Option<f64>,
    resets_at: Option<f64>,
    is_using_overage: Option<bool>,
    unified_windows: Option<Unified>,
}

#[derive(Deserialize, Default, Clone, Copy)]
struct Unified {
    five_hour: Option<Fill>,
    seven_day: Option<Fill>,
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

#[derive(Deserialize)]
struct Usage {
    #[serde(alias = "inputTokens")]
    input_tokens: Option<u64>,
    #[serde(alias = "outputTokens")]
    output_tokens: Option<u64>,
    #[serde(alias = "cacheReadInputTokens")]
    cache_read_input_tokens: Option<u64>,
    #[serde(alias = "cacheCreationInputTokens")]
    cache_creation_input_tokens: Option<u64>,
}

pub(super) fn read(transcript: &mut Transcript, tag: &str, line: &str) -> Option<()> {
    match tag {
        "rate_limit_event" => parse::<RateLimit>(line)?.rate_limit_info.apply(transcript),
        "assistant" => {
            let Assistant { message, error } = parse(line)?;
            transcript.finished = false;
            match error.as_deref() {
                Some("rate_limit") => transcript.fail(Some(Refusal::RateLimit), ""),
                Some(error @ "authentication_failed") => {
                    transcript.fail(Some(Refusal::SignedOut), error)
                }
                Some(error @ "billing_error") => transcript.fail(Some(Refusal::Unpaid), error),
                _ => {}
            }
            // All that a killed run leaves. One message is printed in several parts.
            transcript.count_call(&message.id?, message.usage?.tokens());
        }
        "result" => {
            transcript.has_ended_a_turn = true;
            let Outcome {
                is_error,
                api_error_status,
                terminal_reason,
                subtype,
                result,
                total_cost_usd,
                by_model,
            } = parse(line)?;
            transcript.finished = true;
            transcript.dollars = transcript.dollars.max(total_cost_usd.unwrap_or(0.0));
            if let Some(total) = Tokens::total(
                by_model
                    .iter()
                    .flatten()
                    .map(|(_, usage)| Some(usage.tokens())),
            ) {
                transcript.total = Some(total);
                transcript.calls.clear();
            }
            let cut_short = terminal_reason.filter(|reason| reason.starts_with("aborted"));
            let cut_short = cut_short.or(subtype.filter(|subtype| subtype.starts_with("error")));
            if is_error != Some(true) && cut_short.is_none() {
                transcript.failure = None;
            } else if !matches!(transcript.failure, Some(Ending::Unusable(_))) {
                let said = cut_short.or(result).unwrap_or_default();
                transcript.fail(Refusal::of(api_error_status, &said), &said);
            }
        }
        _ => {}
    }
    Some(())
}

impl Limit {
    pub(super) fn apply(self, transcript: &mut Transcript) {
        let known = transcript.windows;
        let unified = self.unified_windows.unwrap_or_default();
        transcript.windows.update(Windows {
            five_hour: self.window("five_hour", unified.five_hour, known.five_hour),
            seven_day: self.window("seven_day", unified.seven_day, known.seven_day),
        });
        if self.status == "rejected" && self.is_using_overage != Some(true) {
            transcript.failure = Some(Ending::RateLimited(self.resets_at.and_then(from_epoch)));
        }
    }

    /// The event's own figures stand for the window that it names. A reset that it leaves out is the `known` one.
    fn window(&self, name: &str, unified: Option<Fill>, known: Option<Window>) -> Option<Window> {
        let own = Fill {
            utilization: self.utilization,
            resets_at: self.resets_at,
        };
        let fill = unified.or((self.rate_limit_type.as_deref() == Some(name)).then_some(own))?;
        window(
            fill.utilization?,
            fill.resets_at
                .or(known.map(|known| known.resets.as_second() as f64))?,
        )
    }
}

impl Usage {
    fn tokens(&self) -> Tokens {
        Tokens {
            input: self.input_tokens.unwrap_or(0),
            cache_read: self.cache_read_input_tokens.unwrap_or(0),
            cache_write: self.cache_creation_input_tokens.unwrap_or(0),
            output: self.output_tokens.unwrap_or(0),
        }
    }
}
