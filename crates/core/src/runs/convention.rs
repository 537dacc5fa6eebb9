//! How a repository words its commits, so that the runner's read like the team's.

use super::StoryCard;
use super::class::built_in;
use crate::text;

const LONGEST_SUBJECT: usize = 72;
const TYPES: &str = "feat fix docs style refactor perf test build ci chore revert";
const DOCS: &str = "**/*.md **/*.rst **/*.adoc docs/**";
const TESTS: &str =
    "**/test/** **/tests/** **/spec/** **/*.test.* **/*.spec.* **/*_test.* **/test_*";

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Convention {
    /// `APP-1 Refund an order`, and any subject will do.
    Free,
    /// Conventional Commits: `feat: refund an order (APP-1)`.
    Typed,
    /// As `Typed`, with a scope: `feat(refunds): refund an order (APP-1)`.
    Scoped,
    /// Each subject starts with a key, like `[APP-1] ` or `APP-1: `.
    Keyed { before: String, after: String },
    /// From the settings, with `{key}`, `{title}` and `{type}` to fill in.
    Given(String),
}

impl Convention {
    /// The one that most of these subjects follow.
    pub fn of(subjects: &[&str]) -> Self {
        let styles: Vec<Self> = subjects.iter().map(|subject| style(subject)).collect();
        let count = |wanted: &Self| styles.iter().filter(|style| *style == wanted).count();
        let typed = count(&Self::Typed) + count(&Self::Scoped);
        if typed * 2 >= styles.len().max(1) {
            // A scope is a guess, so it is made only where nobody goes without one.
            return if count(&Self::Typed) == 0 {
                Self::Scoped
            } else {
                Self::Typed
            };
        }
        let usual = styles.iter().find(|style| count(style) * 2 > styles.len());
        usual.cloned().unwrap_or(Self::Free)
    }

    /// Whether a commit that an agent worded may stay as it is.
    pub fn allows(&self, subject: &str) -> bool {
        match self {
            Self::Free => true,
            Self::Typed => matches!(style(subject), Self::Typed | Self::Scoped),
            Self::Scoped | Self::Keyed { .. } => style(subject) == *self,
            Self::Given(_) => false,
        }
    }

    /// For the commit that brings a story's work, which changes `paths`.
    pub fn subject(&self, card: &StoryCard, paths: &[String]) -> String {
        let title = text::one_line(&card.title);
        match typed_parts(&title) {
            Some((kind, _, rest)) if *self != Self::Free => self.worded(card, kind, rest, paths),
            _ => self.worded(card, kind_of(card, paths), &title, paths),
        }
    }

    /// For a commit that only continues or merges work, so that release notes list a story once.
    pub fn chore(&self, card: &StoryCard, words: &str, paths: &[String]) -> String {
        self.worded(card, "chore", words, paths)
    }

    fn worded(&self, card: &StoryCard, kind: &str, title: &str, paths: &[String]) -> String {
        let key = card.key();
        let template = match self {
            Self::Free => format!("{key} {{title}}"),
            Self::Typed => format!("{kind}: {{title}} ({key})"),
            Self::Scoped => format!("{kind}({}): {{title}} ({key})", scope(card, paths)),
            Self::Keyed { before, after } => format!("{before}{key}{after}{{title}}"),
            Self::Given(template) => template
                .replace("{key}", key.as_str())
                .replace("{type}", kind),
        };
        let frame = template.replace("{title}", "").chars().count();
        let room = LONGEST_SUBJECT.saturating_sub(frame).max(20);
        let is_typed = matches!(self, Self::Typed | Self::Scoped);
        let title = match title.split_once(' ') {
            // The type has said it.
            Some((verb, rest)) if is_typed && kind == "fix" && verb.eq_ignore_ascii_case(kind) => {
                rest
            }
            _ => title,
        };
        let mut title = text::shorten(title.trim_end_matches('.'), room);
        if is_typed {
            // Commit linters refuse a capital, even that of an abbreviation.
            let first_word = title.find(' ').unwrap_or(title.len());
            title = title[..first_word].to_lowercase() + &title[first_word..];
        }
        template.replace("{title}", &title)
    }
}

fn style(subject: &str) -> Convention {
    match typed_parts(subject) {
        Some((_, Some(_), _)) => Convention::Scoped,
        Some((_, None, _)) => Convention::Typed,
        None => keyed(subject).unwrap_or(Convention::Free),
    }
}

/// The type, the scope and the rest.
fn typed_parts(subject: &str) -> Option<(&str, Option<&str>, &str)> {
    let (head, rest) = subject.split_once(": ")?;
    let head = head.trim_end_matches('!');
    let (kind, scope) = match head.split_once('(') {
        Some((kind, scope)) => (kind, Some(scope.strip_suffix(')')?)),
        None => (head, None),
    };
    let is_known = TYPES.split(' ').any(|known| known == kind);
    is_known.then_some((kind, scope, rest))
}

