//! Titles that say the same thing, found in one pass.

use std::collections::{BTreeSet, HashMap};

use crate::text;

/// Words that tell no two pieces of work apart.
const FILLERS: [&str; 16] = [
    "a", "an", "the", "to", "of", "for", "in", "on", "and", "is", "are", "be", "should", "please",
    "copy", "clone",
];
/// One of these more makes a title another's opposite.
const NEGATIONS: [&str; 6] = ["not", "no", "never", "without", "remove", "revert"];
/// Shorter titles must be alike in every word.
const FEWEST_SHARED: usize = 3;

/// The words that carry a title's meaning. Numbers stay in their order, since version 1.2 is not 2.1.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Gist {
    words: BTreeSet<String>,
    numbers: Vec<String>,
}

/// For each title, the place of an earlier one that has the same words, or just one more or fewer.
pub(super) fn earlier_twins<'a>(titles: impl Iterator<Item = &'a str>) -> Vec<Option<usize>> {
    let mut whole: HashMap<Gist, usize> = HashMap::new();
    let mut shortened: HashMap<Gist, usize> = HashMap::new();
    let twin = |(place, title)| {
        let gist = Gist::of(title);
        if gist.words.is_empty() {
            return None;
        }
        let shorter = gist.less_one_word();
        let same = whole.get(&gist).or_else(|| shortened.get(&gist));
        let found = same
            .or_else(|| shorter.iter().find_map(|it| whole.get(it)))
            .copied();
        for gist in shorter {
            shortened.entry(gist).or_insert(place);
        }
        whole.entry(gist).or_insert(place);
        found
    };
    titles.enumerate().map(twin).collect()
}

impl Gist {
    fn of(title: &str) -> Self {
        let title = text::folded(title);
        let all = title.split(|c: char| !c.is_alphanumeric());
        let telling = all.filter(|word| !word.is_empty() && !FILLERS.contains(word));
        let (numbers, words): (Vec<_>, Vec<_>) =
            telling.partition(|word| word.contains(|c: char| c.is_numeric()));
        let singular = |word: &str| {
            word.strip_suffix('s')
                .filter(|stem| stem.len() > 2)
                .unwrap_or(word)
                .to_owned()
        };
        Self {
            words: words.into_iter().map(singular).collect(),
            numbers: numbers.into_iter().map(str::to_owned).collect(),
        }
    }

    fn less_one_word(&self) -> Vec<Self> {
        if self.words.len() <= FEWEST_SHARED {
            return Vec::new();
        }
        let without = |word: &String| {
            let mut gist = self.clone();
            gist.words.remove(word);
            gist
        };
        let droppable = self
            .words
            .iter()
            .filter(|word| !NEGATIONS.contains(&word.as_str()));
        droppable.map(without).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn titles_are_twins_only_when_they_say_the_same() {
        for (first, second, are_twins) in [
            ("Export invoices to CSV", "export the invoice to csv!", true),
            (
                "Export invoices to CSV",
                "CLONE - Export invoices to CSV",
                true,
            ),
            (
                "Login fails on Safari",
                "Safari login fails sometimes",
                true,
            ),
            (
                "Rechnungen für Kunden prüfen",
                "RECHNUNGEN FÜR KUNDEN PRÜFEN",
                true,
            ),
            ("Export invoices to CSV", "Export invoices to PDF", false),
            (
                "Add dark mode to the login page",
                "Add dark mode to the settings page",
                false,
            ),
            ("Upgrade to version 1.2", "Upgrade to version 2.1", false),
            (
                "Send weekly mail to owners",
                "Never send weekly mail to owners",
                false,
            ),
            ("Fix login", "Fix login button", false),
            ("???", "!!!", false),
        ] {
            for pair in [[first, second], [second, first]] {
                assert_eq!(
                    earlier_twins(pair.into_iter()),
                    [None, are_twins.then_some(0)],
                    "{pair:?}"
                );
            }
        }
    }
}
