//! Which part of a changed line is what changed.

use std::ops::Range;

use scrumline_core::runs::DiffLine;

/// For each line of a hunk. Lines are paired where as many are added as were just removed.
pub(super) fn of_hunk(lines: &[DiffLine]) -> Vec<Option<Range<usize>>> {
    let mut ranges = Vec::new();
    for block in lines.chunk_by(|a, b| is_changed(a) && is_changed(b)) {
        let (removed, added) =
            block.split_at(block.iter().take_while(|line| line.new.is_none()).count());
        if removed.len() != added.len() {
            ranges.extend(block.iter().map(|_| None));
            continue;
        }
        let pairs = removed
            .iter()
            .zip(added)
            .map(|(old, new)| differing(old.text, new.text).unzip());
        let (of_removed, of_added): (Vec<_>, Vec<_>) = pairs.unzip();
        ranges.extend(of_removed.into_iter().chain(of_added));
    }
    ranges
}

fn is_changed(line: &DiffLine) -> bool {
    line.old.is_none() || line.new.is_none()
}

/// What lies between the words that both begin and end with. `None` if they share no word.
fn differing(old: &str, new: &str) -> Option<(Range<usize>, Range<usize>)> {
    let start = shared(words(old), words(new));
    let end = shared(words(&old[start..]).rev(), words(&new[start..]).rev());
    let shares_a_word = old[..start].contains(char::is_alphanumeric)
        || old[old.len() - end..].contains(char::is_alphanumeric);
    shares_a_word.then(|| (start..old.len() - end, start..new.len() - end))
}

/// In bytes.
fn shared<'a>(old: impl Iterator<Item = &'a str>, new: impl Iterator<Item = &'a str>) -> usize {
    old.zip(new)
        .take_while(|(old, new)| old == new)
        .map(|(word, _)| word.len())
        .sum()
}

/// Each run of letters and digits, and each other character.
fn words(line: &str) -> impl DoubleEndedIterator<Item = &str> {
    let is_gap = |c: char| !c.is_alphanumeric();
    let pieces = line.split_inclusive(is_gap).flat_map(move |piece| {
        let (word, gap) = piece.split_at(piece.trim_end_matches(is_gap).len());
        [word, gap]
    });
    pieces.filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_words_that_differ_stand_out() {
        let parts = |old: &'static str, new: &'static str| {
            differing(old, new).map(|(a, b)| (&old[a], &new[b]))
        };
        assert_eq!(
            parts("let né = round(a);", "let né = rounded(a);"),
            Some(("round", "rounded"))
        );
        assert_eq!(parts("a a", "a a a"), Some(("", " a")));
        assert_eq!(parts("  one;", "  two;"), None);
    }
}
