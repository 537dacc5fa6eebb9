//! What answers about a repository must say that they cannot see.

use std::collections::BTreeSet;

use jiff::Timestamp;
use scrumline_core::team::{Hidden, Shortfall};
use scrumline_core::{Calendar, Category, Key, Sprint, SprintState, text};

use crate::documents::Part;
use crate::layout::Layout;
use crate::names::Names;
use crate::notes::{Card, Content, Issue, Notes, Trouble};

const MOST_NAMED: usize = 3;
/// Calls are made without the hidden cards of which nothing is told, while those are at most one in so many.
const BLANK_SHARE: usize = 4;
/// The parts whose loss could mislead, in words.
const MISSED: [(Part, &str); 7] = [
    (Part::Blockers, "blockers"),
    (Part::Pulls, "pull requests"),
    (Part::Parent, "parent"),
    (Part::Children, "sub-issues"),
    (Part::Type, "type"),
    (Part::Milestone, "milestone"),
    (Part::IssueFields, "issue fields"),
];

pub(crate) fn of_issues(names: Names, notes: &Notes) -> Vec<Shortfall> {
    let mut shortfalls = Vec::new();
    let mut add = |note, hides| shortfalls.push(Shortfall { note, hides });

    let parents = keys(names, notes, |issue| !issue.unseen_children.is_empty());
    let children = BTreeSet::from_iter(
        notes
            .issues
            .values()
            .flat_map(|issue| &issue.unseen_children),
    );
    if !children.is_empty() {
        let note = format!(
            "Under {} there is open work ({}) in repositories that are not read. To include one, give it a [projects.KEY] section in the settings.",
            first_of(&parents),
            first_of(&children),
        );
        add(note, Hidden::Children(parents));
    }

    let repositories =
        BTreeSet::from_iter(notes.issues.values().flat_map(|issue| &issue.unseen_pulls));
    if !repositories.is_empty() {
        let note = format!(
            "Pull requests for {} are in {}, which is not read, so work that looks silent may not be. Add it to `github` under [pull_requests].",
            first_of(&keys(names, notes, |issue| !issue.unseen_pulls.is_empty())),
            first_of(&repositories),
        );
        add(note, Hidden::Nothing);
    }

    for (part, words) in MISSED {
        let missed = keys(names, notes, |issue| {
            issue.erred.contains(&part) && !issue.is_finished
        });
        if !missed.is_empty() {
            let note = format!(
                "GitHub would not give the {words} of {}, which may be missing or out of date here. Check the token's permissions; each `scrumline sync` asks again.",
                first_of(&missed)
            );
            add(
                note,
                if part == Part::Children {
                    Hidden::Children(missed)
                } else {
                    Hidden::Nothing
                },
            );
        }
    }
    shortfalls
}

pub(crate) fn of_unexplained(names: Names, notes: &Notes, layout: &Layout) -> Option<Shortfall> {
    let keys = keys(names, notes, |issue| {
        issue.trouble == Some(Trouble::UnexplainedStatus)
    });
    let note = format!(
        "The status of {} has no category yet, so it is missing or out of date here. {}.",
        first_of(&keys),
        layout.statuses.how_to_answer()
    );
    (!keys.is_empty()).then_some(Shortfall {
        note,
        hides: any_work(),
    })
}

pub(crate) fn of_holes(names: Names) -> Shortfall {
    let note = format!(
        "GitHub failed to list some of the work in {}. Each `scrumline sync` asks again.",
        names.repository
    );
    Shortfall {
        note,
        hides: any_work(),
    }
}

