//! What the tools returned, as a plain answer.

use std::collections::BTreeMap;

use scrumline_api::backlog::{Issue, ItemView, Listing};
use scrumline_api::insight::{DeliverySummary, Forecasts, Insight, Risks, TeamZone};
use scrumline_core::insight::wording::{self, Row};
use scrumline_core::insight::{
    Capacity, Changes, Cut, Finish, ItemSummary, NoForecast, Readiness, Risk, RiskKind,
};
use scrumline_core::text::{self, Words};

const MOST_ROWS: usize = 10;
const LONGEST_TITLE: usize = 80;

pub(super) fn health(summary: &DeliverySummary) -> String {
    let mut lines = Vec::new();
    for sprint in &summary.sprints {
        if let Some(outlook) = &sprint.outlook {
            let call = outlook.call.to_string().to_lowercase();
            let name = wording::sprint_name(&sprint.name, sprint.team.as_deref());
            lines.push(format!("{name} is {call}: {}.", outlook.reason));
        }
    }
    lines.push(format!(
        "{} open: {} in progress, {} blocked, {} silent, {} overdue.",
        text::count(summary.open, "item"),
        summary.in_progress,
        summary.blocked.count,
        summary.silent.count,
        summary.overdue.count
    ));
    lines.join("\n")
}

pub(super) fn velocity(summary: &DeliverySummary) -> String {
    let velocity = &summary.velocity;
    let mut lines = Vec::new();
    if let Some(average) = velocity.average {
        let done = text::list(&velocity.done_by_sprint);
        lines.push(format!(
            "The velocity is {} a sprint. The last sprints finished {done}, oldest first.",
            velocity.unit.words(average)
        ));
    }
    lines.extend(velocity.carry_over.map(|share| {
        format!(
            "Usually {} of a sprint is carried over.",
            scrumline_core::insight::percent(share)
        )
    }));
    lines.extend(
        summary
            .items_per_week
            .map(|items| format!("The team finishes {items} items a week.")),
    );
    lines.extend(
        summary
            .cycle_time_days
            .map(|times| format!("From started to done: {}.", wording::cycle_time(&times))),
    );
    lines.extend(summary.paces.iter().map(|pace| {
        let sprint = pace
            .velocity
            .map(|velocity| format!("{} a sprint", pace.unit.words(velocity)));
        let week = pace
            .items_per_week
            .map(|items| format!("{items} items a week"));
        let known = sprint
            .or(week)
            .unwrap_or_else(|| "too little is finished to tell".to_owned());
        format!("{}: {known}.", text::one_line(&pace.team))
    }));
    if lines.is_empty() {
        lines.push("Too little has been finished to tell a velocity.".to_owned());
    }
    lines.extend(summary.left_out.clone());
    lines.join("\n")
}

pub(super) fn ranking(insight: &Insight<Risks>) -> String {
    let Risks { risks, total } = &insight.answer;
    if risks.is_empty() {
        return wording::no_risks(insight.subject());
    }
    format!(
        "The biggest risks ({} of {total}):\n{}",
        risks.len(),
        numbered(risks)
    )
}

pub(super) fn blockers(insight: &Insight<Risks>) -> String {
    let is_stuck = |risk: &&Risk| {
        risk.reasons
            .iter()
            .any(|it| matches!(it.kind, RiskKind::Blocked | RiskKind::Silent))
    };
    let stuck = Vec::from_iter(insight.answer.risks.iter().filter(is_stuck));
    match stuck.len() {
        0 => format!(
            "Nothing was found blocked or silent in {}.",
            insight.subject()
        ),
        count => format!(
            "Blocked or silent ({} of {count}):\n{}",
            count.min(MOST_ROWS),
            numbered(stuck.into_iter().take(MOST_ROWS))
        ),
    }
}

fn numbered<'a>(risks: impl IntoIterator<Item = &'a Risk>) -> String {
    let mut lines = Vec::new();
    for (place, risk) in (1..).zip(risks) {
        lines.push(format!("{place}. {}", card(&risk.item)));
        lines.push(format!("   Why: {}", sentence(&risk.why)));
        lines.extend(
            risk.blockers
                .iter()
                .map(|blocker| format!("   Blocker: {blocker}")),
        );
        lines.push(format!("   Next: {}", sentence(&risk.next_step)));
    }
    lines.join("\n")
}

fn sentence(words: &str) -> String {
    let words = text::one_line(words.trim_end_matches('.'));
    if words.ends_with('?') {
        words
    } else {
        words + "."
    }
}

fn card(item: &ItemSummary) -> String {
    let team = item
        .team
        .as_deref()
        .map(|it| format!(" [{}]", text::one_line(it)));
    format!(
        "{} {}{}",
        item.key,
        text::shorten(&item.title, LONGEST_TITLE),
        team.unwrap_or_default()
    )
}

/// A heading and its first rows, or nothing if there are none.
fn rows(heading: &str, rows: impl IntoIterator<Item = String>) -> Vec<String> {
    let rows = Vec::from_iter(rows);
    let heading = (!rows.is_empty()).then(|| format!("{heading} ({}):", rows.len()));
    let more = (rows.len() > MOST_ROWS).then(|| format!("and {} more", rows.len() - MOST_ROWS));
    let shown = rows
        .iter()
        .take(MOST_ROWS)
        .map(|row| format!("- {}", text::one_line(row)));
    heading.into_iter().chain(shown).chain(more).collect()
}

fn place(item: &ItemView) -> String {
    let holder = item
        .assignee
        .as_ref()
        .map_or_else(|| "unassigned".to_owned(), |name| format!("with {name}"));
    text::one_line(&format!(
        "{} ({}): {}, {holder}.",
        item.key,
        text::shorten(&item.title, LONGEST_TITLE),
        item.state
    ))
}

