//! Finding item keys and terms in running text.

use std::ops::Range;

use crate::Key;

/// Everything that is spelt like a key, in any letter case, and where. `UTF-8` is such a thing too.
pub fn keys(text: &str) -> impl Iterator<Item = (Range<usize>, Key)> {
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    // Models like to write a key with a typographer's hyphen.
    text.match_indices(['-', '‐', '‑', '–', '−']).filter_map(move |(at, hyphen)| {
        let project = text[text[..at].trim_end_matches(is_in_name).len()..at].trim_start_matches('_');
        let after = &text[at + hyphen.len()..];
        let number = &after[..after.find(|c: char| !c.is_ascii_digit()).unwrap_or(after.len())];
        let key = format!("{project}-{number}").parse().ok()?;
        Some((at - project.len()..at + hyphen.len() + number.len(), key))
    })
}

/// Words, numbers, keys and addresses, each whole and without the punctuation around it.
pub fn terms(text: &str) -> impl Iterator<Item = &str> {
    let pieces = text.split(|c: char| !c.is_alphanumeric() && !"-_.:/".contains(c));
    pieces.map(|piece| piece.trim_matches(|c: char| !c.is_alphanumeric())).filter(|term| !term.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_found_inside_punctuation_and_other_scripts() {
        let text = "_PAY-1_, (pay‑22/OPS-3) 待PAY-4了 on 2027-01-04 - re-run";
        let found: Vec<_> = keys(text).map(|(place, key)| format!("{}={key}", &text[place])).collect();
        assert_eq!(found, ["PAY-1=PAY-1", "pay‑22=PAY-22", "OPS-3=OPS-3", "PAY-4=PAY-4"]);
    }
}
