use proptest::prelude::*;
use serde_json::json;

use super::*;

/// Made up, in the forms that the agents print.
fn told_of(events: &[Value]) -> Vec<String> {
    let log = Vec::from_iter(events.iter().map(Value::to_string)).join("\n");
    let brief = |entry| match entry {
        TranscriptEntry::Action(it) => format!(
            "{} {} [{}] -> {} {}",
            it.tool, it.subject, it.input, it.output, it.has_failed
        ),
        TranscriptEntry::Said { text } => format!("said {text}"),
        TranscriptEntry::Thought { text } => format!("thought {text}"),
        TranscriptEntry::Told { text } => format!("told {text}"),
        TranscriptEntry::Error { text } => format!("error {text}"),
        TranscriptEntry::Output { text } => format!("output {text}"),
    };
    read(&log).into_iter().map(brief).collect()
}

#[test]
fn claudes_results_find_their_calls_in_any_order() {
    let message = |speaker, block| json!({"type": speaker, "message": {"content": [block]}});
    let call = |id, input| {
        message(
            "assistant",
            json!({"type": "tool_use", "id": id, "name": "Tool", "input": input}),
        )
    };
    let entries = told_of(&[
        json!({"type": "system", "subtype": "init"}),
        message("assistant", json!({"type": "thinking", "thinking": "Hm"})),
        call("a", json!({"command": "make"})),
        call("b", json!({"file_path": "a.rs", "limit": 5})),
        message(
            "user",
            json!({"type": "tool_result", "tool_use_id": "b", "content": [{"type": "text", "text": "fn"}]}),
        ),
        message(
            "user",
            json!({"type": "tool_result", "tool_use_id": "a", "content": "no", "is_error": true}),
        ),
        json!({"type": "user", "message": {"content": "Wrap up"}}),
        message("assistant", json!({"type": "text", "text": "Done"})),
        json!({"type": "result", "result": "Done"}),
    ]);
    let expected = [
        "thought Hm",
        "Tool make [] -> no true",
        "Tool a.rs [limit: 5] -> fn false",
        "told Wrap up",
        "said Done",
    ];
    assert_eq!(entries, expected);
}

#[test]
fn codex_and_opencode_show_each_action_once_and_their_errors() {
    let command = |stage, status| json!({"type": stage, "item": {"id": "1", "type": "command_execution", "command": "ls", "aggregated_output": "a", "status": status}});
    let entries = told_of(&[
        command("item.started", "in_progress"),
        command("item.completed", "failed"),
        command("item.completed", "completed"),
        json!({"type": "error", "message": "Limit"}),
        json!({"type": "turn.failed", "error": {"message": "Limit"}}),
        json!({"type": "tool_use", "part": {"tool": "bash", "state": {"status": "error", "input": {"command": "rm"}, "error": "Refused"}}}),
        json!({"type": "error", "error": {"name": "APIError", "data": {"message": "Away"}}}),
        json!({"type": "novel"}),
    ]);
    let expected = [
        "command ls [] -> a true",
        "command ls [] -> a false",
        "error Limit",
        "bash rm [] -> Refused true",
        "error Away",
        r#"output {"type":"novel"}"#,
    ];
    assert_eq!(entries, expected);
}

#[test]
fn the_protocols_chunks_and_updates_are_joined() {
    let update = |update| json!({"jsonrpc": "2.0", "method": "session/update", "params": {"update": update}});
    let chunk = |text| {
        update(
            json!({"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": text}}),
        )
    };
    let output = json!([{"type": "content", "content": {"type": "text", "text": "ok"}}]);
    let entries = told_of(&[
        json!({"jsonrpc": "2.0", "id": 1, "result": {}}),
        update(
            json!({"sessionUpdate": "tool_call", "toolCallId": "c", "kind": "execute", "title": "make"}),
        ),
        update(
            json!({"sessionUpdate": "tool_call_update", "toolCallId": "c", "status": "completed", "content": output}),
        ),
        chunk("All "),
        chunk("done"),
    ]);
    assert_eq!(entries, ["execute make [] -> ok false", "said All done"]);
}

/// Any JSON that is made of the words of the agents' events.
fn any_event() -> impl Strategy<Value = Value> {
    const NAMES: &str = "type|message|content|text|item|id|part|state|input|error|result|params|update|jsonrpc|\
        sessionUpdate|toolCallId|tool_use_id|status|entries|changes";
    const WORDS: &str = "assistant|user|result|tool_use|tool_result|text|error|item\\.completed|file_change|\
        tool_call|plan|agent_message_chunk|failed|é|";
    let leaf =
        prop_oneof![1 => Just(Value::Null), 1 => Just(json!(7)), 6 => WORDS.prop_map(Value::from)];
    let part = leaf.prop_recursive(4, 60, 8, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::vec((NAMES, inner), 0..8).prop_map(Value::from_iter),
        ]
    });
    (WORDS, part).prop_map(|(kind, part)| match kind.as_str() {
        "tool_call" | "plan" | "agent_message_chunk" => {
            let update = json!({"sessionUpdate": kind, "content": part, "entries": part, "rawInput": part, "toolCallId": part});
            json!({"jsonrpc": "2.0", "params": {"update": update}})
        }
        _ => json!({"type": kind, "message": {"content": part}, "item": part, "part": part, "error": part}),
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(5), failure_persistence: None, cases: 32, ..ProptestConfig::default() })]

    #[test]
    fn no_odd_event_hides_the_lines_around_it(events in prop::collection::vec(any_event(), 1..40)) {
        let log = String::from_iter(events.iter().map(|event| format!("plain\n{event}\n")));
        let shown = read(&log).into_iter().map(|entry| match entry {
            TranscriptEntry::Output { text } => text.lines().filter(|line| *line == "plain").count(),
            _ => 0,
        });
        prop_assert_eq!(shown.sum::<usize>(), events.len());
    }

    #[test]
    fn the_pages_of_a_plain_log_hold_all_of_it(line in "[a-zé{}\" ]{1,60}", times in 1..30_000_usize) {
        let log = vec![line; times].join("\n");
        let texts = in_pages(read(&log)).concat().into_iter().map(|entry| match entry {
            TranscriptEntry::Output { text } => text,
            other => panic!("{other:?}"),
        });
        prop_assert!(Vec::from_iter(texts).join("\n") == log);
    }
}
