//! A tool's output, cut down to what a model is shown. Whatever is cut says so.

use scrumline_core::text;
use serde_json::Value;

const MOST_BYTES: usize = 6000;
/// Rows of a list and characters of a text, from the most generous on.
const CUTS: [(usize, usize); 5] = [(20, 1500), (10, 500), (5, 300), (3, 150), (1, 60)];
/// These repeat another field or the order of the rows, or help no answer.
const LEFT_OUT: [&str; 12] = [
    "origin",
    "time_zone",
    "url",
    "category",
    "reasons",
    "impact",
    "revision",
    "assignee_kind",
    "author_kind",
    "actor_kind",
    "mirror",
    "project",
];
/// Of these lists, the end matters most.
const OLDEST_FIRST: [&str; 2] = ["comments", "history"];

pub(super) fn digest(output: &Value) -> Value {
    let mut digest = Value::Null;
    for (rows, characters) in CUTS {
        digest = cut("", output, rows, characters);
        if digest.to_string().len() <= MOST_BYTES {
            break;
        }
    }
    digest
}

/// A digest as lines of text. Asked to sum up JSON, a small model replies in JSON.
pub(super) fn outline(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(rows) if rows.iter().any(Value::is_object) => rows
            .iter()
            .zip(1..)
            .map(|(row, place)| format!("\n{place}. {}", line(row)))
            .chain(["\n".to_owned()])
            .collect(),
        Value::Array(rows) => text::list(rows.iter().map(outline)),
        Value::Object(fields) => {
            let field = |(name, value): (&String, &Value)| match name.as_str() {
                "key" => format!("{} ", outline(value)),
                "title" => format!("{value}. "),
                _ if value.is_object() => format!("{name}: ({}). ", outline(value)),
                _ => format!("{name}: {}. ", outline(value)),
            };
            fields
                .iter()
                .map(field)
                .collect::<String>()
                .replace("\n. ", "\n")
                .trim_end()
                .to_owned()
        }
        other => other.to_string(),
    }
}

/// A row that says why is given little else: with more, a small model pins one row's facts on another.
fn line(row: &Value) -> String {
    let (Some(key), Some(why)) = (row["key"].as_str(), row["why"].as_str()) else {
        return outline(row);
    };
    let team = row["team"].as_str().map(|name| format!(" (team {name})"));
    let holder = row["assignee"]
        .as_str()
        .map(|name| format!(" (with {name})"));
    format!(
        "{key} {}{}{}: {why}.",
        row["title"],
        holder.unwrap_or_default(),
        team.unwrap_or_default()
    )
}

fn cut(name: &str, value: &Value, rows: usize, characters: usize) -> Value {
    match value {
        Value::String(text) => text::shorten(text, characters).into(),
        Value::Object(fields) => {
            let kept = fields
                .iter()
                .filter(|(name, _)| !LEFT_OUT.contains(&name.as_str()));
            kept.map(|(name, value)| (name, cut(name, value, rows, characters)))
                .collect()
        }
        Value::Array(all) => {
            let surplus = all.len().saturating_sub(rows);
            let kept = all
                .iter()
                .skip(if OLDEST_FIRST.contains(&name) {
                    surplus
                } else {
                    0
                })
                .take(rows);
            let more = (surplus > 0).then(|| format!("({surplus} more not shown)").into());
            kept.map(|value| cut("", value, rows, characters))
                .chain(more)
                .collect()
        }
        other => other.clone(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn an_outline_gives_each_item_a_line() {
        let output = json!({"risks": [{"key": "A-1", "title": "Log in", "holds_up": ["A-2", "A-3"]}], "total": 7});
        assert_eq!(
            super::outline(&output),
            "risks: \n1. A-1 \"Log in\". holds_up: A-2, A-3.\ntotal: 7."
        );
        let output = json!([{"key": "A-1", "title": "Log in", "points": 3, "assignee": "Ana", "why": "due today"}]);
        assert_eq!(
            super::outline(&output),
            "\n1. A-1 \"Log in\" (with Ana): due today.\n"
        );
    }

    #[test]
    fn a_huge_output_keeps_its_latest_comments_and_says_what_is_missing() {
        let comments: Vec<_> = (1..=900)
            .map(|number| json!({"text": format!("{number} {}", "x".repeat(9000))}))
            .collect();
        let digest = super::digest(&json!({"key": "PAY-1", "comments": comments})).to_string();
        assert!(
            digest.len() <= super::MOST_BYTES
                && digest.contains("\"900 x")
                && digest.contains("(890 more not shown)")
        );
    }
}
