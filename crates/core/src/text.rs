//! Small rules for putting other people's text into our sentences.

use std::borrow::Cow;
use std::fmt::Display;

const NEGATIONS: [&str; 4] = ["not", "no", "non", "nicht"];

/// Drops what a terminal would obey or a reader would be misled by, keeping newlines and tabs.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_hidden = |c: char| (c.is_control() && !matches!(c, '\n' | '\t')) || reorders_text(c);
    if text.contains(is_hidden) {
        text.replace(is_hidden, "").into()
    } else {
        text.into()
    }
}

fn reorders_text(c: char) -> bool {
    matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The controls that JSON lets through and a terminal may obey: DEL, the C1 set, and all that steer the text's direction.
pub fn is_high_control(c: char) -> bool {
    matches!(c, '\u{7f}'..='\u{9f}' | '\u{61c}' | '\u{200e}' | '\u{200f}') || reorders_text(c)
}

/// What a reader of code would not see, or would be misled by, and a compiler or an agent would still read.
pub fn is_unseen(c: char) -> bool {
    let has_no_width =
        matches!(c, '\u{200b}'..='\u{200d}' | '\u{2060}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}');
    (c.is_control() && !matches!(c, '\n' | '\t')) || is_high_control(c) || has_no_width
}

/// Writes each [high control](is_high_control) as `\uXXXX`. In JSON they occur only within strings, so its value stays the same.
pub fn escape_controls(json: &str) -> Cow<'_, str> {
    if (json.is_ascii() && !json.contains('\u{7f}')) || !json.contains(is_high_control) {
        return json.into();
    }
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        if is_high_control(c) {
            escaped.push_str(&format!("\\u{:04x}", u32::from(c)));
        } else {
            escaped.push(c);
        }
    }
    escaped.into()
}

/// The text on one line, with single spaces and no control characters.
pub fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    let words = text.split_whitespace().map(printable);
    for word in words.filter(|word| !word.is_empty()) {
        if !line.is_empty() {
            line.push(' ');
        }
        line.push_str(&word);
    }
    line
}

/// One line of at most `most` characters, ending in `…` if it was cut.
pub fn shorten(text: &str, most: usize) -> String {
    let line = one_line(text);
    if line.chars().count() <= most {
        return line;
    }
    let kept: String = line.chars().take(most.saturating_sub(1)).collect();
    format!("{}…", kept.trim_end())
}

/// What a user gave, fit to repeat in an error message.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", shorten(text, 80))
}

/// `1 day`, `3 days`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// `1,234,567`.
pub fn grouped(number: u64) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), number % 1000),
    }
}

/// `a, b, c`.
pub fn list<T: Display>(things: impl IntoIterator<Item = T>) -> String {
    things
        .into_iter()
        .map(|thing| thing.to_string())
        .collect::<Vec<_>>()
        .join(", ")
}

/// `a, b and 3 more`.
pub fn list_first<T: Display>(things: impl ExactSizeIterator<Item = T>, most: usize) -> String {
    let more = things.len().saturating_sub(most);
    let listed = list(things.take(most));
    match more {
        0 => listed,
        more => format!("{listed} and {more} more"),
    }
}

/// Whether two names differ only in letter case or surrounding space, in any script.
pub fn same_name(a: &str, b: &str) -> bool {
    let (a, b) = (a.trim(), b.trim());
    if a.is_ascii() && b.is_ascii() {
        return a.eq_ignore_ascii_case(b);
    }
    a == b || folded_letters(a).eq(folded_letters(b))
}

/// The text in the one letter case that names are compared in.
pub fn folded(text: &str) -> String {
    folded_letters(text).collect()
}

fn folded_letters(text: &str) -> impl Iterator<Item = char> {
    // Greek has two small forms of one capital.
    text.chars()
        .flat_map(char::to_lowercase)
        .map(|letter| if letter == 'ς' { 'σ' } else { letter })
}

/// A name, prepared for finding whole words in it whatever their case or punctuation.
pub struct Words(String);

impl Words {
    pub fn of(name: &str) -> Self {
        let mut spaced = String::with_capacity(name.len() + 2);
        let words = name.split(|c: char| !c.is_alphanumeric());
        for word in words.filter(|word| !word.is_empty()) {
            spaced.push(' ');
            spaced.push_str(word);
        }
        spaced.push_str(if spaced.is_empty() { "  " } else { " " });
        if !spaced.is_ascii() {
            return Self(spaced.to_lowercase());
        }
        spaced.make_ascii_lowercase();
        Self(spaced)
    }

    pub fn contain(&self, phrase: &str) -> bool {
        self.could_contain(phrase) && self.0.contains(&Self::of(phrase).0)
    }

    /// Most phrases can be ruled out by how they begin, without being prepared.
    fn could_contain(&self, phrase: &str) -> bool {
        let plain = phrase.bytes().take_while(u8::is_ascii_alphanumeric).count();
        if plain == 0 {
            return !(self.0.is_ascii() && phrase.starts_with(char::is_alphanumeric));
        }
        let start = &phrase.as_bytes()[..plain];
        let mut parts = self.0.as_bytes().windows(plain);
        parts.any(|part| part.eq_ignore_ascii_case(start))
    }

    /// Whether they hold the phrase, and not as "not blocked" holds "blocked".
    pub(crate) fn affirm(&self, phrase: &str) -> bool {
        self.contain(phrase)
            && !NEGATIONS
                .iter()
                .any(|not| self.contain(&format!("{not} {phrase}")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terminal_commands_and_line_breaks_do_not_survive() {
        assert_eq!(one_line("a\x1b[2J\r\n b\u{202e}c \x07"), "a[2J bc");
        assert_eq!(printable("a\r\n\tb\x00"), "a\n\tb");
    }

    #[test]
    fn shortening_counts_characters() {
        assert_eq!(shorten("ééé ééé", 5), "ééé…");
        assert_eq!(shorten("ééé", 3), "ééé");
    }
}
