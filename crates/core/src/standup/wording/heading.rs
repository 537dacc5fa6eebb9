//! The top of a report: its title, its health, and what is new.

use jiff::SignedDuration;

use super::rows::{LONGEST_NAME, LONGEST_TITLE, day};
use crate::insight::SprintResult;
use crate::message::Line;
use crate::pull_request::Stage;
use crate::standup::entries::{MOST_UNSTARTED, Step};
use crate::standup::flow::Flow;
use crate::standup::memory::News;
use crate::standup::question::named;
use crate::standup::report::Standup;
use crate::standup::sorting::is_within;
use crate::team::Team;
use crate::{AGENT_TAG, Calendar, Key, Origin, Points, Sprint, SprintState, text};

const LONGEST_GOAL: usize = 160;
/// The line of news counts any more than this of one kind.
const MOST_NAMED: usize = 3;
const MOST_COLUMNS: usize = 3;
/// Of the notes on what cannot be seen. The answer's `unseen` has them all.
const MOST_GAPS: usize = 3;
const LONGEST_GAP: usize = 320;
const IN_REVIEW: [Stage; 3] = [
    Stage::NeedsReviewer,
    Stage::WaitingForReview,
    Stage::ChangesRequested,
];

const CSV_LIMITS: &str = "From a CSV export, which cannot tell sprint dates, scope changes or history; activity is each item's last update.";

pub(super) fn title(standup: &Standup, team: &Team) -> Line {
    let sprint = standup.sprint.as_ref().map(|sprint| sprint.name.as_str());
    // A whole project may run the sprints of several teams.
    let owner = standup.sprint.as_ref().and_then(|it| it.team.as_deref());
    let subjects = match team.shown_name().or(owner) {
        None => vec![
            sprint
                .or(team.heading_name())
                .unwrap_or(team.project.key.as_str()),
        ],
        Some(name) => [name].into_iter().chain(sprint).collect(),
    };
    let subjects = subjects
        .into_iter()
        .map(|name| Line::new().text(name, LONGEST_TITLE));
    let date = team.calendar.date(standup.at).strftime("%a %-d %b %Y");
    Line::new()
        .words(format!("{AGENT_TAG} Standup: "))
        .then(Line::joined(subjects, ", "))
        .words(format!(", {date}"))
}

pub(super) fn notes(standup: &Standup, team: &Team) -> Vec<Line> {
    let mut notes = vec![health(standup)];
    notes.extend(
        standup
            .unseen
            .notes()
            .take(MOST_GAPS)
            .map(|note| Line::new().text(note, LONGEST_GAP)),
    );
    notes.extend(news(standup, &team.calendar));
    notes.extend(standup.phrasing.headline.clone());
    if let Some(sprint) = &standup.sprint {
        let goal = sprint.goal.as_ref().filter(|goal| !goal.trim().is_empty());
        notes.extend(goal.map(|goal| Line::new().words("Goal: ").text(goal, LONGEST_GOAL)));
        let facts = Vec::from_iter(
            time_left(standup, sprint, &team.calendar)
                .into_iter()
                .chain(scope(standup)),
        );
        notes.extend((!facts.is_empty()).then(|| Line::new().words(facts.join(" "))));
    }
    if let Some(flow) = &standup.flow {
        notes.push(pace(standup, flow));
        notes.extend(limits(flow));
    }
    if let Some(more @ 1..) = standup.work.attention.len().checked_sub(MOST_UNSTARTED) {
        notes.push(Line::new().words(format!(
            "Not started and in need of attention, besides those below: {more}."
        )));
    }
    if team.project.origin == Origin::Export {
        notes.push(Line::new().words(CSV_LIMITS));
    }
    notes
}