/// The cards that no project mirrors.
pub(crate) fn of_cards(names: Names, notes: &Notes, layout: &Layout) -> Vec<Shortfall> {
    let title = text::quoted(&layout.title);
    let category = |card: &Card| match (
        &card.content,
        card.placing.as_ref().and_then(|it| it.status.as_ref()),
    ) {
        (Content::Issue { is_open: false, .. }, _) => Some(Category::Done),
        (_, Some(status)) => layout.statuses.named(status).map(|it| it.category),
        (Content::Hidden, None) => None,
        (_, None) => card.placing.as_ref().map(|_| Category::Proposed),
    };
    let is_open = |card: &&Card| category(card).is_none_or(Category::is_open);
    let sprint = |card: &Card| card.placing.as_ref()?.sprint;
    let sprints = |cards: &[&Card]| {
        let are_placed = cards.iter().all(|card| card.placing.is_some());
        are_placed.then(|| cards.iter().filter_map(|card| sprint(card)).collect())
    };
    let is_blank = |card: &&Card| {
        let placing = card.placing.as_ref();
        placing.is_some_and(|it| it.status.is_none() && it.sprint.is_none())
    };
    let unseen = notes
        .cards
        .values()
        .filter(|card| is_unseen(card, names) && !card.times.is_archived);
    let (drafts, others): (Vec<&Card>, Vec<_>) =
        unseen.partition(|card| card.content == Content::Draft);
    let (hidden, issues): (Vec<&Card>, Vec<_>) = others
        .into_iter()
        .partition(|card| card.content == Content::Hidden);
    let (blank, hidden): (Vec<&Card>, Vec<_>) = hidden.into_iter().partition(is_blank);

    let mut shortfalls = Vec::new();
    if !issues.is_empty() {
        let repositories =
            BTreeSet::from_iter(issues.iter().filter_map(|card| match &card.content {
                Content::Issue { repository, .. } => Some(repository),
                _ => None,
            }));
        let open = issues.iter().copied().filter(is_open).count();
        let note = format!(
            "The Project {title} also has {} ({open} open) in {}, which is not read. To include a repository, give it a [projects.KEY] section with the same `github_project`.",
            text::count(issues.len(), "issue"),
            first_of(&repositories),
        );
        shortfalls.push(Shortfall {
            note,
            hides: Hidden::Work {
                is_open: open > 0,
                sprints: sprints(&issues),
            },
        });
    }
    if !hidden.is_empty() {
        let note = format!(
            "The Project {title} also has {} that GITHUB_TOKEN may not see. Let it read their repositories, or archive them.",
            text::count(hidden.len(), "item")
        );
        shortfalls.push(Shortfall {
            note,
            hides: Hidden::Work {
                is_open: hidden.iter().any(is_open),
                sprints: sprints(&hidden),
            },
        });
    }
    if !blank.is_empty() {
        let note = format!(
            "The Project {title} also has {} that GITHUB_TOKEN may not see, with no status or iteration that GitHub tells, so no figure counts them. Let it read their repositories, or archive them.",
            text::count(blank.len(), "item")
        );
        let all = notes.cards.values().filter(|it| !it.times.is_archived);
        let are_many = blank.len() > (all.count() / BLANK_SHARE).max(1);
        shortfalls.push(Shortfall {
            note,
            hides: if are_many {
                any_work()
            } else {
                Hidden::Nothing
            },
        });
    }
    // One that nobody has started is only an idea, unless it is in a sprint.
    let is_started = |card: &Card| category(card).is_none_or(|it| it == Category::InProgress);
    let (planned, ideas): (Vec<&Card>, Vec<_>) = drafts
        .into_iter()
        .partition(|card| is_started(card) || sprint(card).is_some());
    for (drafts, place) in [
        (planned, "started or in an iteration"),
        (ideas, "in no iteration"),
    ] {
        let note = format!(
            "The Project {title} also has {} {place}. Drafts are not read, so convert one to an issue to include it.",
            text::count(drafts.len(), "draft")
        );
        let hides = Hidden::Work {
            is_open: drafts.iter().any(|card| is_started(card)),
            sprints: sprints(&drafts),
        };
        shortfalls.extend((!drafts.is_empty()).then_some(Shortfall { note, hides }));
    }
    shortfalls
}

/// GitHub keeps no history of iterations.
pub(crate) fn of_sprints(notes: &Notes, sprints: &[Sprint], calendar: &Calendar) -> Vec<Shortfall> {
    let day = |time: Timestamp| calendar.date(time).strftime("%-d %b %Y").to_string();
    let mut shortfalls = Vec::new();
    let unwatched = Vec::from_iter(
        sprints
            .iter()
            .rev()
            .filter(|it| it.state == SprintState::Closed && !notes.watched.contains(&it.id)),
    );
    if !unwatched.is_empty() {
        let note = format!(
            "GitHub keeps no history of iterations, and {} ended before the first sync or between two. What was finished then is known, but not what was committed to or carried over.",
            text::list_first(
                unwatched.iter().map(|it| text::quoted(&it.name)),
                MOST_NAMED
            )
        );
        shortfalls.push(Shortfall {
            note,
            hides: Hidden::Plans(unwatched.iter().map(|it| it.id).collect()),
        });
    }
    let Some(since) = notes.watched_since else {
        return shortfalls;
    };
    let was_running = |it: &&Sprint| {
        it.state == SprintState::Active
            && it
                .start
                .is_some_and(|start| calendar.date(start) < calendar.date(since))
    };
    for sprint in sprints.iter().filter(was_running) {
        let note = format!(
            "GitHub keeps no history of iterations or points, so what left {} or was estimated again before the first sync, on {}, is not known.",
            text::quoted(&sprint.name),
            day(since)
        );
        shortfalls.push(Shortfall {
            note,
            hides: Hidden::EarlyChanges(sprint.id),
        });
    }
    shortfalls
}

/// Whether a card is work of the board's team that no project mirrors. A pull request is no work item.
pub(crate) fn is_unseen(card: &Card, names: Names) -> bool {
    match &card.content {
        Content::Issue { repository, .. } => !names.shares_board(repository),
        Content::PullRequest => false,
        Content::Draft | Content::Hidden => true,
    }
}

fn any_work() -> Hidden {
    Hidden::Work {
        is_open: true,
        sprints: None,
    }
}

fn keys(names: Names, notes: &Notes, is_meant: impl Fn(&Issue) -> bool) -> BTreeSet<Key> {
    let issues = notes.issues.values().filter(|issue| is_meant(issue));
    issues
        .map(|issue| Key::new(names.project, issue.number))
        .collect()
}

fn first_of<T: std::fmt::Display>(things: &BTreeSet<T>) -> String {
    text::list_first(things.iter(), MOST_NAMED)
}
