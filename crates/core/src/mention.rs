//! Calling on someone in a text, by writing `@` and their name.

use std::ops::Range;

use jiff::Timestamp;

use crate::{Actor, ActorKind, Key, text};

/// One text calls on no more than this many.
const MOST_IN_A_TEXT: usize = 50;
const LONGEST_HANDLE: usize = 100;

/// That someone was mentioned. It holds none of the text, which stays with the item.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mention {
    pub key: Key,
    /// The comment's place among the item's, from 1. With none, it was in the description.
    pub comment: Option<usize>,
    pub by: Actor,
    pub at: Timestamp,
}

/// Who is mentioned.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Recipient {
    /// In the one letter case that names are compared in.
    pub name: String,
    /// `None` for a name that nobody had yet. Whoever comes to have it gets the mention.
    pub kind: Option<ActorKind>,
}

impl Recipient {
    pub fn is(&self, actor: &Actor) -> bool {
        text::same_name(&self.name, &actor.name) && self.kind.is_none_or(|kind| kind == actor.kind)
    }
}

/// The mentions in a text, and where each is with its `@`. Those in code, and addresses for mail, are none.
///
/// The longest `known` name wins, and a first name will do if only one of them has it.
pub fn find(words: &str, known: &[Actor]) -> Vec<(Range<usize>, Recipient)> {
    let mut found: Vec<(Range<usize>, Recipient)> = Vec::new();
    for part in outside_code(words) {
        for (offset, _) in words[part.clone()].match_indices('@') {
            let at = part.start + offset;
            let is_free = found.last().is_none_or(|(last, _)| last.end <= at);
            let is_at_start =
                !words[..at].ends_with(|c: char| c.is_ascii_alphanumeric() || "/@.".contains(c));
            if found.len() < MOST_IN_A_TEXT && is_free && is_at_start {
                let named = name_at_start(&words[at + 1..part.end], known);
                found.extend(named.map(|(length, whom)| (at..at + 1 + length, whom)));
            }
        }
    }
    found
}

/// Each who is mentioned in `new` and was not in `old`, once.
pub fn added(old: &str, new: &str, known: &[Actor]) -> Vec<Recipient> {
    let mut all = Vec::from_iter(find(old, known).into_iter().map(|(_, whom)| whom));
    let before = all.len();
    for (_, whom) in find(new, known) {
        if !all.contains(&whom) {
            all.push(whom);
        }
    }
    all.split_off(before)
}

/// Those of `known` whom some typed letters may mean: the very name first, and slips of the hand last.
pub fn likely<'a>(typed: &str, known: &'a [Actor]) -> Vec<&'a Actor> {
    let typed = text::folded(typed.trim());
    let distance = |actor: &Actor| {
        let name = text::folded(&actor.name);
        let words = || name.split(|c: char| !c.is_alphanumeric());
        let ways = [
            name == typed,
            name.starts_with(&typed),
            words().any(|word| word.starts_with(&typed)),
            typed.chars().count() > 2
                && words()
                    .chain([name.as_str()])
                    .any(|word| strsim::osa_distance(word, &typed) == 1),
        ];
        ways.into_iter().position(|fits| fits)
    };
    let mut found = Vec::from_iter(known.iter().filter(|actor| distance(actor).is_some()));
    found.sort_by_cached_key(|actor| {
        (
            distance(actor),
            actor.kind != ActorKind::Person,
            text::folded(&actor.name),
        )
    });
    found
}

/// What is not between runs of backticks. A run that nothing closes starts no code.
fn outside_code(words: &str) -> Vec<Range<usize>> {
    let mut parts = Vec::new();
    let mut start = 0;
    while let Some(opening) = words[start..].find('`').map(|offset| start + offset) {
        let inside = words[opening..].trim_start_matches('`');
        let fence = &words[opening..words.len() - inside.len()];
        let Some(length) = inside.find(fence) else {
            break;
        };
        parts.push(start..opening);
        start = opening + length + 2 * fence.len();
    }
    parts.push(start..words.len());
    parts
}