/// How a sprint that has closed since the last post ended.
pub(super) fn result(result: &SprintResult) -> Line {
    let held = result.held();
    let unit = held.unit();
    let share = format!("{} of {}", result.done.number(unit), held.words(unit));
    let figures = match result.carried_over.map(|it| it.items) {
        None => format!(" closed with {} done.", held.words(unit)),
        Some(0) => format!(" closed with {share} done."),
        Some(items) => format!(
            " closed with {share} done, and {} unfinished.",
            text::count(items, "item")
        ),
    };
    Line::new().text(&result.name, LONGEST_TITLE).words(figures)
}

fn health(standup: &Standup) -> Line {
    let health = &standup.health;
    let is_closed = standup
        .sprint
        .as_ref()
        .is_some_and(|it| it.state == SprintState::Closed);
    let was = match standup.memory.call {
        Some(before) if before != health.call && !is_closed && standup.closed.is_empty() => {
            format!(" (was {before})")
        }
        _ => String::new(),
    };
    let label = if is_closed {
        "🏁 Over"
    } else {
        health.call.label()
    };
    Line::new()
        .strong(label)
        .words(format!("{was}: {}.", health.reason))
}

/// `None` for a team's first post, in which everything is new.
fn news(standup: &Standup, calendar: &Calendar) -> Option<Line> {
    if standup.memory.is_blank() {
        return None;
    }
    let work = &standup.work;
    let worse = work.blockers.iter().filter(|it| it.news <= News::Worse);
    let blocked = worse
        .clone()
        .filter(|it| !it.is_silent())
        .map(|it| &it.item.key);
    let newly_silent = worse.filter(|it| it.is_silent() && it.news == News::New);
    let held_up = |stages: &[Stage]| {
        let at_stage = newly_silent.clone().filter(|it| {
            let standing = it.blocker.standing.as_ref();
            standing.is_some_and(|it| stages.contains(&it.stage))
        });
        Vec::from_iter(at_stage.map(|it| &it.item.key))
    };
    let silent = newly_silent
        .clone()
        .filter(|it| it.blocker.standing.is_none() && !it.is_young)
        .map(|it| &it.item.key);
    let stalled = |keys: Vec<&Key>, how: &str| match standup.awaits_forge {
        true => some(keys, &format!("perhaps {how}")),
        false => some(keys, how),
    };
    let is_pressing_news = |key: &Key| {
        let mut attention = work.attention.iter();
        attention.any(|it| it.item.key == *key && it.news <= News::Worse)
    };
    let overdue = work
        .overdue
        .iter()
        .filter(|it| it.is_news && !is_pressing_news(&it.item.key))
        .map(|it| &it.item.key);
    let pressing = work
        .attention
        .iter()
        .filter(|it| it.news <= News::Worse)
        .map(|it| &it.item.key);
    let with_step = |step| {
        work.in_progress
            .iter()
            .filter(move |it| it.step == Some(step))
            .map(|it| &it.item.key)
    };
    let counted = |count: usize, what: &str| {
        (count > 0).then(|| Line::new().words(format!("{count} {what}")))
    };
    let parts = [
        some(blocked.collect(), "blocked"),
        some(overdue.collect(), "overdue"),
        some(pressing.collect(), "not started and in need of attention"),
        stalled(held_up(&IN_REVIEW), "held up in review"),
        stalled(
            held_up(&[Stage::ChecksFailing]),
            "held up by failing checks",
        ),
        stalled(held_up(&[Stage::Approved]), "waiting to be merged"),
        stalled(silent.collect(), "gone silent"),
        some(with_step(Step::Unblocked).collect(), "unblocked"),
        counted(work.done_in_closed_sprints, "done in the last sprint"),
        counted(work.done.len() - work.done_in_closed_sprints, "done"),
        some(work.removed.iter().map(|it| &it.key).collect(), "dropped"),
        some(
            work.taken_out.iter().map(|it| &it.key).collect(),
            "taken out",
        ),
        counted(with_step(Step::Started).count(), "started"),
        counted(with_step(Step::Moved).count(), "moved on"),
    ];
    let parts = Vec::from_iter(parts.into_iter().flatten());
    let then = calendar.date(standup.since);
    let since = match calendar.date(standup.at).duration_since(then).as_hours() / 24 {
        0 => "today's post".to_owned(),
        1 => "yesterday".to_owned(),
        2..7 => then.strftime("%A").to_string(),
        _ => day(then),
    };
    Some(match parts.is_empty() {
        true => Line::new().words(format!(
            "Nothing has been started, finished or blocked since {since}."
        )),
        false => Line::new()
            .words(format!("Since {since}: "))
            .then(Line::joined(parts, "; "))
            .words("."),
    })
}

