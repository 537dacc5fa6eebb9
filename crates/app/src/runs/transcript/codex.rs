//! `codex exec --json`.

use scrumline_api::runs::transcript::AgentAction;
use scrumline_core::text;
use serde_json::Value;

use super::entries::{Entries, error, give, plain, said, thought};

/// `None` if the event is not one of its.
pub(super) fn read(entries: &mut Entries, event: &Value) -> Option<()> {
    let item = &event["item"];
    match event["type"].as_str()? {
        stage @ ("item.started" | "item.updated" | "item.completed") => {
            let is_whole = stage == "item.completed";
            match item["type"].as_str()? {
                "agent_message" | "reasoning" | "error" if !is_whole => {}
                "agent_message" => entries.add(said, &item["text"]),
                "reasoning" => entries.add(thought, &item["text"]),
                "error" => entries.add(error, &item["message"]),
                kind => {
                    entries.action(&item["id"], |action| describe(action, kind, item));
                    if is_whole {
                        entries.close_action(&item["id"]);
                    }
                }
            }
        }
        "error" => entries.add(error, event.get("message")?),
        "turn.failed" => entries.add(error, &event["error"]["message"]),
        "thread.started" | "turn.started" | "turn.completed" => {}
        _ => return None,
    }
    Some(())
}

fn describe(action: &mut AgentAction, kind: &str, item: &Value) {
    action.has_failed = item["status"] == "failed";
    match kind {
        "command_execution" => {
            action.tool = "command".to_owned();
            action.subject = plain(&item["command"]);
            action.output = plain(&item["aggregated_output"]);
        }
        "file_change" => {
            let changes = || item["changes"].as_array().into_iter().flatten();
            action.tool = "edit".to_owned();
            action.subject = text::list(changes().map(|change| plain(&change["path"])));
            action.input = changes().map(|change| plain(&change["diff"])).collect();
        }
        "mcp_tool_call" => {
            action.tool = plain(&item["tool"]);
            give(action, &item["arguments"]);
            action.output = plain(&item["result"]["content"]) + &plain(&item["error"]["message"]);
        }
        _ => {
            action.tool = kind.replace('_', " ");
            give(action, item);
        }
    }
}
