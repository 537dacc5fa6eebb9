//! A question as words, in which phrases are looked for.

use super::cues::{NO_SLIPS, OFTEN_MISTYPED};

/// From this length on, a wrong letter is a slip too. In a shorter word it often makes another.
const LONG_WORD: usize = 7;

pub(super) struct Sentence {
    pub words: Vec<String>,
}

impl Sentence {
    pub fn of(text: &str) -> Self {
        let words = text
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty());
        Self {
            words: words.map(|word| mended(word.to_lowercase())).collect(),
        }
    }

    pub fn has(&self, cues: &[&str]) -> bool {
        cues.iter().any(|cue| {
            cue.split(" .. ")
                .try_fold(0, |from, part| self.end_of(part, from))
                .is_some()
        })
    }

    /// The place after the first occurrence of `part`, from this place on.
    pub fn end_of(&self, part: &str, from: usize) -> Option<usize> {
        let wanted = Vec::from_iter(part.split(' '));
        let is = |(word, wanted): (&String, &&str)| match wanted.strip_suffix('*') {
            Some(stem) => word.starts_with(stem),
            None => word == wanted,
        };
        let mut runs = self.words.get(from..)?.windows(wanted.len());
        let place = runs.position(|run| run.iter().zip(&wanted).all(is))?;
        Some(from + place + wanted.len())
    }
}

/// The telling word that this is one slip away from, or else itself.
fn mended(word: String) -> String {
    let is_meant = |meant: &&&str| {
        let is_swap = || strsim::levenshtein(&word, meant) == 2;
        word.starts_with(&meant[..1])
            && !word.starts_with(**meant)
            && strsim::osa_distance(&word, meant) == 1
            && (meant.len() >= LONG_WORD || word.len() != meant.len() || is_swap())
    };
    match OFTEN_MISTYPED.iter().find(is_meant) {
        Some(meant) if !NO_SLIPS.contains(&word.as_str()) => (*meant).to_owned(),
        _ => word,
    }
}

/// Words in lower case, in which `v2.0` is `2.0`, and not `2` and `0`.
pub(super) fn tokens(text: &str) -> Vec<String> {
    let text = text.to_lowercase();
    let words = text
        .split(|c: char| !c.is_alphanumeric() && c != '.')
        .map(|word| word.trim_matches('.'));
    let token = |word: &str| {
        word.strip_prefix('v')
            .filter(|rest| is_number(rest))
            .unwrap_or(word)
            .to_owned()
    };
    words.filter(|word| !word.is_empty()).map(token).collect()
}

pub(super) fn is_number(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_digit())
}
