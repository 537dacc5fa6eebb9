//! `codex exec --json`, and the lines of its session file, which alone has the windows.

use scrumline_core::runs::{Tokens, Windows};
use serde::Deserialize;

use super::refusal::{Refusal, says};
use super::transcript::{Transcript, parse, window};

/// The kinds of item that do something, unlike a message or a list of things to do.
const STEPS: [&str; 3] = ["command_execution", "file_change", "mcp_tool_call"];

#[derive(Deserialize)]
struct AboutItem {
    item: Item,
}

#[derive(Deserialize)]
struct Item {
    id: String,
    r#type: String,
}

#[derive(Deserialize)]
struct Started {
    thread_id: String,
}

#[derive(Deserialize)]
struct Completed {
    usage: Usage,
}

#[derive(Deserialize)]
struct Failed {
    error: Failure,
}

#[derive(Deserialize)]
struct InSessionFile {
    payload: TokenCount,
}

#[derive(Deserialize)]
struct Failure {
    message: String,
}

#[derive(Deserialize)]
struct TokenCount {
    info: Option<Totals>,
    rate_limits: Option<Limits>,
}

#[derive(Deserialize)]
struct Totals {
    total_token_usage: Usage,
}

#[derive(Deserialize)]
struct Limits {
    primary: Option<Fill>,
    secondary: Option<Fill>,
}

#[derive(Deserialize, Clone, Copy)]
struct Fill {
    used_percent: f64,
    window_minutes: Option<u32>,
    resets_at: Option<f64>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Usage {
    input_tokens: u64,
    cached_input_tokens: u64,
    cache_write_input_tokens: u64,
    output_tokens: u64,
}

pub(super) fn read(transcript: &mut Transcript, tag: &str, line: &str) -> Option<()> {
    match tag {
        "thread.started" => transcript.name_thread(parse::<Started>(line)?.thread_id),
        "item.started" | "item.completed" => {
            let Item { id, r#type } = parse::<AboutItem>(line)?.item;
            match tag {
                _ if !STEPS.contains(&r#type.as_str()) => {}
                "item.started" => transcript.begin_step(&id),
                _ => transcript.end_step(&id),
            }
        }
        "turn.completed" => {
            transcript.finished = true;
            transcript.total = Some(parse::<Completed>(line)?.usage.tokens());
        }
        "turn.failed" => {
            let message = parse::<Failed>(line)?.error.message;
            transcript.finished = true;
            transcript.fail(refusal(&message), &message);
        }
        "event_msg" => {
            let TokenCount { info, rate_limits } = parse::<InSessionFile>(line)?.payload;
            let total = info.map(|info| info.total_token_usage.tokens());
            transcript.total = total
                .into_iter()
                .chain(transcript.total)
                .max_by_key(|tokens| tokens.counted());
            let Limits { primary, secondary } = rate_limits?;
            let lasting = |minutes: u32| {
                let fill = [primary, secondary]
                    .into_iter()
                    .flatten()
                    .find(|fill| fill.window_minutes == Some(minutes))?;
                window(fill.used_percent / 100.0, fill.resets_at?)
            };
            transcript.windows.update(Windows {
                five_hour: lasting(5 * 60),
                seven_day: lasting(7 * 24 * 60),
            });
        }
        _ => {}
    }
    Some(())
}

/// These are the program's own words; it gives no code.
fn refusal(message: &str) -> Option<Refusal> {
    let unpaid = ["quota exceeded", "to use codex with your chatgpt plan"];
    if says(message, &unpaid) {
        return Some(Refusal::Unpaid);
    }
    let is_limited = says(message, &["usage limit", "429 too many requests"]);
    Refusal::of(is_limited.then_some(429), message)
}

impl Usage {
    /// Codex counts what was cached as input too.
    fn tokens(&self) -> Tokens {
        Tokens {
            input: self
                .input_tokens
                .saturating_sub(self.cached_input_tokens)
                .saturating_sub(self.cache_write_input_tokens),
            cache_read: self.cached_input_tokens,
            cache_write: self.cache_write_input_tokens,
            output: self.output_tokens,
        }
    }
}
