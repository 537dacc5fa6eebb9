//! What an agent sends in the Agent Client Protocol.

use scrumline_api::runs::transcript::AgentAction;
use serde_json::Value;

use super::entries::{Entries, error, give, plain, said, thought, told};

/// `None` if the message is not one of the protocol's.
pub(super) fn read(entries: &mut Entries, message: &Value) -> Option<()> {
    message.get("jsonrpc")?;
    entries.add(error, &message["error"]["message"]);
    let update = &message["params"]["update"];
    match update["sessionUpdate"].as_str() {
        Some("agent_message_chunk") => entries.extend(said, &update["content"]),
        Some("agent_thought_chunk") => entries.extend(thought, &update["content"]),
        Some("user_message_chunk") => entries.extend(told, &update["content"]),
        Some("tool_call" | "tool_call_update") => {
            let id = &update["toolCallId"];
            entries.action(id, |action| describe(action, update));
            if update["status"] == "completed" || update["status"] == "failed" {
                entries.close_action(id);
            }
        }
        Some("plan") => {
            let steps = update["entries"].as_array().into_iter().flatten();
            let steps = steps.map(|step| {
                format!(
                    "- {} ({})\n",
                    plain(&step["content"]),
                    plain(&step["status"])
                )
            });
            entries.add(thought, &String::from_iter(steps).into());
        }
        _ => {}
    }
    Some(())
}

/// An update has only the fields that changed.
fn describe(action: &mut AgentAction, update: &Value) {
    if let Some(kind) = update["kind"].as_str() {
        kind.clone_into(&mut action.tool);
    }
    if let Some(title) = update["title"].as_str() {
        title.clone_into(&mut action.subject);
    }
    if let Some(arguments) = update.get("rawInput") {
        give(action, arguments);
    }
    if let Some(output) = update.get("content").or(update.get("rawOutput")) {
        action.output = plain(output);
    }
    action.has_failed |= update["status"] == "failed";
}
