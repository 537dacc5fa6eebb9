//! `opencode run --format json`.

use serde_json::Value;

use super::entries::{Entries, error, give, plain, said, thought};

/// `None` if the event is not one of its.
pub(super) fn read(entries: &mut Entries, event: &Value) -> Option<()> {
    match event["type"].as_str()? {
        "text" => entries.add(said, event.pointer("/part/text")?),
        "reasoning" => entries.add(thought, event.pointer("/part/text")?),
        "tool_use" => {
            let state = event.pointer("/part/state")?;
            // It tells of each use once, when that is over.
            entries.action(&Value::Null, |action| {
                action.tool = plain(&event["part"]["tool"]);
                give(action, &state["input"]);
                action.output = plain(&state["output"]) + &plain(&state["error"]);
                let exit = state["metadata"]["exit"].as_i64();
                action.has_failed =
                    state["status"] == "error" || exit.is_some_and(|status| status != 0);
            });
        }
        "error" => entries.add(
            error,
            event
                .pointer("/error/data/message")
                .or(event.pointer("/error/name"))?,
        ),
        "step_start" | "step_finish" => {}
        _ => return None,
    }
    Some(())
}
