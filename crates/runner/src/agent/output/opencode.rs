//! `opencode run --format json`.

use scrumline_core::runs::Tokens;
use serde::Deserialize;

use super::refusal::Refusal;
use super::transcript::{Transcript, parse};

/// It is in one step at a time, which is a call of its model with the tools that this asks for.
const STEP: &str = "step";

#[derive(Deserialize)]
struct StepStart {
    #[serde(rename = "sessionID")]
    session: String,
}

#[derive(Deserialize)]
struct StepFinish {
    part: Step,
}

#[derive(Deserialize)]
struct Failed {
    error: Failure,
}

#[derive(Deserialize)]
struct Step {
    reason: Option<String>,
    tokens: Option<Usage>,
    cost: Option<f64>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Usage {
    input: u64,
    output: u64,
    reasoning: u64,
    cache: Cache,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Cache {
    read: u64,
    write: u64,
}

#[derive(Deserialize)]
struct Failure {
    name: String,
    #[serde(default)]
    data: Detail,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
struct Detail {
    message: String,
    status_code: Option<u16>,
    response_body: Option<String>,
}

pub(super) fn read(transcript: &mut Transcript, tag: &str, line: &str) -> Option<()> {
    match tag {
        "step_start" => {
            transcript.finished = false;
            transcript.begin_step(STEP);
            transcript.name_thread(parse::<StepStart>(line)?.session);
        }
        "step_finish" => {
            let StepFinish { part } = parse(line)?;
            transcript.finished = part.reason.as_deref() == Some("stop");
            transcript.end_step(STEP);
            transcript.dollars += part.cost.unwrap_or(0.0).max(0.0);
            let Usage {
                input,
                output,
                reasoning,
                cache,
            } = part.tokens?;
            let step = Tokens {
                input,
                cache_read: cache.read,
                cache_write: cache.write,
                output: output.saturating_add(reasoning),
            };
            transcript.total = Tokens::total([transcript.total, Some(step)]);
        }
        "error" => {
            let Failure { name, data } = parse::<Failed>(line)?.error;
            let status = data
                .status_code
                .or((name == "ProviderAuthError").then_some(401));
            let message = format!("{name} {}", data.message);
            let said = format!("{message} {}", data.response_body.unwrap_or_default());
            transcript.fail(Refusal::of(status, &said), &message);
        }
        _ => {}
    }
    Some(())
}
