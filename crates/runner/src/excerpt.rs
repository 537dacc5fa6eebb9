//! The part of a program's output that says what went wrong.

use scrumline_core::text;

/// In bytes.
const LONGEST: usize = 6000;
const LONGEST_LINE: usize = 400;
const LINES_BEFORE: usize = 4;
const LINES_AFTER: usize = 14;
/// Test runners end with a summary.
const LAST_LINES: usize = 12;

/// How lines begin that tell of a tool, or of what went well.
const CHATTER: &[&str] = &[
    "npm ERR! code ELIFECYCLE",
    "npm ERR! errno",
    "npm ERR! A complete log",
    "npm error A complete log",
    "npm error Lifecycle script",
    "npm notice",
    "npm warn",
    "npm WARN",
    "yarn run v",
    "info Visit ",
    "error Command failed with exit code",
    "ELIFECYCLE",
    "make: ***",
    "make: Entering",
    "make: Leaving",
    "make[",
    "Compiling ",
    "Checking ",
    "Downloading ",
    "Downloaded ",
    "Updating crates",
    "Finished `",
    "Blocking waiting",
    "[INFO]",
    "TAP version",
    "# Subtest:",
    "ok ",
    "PASS ",
    "=== RUN",
    "--- PASS",
    "✔",
    "✓",
    "√",
];

/// How lines begin that name a failing test or an error.
const OPENINGS: &[&str] = &[
    "not ok",
    "✖",
    "✗",
    "✕",
    "×",
    "● ",
    "E   ",
    "Traceback ",
    "panic:",
    "fatal:",
    "1) ",
    "Failed ",
    "Failure",
];

/// What such lines hold.
const SIGNS: &[&str] = &[
    "error:",
    "error[",
    ": error ",
    "Error:",
    "Error [",
    "Exception:",
    "ERROR",
    "FAIL",
    "panicked at",
    "[rejected]",
    "[remote rejected]",
];

/// Starts with the first error, which is all that a one-line notice shows. Then come the errors with the lines
/// around them, and the end.
pub(crate) fn excerpt(output: &str) -> String {
    let lines: Vec<String> = output.lines().map(plain).collect();
    let first_word = lines
        .iter()
        .position(|line| !line.is_empty() && !is_banner(line));
    let lines: Vec<&str> = lines[first_word.unwrap_or(lines.len())..]
        .iter()
        .map(String::as_str)
        .filter(|line| !line.is_empty() && !is_chatter(line))
        .collect();
    let errors: Vec<usize> = (0..lines.len())
        .filter(|place| is_error(lines[*place]))
        .collect();
    let Some(headline) = errors
        .first()
        .map(|place| lines[*place])
        .or(lines.last().copied())
    else {
        return String::new();
    };

    // In the order of their worth, since there may not be room for all.
    let around =
        |place: &usize| place.saturating_sub(LINES_BEFORE)..lines.len().min(place + LINES_AFTER);
    let from_the_end = (0..lines.len()).rev();
    let wanted = errors
        .iter()
        .take(1)
        .flat_map(around)
        .chain(from_the_end.clone().take(LAST_LINES))
        .chain(errors.iter().flat_map(around))
        .chain(from_the_end.filter(|_| errors.is_empty()));
    let mut is_kept = vec![false; lines.len()];
    let mut length = headline.len();
    for place in wanted {
        if !is_kept[place] {
            length += lines[place].len() + "\n…\n".len();
            if length > LONGEST {
                break;
            }
            is_kept[place] = true;
        }
    }

    let mut shown = Vec::new();
    for place in (0..lines.len()).filter(|place| is_kept[*place]) {
        if !shown.is_empty() && !is_kept[place - 1] {
            shown.push("…");
        }
        shown.push(lines[place]);
    }
    if shown.first() != Some(&headline) {
        shown.splice(0..0, [headline.trim_start(), "…"]);
    }
    shown.join("\n")
}

/// Without colours, and without what a carriage return wrote over.
fn plain(line: &str) -> String {
    let line = line.trim_end().rsplit('\r').next().unwrap_or_default();
    let mut pieces = line.split("\u{1b}[");
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let after_code = piece.split_once(|c: char| c.is_ascii_alphabetic());
        plain.push_str(after_code.map_or("", |(_, rest)| rest));
    }
    plain.truncate(plain.floor_char_boundary(LONGEST_LINE));
    text::printable(plain.trim_end()).into_owned()
}

/// What npm, yarn and pnpm print before a script runs.
fn is_banner(line: &str) -> bool {
    line.starts_with("> ") || line.starts_with("$ ") || is_chatter(line)
}

fn is_chatter(line: &str) -> bool {
    let line = line.trim_start();
    CHATTER.iter().any(|start| line.starts_with(start))
        || line.ends_with("... ok")
        || line.contains(" PASSED")
}

fn is_error(line: &str) -> bool {
    let line = line.trim_start();
    OPENINGS.iter().any(|start| line.starts_with(start))
        || SIGNS.iter().any(|sign| line.contains(sign))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_first_line_is_the_error_whatever_surrounds_it() {
        let noise = "a line of no interest\n".repeat(2000);
        for (before, error) in [
            (
                "\n> shop@1.0.0 test\n> node --test\n\nTAP version 13\nok 1 - Error: is shown\n",
                "not ok 2 - totals",
            ),
            (
                "   Compiling thiserror v2.0.0\ntest error::shown ... ok\n",
                "test totals ... FAILED",
            ),
            (
                "   Compiling shop v0.1.0\n",
                "error[E0425]: cannot find value `x`",
            ),
            ("=== test session starts ===\n", "E   assert 1 == 2"),
            ("=== RUN   TestTotals\n", "--- FAIL: TestTotals (0.00s)"),
            (
                "[INFO] Scanning for projects...\n",
                "[ERROR] Tests run: 3, Failures: 1",
            ),
            (
                "/shop/a.js:3\n  throw it\n",
                "AssertionError [ERR_ASSERTION]: 1 == 2",
            ),
        ] {
            let shown = excerpt(&format!(
                "{before}\u{1b}[31m{error}\u{1b}[0m\n  the detail\n{noise}the summary\n"
            ));
            assert_eq!(shown.lines().next(), Some(error));
            assert!(
                shown.contains("  the detail") && shown.ends_with("the summary"),
                "{shown}"
            );
            assert!(
                !shown.contains("shop@1.0.0") && !shown.contains("Compiling"),
                "{shown}"
            );
        }
    }

    #[test]
    fn output_that_names_no_error_is_led_by_its_last_word() {
        let shown =
            excerpt("> shop@1.0.0 test\n./check\ntotals differ\nmake: *** [test] Error 1\n");
        assert_eq!(shown, "totals differ\n…\n./check\ntotals differ");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_output_gives_a_short_plain_excerpt(output in "((FAIL|> |ok )?[a語 \r\u{1b}\\[;1m]{0,300}\n){0,60}") {
            let shown = excerpt(&output);
            prop_assert!(shown.len() <= LONGEST + 10 && !shown.contains('\x1b'));
        }
    }
}
