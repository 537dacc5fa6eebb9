//! Finding the addresses, keys and mentions in running text.

use std::ops::Range;

use maud::{Markup, html};
use scrumline_core::{Actor, Project, mention, prose};

/// The text as HTML, in which each of those is marked.
pub(super) fn marked(words: &str, projects: &[Project], colleagues: &[Actor]) -> Markup {
    let mut marks: Vec<(Range<usize>, Markup)> = Vec::new();
    for place in addresses(words) {
        let address = &words[place.clone()];
        marks.push((place, html! { a href=(address) { (address) } }));
    }
    for (place, key) in prose::keys(words) {
        let is_whole = !words[place.end..].starts_with(|c: char| c.is_ascii_alphanumeric());
        if is_whole && projects.iter().any(|project| key.is_in(&project.key)) {
            let link = html! { a.mention href={ "/items/" (key) } { (&words[place.clone()]) } };
            marks.push((place, link));
        }
    }
    for (place, whom) in mention::find(words, colleagues) {
        if whom.kind.is_some() {
            marks.push((place.clone(), html! { span.called { (&words[place]) } }));
        }
    }
    marks.sort_by_key(|(place, _)| place.start);

    let mut pieces = Vec::new();
    let mut done = 0;
    for (place, mark) in marks {
        // A key inside an address is part of that address.
        if place.start >= done {
            pieces.push(html! { (&words[done..place.start]) (mark) });
            done = place.end;
        }
    }
    html! {
        @for piece in pieces { (piece) }
        (&words[done..])
    }
}

/// Each without the punctuation of the sentence around it.
fn addresses(words: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut offset = 0;
    let is_gap = |c: char| c.is_whitespace() || "<>\"，。".contains(c);
    for piece in words.split_inclusive(is_gap) {
        let word = piece.trim_end_matches(is_gap);
        if let Some(start) = ["https://", "http://"]
            .into_iter()
            .filter_map(|it| word.find(it))
            .min()
        {
            let address = trimmed(&word[start..]);
            if url::Url::parse(address).is_ok() {
                found.push(offset + start..offset + start + address.len());
            }
        }
        offset += piece.len();
    }
    found
}

/// A closing bracket stays if the address opened it.
fn trimmed(address: &str) -> &str {
    let bare = address.trim_end_matches(['.', ',', ';', ':', '!', '?', '\'', ')', ']']);
    let unclosed = bare
        .matches('(')
        .count()
        .saturating_sub(bare.matches(')').count());
    let closing = address[bare.len()..]
        .chars()
        .take_while(|c| *c == ')')
        .count();
    &address[..bare.len() + closing.min(unclosed)]
}
