//! Reading a question in English with no model. It is better not understood than misread.

mod cues;

use serde::{Deserialize, Serialize};

use self::cues::*;
use crate::{Key, ProjectKey, prose};

/// What a question asks for.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Intent {
    /// The sprint's health and the biggest risks.
    Assessment,
    Blockers,
    Velocity,
    Release(String),
    /// When an Epic will be finished, or with none the backlog.
    Finish(Option<Key>),
    /// Since a time as `changes` reads it.
    Changes(Option<String>),
    /// What one person, or everyone, has in progress.
    WhoIsOn(Option<String>),
    /// Where an item stands, and what it waits for.
    Item(Key),
    Capacity,
    /// From a release, or else from the sprint.
    Cut(Option<String>),
    /// It asks for something to be done.
    Order,
    Unknown,
}

/// What a question could be speaking of.
#[derive(Debug, Default)]
pub struct Names {
    pub projects: Vec<ProjectKey>,
    pub releases: Vec<String>,
    /// The one with open work that is due first.
    pub next_release: Option<String>,
}

/// Of some names, the longest that the question holds as whole words.
pub fn name_in<'a>(question: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let question = format!(" {} ", tokens(question).join(" "));
    let is_held = |name: &&str| {
        let name = tokens(name);
        !name.is_empty() && question.contains(&format!(" {} ", name.join(" ")))
    };
    names
        .into_iter()
        .filter(is_held)
        .max_by_key(|name| name.len())
}

/// Words in lower case, in which `v2.0` is `2.0`, and not `2` and `0`.
fn tokens(text: &str) -> Vec<String> {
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

fn is_number(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_digit())
}

impl Intent {
    pub fn of(question: &str, names: &Names) -> Self {
        let sentence = Sentence::of(question);
        let has = |cues| sentence.has(cues);
        let mut keys = prose::keys(question).map(|(_, key)| key);
        let key = keys.find(|key| names.projects.iter().any(|project| key.is_in(project)));
        let polite = ["please", "can", "could", "would", "you"];
        let first = sentence
            .words
            .iter()
            .find(|word| !polite.contains(&word.as_str()));
        if first.is_some_and(|word| ORDERS.contains(&word.as_str())) {
            return Self::Order;
        }
        let is_to_cut = has(CUT) && !has(PAST);
        if let Some(key) = key.filter(|_| !is_to_cut) {
            return if has(FINISH) {
                Self::Finish(Some(key))
            } else {
                Self::Item(key)
            };
        }
        // "How many points can we commit to, given the holiday?" is still about capacity.
        if has(CAPACITY)
            && !is_to_cut
            && !has(PAST)
            && !has(&["what is a", "what does .. mean", "how do i"])
        {
            return Self::Capacity;
        }
        if has(OUT_OF_REACH) {
            return Self::Unknown;
        }
        let named = release_in(question, names);
        let release = named
            .clone()
            .or_else(|| names.next_release.clone().filter(|_| has(RELEASE)));
        match release {
            _ if is_to_cut => Self::Cut(release),
            Some(release) if named.is_some() && !has(CHANGES) => Self::Release(release),
            _ if has(VELOCITY) => Self::Velocity,
            _ if has(CHANGES) => Self::Changes(since(&sentence)),
            Some(release) if has(WHEN) || has(BLOCKED) || has(RISKS) => Self::Release(release),
            _ if has(BACKLOG) && has(FINISH) && !has(&["sprint"]) => Self::Finish(None),
            _ if has(BLOCKED) => Self::Blockers,
            _ if has(RISKS) || has(HEALTH) => Self::Assessment,
            _ if has(WHO_IS_ON) || person_in(&sentence).is_some() => {
                Self::WhoIsOn(person_in(&sentence))
            }
            _ => Self::Unknown,
        }
    }
}

/// One that is known, or else what follows the word "release", so that a slip in its name is pointed out.
fn release_in(question: &str, names: &Names) -> Option<String> {
    let words = tokens(question);
    let sentence = Sentence::of(question);
    // A release may be called "Next" or "2", and those words have other uses.
    let is_plain = |name: &str| {
        name.contains(['.', ' '])
            || sentence.has(RELEASE)
            || sentence.has(FINISH)
            || sentence.has(&["ready", "make"])
    };
    let known = name_in(
        question,
        names
            .releases
            .iter()
            .map(String::as_str)
            .filter(|name| is_plain(name)),
    );
    let by_number = || {
        let mut numbers = words
            .iter()
            .filter(|word| is_number(word) && word.contains('.'));
        numbers.find_map(|number| {
            names
                .releases
                .iter()
                .find(|name| tokens(name).contains(number))
        })
    };
    let is_introduced = |pair: &&[String]| {
        ["release", "version", "ship"].contains(&pair[0].as_str()) && is_number(&pair[1])
    };
    let unknown = || {
        words
            .windows(2)
            .find(is_introduced)
            .map(|pair| pair[1].clone())
    };
    let dotted = || {
        words
            .iter()
            .find(|word| is_number(word) && word.contains('.') && sentence.has(RELEASE))
            .cloned()
    };
    known
        .map(str::to_owned)
        .or_else(|| by_number().cloned())
        .or_else(unknown)
        .or_else(dotted)
}

/// `None` is the start of the previous working day.
fn since(sentence: &Sentence) -> Option<String> {
    const NUMBERS: [&str; 7] = ["one", "two", "three", "four", "five", "six", "seven"];
    const WEEKDAYS: [&str; 7] = [
        "monday",
        "tuesday",
        "wednesday",
        "thursday",
        "friday",
        "saturday",
        "sunday",
    ];
    let words = &sentence.words;
    let date = words
        .windows(3)
        .find(|it| it[0].len() == 4 && it.iter().all(|part| is_number(part)));
    let counted = words.windows(2).find_map(|pair| {
        let spelt = NUMBERS
            .iter()
            .position(|number| *number == pair[0])
            .map(|place| place + 1);
        let count: usize = spelt.or(pair[0].parse().ok())?;
        let unit = ["hour", "day", "week"]
            .into_iter()
            .find(|unit| pair[1].starts_with(unit))?;
        Some(format!("{count}{}", &unit[..1]))
    });
    let spans = [
        ("today", "today"),
        ("morning", "today"),
        ("week", "7d"),
        ("fortnight", "14d"),
        ("sprint", "14d"),
        ("month", "30d"),
    ];
    let mut named = WEEKDAYS
        .map(|day| (day, day))
        .into_iter()
        .chain([("yesterday", "yesterday")])
        .chain(spans);
    let named = named
        .find(|(word, _)| sentence.has(&[word]))
        .map(|(_, since)| since.to_owned());
    date.map(|date| date.join("-")).or(counted).or(named)
}

/// The name in "What is Ana working on?", "What is on Ana's plate?" or "What is assigned to Ana?".
fn person_in(sentence: &Sentence) -> Option<String> {
    let words = &sentence.words;
    let opening = ["what is", "what s", "whats", "what does", "what has"]
        .into_iter()
        .find_map(|it| sentence.end_of(it, 0));
    let is_asked = sentence.has(&[
        "working on",
        "work on",
        "doing",
        "up to",
        "busy with",
        "in progress",
        "picked up",
        "plate",
    ]);
    let after_to = sentence.end_of("assigned to", 0);
    let place = after_to.or(opening.filter(|_| is_asked))?;
    let name = words[place..].iter().find(|word| *word != "on")?;
    let is_name = !EVERYONE.contains(&name.as_str())
        && !["in", "working", "happening", "going"].contains(&name.as_str());
    is_name.then(|| name.clone())
}
