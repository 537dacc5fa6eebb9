//! Hides secrets in what an ACP agent says a few letters at a time, where no one line holds a whole secret.

use scrumline_git::Variables;
use serde_json::Value;

const TEXT: &str = "/params/update/content/text";

#[derive(Default)]
pub(crate) struct Speech {
    /// A message whose text may be the start of a secret.
    held: Option<Value>,
}

impl Speech {
    /// Takes and gives whole lines. What may turn into a secret waits for the next letters.
    pub fn pass(&mut self, lines: &str, variables: &Variables) -> String {
        let lines = lines.split_inclusive('\n');
        lines.map(|line| self.pass_one(line, variables)).collect()
    }

    /// The line that was waiting, if there is one.
    pub fn release(&mut self) -> String {
        self.held
            .take()
            .map(|it| format!("{it}\n"))
            .unwrap_or_default()
    }

    fn pass_one(&mut self, line: &str, variables: &Variables) -> String {
        if self.held.is_none() && !line.contains("_chunk") {
            return line.to_owned();
        }
        let message: Value = serde_json::from_str(line).unwrap_or_default();
        let Some(more) = text_of(&message) else {
            // These come in the middle of a sentence, and do not end it.
            let is_aside = matches!(kind_of(&message), "tool_call_update" | "usage_update");
            return if is_aside {
                line.to_owned()
            } else {
                self.release() + line
            };
        };
        let earlier = self.held.take_if(|held| kind_of(held) == kind_of(&message));
        let released = self.release();
        let earlier = earlier.as_ref().and_then(text_of).unwrap_or_default();
        let text = variables.hide_secrets(format!("{earlier}{more}"));
        let (safe, unfinished) =
            text.split_at(text.len() - variables.unfinished_secret(&text).len());
        self.held = (!unfinished.is_empty()).then(|| with_text(&message, unfinished));
        if safe == more {
            released + line
        } else {
            format!("{released}{}\n", with_text(&message, safe))
        }
    }
}

fn kind_of(message: &Value) -> &str {
    let kind = &message["params"]["update"]["sessionUpdate"];
    kind.as_str().unwrap_or_default()
}

/// `None` unless it is a piece of speech or thought.
fn text_of(message: &Value) -> Option<&str> {
    let text = message.pointer(TEXT)?.as_str();
    text.filter(|_| kind_of(message).ends_with("_chunk"))
}

fn with_text(message: &Value, text: &str) -> Value {
    let mut message = message.clone();
    if let Some(place) = message.pointer_mut(TEXT) {
        *place = text.into();
    }
    message
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    const SECRET: &str = "sk-sk-é\"made-up";

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_secret_is_hidden_and_no_other_letter_lost_wherever_the_pieces_end(
            said in "(sk-|s|é| |\n|sk-sk-é\"made-up){0,12}",
            size in 1..20_usize,
            has_asides: bool,
        ) {
            let variables = Variables::default().withhold([SECRET]);
            let line = |update| format!("{}\n", json!({"params": {"update": update}}));
            let mut speech = Speech::default();
            let mut log = String::new();
            for letters in Vec::from_iter(said.chars()).chunks(size) {
                let content = json!({"text": String::from_iter(letters)});
                log += &speech.pass(&line(json!({"sessionUpdate": "agent_message_chunk", "content": content})), &variables);
                if has_asides {
                    log += &speech.pass(&line(json!({"sessionUpdate": "usage_update"})), &variables);
                }
            }
            log += &speech.pass("The end\n", &variables);
            let messages = log.strip_suffix("The end\n").unwrap().lines();
            let messages = Vec::from_iter(messages.map(|line| serde_json::from_str(line).unwrap()));
            prop_assert_eq!(String::from_iter(messages.iter().filter_map(text_of)), said.replace(SECRET, "[hidden]"));
        }
    }
}
