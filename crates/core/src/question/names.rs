//! The releases, sprints, teams and people that a question names.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::cues::*;
use super::sentence::{Sentence, is_number, tokens};
use crate::{ProjectKey, Sprint, SprintState};

/// What a question could be speaking of.
#[derive(Debug, Default)]
pub struct Names {
    pub projects: Vec<ProjectKey>,
    pub releases: Vec<String>,
    /// The one with open work that is due first.
    pub next_release: Option<String>,
    pub sprints: Vec<Sprint>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum SprintAsked {
    Running,
    Next,
    Named(String),
}

impl SprintAsked {
    /// Whether an answer about the present is not about it.
    pub(super) fn is_another_than_now(&self, names: &Names) -> bool {
        let is_running = |sprint: &&Sprint| sprint.state == SprintState::Active;
        match self {
            Self::Running => false,
            Self::Next => true,
            Self::Named(name) => names
                .sprints
                .iter()
                .filter(is_running)
                .all(|it| it.name != *name),
        }
    }
}

/// Of some names, the first that the question holds as whole words, and of those that begin there the longest.
pub fn name_in<'a>(question: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let words = tokens(question);
    let place_of = |name: &'a str| {
        let wanted = Some(tokens(name)).filter(|wanted| !wanted.is_empty())?;
        let place = words
            .windows(wanted.len())
            .position(|run| run == wanted.as_slice())?;
        Some((place, name))
    };
    let held = names.into_iter().filter_map(place_of);
    held.min_by_key(|(place, name)| (*place, Reverse(name.len())))
        .map(|(_, name)| name)
}

/// One that is known, or else a number after the word "sprint", so that a slip in it is pointed out.
pub(super) fn sprint_in(question: &str, names: &Names) -> Option<SprintAsked> {
    let words = tokens(question);
    let sentence = Sentence::of(question);
    let known = Vec::from_iter(names.sprints.iter().map(|sprint| sprint.name.as_str()));
    // A name of one word has other uses.
    let is_plain =
        |name: &&str| name.contains(' ') || (sentence.has(&["sprint"]) && !is_number(name));
    let by_number = || {
        let is_numbered = |pair: &&[String]| pair[0] == "sprint" && is_number(&pair[1]);
        let number = &words.windows(2).find(is_numbered)?[1];
        let mut alike = known.iter().filter(|name| tokens(name).contains(number));
        let first = alike.next();
        let only = first.filter(|first| alike.all(|name| name == *first));
        Some(only.map_or_else(|| format!("Sprint {number}"), |name| (*name).to_owned()))
    };
    let named = name_in(question, known.iter().copied().filter(is_plain));
    match named.map(str::to_owned).or_else(by_number) {
        Some(name) => Some(SprintAsked::Named(name)),
        None if sentence.has(&["next sprint", "upcoming sprint", "coming sprint"]) => {
            Some(SprintAsked::Next)
        }
        None => sentence
            .has(&["this sprint", "current sprint", "running sprint"])
            .then_some(SprintAsked::Running),
    }
}

/// The question up to where it says that work could go: "What can we push | to next sprint?".
pub(super) fn before_destination(question: &str) -> String {
    let words = tokens(question);
    let is_moving = |word: &String| {
        [
            "push", "mov", "defer", "postpon", "wait", "bump", "slip", "carry", "spill",
        ]
        .iter()
        .any(|stem| word.starts_with(*stem))
    };
    let verb = words.iter().position(is_moving).unwrap_or(words.len());
    let is_towards =
        |word: &String| ["to", "into", "until", "till", "for"].contains(&word.as_str());
    let end = words[verb..].iter().position(is_towards);
    words[..end.map_or(words.len(), |place| verb + place)].join(" ")
}

/// One that is known, or else what follows the word "release", so that a slip in its name is pointed out.
pub(super) fn release_in(question: &str, names: &Names) -> Option<String> {
    let words = tokens(question);
    let sentence = Sentence::of(question);
    // A release may be called "Next" or "2", and those words have other uses.
    let is_plain = |name: &str| {
        let lower = name.to_lowercase();
        let (before, after) = (format!("{lower} sprint"), format!("sprint {lower}"));
        let is_of_release = [RELEASE, FINISH, &["ready", "make"]];
        let is_of_any_work = [
            HEALTH,
            RISKS,
            BLOCKED,
            CUT,
            WITHOUT,
            &["on time", "late", "slip*"],
        ];
        let is_cued = is_of_release.iter().any(|cues| sentence.has(cues))
            || (!is_number(name) && is_of_any_work.iter().any(|cues| sentence.has(cues)));
        name.contains(['.', ' ']) || (is_cued && !sentence.has(&[before.as_str(), after.as_str()]))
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

/// The name in "What is Ana working on?", "What is on Ana's plate?" or "What is assigned to Ana?".
pub(super) fn person_in(sentence: &Sentence) -> Option<String> {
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
    // "What is Ana on?", and not "What is left on the board?".
    let is_on = |place: &usize| match &words[*place..] {
        [_, on] => on == "on",
        [_, on, next, ..] => on == "on" && ["at", "now", "right", "today"].contains(&next.as_str()),
        _ => false,
    };
    let after_to = sentence.end_of("assigned to", 0);
    let place = after_to.or(opening.filter(|place| is_asked || is_on(place)))?;
    let name = words[place..].iter().find(|word| *word != "on")?;
    let is_name = !EVERYONE.contains(&name.as_str())
        && !["in", "working", "happening", "going", "left"].contains(&name.as_str());
    is_name.then(|| name.clone())
}
