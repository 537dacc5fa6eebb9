//! The week in one screen. Whatever is cut from a section is counted.

use std::collections::BTreeSet;

use scrumline_api::insight::{TeamWeek, Week};
use scrumline_core::insight::wording::date;
use scrumline_core::insight::{Call, Finish, ItemSummary, WaitingItem, percent};
use scrumline_core::message::{Line, Message, Section};
use scrumline_core::{AGENT_TAG, Addresses, Calendar, text};

const MOST_LINES: usize = 6;
const MOST_NAMES: usize = 12;
const LONGEST_NAME: usize = 40;
const LONGEST_TITLE: usize = 40;
const LONGEST_NOTE: usize = 300;
/// A release with less chance than this of making its date needs a decision.
const UNLIKELY: f64 = 0.5;

pub(super) fn message(week: &Week, calendar: &Calendar, addresses: Addresses) -> Message {
    let [from, to] = [week.since, week.at].map(|time| date(calendar.date(time)));
    let teams = || week.teams.iter();
    let mut unseen = Vec::from_iter(teams().flat_map(|team| team.standing.unseen.notes()));
    unseen.sort_unstable();
    unseen.dedup();
    let sections = [
        section("Needs a decision", decisions(week)),
        Section {
            bullets: health(&week.teams),
            ..Section::new("Health")
        },
        section("Shipped", teams().filter_map(shipped)),
        section("Changed", teams().filter_map(changed)),
        section("Releases", week.releases.iter().map(release)),
        section("Waits between teams", waits(&week.teams)),
        section(
            "Not seen",
            week.unseen
                .notes()
                .chain(unseen)
                .map(|note| Line::new().text(note, LONGEST_NOTE)),
        ),
    ];
    Message {
        title: Line::new().words(format!("{AGENT_TAG} Digest, {from} to {to}")),
        sections: sections
            .into_iter()
            .filter(|section| !section.bullets.is_empty())
            .collect(),
        addresses,
    }
}

fn section(heading: &'static str, lines: impl IntoIterator<Item = Line>) -> Section {
    let mut bullets = Vec::from_iter(lines);
    let more = bullets.len().saturating_sub(MOST_LINES);
    bullets.truncate(MOST_LINES);
    let notes = Vec::from_iter((more > 0).then(|| Line::new().words(format!("and {more} more"))));
    Section {
        bullets,
        notes,
        ..Section::new(heading)
    }
}

fn name(team: &TeamWeek) -> Line {
    Line::new().text(&team.standing.name, LONGEST_NAME)
}

/// A line for each team, or for each call where there are many teams.
fn health(teams: &[TeamWeek]) -> Vec<Line> {
    if teams.len() <= MOST_LINES {
        let line = |team: &TeamWeek| {
            let health = &team.standing.health;
            name(team)
                .words(": ")
                .strong(health.call.label())
                .words(format!(", {}.", health.reason))
        };
        return teams.iter().map(line).collect();
    }
    let line = |call: Call| {
        let names = Vec::from_iter(
            teams
                .iter()
                .filter(|team| team.standing.health.call == call)
                .map(name),
        );
        (!names.is_empty()).then(|| {
            Line::new()
                .strong(call.label())
                .words(": ")
                .then(first_of(names, MOST_NAMES))
        })
    };
    [Call::OffTrack, Call::AtRisk, Call::Unknown, Call::OnTrack]
        .into_iter()
        .filter_map(line)
        .collect()
}

fn first_of(lines: Vec<Line>, most: usize) -> Line {
    let more = lines.len().saturating_sub(most);
    let first = Line::joined(lines.into_iter().take(most), ", ");
    if more == 0 {
        first
    } else {
        first.words(format!(" and {more} more"))
    }
}

fn shipped(team: &TeamWeek) -> Option<Line> {
    let items = Vec::from_iter(team.shipped.iter().map(|item| item.line(LONGEST_TITLE)));
    (!items.is_empty()).then(|| name(team).words(": ").then(first_of(items, 2)))
}

