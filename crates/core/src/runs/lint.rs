//! What is wrong with a sprint's backlog. Faults stop a commitment; warnings do not.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Backlog, DoneWhen, MergeClass, MergeRules, SIZES, Story, Timer};
use crate::{Key, Points, text};

const READS_STAY_FRESH: Timer = Timer::minutes(12 * 60);
const LONGEST_NAME: usize = 60;

/// What the lint needs to know of the world.
pub struct Context {
    pub now: Timestamp,
    pub capacity: Points,
    /// Without an entry, an item is unknown.
    pub items: BTreeMap<Key, Standing>,
    /// The merge rules of each repository that may be used, or why it may not.
    pub repositories: BTreeMap<String, Result<MergeRules, String>>,
    /// Backlogs that are committed and have not wrapped.
    pub pending: Vec<Backlog>,
}

/// Whether an item can be worked on.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "ItemStanding")]
pub enum Standing {
    Free,
    Finished,
    /// Until these are done.
    Waits(Vec<Key>),
    /// Why not, as in "is held by ana".
    Unavailable(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "LintSeverity")]
pub enum Severity {
    Fault,
    Warning,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Section {
    Head,
    Story(usize),
    Overflow(usize),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Problem {
    pub severity: Severity,
    pub section: Section,
    pub field: &'static str,
    pub message: String,
}

pub fn overflow_for(committed: Points) -> Points {
    Points::from_thousandths(committed.thousandths() * 3 / 2)
}

/// Names become folder names.
pub fn is_plain_name(name: &str) -> bool {
    name.len() <= LONGEST_NAME
        && name.starts_with(|c: char| c.is_alphanumeric())
        && name
            .chars()
            .all(|c| c.is_alphanumeric() || "-_. ".contains(c))
}

pub fn check(backlog: &Backlog, context: &Context) -> Vec<Problem> {
    let mut problems = head(backlog, context);
    let earlier = context
        .pending
        .iter()
        .filter(|other| other.start < backlog.start)
        .flat_map(|other| &other.stories);
    let planned: BTreeSet<&Key> = backlog
        .all_stories()
        .chain(earlier)
        .map(|story| &story.key)
        .collect();
    let mut seen = BTreeSet::new();
    let stories = backlog
        .stories
        .iter()
        .enumerate()
        .map(|(place, story)| (Section::Story(place), story));
    let overflow = backlog
        .overflow
        .iter()
        .enumerate()
        .map(|(place, story)| (Section::Overflow(place), story));
    for (section, story) in stories.chain(overflow) {
        let mut faults = story_faults(story, backlog.start, &planned, context);
        if story.decision.is_some() && story.reviewers == 1 && is_human_class(story, context) {
            let message = format!(
                "{} has human-class scope, which is best given reviewers = 2",
                story.key
            );
            problems.push(Problem {
                severity: Severity::Warning,
                section,
                field: "reviewers",
                message,
            });
        }
        if !seen.insert(&story.key) {
            faults.push(("key", format!("{} is listed twice", story.key)));
        }
        problems.extend(faults.into_iter().map(|(field, message)| Problem {
            severity: Severity::Fault,
            section,
            field,
            message,
        }));
    }
    problems
}

fn is_human_class(story: &Story, context: &Context) -> bool {
    let Some(Ok(rules)) = context.repositories.get(&story.repository) else {
        return false;
    };
    story
        .scope
        .0
        .iter()
        .any(|pattern| rules.class_of(&pattern.example()) == MergeClass::Human)
}

fn head(backlog: &Backlog, context: &Context) -> Vec<Problem> {
    let mut problems = Vec::new();
    let mut add = |severity, field, message| {
        problems.push(Problem {
            severity,
            section: Section::Head,
            field,
            message,
        })
    };
    for (field, name) in [("name", &backlog.name), ("team", &backlog.team)] {
        if !is_plain_name(name) {
            add(
                Severity::Fault,
                field,
                format!(
                    "The {field} must be 1 to {LONGEST_NAME} letters, digits, spaces, - _ or ."
                ),
            );
        }
    }
    if backlog.goal.trim().is_empty() {
        add(Severity::Fault, "goal", "The sprint has no goal".to_owned());
    }
    if backlog.end <= backlog.start {
        add(
            Severity::Fault,
            "end",
            "The sprint must end after it starts".to_owned(),
        );
    }
    let clashes = |other: &&Backlog| {
        other.team == backlog.team
            && other.name != backlog.name
            && other.start < backlog.end
            && backlog.start < other.end
    };
    if let Some(other) = context.pending.iter().find(clashes) {
        add(
            Severity::Warning,
            "start",
            format!(
                "The box overlaps {}'s, and a team runs one sprint at a time",
                other.name
            ),
        );
    }
    let committed = backlog.committed_points();
    let capacity = context.capacity;
    if backlog.stories.is_empty() {
        add(
            Severity::Fault,
            "story",
            "The sprint has no [[story]]".to_owned(),
        );
    } else if committed > capacity {
        let message = format!(
            "Over-committed: {committed} points, and the team's velocity allows {capacity}. Move stories to [[overflow]]"
        );
        add(Severity::Fault, "story", message);
    }
    let (overflow, wanted) = (
        backlog
            .overflow
            .iter()
            .map(|story| story.points)
            .sum::<Points>(),
        overflow_for(committed),
    );
    if overflow < wanted {
        let message =
            format!("Thin Overflow: {overflow} of {wanted} points, so the team may run dry");
        add(Severity::Warning, "overflow", message);
    }
    // An hour, for a box of two.
    let notice = Timer(backlog.length().0 / 2).min(Timer::minutes(60));
    if context.now >= backlog.end {
        add(
            Severity::Warning,
            "end",
            "Late commitment: the box is already over".to_owned(),
        );
    } else if context.now > notice.before(backlog.start) {
        add(
            Severity::Warning,
            "start",
            format!("Late commitment: a backlog is best committed {notice} ahead"),
        );
    }
    problems
}

/// Each fault with its field. A story may wait for items that are `planned`.
pub fn story_faults(
    story: &Story,
    start: Timestamp,
    planned: &BTreeSet<&Key>,
    context: &Context,
) -> Vec<(&'static str, String)> {
    let mut faults = Vec::new();
    let mut add = |field, message: &str| faults.push((field, format!("{} {message}", story.key)));
    match context.items.get(&story.key) {
        None => add("key", "is unknown: there is no such item"),
        Some(Standing::Free) => {}
        Some(Standing::Finished) => add("key", "is already finished"),
        Some(Standing::Unavailable(why)) => add("key", &format!("is not Ready: it {why}")),
        Some(Standing::Waits(keys)) => {
            let missing = text::list(keys.iter().filter(|key| !planned.contains(key)));
            if !missing.is_empty() {
                add(
                    "key",
                    &format!(
                        "is not Ready: it waits for {missing}, in neither this backlog nor an earlier one"
                    ),
                );
            }
        }
    }
    if !SIZES.contains(&story.points) {
        add(
            "points",
            &format!("has {} points: use 1, 2, 3, 5 or 8", story.points),
        );
    }
    for (field, value) in [("brief", &story.brief), ("stop_rule", &story.stop_rule)] {
        if value.trim().is_empty() {
            add(field, &format!("is not Ready: it has no {field}"));
        }
    }
    if story.scope.is_empty() && story.done_when == DoneWhen::Merged {
        add("scope", "is not Ready: it has no scope");
    }
    match story.checked_at {
        None => add(
            "checked_at",
            "is not Ready: it has no checked_at. `scrumline sprint plan` (tool plan_sprints) makes the four reads",
        ),
        Some(checked) if checked < READS_STAY_FRESH.before(start) => {
            add(
                "checked_at",
                "is not Ready: its four reads were made more than 12 hours before the sprint",
            );
        }
        Some(_) => {}
    }
    if !(1..=2).contains(&story.reviewers) {
        add("reviewers", "must have 1 or 2 reviewers");
    }
    if let Some(decision) = &story.decision
        && (decision.paths.is_empty()
            || [&decision.quote, &decision.by, &decision.at]
                .iter()
                .any(|part| part.trim().is_empty()))
    {
        add(
            "decision",
            "has a decision that lacks its quote, by, at or paths",
        );
    }
    match context.repositories.get(&story.repository) {
        None => add(
            "repository",
            &format!(
                "names the repository {}, which is not under [repositories]",
                text::quoted(&story.repository)
            ),
        ),
        Some(Err(why)) => add("repository", &format!("cannot be merged: {why}")),
        Some(Ok(rules)) => {
            for pattern in story.undecided_scope(rules) {
                add(
                    "scope",
                    &format!(
                        "has human-class scope ({}) and no quoted decision for it",
                        pattern.as_str()
                    ),
                );
            }
        }
    }
    faults
}
