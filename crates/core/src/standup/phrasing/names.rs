//! The team's names, which no model is told.

use std::collections::HashSet;

use super::vocabulary::{EVERYDAY_NAMES, is_listed};
use crate::{Actor, ActorKind};

const PERSON: &str = "someone";
const LINK: &str = "(link)";

#[derive(Debug, Clone, Default)]
pub struct Names {
    /// In lower case.
    words: HashSet<String>,
    /// Account ids, agents' names, and names in scripts that put no spaces between words.
    whole: Vec<String>,
}

impl Names {
    pub fn of(actors: impl IntoIterator<Item = Actor>) -> Self {
        let mut names = Self::default();
        for Actor {
            name,
            kind,
            account,
            other_accounts,
            ..
        } in actors
            .into_iter()
            .filter(|actor| actor.kind != ActorKind::System)
        {
            for name in [name].into_iter().chain(account).chain(other_accounts) {
                let parts = name
                    .split(|c: char| !c.is_alphanumeric())
                    .filter(|part| part.chars().count() > 1);
                let is_id = name.contains(char::is_numeric) && !name.contains(' ');
                if name.contains(is_unspaced) {
                    names.whole.extend(parts.map(str::to_owned));
                } else if (is_id || kind == ActorKind::Agent) && parts.clone().count() > 1 {
                    names.whole.push(name.clone());
                } else {
                    // The `van` of Lea van Dam names nobody.
                    let is_particle = |part: &&str| {
                        part.len() < 4 && name.contains(&format!(" {} ", part.to_lowercase()))
                    };
                    let parts = parts
                        .filter(|part| part.contains(char::is_alphabetic) && !is_particle(part));
                    names.words.extend(parts.map(str::to_lowercase));
                }
            }
        }
        names
            .whole
            .sort_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
        names.whole.dedup();
        names
    }

    /// One line of text, with every name, mention and address replaced.
    pub fn withheld(&self, line: &str) -> String {
        let line = self
            .whole
            .iter()
            .fold(line.to_owned(), |line, name| line.replace(name, PERSON));
        let mut follows_mention = false;
        let words = line.split(' ').map(|word| {
            let is_mention = ["@", "[~", "<!"].iter().any(|mark| word.contains(mark));
            // Jira spells a mention as @Ana Lima, who may be in no record of ours.
            let is_surname = follows_mention
                && word.starts_with(char::is_uppercase)
                && !word.contains(char::is_numeric);
            follows_mention = word.starts_with('@') && word.ends_with(char::is_alphabetic);
            if word.contains("://") || word.to_lowercase().contains("www.") {
                LINK.to_owned()
            } else if is_mention || is_surname {
                format!(
                    "{PERSON}{}",
                    &word[word.trim_end_matches([',', '.', ':', '?', '!']).len()..]
                )
            } else {
                word.split_inclusive(|c: char| !c.is_alphanumeric())
                    .map(|piece| self.piece_withheld(piece))
                    .collect()
            }
        });
        words
            .collect::<Vec<_>>()
            .join(" ")
            .replace(&format!("{PERSON} {PERSON}"), PERSON)
    }

    pub(super) fn are_in(&self, text: &str) -> bool {
        self.whole.iter().any(|name| text.contains(name))
            || text
                .split(|c: char| !c.is_alphanumeric())
                .any(|word| self.is_name(word))
    }

    /// A word and the punctuation that ends it.
    fn piece_withheld(&self, piece: &str) -> String {
        let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
        if self.is_name(word) {
            format!("{PERSON}{}", &piece[word.len()..])
        } else {
            piece.to_owned()
        }
    }

    fn is_name(&self, word: &str) -> bool {
        self.words.contains(&word.to_lowercase()) && !is_listed(EVERYDAY_NAMES, word)
    }
}

/// Thai, Chinese, Japanese and Korean.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{e7f}' | '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}')
}
