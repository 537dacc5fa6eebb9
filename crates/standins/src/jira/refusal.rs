use serde_json::json;

use crate::http::Answer;

/// An error as Jira words one.
pub(super) fn refusal(status: u16, message: &str) -> Answer {
    Answer {
        status,
        ..Answer::ok(json!({"errorMessages": [message], "errors": {}}))
    }
}
