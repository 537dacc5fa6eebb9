//! Cloud's rich text (Atlassian Document Format) as plain text, with Markdown's lists and fences.

use jiff::Timestamp;
use serde_json::Value;

/// Data Center's wiki markup is a string, and is kept as it is.
pub fn to_text(document: &Value) -> String {
    match document {
        Value::String(markup) => markup.clone(),
        node => text_of(node).trim().to_owned(),
    }
}

fn text_of(node: &Value) -> String {
    let attribute = |name: &str| node["attrs"][name].as_str().filter(|text| !text.is_empty());
    let children = || node["content"].as_array().into_iter().flatten();
    let joined = |separator: &str| {
        let parts = children().map(text_of).filter(|text| !text.is_empty());
        parts.collect::<Vec<_>>().join(separator)
    };
    match node["type"].as_str().unwrap_or_default() {
        "text" => with_link(node),
        "hardBreak" => "\n".to_owned(),
        "rule" => "---".to_owned(),
        "date" => date(&node["attrs"]["timestamp"]).unwrap_or_default(),
        "paragraph" | "heading" | "decisionItem" => joined(""),
        "codeBlock" => format!("```{}\n{}\n```", attribute("language").unwrap_or(""), joined("")),
        "blockquote" => format!("> {}", joined("\n").replace('\n', "\n> ")),
        "taskItem" => {
            let mark = if attribute("state") == Some("DONE") { 'x' } else { ' ' };
            format!("- [{mark}] {}", joined(""))
        }
        kind @ ("bulletList" | "orderedList") => {
            let items = children().zip(1..).map(|(item, number)| {
                let marker = if kind == "bulletList" { "- ".to_owned() } else { format!("{number}. ") };
                let indent = format!("\n{}", " ".repeat(marker.len()));
                marker + &text_of(item).replace('\n', &indent)
            });
            items.collect::<Vec<_>>().join("\n")
        }
        "listItem" | "taskList" | "table" => joined("\n"),
        "tableRow" => children().map(text_of).collect::<Vec<_>>().join(" | "),
        "tableCell" | "tableHeader" => joined(" "),
        // Mentions, emoji, statuses and cards keep their words in attributes, and so may new nodes.
        _ => {
            let own = ["text", "title", "url", "shortName", "alt"].into_iter().find_map(attribute);
            let is_inline = children().any(|child| child["type"] == "text");
            let inner = joined(if is_inline { "" } else { "\n\n" });
            match own {
                Some(own) if inner.is_empty() => own.to_owned(),
                Some(own) => format!("{own}\n\n{inner}"),
                None => inner,
            }
        }
    }
}

fn with_link(node: &Value) -> String {
    let text = node["text"].as_str().unwrap_or_default();
    let mut marks = node["marks"].as_array().into_iter().flatten();
    match marks.find_map(|mark| mark["attrs"]["href"].as_str()) {
        Some(address) if address != text => format!("{text} ({address})"),
        _ => text.to_owned(),
    }
}

fn date(milliseconds: &Value) -> Option<String> {
    let milliseconds = milliseconds.as_i64().or_else(|| milliseconds.as_str()?.parse().ok())?;
    Some(Timestamp::from_millisecond(milliseconds).ok()?.strftime("%Y-%m-%d").to_string())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn words_outside_text_nodes_are_kept() {
        let text = |text| json!({"type": "text", "text": text});
        let line = |content: Value| json!({"type": "paragraph", "content": content});
        let item = |content: Value| json!({"type": "listItem", "content": content});
        let inner = json!({"type": "bulletList", "content": [item(json!([line(json!([text("inner")]))]))]});
        let document = json!({"type": "doc", "version": 1, "content": [
            line(json!([
                {"type": "mention", "attrs": {"id": "1", "text": "@Ana"}}, text(" by "),
                {"type": "date", "attrs": {"timestamp": "1798761600000"}}, {"type": "hardBreak"},
                {"type": "inlineCard", "attrs": {"url": "https://example.com/1"}},
            ])),
            {"type": "orderedList", "content": [item(json!([line(json!([text("outer")])), inner]))]},
            {"type": "nodeFromTheFuture", "content": [text("still "), text("here")]},
        ]});
        assert_eq!(
            to_text(&document),
            "@Ana by 2027-01-01\nhttps://example.com/1\n\n1. outer\n   - inner\n\nstill here"
        );
        assert_eq!(to_text(&Value::Null), "");
    }
}