fn changed(team: &TeamWeek) -> Option<Line> {
    let sprint = |name: &String, what| Line::new().text(name, LONGEST_NAME).words(what);
    let mut parts = Vec::from_iter(
        team.sprints_closed
            .iter()
            .map(|name| sprint(name, " closed")),
    );
    parts.extend(
        team.sprints_started
            .iter()
            .map(|name| sprint(name, " started")),
    );
    if parts.len() > 2 {
        parts = vec![Line::new().words(format!(
            "{} closed and {} started",
            text::count(team.sprints_closed.len(), "sprint"),
            team.sprints_started.len()
        ))];
    }
    let moves: [(&[ItemSummary], _); 4] = [
        (&team.added, "added to the sprint"),
        (&team.removed, "taken out"),
        (&team.newly_blocked, "newly blocked"),
        (&team.reopened, "reopened"),
    ];
    for (items, what) in moves.into_iter().filter(|(items, _)| !items.is_empty()) {
        parts.push(Line::new().words(format!("{} {what}", text::count(items.len(), "item"))));
    }
    (!parts.is_empty()).then(|| name(team).words(": ").then(Line::joined(parts, ", ")))
}

fn release(finish: &Finish) -> Line {
    let mut facts = vec![format!("{} left", text::count(finish.remaining, "item"))];
    facts.push(match finish.quote.and_then(|quote| quote.p85) {
        Some(day) => format!("done by {} with 85% confidence", date(day)),
        None => "with no date to quote".to_owned(),
    });
    facts.extend(finish.due.map(|due| format!("due {}", date(due))));
    Line::new()
        .text(&finish.name, LONGEST_NAME)
        .words(format!(": {}", text::list(facts)))
}

/// Each once, whichever of the two teams the digest covers.
fn waits(teams: &[TeamWeek]) -> Vec<Line> {
    let mut lines = Vec::new();
    for team in teams {
        let own = &team.standing.name;
        let on_others = team.standing.waits.iter();
        lines.extend(on_others.map(|it| wait(own, &it.on(), &it.items)));
        let mut others = BTreeSet::from_iter(team.holds_up.iter().flat_map(|it| &it.item.team));
        others.retain(|other| teams.iter().all(|it| it.standing.name != **other));
        for other in others {
            let items = team.holds_up.iter();
            let theirs = items.filter(|it| it.item.team.as_ref() == Some(other));
            lines.push(wait(other, own, theirs));
        }
    }
    lines
}

fn wait<'a>(team: &str, on: &str, items: impl IntoIterator<Item = &'a WaitingItem>) -> Line {
    let pairs = items.into_iter().map(|it| {
        Line::new()
            .key(&it.item.key)
            .words(" on ")
            .key(&it.waits_on)
    });
    Line::new()
        .text(team, LONGEST_NAME)
        .words(" waits on ")
        .text(on, LONGEST_NAME)
        .words(": ")
        .then(first_of(pairs.collect(), 2))
}

/// The most pressing first.
fn decisions(week: &Week) -> Vec<Line> {
    let mut lines = Vec::new();
    let who_takes = |owner: Line, item: &ItemSummary| {
        owner
            .words(": nobody has started ")
            .then(item.line(LONGEST_TITLE))
            .words(". Who takes it?")
    };
    for item in &week.unowned_emergencies {
        lines.push(who_takes(Line::new().words("No team"), item));
    }
    for team in &week.teams {
        let items = team.unstarted_emergencies.iter();
        lines.extend(items.map(|item| who_takes(name(team), item)));
    }
    for finish in &week.releases {
        let trouble = match (
            finish.days_late,
            finish.quote.and_then(|quote| quote.probability),
        ) {
            (Some(days), _) => format!("is {} late", text::count(days, "day")),
            (None, Some(chance)) if chance < UNLIKELY => {
                format!("has a chance of {} of making its date", percent(chance))
            }
            _ => continue,
        };
        let release = Line::new()
            .words("Release ")
            .text(&finish.name, LONGEST_NAME);
        lines.push(release.words(format!(" {trouble}. Cut work, or move the date?")));
    }
    for team in week
        .teams
        .iter()
        .filter(|team| team.standing.health.call == Call::OffTrack)
    {
        lines.push(match &team.standing.sprint {
            Some(sprint) => name(team)
                .words(": ")
                .text(sprint, LONGEST_NAME)
                .words(" is off track. What can go?"),
            None => name(team).words(": much of the started work is stuck. What is freed first?"),
        });
    }
    if week.approvals > 0 {
        lines.push(Line::new().words(format!(
            "Waiting for approval: {}.",
            text::count(week.approvals, "proposal")
        )));
    }
    lines
}
