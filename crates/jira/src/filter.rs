//! A board's saved filter. Jira decides what it finds. We read its text only to learn whether it keeps to one project,
//! and to join it to our own conditions.

use std::fmt;

use scrumline_core::text::same_name;
use serde::{Deserialize, Serialize};

use crate::wire::Id;

/// A sub-filter that names one of these is there to clear old work off the board.
const AGEING_FIELDS: [&str; 9] = [
    "fixVersion",
    "resolution",
    "resolutionDate",
    "resolved",
    "status",
    "statusCategory",
    "statusCategoryChangedDate",
    "updated",
    "updatedDate",
];

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Filter {
    pub id: Id,
    /// `None` if the account may not read it.
    pub text: Option<String>,
    /// A Kanban board's second filter.
    pub sub_filter: Option<String>,
}

/// How much of a project a filter can find.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Extent {
    /// All of it, and nothing else.
    Whole,
    /// Some of it, and nothing else.
    Part,
    /// Perhaps other projects' issues too.
    Wider,
    Unknown,
}

/// A condition that finds a board's issues, and can be joined to others by `AND`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Selector(String);

impl Filter {
    /// `names` are what JQL may call the project: its key, its name and its id.
    pub fn extent(&self, names: &[String]) -> Extent {
        let Some(all) = self.text.as_deref().and_then(conditions) else {
            return Extent::Unknown;
        };
        let is_the_project = |condition: &&str| is_project(condition, names);
        if !all.iter().any(is_the_project) {
            Extent::Wider
        } else if all.iter().all(is_the_project) && self.sub_conditions().into_iter().all(is_ageing)
        {
            Extent::Whole
        } else {
            Extent::Part
        }
    }

    /// The ways to ask for the board's issues, the best first.
    ///
    /// Finished work that a sub-filter has cleared away is still found, since it is the team's history.
    pub fn selectors(&self) -> Vec<Selector> {
        let by_id = vec![format!("filter = {}", self.id)];
        let by_text = self
            .text
            .as_deref()
            .and_then(conditions)
            .filter(|all| !all.is_empty());
        let by_text = by_text.map(|all| Vec::from_iter(all.into_iter().map(bracketed)));
        let (ageing, lasting): (Vec<_>, Vec<_>) = self
            .sub_conditions()
            .into_iter()
            .partition(|it| is_ageing(it));
        let lasting = Vec::from_iter(lasting.into_iter().map(bracketed));
        let ageing = Vec::from_iter(
            ageing
                .into_iter()
                .map(|it| format!("({it} OR statusCategory = Done)")),
        );
        let mut narrowings = vec![[&lasting[..], &ageing[..]].concat()];
        if !ageing.is_empty() {
            // If Jira cannot run them, it is better to show old work than none.
            narrowings.push(lasting);
        }
        let mut selectors = Vec::new();
        for narrowing in &narrowings {
            for filter in [&by_id].into_iter().chain(&by_text) {
                selectors.push(Selector(
                    [&filter[..], &narrowing[..]].concat().join(" AND "),
                ));
            }
        }
        selectors
    }

    fn sub_conditions(&self) -> Vec<&str> {
        self.sub_filter
            .as_deref()
            .and_then(conditions)
            .unwrap_or_default()
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

fn bracketed(condition: &str) -> String {
    format!("({condition})")
}

fn is_ageing(condition: &str) -> bool {
    let is_field = |word: &Word| {
        AGEING_FIELDS
            .iter()
            .any(|field| same_name(field, word.unquoted()))
    };
    words(condition).is_some_and(|words| words.iter().any(is_field))
}

/// Whether it is `project = PAY`, however that is spelled.
fn is_project(condition: &str, names: &[String]) -> bool {
    let words = words(condition).unwrap_or_default();
    let words = Vec::from_iter(words.iter().map(Word::unquoted));
    let ([field, "=", value] | [field, "in" | "IN", "(", value, ")"]) = words[..] else {
        return false;
    };
    same_name(field, "project") && names.iter().any(|name| same_name(name, value))
}

/// The conditions that must all hold, without the ordering. `None` if a bracket or a quote is left open,
/// since such text could reach out of the brackets that we put round it.
fn conditions(jql: &str) -> Option<Vec<&str>> {
    let mut words = words(jql)?;
    let ordering = words
        .windows(2)
        .position(|pair| pair[0].is_outer(&["order"]) && pair[1].is_outer(&["by"]));
    words.truncate(ordering.unwrap_or(words.len()));
    let has_alternatives = words.iter().any(|word| word.is_outer(&["or", "||", "|"]));
    let parts = words.split(|word| !has_alternatives && word.is_outer(&["and", "&&", "&"]));
    let parts = parts.filter_map(|mut part| {
        while let [open, inner @ .., _] = part
            && open.text == "("
            && inner.iter().all(|word| word.depth > open.depth)
        {
            part = inner;
        }
        Some(&jql[part.first()?.start..part.last()?.end()])
    });
    Some(parts.collect())
}

/// A word, a quoted text or a sign.
struct Word<'a> {
    text: &'a str,
    start: usize,
    /// How many brackets enclose it.
    depth: usize,
}

impl<'a> Word<'a> {
    fn end(&self) -> usize {
        self.start + self.text.len()
    }

