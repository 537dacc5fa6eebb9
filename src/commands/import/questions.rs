//! What a file cannot tell: asking a person, or naming the flags that would answer.

use scrumline_api::transfer::{ImportFile, Question};
use scrumline_core::transfer::DateOrder;
use scrumline_core::{Code, Error, text};

use crate::statuses::{self, CATEGORIES, PLACEHOLDER, choose};

/// `None` if the input ends first.
pub(super) fn ask(question: &Question, options: &mut ImportFile) -> Option<()> {
    match question {
        Question::DateOrder(date) => {
            let choices = [
                ("the day", DateOrder::Dmy),
                ("the month", DateOrder::Mdy),
                ("the year", DateOrder::Ymd),
            ];
            options.date_order = Some(choose(
                &format!("What comes first in {}?", text::quoted(date)),
                &choices,
            )?);
        }
        Question::Status { name, .. } => options.statuses.push(statuses::ask(name)?),
    }
    Some(())
}

/// For where there is nobody to ask: the flags that would answer.
pub(super) fn unanswered(questions: &[Question]) -> Error {
    let mut problems = Vec::new();
    let mut hints = Vec::new();
    let mut statuses = Vec::new();
    for question in questions {
        match question {
            Question::Status { name, is_resolved } => {
                statuses.push((text::one_line(name), *is_resolved))
            }
            Question::DateOrder(date) => {
                problems.push(format!(
                    "whether the day or the month comes first in {}",
                    text::quoted(date)
                ));
                hints.push("--date-order dmy or --date-order mdy".to_owned());
            }
        }
    }
    if !statuses.is_empty() {
        let names = text::list(statuses.iter().map(|(status, _)| text::quoted(status)));
        problems.push(format!(
            "the category of the status{} {names}",
            if statuses.len() == 1 { "" } else { "es" }
        ));
        hints.push(status_flags(&statuses));
    }
    let code = if statuses.is_empty() {
        Code::UnknownDateOrder
    } else {
        Code::UnknownStatus
    };
    Error::invalid(
        code,
        format!("The file does not tell {}", problems.join(", nor ")),
    )
    .hint(format!(
        "Nothing was imported. Add {}. Answers are remembered",
        hints.join(", and ")
    ))
}

/// People paste these into a shell, so a category is filled in only on the file's evidence.
fn status_flags(statuses: &[(String, bool)]) -> String {
    let flag = |(status, is_resolved): &(String, bool)| {
        // Names are matched without their punctuation.
        let status = status.replace(['"', '$', '`', '\\', '!'], "");
        let category = if *is_resolved { "done" } else { PLACEHOLDER };
        format!("--status \"{status}={category}\"")
    };
    let mut hint = statuses.iter().map(flag).collect::<Vec<_>>().join(" ");
    if statuses.iter().any(|(_, is_resolved)| !is_resolved) {
        hint += &format!(", with {CATEGORIES} in place of {PLACEHOLDER}");
    }
    if statuses.iter().any(|(_, is_resolved)| *is_resolved) {
        hint += " (done is filled in where every issue is resolved)";
    }
    hint
}
