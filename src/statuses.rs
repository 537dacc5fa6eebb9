//! Asking what a status means, where a file or a source does not tell.

use std::io::{self, IsTerminal};

use scrumline_api::Client;
use scrumline_api::sync::ExplainStatuses;
use scrumline_api::transfer::StatusAnswer;
use scrumline_core::{Category, Code, Error, Result, text};

use crate::invocation::Invocation;
use crate::terminal;

pub const CATEGORIES: &str = "proposed, in_progress, done or removed";
/// Stands in a hint for a category that only the user knows. It is no category, so it is refused if left there.
pub const PLACEHOLDER: &str = "CATEGORY";

/// The value of `--status`, written `In QA=in_progress`.
pub fn answer(given: &str) -> Result<StatusAnswer> {
    let answer = || {
        let (status, category) = given
            .rsplit_once('=')
            .filter(|(status, _)| !status.trim().is_empty())?;
        let letters = category
            .to_lowercase()
            .replace(|c: char| !c.is_alphanumeric(), "");
        let category = match letters.as_str() {
            "proposed" | "todo" => Category::Proposed,
            "inprogress" => Category::InProgress,
            "done" => Category::Done,
            "removed" => Category::Removed,
            _ => return None,
        };
        Some(StatusAnswer {
            status: status.to_owned(),
            category,
        })
    };
    answer().ok_or_else(|| {
        let message = format!("{} is not a status and its category", text::quoted(given));
        let hint = format!(
            "Use the form \"In QA={PLACEHOLDER}\", with {CATEGORIES} in place of {PLACEHOLDER}"
        );
        Error::invalid(Code::BadStatus, message).hint(hint)
    })
}

pub fn can_ask(invocation: &Invocation) -> bool {
    !invocation.global.json && io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// `None` if the input ends first.
pub fn ask(status: &str) -> Option<StatusAnswer> {
    let choices = [
        ("not started", Category::Proposed),
        ("in progress", Category::InProgress),
        ("done", Category::Done),
        ("dropped", Category::Removed),
    ];
    let category = choose(
        &format!("What does the status {} mean?", text::quoted(status)),
        &choices,
    )?;
    Some(StatusAnswer {
        status: status.to_owned(),
        category,
    })
}

/// Makes a call that reads a source. If that fails on statuses that nobody has explained, and there is someone to ask,
/// it asks and calls again. `failure` finds an error within an answer.
pub fn explaining<T>(
    invocation: &Invocation,
    client: &dyn Client,
    call: impl Fn() -> Result<T>,
    failure: impl Fn(&T) -> Option<&Error>,
) -> Result<T> {
    let answer = call();
    let error = answer.as_ref().map_or_else(Some, failure);
    if error.is_none_or(|it| it.code != Code::UnknownStatus) || !can_ask(invocation) {
        return answer;
    }
    let unexplained = client
        .call(ExplainStatuses {
            statuses: Vec::new(),
        })?
        .unexplained;
    let Some(statuses) = unexplained.iter().map(|name| ask(name)).collect() else {
        return answer;
    };
    client.call(ExplainStatuses { statuses })?;
    call()
}

/// `None` if the input ends first.
pub fn choose<T: Copy>(question: &str, choices: &[(&str, T)]) -> Option<T> {
    let menu = text::list(
        (1..)
            .zip(choices)
            .map(|(number, (label, _))| format!("{number} {label}")),
    );
    loop {
        terminal::note(&format!(
            "{question} {}",
            terminal::hint(format!("[{menu}]"))
        ));
        let answer = io::stdin().lines().next()?.ok()?;
        let is_chosen = |number: usize, label| {
            answer.trim() == number.to_string() || text::same_name(&answer, label)
        };
        if let Some((_, (_, chosen))) = (1..)
            .zip(choices)
            .find(|(number, (label, _))| is_chosen(*number, label))
        {
            return Some(*chosen);
        }
        terminal::note(&format!("Type a number from 1 to {}.", choices.len()));
    }
}