    fn unquoted(&self) -> &'a str {
        self.text.trim_matches(['"', '\''])
    }

    fn is_outer(&self, keywords: &[&str]) -> bool {
        self.depth == 0
            && keywords
                .iter()
                .any(|keyword| self.text.eq_ignore_ascii_case(keyword))
    }
}

/// `None` if a bracket or a quote is left open.
fn words(jql: &str) -> Option<Vec<Word<'_>>> {
    let is_sign = |letter: char| "=!<>~&|".contains(letter);
    let mut words = Vec::new();
    let mut depth: usize = 0;
    let mut letters = jql.char_indices().peekable();
    while let Some((start, first)) = letters.next() {
        match first {
            _ if first.is_whitespace() => continue,
            '(' | ',' => {}
            ')' => depth = depth.checked_sub(1)?,
            '\\' => _ = letters.next()?,
            '"' | '\'' => loop {
                match letters.next()?.1 {
                    '\\' => _ = letters.next()?,
                    letter if letter == first => break,
                    _ => {}
                }
            },
            _ => {
                let goes_on = |&(_, next): &(usize, char)| {
                    !next.is_whitespace()
                        && !"(),\"'\\".contains(next)
                        && is_sign(next) == is_sign(first)
                };
                while letters.next_if(goes_on).is_some() {}
            }
        }
        let end = letters.peek().map_or(jql.len(), |(next, _)| *next);
        words.push(Word {
            text: &jql[start..end],
            start,
            depth,
        });
        depth += usize::from(first == '(');
    }
    (depth == 0).then_some(words)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const USUAL: &str = "fixVersion in unreleasedVersions() OR fixVersion is EMPTY";

    fn filter(text: &str, sub_filter: Option<&str>) -> Filter {
        Filter {
            id: Id(7),
            text: Some(text.to_owned()),
            sub_filter: sub_filter.map(str::to_owned),
        }
    }

    #[test]
    fn a_filter_keeps_to_a_project_only_if_its_text_says_so() {
        let names = ["PAY", "Pay and go", "10000"].map(str::to_owned);
        for (text, sub_filter, extent) in [
            ("project = PAY ORDER BY Rank ASC", None, Extent::Whole),
            (
                "(project in (\"Pay and go\")) order by rank",
                Some(USUAL),
                Extent::Whole,
            ),
            ("project=10000", Some("labels = mobile"), Extent::Part),
            (
                "project = pay AND (labels = a OR labels = b)",
                None,
                Extent::Part,
            ),
            (
                "summary ~ 'order by \\' or' && project = PAY",
                None,
                Extent::Part,
            ),
            (
                "project = PAY AND labels = a OR labels = b",
                None,
                Extent::Wider,
            ),
            ("project in (PAY, API)", None, Extent::Wider),
            ("project != PAY", None, Extent::Wider),
            ("NOT project = PAY", None, Extent::Wider),
            ("ORDER BY Rank", None, Extent::Wider),
            ("project = PAY) OR (project = HR", None, Extent::Unknown),
        ] {
            assert_eq!(filter(text, sub_filter).extent(&names), extent, "{text}");
        }
    }

    #[test]
    fn a_sub_filter_clears_no_finished_work_out_of_the_teams_history() {
        let sub_filter = format!("type != Epic AND ({USUAL})");
        let selectors =
            filter("labels = a OR labels = b ORDER BY Rank", Some(&sub_filter)).selectors();
        assert_eq!(
            selectors[0].0,
            format!("filter = 7 AND (type != Epic) AND ({USUAL} OR statusCategory = Done)")
        );
        assert_eq!(
            selectors[3].0,
            "(labels = a OR labels = b) AND (type != Epic)"
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn no_text_undoes_the_condition_that_it_is_joined_to(
            text in r#"([()"'é =]|\\| OR | AND |status| ORDER BY ){0,10}"#,
        ) {
            for selector in filter(&text, Some(&text)).selectors() {
                let jql = format!("project = PAY AND {selector} AND key = PAY-1");
                let all = conditions(&jql).unwrap_or_default();
                prop_assert_eq!((all.first(), all.last()), (Some(&"project = PAY"), Some(&"key = PAY-1")), "{}", jql);
            }
        }
    }
}
