use jiff::Timestamp;
use scrumline_app::scrum::{Tokens, Window};
use scrumline_app::settings::Product::{self, Claude, Codex, Opencode};
use scrumline_runner::Transcript;
use scrumline_runner::scheduler::Ending;

fn read(product: Product, output: &str) -> Transcript {
    let mut transcript = Transcript::default();
    output.lines().for_each(|line| transcript.read(product, line));
    transcript
}

fn recorded(product: Product, files: &[&str]) -> Transcript {
    let folder = std::env::var("SCRUMLINE_TEST_DATA").expect("SCRUMLINE_TEST_DATA names the recordings");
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
    Some(Tokens { input, cache_read, cache_write, output })
}

fn window(used: f64, resets: i64) -> Option<Window> {
    Some(Window { used, resets: Timestamp::from_second(resets).unwrap() })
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
    assert_eq!(read(Claude, &[part("a"), part("a"), part("b")].join("\n")).tokens(), tokens(10, 140, 0, 2));
}

#[test]
fn failures_are_told_apart() {
    let limit = |overage| {
        format!(
            r#"{{"type":"rate_limit_event","rate_limit_info":{{"status":"rejected","resetsAt":60,"isUsingOverage":{overage}}}}}"#
        )
    };
    assert_eq!(read(Claude, &limit(false)).ending(), Some(Ending::RateLimited(Timestamp::from_second(60).ok())));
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
    assert!(matches!((failed(401), failed(500)), (Some(Ending::Unusable(_)), Some(Ending::Crashed(_)))));
    let limited = r#"{"type":"error","error":{"name":"APIError","data":{"message":"slow down","statusCode":429}}}"#;
    assert_eq!(read(Opencode, limited).ending(), Some(Ending::RateLimited(None)));
}

#[test]
#[ignore = "needs SCRUMLINE_TEST_DATA"]
fn recordings_of_claude_code() {
    let whole = recorded(Claude, &["claude/session-with-subagent"]);
    assert_eq!((whole.tokens(), whole.ending(), whole.finished), (tokens(555, 65110, 18481, 644), None, true));
    let two_turns = recorded(Claude, &["claude/two-turns-excerpt"]);
    assert_eq!(two_turns.tokens(), tokens(36, 122065, 51983, 427));
    assert_eq!(
        (two_turns.windows.five_hour, two_turns.windows.seven_day),
        (window(0.5, 1790788200), window(0.77, 1791036000))
    );
    let healthy = recorded(Claude, &["claude/rate-limit-allowed"]);
    assert_eq!((healthy.ending(), healthy.windows.five_hour), (None, window(0.09, 1790578200)));
    let limited = recorded(Claude, &["claude/constructed-limit-hit"]);
    assert_eq!(
        (limited.ending(), limited.tokens()),
        (Some(Ending::RateLimited(Timestamp::from_second(1800003600).ok())), None)
    );
}

#[test]
#[ignore = "needs SCRUMLINE_TEST_DATA"]
fn recordings_of_codex_and_opencode() {
    let edit = recorded(Codex, &["codex/scripted-edit"]);
    assert_eq!((edit.tokens(), edit.ending()), (tokens(1200, 800, 0, 100), None));
    assert_eq!(recorded(Codex, &["codex/real-failed-command"]).tokens(), tokens(1006, 14080, 0, 114));
    assert_eq!(recorded(Codex, &["codex/scripted-usage-limit"]).ending(), Some(Ending::RateLimited(None)));
    let windows = recorded(Codex, &["codex/scripted-session-file-token-count"]).windows;
    assert_eq!((windows.five_hour, windows.seven_day), (window(0.125, 1800000000), window(0.76, 1800400000)));

    let edit = recorded(Opencode, &["opencode/scripted-edit"]);
    assert_eq!((edit.tokens(), edit.finished), (tokens(1200, 800, 0, 100), true));
    assert!(!recorded(Opencode, &["opencode/scripted-permission-refused"]).finished);
}