/// `blockers` are those of the items that it waits on which could be read.
pub(super) fn standing(issue: &Issue, blockers: &[Issue]) -> String {
    let mut parts = vec![place(&issue.item)];
    parts.extend(issue.item.flagged.then(|| "It is flagged.".to_owned()));
    parts.extend(issue.waiting_on.iter().map(|key| {
        match blockers.iter().find(|it| it.item.key == *key) {
            Some(blocker) => format!("It waits on {}", place(&blocker.item)),
            None => format!("It waits on {key}."),
        }
    }));
    parts.push(match issue.comments.last() {
        Some(comment) => format!(
            "Latest comment, by {}: \"{}\"",
            comment.author,
            text::shorten(&comment.text, 300)
        ),
        None => "It has no comments.".to_owned(),
    });
    text::one_line(&parts.join(" "))
}

pub(super) fn who_is_on(listing: &Listing, person: Option<&str>) -> String {
    let mut by_holder: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for item in &listing.items {
        let holder = item.assignee.as_deref().unwrap_or("Unassigned");
        let title = text::shorten(&item.title, LONGEST_TITLE);
        by_holder
            .entry(holder)
            .or_default()
            .push(format!("{} {title} ({})", item.key, item.state));
    }
    let mut lines = Vec::new();
    if let Some(person) = person {
        if by_holder
            .keys()
            .any(|holder| Words::of(holder).contain(person))
        {
            by_holder.retain(|holder, _| Words::of(holder).contain(person));
        } else {
            lines.push(format!(
                "Nobody called {} has work in progress.",
                text::quoted(person)
            ));
        }
    }
    lines.extend(
        by_holder
            .into_iter()
            .flat_map(|(holder, items)| rows(&text::one_line(holder), items)),
    );
    if lines.is_empty() {
        lines.push("Nothing is in progress.".to_owned());
    }
    if listing.total > listing.items.len() {
        lines.push(format!(
            "That covers {} of the {} items in progress.",
            listing.items.len(),
            listing.total
        ));
    }
    lines.join("\n")
}

pub(super) fn changes(insight: &Insight<Changes>) -> String {
    let changes = &insight.answer;
    let since = insight.time_zone.local_time(changes.since);
    let mut lines = vec![format!(
        "{} since {}, {}:",
        insight.subject(),
        wording::date(since.date()),
        since.strftime("%H:%M")
    )];
    lines.extend(changes.overview(|call| call.to_string().to_lowercase()));
    let row = |row: &Row| match row {
        Row::Item(item) => card(item),
        Row::Noted(item, note) => format!("{} ({note})", card(item)),
        Row::Comment(remark) => format!("{} {}: {}", remark.key, remark.author, remark.text),
    };
    let groups = changes.groups();
    lines.extend(
        groups
            .iter()
            .flat_map(|group| rows(group.heading, group.rows.iter().map(row))),
    );
    lines.extend(groups.is_empty().then(|| wording::NO_CHANGES.to_owned()));
    lines.join("\n")
}

pub(super) fn forecasts(all: &Forecasts) -> String {
    let mut lines = Vec::new();
    if !all.without.is_empty() {
        lines.push(format!(
            "Without {} (nothing was changed):",
            text::list(&all.without)
        ));
    }
    for sprint in &all.sprints {
        let name = wording::sprint_name(&sprint.name, sprint.team.as_deref());
        let call = sprint.call.to_string().to_lowercase();
        lines.push(format!("{name} is {call}: {}.", sprint.reason));
        lines.extend(sprint.capacity.iter().flat_map(|it| it.notes()));
    }
    lines.extend(all.no_forecast.iter().map(NoForecast::sentence));
    lines.extend(all.finish.iter().chain(&all.backlogs).map(finish));
    lines.join("\n")
}

fn finish(finish: &Finish) -> String {
    format!(
        "{}\n{}",
        text::one_line(&finish.name),
        finish.lines(str::to_owned).join("\n")
    )
}

pub(super) fn release(release: &Readiness) -> String {
    let verdict = if release.ready { "ready" } else { "not ready" };
    let mut lines = vec![format!(
        "Release {} is {verdict}.",
        text::one_line(&release.name)
    )];
    lines.extend(release.forecast.lines(str::to_owned));
    lines.extend(rows(
        "Blocked",
        release
            .blocked
            .iter()
            .map(|it| format!("{} ({})", card(&it.item), it.why)),
    ));
    lines.join("\n")
}

pub(super) fn capacity(capacity: &Capacity, zone: &TeamZone) -> String {
    let mut lines = vec![capacity.figures()];
    lines.extend(capacity.sprint.iter().map(|sprint| {
        let verdict = capacity
            .load
            .verdict()
            .map(|verdict| format!(", which {verdict}"));
        format!(
            "{} holds {}{}.",
            text::one_line(sprint),
            capacity.unit.words(capacity.planned),
            verdict.unwrap_or_default()
        )
    }));
    lines.extend(capacity.notes(|time| zone.local_time(time).date()));
    lines.extend(rows(wording::BEYOND, capacity.beyond.iter().map(card)));
    lines.join("\n")
}

pub(super) fn cut(cut: &Cut, goal: &str) -> String {
    let mut lines = vec![format!("{}: {}.", text::one_line(&cut.name), cut.verdict())];
    lines.extend(cut.explanation(goal));
    // The whole list, since part of it would not have the effect that is said.
    lines.extend(cut.cut.iter().map(|item| format!("- {}", card(item))));
    lines.join("\n")
}