/// With its length in bytes.
fn name_at_start(rest: &str, known: &[Actor]) -> Option<(usize, Recipient)> {
    let recipient = |actor: &Actor| Recipient {
        name: text::folded(&actor.name),
        kind: Some(actor.kind),
    };
    let handle = handle_at_start(rest);
    let written = |actor: &Actor| {
        let letters = rest.chars().take(actor.name.chars().count());
        let length: usize = letters.map(char::len_utf8).sum();
        let is_whole = length >= handle.len() && !rest[length..].starts_with(char::is_alphanumeric);
        (is_whole && text::folded(&rest[..length]) == text::folded(&actor.name)).then_some(length)
    };
    let whole_names = known
        .iter()
        .filter_map(|actor| Some((written(actor)?, actor)));
    if let Some((length, actor)) =
        whole_names.max_by_key(|(length, actor)| (*length, actor.kind == ActorKind::Person))
    {
        return Some((length, recipient(actor)));
    }
    if handle.is_empty() || handle.chars().count() > LONGEST_HANDLE {
        return None;
    }
    let has_first_name = |actor: &&Actor| {
        actor
            .name
            .split(' ')
            .next()
            .is_some_and(|first| text::same_name(first, handle))
    };
    let whom = match Vec::from_iter(known.iter().filter(has_first_name))[..] {
        [only] => recipient(only),
        _ => Recipient {
            name: text::folded(handle),
            kind: None,
        },
    };
    Some((handle.len(), whom))
}

/// A name with no spaces, such as `ana.silva` or `ana/claude`, without the punctuation that follows it.
fn handle_at_start(rest: &str) -> &str {
    let end = rest.find(|c: char| !c.is_alphanumeric() && !"-_./".contains(c));
    rest[..end.unwrap_or(rest.len())].trim_end_matches(|c: char| !c.is_alphanumeric())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn team() -> Vec<Actor> {
        let people = ["Ana", "Ana Silva", "Ben Okafor", "Çağla"].map(Actor::person);
        [&people[..], &["ana", "ana/claude"].map(Actor::agent)].concat()
    }

    #[test]
    fn the_longest_known_name_is_meant() {
        for (words, expected) in [
            ("@ana, and @ANA SILVA.", "ana, ana silva"),
            (
                "@Ana Silvas and (@ben) and @çağla's",
                "ana, ben okafor, çağla",
            ),
            (
                "@ana/claude: ask @anabel or @new-comer.",
                "ana/claude, anabel, new-comer",
            ),
            ("ana@example.com https://x.example/@ana @ @@ana", ""),
            ("`@ana` and\n```\n@ben `\n```\nbut ` @Çağla", "çağla"),
        ] {
            let found = find(words, &team()).into_iter().map(|(_, whom)| whom.name);
            assert_eq!(text::list(found), expected, "{words}");
        }
        assert_eq!(find("@ana", &team())[0].1.kind, Some(ActorKind::Person));
    }

    #[test]
    fn in_any_noise_a_planted_mention_is_found_and_none_overlap() {
        let mut random = fastrand::Rng::with_seed(1);
        let pieces = [
            "@", "Ana", " Silva", "İ", "/", ".", " ", "ç", "待", "\n", "_",
        ];
        for _ in 0..3000 {
            let mut noise = || {
                String::from_iter((0..random.usize(..10)).map(|_| random.choice(pieces).unwrap()))
            };
            let words = format!("{}(@ben okafor){}`{}", noise(), noise(), noise());
            let found = find(&words, &team());
            assert!(
                found.iter().any(|(_, whom)| whom.name == "ben okafor"),
                "{words}"
            );
            assert!(
                found.is_sorted_by(|(a, _), (b, _)| a.end <= b.start),
                "{words}"
            );
            assert!(
                found
                    .iter()
                    .all(|(place, _)| words[place.clone()].starts_with('@')),
                "{words}"
            );
            assert_eq!(added(&words, &words, &team()), []);
        }
    }

    #[test]
    fn a_slip_still_finds_a_name() {
        let names = |typed| text::list(likely(typed, &team()).into_iter().map(|it| &it.name));
        assert_eq!(names("oka"), "Ben Okafor");
        assert_eq!(names("bne"), "Ben Okafor");
        assert_eq!(names("ana"), "Ana, ana, Ana Silva, ana/claude");
        assert_eq!(names("zed"), "");
    }
}
