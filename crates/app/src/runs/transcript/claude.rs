//! Claude Code's `stream-json`.

use serde_json::Value;

use super::entries::{Entries, error, give, plain, said, thought, told};

/// `None` if the event is not one of its.
pub(super) fn read(entries: &mut Entries, event: &Value) -> Option<()> {
    let content = &event["message"]["content"];
    match event["type"].as_str()? {
        "user" if content.is_string() => entries.add(told, content),
        speaker @ ("assistant" | "user") => {
            for block in content.as_array()? {
                match block["type"].as_str() {
                    Some("thinking") => entries.add(thought, &block["thinking"]),
                    Some("tool_use") => entries.action(&block["id"], |action| {
                        action.tool = plain(&block["name"]);
                        give(action, &block["input"]);
                    }),
                    Some("tool_result") => entries.action(&block["tool_use_id"], |action| {
                        action.output = plain(&block["content"]);
                        action.has_failed = block["is_error"] == true;
                    }),
                    _ if speaker == "user" => entries.add(told, block),
                    _ => entries.add(said, block),
                }
            }
        }
        "result" if event["is_error"] == true => {
            entries.add(error, event.get("result").unwrap_or(&event["subtype"]))
        }
        "result" => entries.add(said, &event["result"]),
        "system" | "rate_limit_event" | "stream_event" | "tool_progress" => {}
        _ => return None,
    }
    Some(())
}
