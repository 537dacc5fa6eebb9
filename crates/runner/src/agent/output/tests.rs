use jiff::Timestamp;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use scrumline_core::runs::settings::Product::{self, Claude, Codex, Opencode};
use scrumline_core::runs::{Tokens, Window};

use super::transcript::{RECENT_CALLS, Transcript};
use crate::scheduler::Ending;

fn read(product: Product, output: &str) -> Transcript {
    let mut transcript = Transcript::default();
    transcript.read(product, output);
    transcript
}

fn recorded(product: Product, files: &[&str]) -> Transcript {
    let folder =
        std::env::var("SCRUMLINE_TEST_DATA").expect("SCRUMLINE_TEST_DATA names the recordings");
    read(
        product,
        &files
            .iter()
            .map(|file| std::fs::read_to_string(format!("{folder}/agents/{file}.jsonl")).unwrap())
            .collect::<Vec<_>>()
            .join("\n"),
    )
}

fn tokens(input: u64, cache_read: u64, cache_write: u64, output: u64) -> Option<Tokens> {
    Some(Tokens {
        input,
        cache_read,
        cache_write,
        output,
    })
}

fn window(used: f64, resets: i64) -> Option<Window> {
    Some(Window {
        used,
        resets: Timestamp::from_second(resets).unwrap(),
    })
}