fn some(keys: Vec<&Key>, what: &str) -> Option<Line> {
    match keys.len() {
        0 => None,
        1..=MOST_NAMED => Some(named(&keys).words(format!(" {what}"))),
        count => Some(Line::new().words(format!("{count} {what}"))),
    }
}

fn time_left(standup: &Standup, sprint: &Sprint, calendar: &Calendar) -> Option<String> {
    let end = sprint.end?;
    let is_short = sprint
        .start
        .is_some_and(|start| end.duration_since(start) < SignedDuration::from_hours(24));
    let today = calendar.date(standup.at);
    let last_day = calendar.last_day(end);
    Some(match standup.health.days_left? {
        _ if end < standup.at && (is_short || last_day < today) => {
            format!("Was due to end on {}.", day(last_day))
        }
        _ if is_short => format!(
            "{} left.",
            text::count(end.duration_since(standup.at).as_mins() as usize, "minute")
        ),
        0 if last_day == today => "Ends today.".to_owned(),
        0 => "This is its last working day.".to_owned(),
        days => format!("{} left.", text::count(days, "working day")),
    })
}

fn scope(standup: &Standup) -> Option<String> {
    let health = &standup.health;
    let change = |items: usize, points: Points, verb: &str| {
        let points = if points > Points::ZERO {
            format!(" ({points} pts)")
        } else {
            String::new()
        };
        (items > 0).then(|| format!("{} {verb}{points}", text::count(items, "item")))
    };
    let changes = [
        change(health.added_items, health.added_points, "added"),
        change(health.removed_items, health.removed_points, "removed"),
    ];
    let changes = Vec::from_iter(changes.into_iter().flatten());
    (!changes.is_empty()).then(|| format!("Since the start: {}.", changes.join(", ")))
}

/// How much gets finished, and how old the started work is.
fn pace(standup: &Standup, flow: &Flow) -> Line {
    let line = Line::new().words(format!(
        "Finished in the last 7 days: {} ({} in the 7 before).",
        flow.finished, flow.finished_before
    ));
    let moving = standup
        .work
        .in_progress
        .iter()
        .map(|it| (it.age, &it.item.key));
    let blocked = standup
        .work
        .blockers
        .iter()
        .map(|it| (it.age, &it.item.key));
    let Some((age, key)) = moving.chain(blocked).max() else {
        return line;
    };
    if let Some(usual) = standup.usual.filter(|usual| is_within(age, *usual)) {
        return line.words(format!(
            " Nothing under way is older than the usual {usual}."
        ));
    }
    let usual = standup
        .usual
        .map(|usual| format!("; work here usually takes {usual}"))
        .unwrap_or_default();
    line.words(" Oldest under way: ")
        .key(key)
        .words(format!(" ({age}){usual}."))
}

fn limits(flow: &Flow) -> Option<Line> {
    let mut columns = Vec::from_iter(&flow.columns);
    columns.sort_by_key(|column| !column.is_over());
    let sentences = columns.iter().take(MOST_COLUMNS).map(|column| {
        let side = if column.is_over() {
            "over its limit"
        } else {
            "under its minimum"
        };
        Line::new().text(&column.name, LONGEST_NAME).words(format!(
            " holds {}, {side} of {}.",
            column.items, column.limit
        ))
    });
    (!columns.is_empty()).then(|| Line::joined(sentences, " "))
}
