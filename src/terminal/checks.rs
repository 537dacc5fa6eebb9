//! What came of trying a part of the set-up.

use scrumline_api::setup::{Check, CheckStatus};
use scrumline_core::text;

use super::{BAD, DIM, GOOD, WARNING, hint, styled};

pub fn lines(check: &Check) -> String {
    let mark = match check.status {
        CheckStatus::Ok => styled(GOOD, "✓"),
        CheckStatus::Unused => styled(DIM, "-"),
        CheckStatus::Warning => styled(WARNING, "!"),
        CheckStatus::Failed => styled(BAD, "✗"),
    };
    let advice = check
        .hint
        .as_ref()
        .map(|advice| format!("{:12}{}\n", "", hint(text::one_line(advice))));
    let path = check
        .path
        .as_ref()
        .filter(|_| check.status == CheckStatus::Ok)
        .map(|path| format!(", in {}", path.display()));
    format!(
        "{mark} {:9} {}{}\n{}",
        check.name,
        text::one_line(&check.message),
        text::printable(&path.unwrap_or_default()),
        advice.unwrap_or_default()
    )
}
