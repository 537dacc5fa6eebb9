//! Forges close an issue when a merged commit or pull request says "fixes #12". Only the runner may say that, of the
//! issue that its story was adopted from.

const KEYWORDS: &str =
    "close closes closed closing fix fixes fixed fixing resolve resolves resolved resolving
    implement implements implemented implementing";

/// With each issue that follows such a word put in brackets, where it is still a link and closes nothing.
pub(crate) fn closing_nothing(text: &str) -> String {
    let mut safe = String::new();
    let mut would_close = false;
    for piece in text.split_inclusive(char::is_whitespace) {
        let word = piece.trim_end();
        let issue = word.trim_end_matches(['.', ',', ';', ':', '!', '?']);
        if would_close && names_an_issue(issue) {
            safe += &format!("({issue}){}", &piece[issue.len()..]);
        } else {
            safe += piece;
        }
        let lower = word.to_lowercase();
        let bare = lower.trim_end_matches(|c: char| !c.is_alphanumeric());
        let bare = bare.rsplit(|c: char| !c.is_alphanumeric()).next();
        let bare = bare.unwrap_or_default();
        let is_filler = word.is_empty() || matches!(bare, "issue" | "issues");
        would_close = KEYWORDS.split_whitespace().any(|it| it == bare) || would_close && is_filler;
    }
    safe
}

/// Like `#12`, `acme/web#12`, `GH-12`, or an issue's address.
fn names_an_issue(word: &str) -> bool {
    let word = word.to_lowercase();
    let is_numbered = |sign| {
        let mut after = word.split(sign).skip(1);
        after.any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    !word.starts_with('(')
        && ["#", "gh-", "/issues/", "/work_items/"]
            .into_iter()
            .any(is_numbered)
}

#[cfg(test)]
mod tests {
    use super::closing_nothing;

    #[test]
    fn only_an_issue_that_would_be_closed_is_changed() {
        for (given, safe) in [
            ("Fix #12.", "Fix (#12)."),
            ("fix: acme/web#12, #13", "fix: (acme/web#12), #13"),
            (
                "**Closes**  issue\nGH-7 too",
                "**Closes**  issue\n(GH-7) too",
            ),
            (
                "Resolved https://x.example/a/b/-/issues/3",
                "Resolved (https://x.example/a/b/-/issues/3)",
            ),
            ("Fix the total in #12", "Fix the total in #12"),
            ("A prefix #12, and fix C# 語", "A prefix #12, and fix C# 語"),
        ] {
            assert_eq!(closing_nothing(given), safe);
            assert_eq!(closing_nothing(safe), safe);
        }
    }
}