#[test]
fn prose_about_limits_and_unknown_lines_mean_nothing() {
    let output = r#"You've hit your usage limit (429)
{"type":"assistant","message":{"content":[{"type":"text","text":"rate_limit: You've hit your usage limit"}]}}
{"type":"item.completed","item":{"type":"agent_message","text":"You've hit your usage limit"}}
{"type":"something_new","usage":7}
[1, {"#;
    for product in [Claude, Codex, Opencode] {
        let transcript = read(product, output);
        assert_eq!((transcript.ending(), transcript.tokens()), (None, None));
    }
}

#[test]
fn a_killed_claude_run_counts_each_message_once() {
    let part = |id: &str| {
        format!(
            r#"{{"message":{{"id":"{id}","usage":{{"input_tokens":5,"cache_read_input_tokens":70,"output_tokens":1}}}},"type":"assistant"}}"#
        )
    };
    assert_eq!(
        read(Claude, &[part("a"), part("a"), part("b")].join("\n")).tokens(),
        tokens(10, 140, 0, 2)
    );
}

#[test]
fn failures_are_told_apart() {
    let limit = |overage| {
        format!(
            r#"{{"type":"rate_limit_event","rate_limit_info":{{"status":"rejected","resetsAt":60,"isUsingOverage":{overage}}}}}"#
        )
    };
    assert_eq!(
        read(Claude, &limit(false)).ending(),
        Some(Ending::RateLimited(Timestamp::from_second(60).ok()))
    );
    assert_eq!(read(Claude, &limit(true)).ending(), None);
    let failed = |status| {
        read(
            Claude,
            &format!(
                r#"{{"type":"result","subtype":"success","is_error":true,"api_error_status":{status},"result":"no"}}"#
            ),
        )
        .ending()
    };
    assert!(matches!(
        (failed(401), failed(500)),
        (Some(Ending::Unusable(_)), Some(Ending::Crashed(_)))
    ));
    let limited = r#"{"type":"error","error":{"name":"APIError","data":{"message":"slow down","statusCode":429}}}"#;
    assert_eq!(
        read(Opencode, limited).ending(),
        Some(Ending::RateLimited(None))
    );
}

#[test]
fn what_no_retry_mends_is_named() {
    let codex = |message: &str| {
        let event = serde_json::json!({"type": "turn.failed", "error": {"message": message}});
        read(Codex, &event.to_string()).ending()
    };
    let out = "It is not signed in";
    let unpaid = "It is out of credit";
    let no_balance = r#"{"type":"result","is_error":true,"api_error_status":400,"result":"Credit balance is too low"}"#;
    let no_billing = r#"{"type":"assistant","message":{},"error":"billing_error"}"#;
    let no_login =
        r#"{"type":"result","is_error":true,"result":"Not logged in · Please run /login"}"#;
    let no_quota = r#"{"type":"error","error":{"name":"APIError","data":{"statusCode":429,"responseBody":"insufficient_quota"}}}"#;
    let no_payment = r#"{"type":"error","error":{"name":"APIError","data":{"statusCode":402}}}"#;
    for (ending, cause) in [
        (codex("Your access token could not be refreshed."), out),
        (codex("unexpected status 401 Unauthorized"), out),
        (codex("Quota exceeded. Check your plan."), unpaid),
        (codex("Your workspace is out of credits."), unpaid),
        (codex("You hit your spend cap."), unpaid),
        (
            codex("To use Codex with your ChatGPT plan, upgrade to Plus"),
            unpaid,
        ),
        (read(Claude, no_balance).ending(), unpaid),
        (read(Claude, no_billing).ending(), unpaid),
        (read(Claude, no_login).ending(), out),
        (read(Opencode, no_quota).ending(), unpaid),
        (read(Opencode, no_payment).ending(), unpaid),
    ] {
        let is_named = matches!(&ending, Some(Ending::Unusable(why)) if why.starts_with(cause));
        assert!(is_named, "{ending:?}");
    }
    assert_eq!(
        codex("You’ve hit your usage limit. Upgrade to Plus, or purchase more credits."),
        Some(Ending::RateLimited(None))
    );
    assert!(matches!(
        codex("stream disconnected"),
        Some(Ending::Crashed(_))
    ));
}

#[test]
fn a_claude_run_that_was_interrupted_or_capped_has_failed() {
    for why in [
        r#""terminal_reason":"aborted_tools""#,
        r#""subtype":"error_max_turns""#,
    ] {
        let ending = read(
            Claude,
            &format!(r#"{{"type":"result","is_error":false,{why}}}"#),
        )
        .ending();
        assert!(matches!(ending, Some(Ending::Crashed(_))), "{why}");
    }
}

#[test]
fn a_field_that_is_null_or_missing_loses_nothing_else() {
    let output = r#"{"type":"assistant","message":{"id":"a","usage":{"input_tokens":5,"cache_read_input_tokens":null}}}
{"type":"rate_limit_event","rate_limit_info":{"status":"allowed","rateLimitType":"seven_day","utilization":0.1,"resetsAt":60}}
{"type":"rate_limit_event","rate_limit_info":{"status":"allowed","isUsingOverage":null,"unifiedWindows":{"seven_day":{"utilization":0.9}}}}"#;
    let transcript = read(Claude, output);
    assert_eq!(
        (transcript.tokens(), transcript.windows.seven_day),
        (tokens(5, 0, 0, 0), window(0.9, 60))
    );
}

#[test]
fn endless_calls_are_all_counted_and_few_are_kept() {
    let call = |id| {
        format!(
            "{{\"type\":\"assistant\",\"message\":{{\"id\":\"{id}\",\"usage\":{{\"input_tokens\":1}}}}}}\n"
        )
    };
    let transcript = read(
        Claude,
        &(0..2000).map(|part| call(part / 2)).collect::<String>(),
    );
    assert_eq!(
        (transcript.tokens(), transcript.calls.len()),
        (tokens(1000, 0, 0, 0), RECENT_CALLS)
    );
}

/// One of each event that means something, with 7 wherever a figure stands.
const EVENTS: &[(Product, &str)] = &[
    (
        Claude,
        r#"{"type":"assistant","message":{"id":"a","usage":{"input_tokens":7,"output_tokens":7}}}"#,
    ),
    (
        Claude,
        r#"{"type":"result","is_error":true,"result":"no","modelUsage":{"m":{"inputTokens":7}}}"#,
    ),
    (
        Claude,
        r#"{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","rateLimitType":"five_hour","utilization":7,"resetsAt":7}}"#,
    ),
    (
        Codex,
        r#"{"type":"turn.completed","usage":{"input_tokens":7,"cached_input_tokens":7}}"#,
    ),
    (
        Codex,
        r#"{"type":"turn.failed","error":{"message":"usage limit"}}"#,
    ),
    (
        Codex,
        r#"{"type":"event_msg","payload":{"rate_limits":{"primary":{"used_percent":7,"window_minutes":300,"resets_at":7}}}}"#,
    ),
    (
        Opencode,
        r#"{"type":"step_finish","part":{"reason":"stop","tokens":{"input":7,"output":7,"reasoning":7}}}"#,
    ),
    (
        Opencode,
        r#"{"type":"error","error":{"name":"APIError","data":{"statusCode":7}}}"#,
    ),
];
const FIGURES: &[&str] = &[
    "0",
    "-1",
    "0.5",
    "1e308",
    "-1e308",
    "1e999",
    "18446744073709551615",
    "null",
    "\"7\"",
    "[]",
];

fn meaning(product: Product, output: &str) -> String {
    let transcript = read(product, output);
    format!(
        "{:?}",
        (
            transcript.tokens(),
            transcript.windows,
            transcript.ending(),
            transcript.finished
        )
    )
}

#[test]
fn an_event_means_the_same_beside_a_field_of_any_depth() {
    let deep = format!(
        "{{\"input\":{}{},",
        "[".repeat(100_000),
        "]".repeat(100_000)
    );
    for (product, event) in EVENTS {
        assert_ne!(meaning(*product, event), meaning(*product, ""), "{event}");
        assert_eq!(
            meaning(*product, &event.replacen('{', &deep, 1)),
            meaning(*product, event),
            "{event}"
        );
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_figures_leave_windows_that_can_be_stored(
        lines in prop::collection::vec((select(EVENTS), select(FIGURES), select(FIGURES)), 1..12),
    ) {
        let mut transcript = Transcript::default();
        for ((product, event), first, rest) in lines {
            transcript.read(product, &event.replacen('7', "#", 1).replace('7', rest).replace('#', first));
            let stored = serde_json::to_string(&transcript.windows).unwrap();
            prop_assert!(serde_json::from_str::<scrumline_core::runs::Windows>(&stored).is_ok());
            prop_assert!(transcript.windows.five_hour.is_none_or(|window| (0.0..=1.0).contains(&window.used)));
            prop_assert!(transcript.tokens().is_none_or(|tokens| tokens.counted() >= tokens.output));
        }
    }

    #[test]
    fn events_that_are_cut_or_quoted_and_other_noise_change_nothing(
        (product, event) in select(EVENTS),
        (_, other) in select(EVENTS),
        cut: Index,
        noise in r#"[\[\]{}":,\\a-z0 é]{0,30}"#,
    ) {
        let (start, end) = other.split_at(1 + cut.index(other.len() - 1));
        let quoted = serde_json::json!({"type": "text", "text": other});
        let noise = format!("{start}\n{end}\n{quoted}\nsaid {other}\n[{other}]\n{noise}");
        prop_assert_eq!(meaning(product, &format!("{noise}\n{event}\n{noise}")), meaning(product, event));
    }
}

#[test]
#[ignore = "needs SCRUMLINE_TEST_DATA"]
fn recordings_of_claude_code() {
    let whole = recorded(Claude, &["claude/session-with-subagent"]);
    assert_eq!(
        (whole.tokens(), whole.ending(), whole.finished),
        (tokens(555, 65110, 18481, 644), None, true)
    );
    let two_turns = recorded(Claude, &["claude/two-turns-excerpt"]);
    assert_eq!(two_turns.tokens(), tokens(36, 122065, 51983, 427));
    assert_eq!(
        (two_turns.windows.five_hour, two_turns.windows.seven_day),
        (window(0.5, 1790788200), window(0.77, 1791036000))
    );
    let healthy = recorded(Claude, &["claude/rate-limit-allowed"]);
    assert_eq!(
        (healthy.ending(), healthy.windows.five_hour),
        (None, window(0.09, 1790578200))
    );
    let limited = recorded(Claude, &["claude/constructed-limit-hit"]);
    assert_eq!(
        (limited.ending(), limited.tokens()),
        (
            Some(Ending::RateLimited(Timestamp::from_second(1800003600).ok())),
            None
        )
    );
}

#[test]
#[ignore = "needs SCRUMLINE_TEST_DATA"]
fn recordings_of_codex_and_opencode() {
    let edit = recorded(Codex, &["codex/scripted-edit"]);
    assert_eq!(
        (edit.tokens(), edit.ending()),
        (tokens(1200, 800, 0, 100), None)
    );
    assert_eq!(
        recorded(Codex, &["codex/real-failed-command"]).tokens(),
        tokens(1006, 14080, 0, 114)
    );
    assert_eq!(
        recorded(Codex, &["codex/scripted-usage-limit"]).ending(),
        Some(Ending::RateLimited(None))
    );
    let windows = recorded(Codex, &["codex/scripted-session-file-token-count"]).windows;
    assert_eq!(
        (windows.five_hour, windows.seven_day),
        (window(0.125, 1800000000), window(0.76, 1800400000))
    );

    let edit = recorded(Opencode, &["opencode/scripted-edit"]);
    assert_eq!(
        (edit.tokens(), edit.finished),
        (tokens(1200, 800, 0, 100), true)
    );
    assert_eq!(edit.bill().dollars, Some(0.0017.into()));
    assert!(!recorded(Opencode, &["opencode/scripted-permission-refused"]).finished);
}