fn keyed(subject: &str) -> Option<Convention> {
    let first_word = subject.split(' ').next()?;
    let key = first_word.trim_matches(['[', ']', '(', ')', ':']);
    let (project, number) = key.rsplit_once('-')?;
    let is_project =
        project.starts_with(|c: char| c.is_ascii_uppercase()) && project == project.to_uppercase();
    if !is_project || number.parse::<u32>().is_err() {
        return None;
    }
    let (before, after) = first_word.split_once(key)?;
    let dash = if subject[first_word.len()..].starts_with(" - ") {
        " -"
    } else {
        ""
    };
    Some(Convention::Keyed {
        before: before.to_owned(),
        after: format!("{after}{dash} "),
    })
}

fn kind_of(card: &StoryCard, paths: &[String]) -> &'static str {
    let are_all = |patterns| {
        let patterns = built_in(patterns);
        !paths.is_empty() && paths.iter().all(|path| patterns.cover(path))
    };
    if card.is_bug || card.title.to_lowercase().starts_with("fix ") {
        "fix"
    } else if are_all(DOCS) {
        "docs"
    } else if are_all(TESTS) {
        "test"
    } else {
        "feat"
    }
}

/// The first folder that says what a change is about, or else the repository's name.
fn scope(card: &StoryCard, paths: &[String]) -> String {
    const GENERAL: &str = "src lib app apps packages crates internal pkg test tests main java";
    let is_telling = |name: &&str| {
        name.chars()
            .all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_')
            && !GENERAL.split(' ').any(|general| general == *name)
    };
    let folders = paths.iter().filter_map(|path| path.rsplit_once('/'));
    let mut names = folders.flat_map(|(folder, _)| folder.split('/'));
    names
        .find(is_telling)
        .unwrap_or(&card.story.repository)
        .to_lowercase()
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;
    use proptest::prelude::*;

    use super::*;
    use crate::runs::{Story, StoryOrigin};

    fn card(title: &str) -> StoryCard {
        let story = Story::blank("APP-1".parse().unwrap());
        StoryCard::new(
            story,
            title.to_owned(),
            StoryOrigin::Committed,
            Timestamp::UNIX_EPOCH,
        )
    }

    #[test]
    fn a_subject_reads_like_those_before_it() {
        let paths = ["src/refunds/api.js".to_owned()];
        for (history, expected) in [
            (&["Begin"][..], "APP-1 Refund an order"),
            (&[], "APP-1 Refund an order"),
            (
                &["fix(ui)!: a", "feat: b", "Initial commit"],
                "feat: refund an order (APP-1)",
            ),
            (
                &["fix(ui): a", "feat(api): b"],
                "feat(refunds): refund an order (APP-1)",
            ),
            (
                &["[PAY-7] A", "[PAY-9] B", "Oops"],
                "[APP-1] Refund an order",
            ),
            (&["PAY-7: A", "PAY-9: B"], "APP-1: Refund an order"),
            (&["PAY-7 - A"], "APP-1 - Refund an order"),
            (
                &["Note: a", "utf-8 again", "fix: b"],
                "APP-1 Refund an order",
            ),
        ] {
            assert_eq!(
                Convention::of(history).subject(&card("Refund an order."), &paths),
                expected
            );
        }
    }

    #[test]
    fn the_type_comes_from_the_item_its_title_or_its_files() {
        let subject =
            |card: &StoryCard, path: &str| Convention::Typed.subject(card, &[path.to_owned()]);
        let bug = StoryCard {
            is_bug: true,
            ..card("Totals")
        };
        assert_eq!(subject(&bug, "a.js"), "fix: totals (APP-1)");
        assert_eq!(subject(&card("Fix totals"), "a.js"), "fix: totals (APP-1)");
        assert_eq!(
            subject(&card("Totals"), "README.md"),
            "docs: totals (APP-1)"
        );
        assert_eq!(
            subject(&card("perf: Totals"), "a.js"),
            "perf: totals (APP-1)"
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_title_gives_one_short_line_that_its_convention_allows(title in "[A-Z][ a-zé語:(){}\n]{0,120}") {
            let paths = ["web/a.js".to_owned()];
            for history in ["feat: a", "feat(b): a", "[AB-1] A", "AB-1: A"] {
                let convention = Convention::of(&[history]);
                let subject = convention.subject(&card(&title), &paths);
                prop_assert!(convention.allows(&subject), "{subject}");
                prop_assert!(subject.chars().count() <= LONGEST_SUBJECT && !subject.contains('\n'));
            }
        }
    }
}
