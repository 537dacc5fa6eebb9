//! The replies that need no model: they call for the metrics, the risks and the most important issue, and then answer.
//! All that it reads of a question is an item's key.

use scrumline_api::Tool;
use scrumline_api::ask::Mode;
use scrumline_api::insight::{DeliverySummary, GetDeliveryMetrics, GetRisks, Insight, Risks};
use scrumline_core::insight::wording;
use scrumline_core::{Code, Error, Key, Result, prose, text};
use scrumline_llm::{Call, Reply};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::toolbox::Toolbox;

const MOST_RISKS: usize = 3;
const NO_WRITES: &str =
    "Without a model, `ask` proposes no change. Use `scrumline comment` or `scrumline transition`.";

/// What is told of an item.
#[derive(Deserialize)]
struct Issue {
    key: Key,
    title: String,
    state: String,
    assignee: Option<String>,
    comments: Vec<Comment>,
}

#[derive(Deserialize)]
struct Comment {
    author: String,
    text: String,
}

/// Gives the result of a call that has been made, and otherwise returns that call as the reply.
macro_rules! result_of {
    ($toolbox:expr, $tool:expr, $arguments:expr) => {
        match made($toolbox, $tool, &$arguments) {
            Some(result) => result,
            None => {
                return Ok(Reply::calling(Call {
                    id: String::new(),
                    name: $tool.to_owned(),
                    arguments: $arguments,
                }))
            }
        }
    };
}

pub(super) fn reply(question: &str, toolbox: &Toolbox) -> Result<Reply> {
    let metrics: DeliverySummary = result_of!(toolbox, GetDeliveryMetrics::NAME, json!({}))?;
    let insight: Insight<Risks> =
        result_of!(toolbox, GetRisks::NAME, json!({"limit": MOST_RISKS}))?;
    let risks = &insight.answer;
    let mut parts = vec![health(&metrics), ranking(risks, &insight.subject())];
    parts.extend(insight.unseen.notes().map(text::one_line));
    let asked_about = prose::keys(question)
        .map(|(_, key)| key)
        .find(|key| key.is_in(&toolbox.project));
    if let Some(key) = asked_about
        .as_ref()
        .or(risks.risks.first().map(|risk| &risk.item.key))
    {
        let issue = result_of!(toolbox, "get_issue", json!({"key": key}));
        let standing = issue.map_or_else(|error| format!("{}.", error.message), standing);
        parts.insert(
            if asked_about.is_some() {
                0
            } else {
                parts.len()
            },
            standing,
        );
    }
    if toolbox.mode == Mode::Approve {
        parts.push(NO_WRITES.to_owned());
    }
    Ok(Reply::saying(parts.join("\n\n")))
}

fn made<T: DeserializeOwned>(
    toolbox: &Toolbox,
    tool: &str,
    arguments: &Value,
) -> Option<Result<T>> {
    let output = toolbox
        .outputs
        .iter()
        .rfind(|output| output.tool == tool && output.arguments == *arguments)?;
    let unreadable = |error| {
        Error::failed(
            Code::Internal,
            format!("The output of {tool} cannot be read: {error}"),
        )
    };
    Some(
        output
            .result
            .clone()
            .and_then(|result| T::deserialize(result).map_err(unreadable)),
    )
}

fn health(summary: &DeliverySummary) -> String {
    let mut lines = Vec::new();
    for sprint in &summary.sprints {
        if let Some(outlook) = &sprint.outlook {
            let call = outlook.call.to_string().to_lowercase();
            let name = wording::sprint_name(&sprint.name, sprint.team.as_deref());
            lines.push(format!("{name} is {call}: {}.", outlook.reason));
        }
    }
    lines.push(format!(
        "{} open: {} in progress, {} blocked, {} silent, {} overdue.",
        text::count(summary.open, "item"),
        summary.in_progress,
        summary.blocked.count,
        summary.silent.count,
        summary.overdue.count
    ));
    lines.join("\n")
}

fn ranking(Risks { risks, total }: &Risks, subject: &str) -> String {
    if risks.is_empty() {
        return wording::no_risks(subject);
    }
    let mut lines = vec![format!("The biggest risks ({} of {total}):", risks.len())];
    for (place, risk) in (1..).zip(risks) {
        let team = risk
            .item
            .team
            .as_deref()
            .map(|it| format!(" [{}]", text::one_line(it)));
        lines.extend([
            format!(
                "{place}. {} {}{}",
                risk.item.key,
                text::shorten(&risk.item.title, 80),
                team.unwrap_or_default()
            ),
            format!("   Why: {}", sentence(&risk.why)),
            format!("   Next: {}", sentence(&risk.next_step)),
        ]);
    }
    lines.join("\n")
}

fn sentence(words: &str) -> String {
    let words = text::one_line(words.trim_end_matches('.'));
    if words.ends_with('?') {
        words
    } else {
        words + "."
    }
}

fn standing(
    Issue {
        key,
        title,
        state,
        assignee,
        comments,
    }: Issue,
) -> String {
    let holder = assignee.map_or_else(|| "unassigned".to_owned(), |name| format!("with {name}"));
    let latest = comments.last().map_or_else(
        || "It has no comments.".to_owned(),
        |Comment { author, text }| {
            format!(
                "Latest comment, by {author}: \"{}\"",
                text::shorten(text, 300)
            )
        },
    );
    text::one_line(&format!(
        "{key} ({}): {state}, {holder}. {latest}",
        text::shorten(&title, 80)
    ))
}
