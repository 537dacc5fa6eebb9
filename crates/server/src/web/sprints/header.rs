//! What heads an open sprint: its goal and dates, what it holds against the team's capacity, and where it stops fitting.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use maud::{Markup, html};
use scrumline_api::insight::{CountedSprint, CountedSprints, GetOpenSprints, Insight};
use scrumline_core::insight::{Capacity, CountedWork, ItemSummary, Load, Portion, wording};
use scrumline_core::{Calendar, Key, Result, Sprint, SprintState, text};

use super::controls;
use crate::web::analysis::Patience;
use crate::web::figures::{self, Figure};
use crate::web::parts;
use crate::web::visit::Visit;

/// Only sprints of thousands of items take longer.
const PATIENCE: Patience = Patience::Brief(Duration::from_millis(50));

/// The totals of a team's open sprints. With no one team there are none, since capacity is a team's own.
pub(in crate::web) struct Totals {
    counted: Option<Arc<Insight<CountedSprints>>>,
    /// Last time's may be given, until the page's script has fetched the new ones.
    pub is_current: bool,
}

impl Totals {
    pub async fn read(visit: &Visit) -> Result<Self> {
        if visit.team.is_none() || visit.project().is_err() {
            return Ok(Self {
                counted: None,
                is_current: true,
            });
        }
        let analysis = visit
            .analyse(
                |caches| &caches.open_sprints,
                "",
                GetOpenSprints {},
                PATIENCE,
            )
            .await?;
        Ok(Self {
            counted: Some(analysis.answer),
            is_current: analysis.is_current,
        })
    }

    pub fn of(&self, sprint: &Sprint) -> Option<&CountedSprint> {
        let sprints = &self.counted.as_ref()?.answer.sprints;
        sprints.iter().find(|it| it.sprint.id == sprint.id)
    }

    /// For a list that shows these items of the sprint in rank order: each line, by the item that it comes before.
    pub fn cut_lines<'a>(
        &self,
        sprint: &Sprint,
        shown: impl Iterator<Item = &'a Key> + Clone,
    ) -> HashMap<Key, Markup> {
        let Some(capacity) = self.of(sprint).and_then(|it| it.capacity.as_ref()) else {
            return HashMap::new();
        };
        let line = |past: &[ItemSummary], tone: &str, words: &str, amount: Option<f64>| {
            let past = HashSet::<&Key>::from_iter(past.iter().map(|item| &item.key));
            let before = shown.clone().find(|key| past.contains(key))?.clone();
            let amount = capacity.unit.words(amount?);
            let line = html! {
                span class={ "cut-line " (tone) } title="What is finished or started counts first" {
                    "Past " (amount) ": " (words.to_lowercase())
                }
            };
            Some((before, line))
        };
        let stretch = line(&capacity.stretch, "warn", wording::STRETCH, capacity.p85);
        let beyond = line(&capacity.beyond, "bad", wording::BEYOND, capacity.p50);
        stretch.into_iter().chain(beyond).collect()
    }
}

/// `unclosed` are all the sprints that are running or to come.
pub(in crate::web) fn bar(
    visit: &Visit,
    sprint: &Sprint,
    counted: Option<&CountedSprint>,
    unclosed: &[Sprint],
    calendar: &Calendar,
) -> Markup {
    html! {
        div.sprint-head id={ "sprint-head-" (sprint.id) } {
            div.bar {
                h2 { (name(visit, sprint)) }
                @if sprint.state == SprintState::Active {
                    span.flag.good { "Running" }
                }
                (team(visit, sprint))
                span.muted { (dates(sprint, visit.now(), calendar)) }
                span.spring {}
                (controls::all(visit, sprint, unclosed, calendar))
            }
            @if let Some(goal) = &sprint.goal {
                p.goal { (text::shorten(goal, 300)) }
            }
            @if let Some(counted) = counted { (totals(visit, counted)) }
        }
    }
}

/// Whose sprint it is, unless it is the page's own team's.
pub(in crate::web) fn team(visit: &Visit, sprint: &Sprint) -> Markup {
    let is_own = visit.team.as_ref().is_some_and(|it| sprint.is_of(&it.name));
    html! {
        @if let Some(team) = sprint.team.as_ref().filter(|_| !is_own) {
            span.tag { (text::shorten(team, 40)) }
        }
    }
}

pub(in crate::web) fn name(visit: &Visit, sprint: &Sprint) -> Markup {
    html! {
        a.sprint-name href=(figures::href(visit, &CountedWork::Sprint(sprint.id), Portion::All)) {
            (text::shorten(&sprint.name, 80))
        }
    }
}

/// Such as "4 Jan to 15 Jan · 2 working days left".
pub(in crate::web) fn dates(sprint: &Sprint, now: Timestamp, calendar: &Calendar) -> String {
    let today = calendar.date(now);
    let day = |time| match calendar.date(time) {
        date if date.year() == today.year() => parts::day(date),
        date => format!("{} {}", parts::day(date), date.year()),
    };
    let span = match (
        sprint.start,
        sprint.finished().or(sprint.end),
        sprint.length,
    ) {
        (Some(start), Some(end), _) => format!("{} to {}", day(start), day(end)),
        (Some(start), None, _) => format!("From {}", day(start)),
        (None, Some(end), _) => format!("Until {}", day(end)),
        (None, None, Some(length)) if length.as_hours() >= 24 => format!(
            "{} long",
            text::count(length.as_hours() as usize / 24, "day")
        ),
        (None, None, Some(length)) => format!("{length:#} long"),
        (None, None, None) => "No dates".to_owned(),
    };
    match sprint.end.filter(|_| sprint.state == SprintState::Active) {
        None => span,
        Some(end) if end < now => format!("{span} · past its end"),
        Some(end) => match calendar.working_days_after(today, calendar.last_day(end)) {
            0 => format!("{span} · last day"),
            days => format!("{span} · {} left", text::count(days, "working day")),
        },
    }
}

fn totals(
    visit: &Visit,
    CountedSprint {
        sprint,
        figures,
        capacity,
        ..
    }: &CountedSprint,
) -> Markup {
    let figure = |portion| Figure::of(figures, portion);
    // Work that was finished before its sprint began takes none of its time.
    let planned = figure(if sprint.state == SprintState::Future {
        Portion::Open
    } else {
        Portion::All
    });
    let unestimated = capacity.as_ref().map_or(0, |it| it.unestimated);
    html! {
        p.totals {
            (planned.link(visit, "planned"))
            @if sprint.state == SprintState::Active { (figure(Portion::Done).link(visit, "done")) }
            @if unestimated > 0 {
                span { (unestimated) " with no estimate" }
            }
            @if let Some(capacity) = capacity { (against(visit, sprint, capacity)) }
        }
    }
}

fn against(visit: &Visit, sprint: &Sprint, capacity: &Capacity) -> Markup {
    let Some(usual) = capacity.p50 else {
        return html! {
            span { "Capacity is learned from closed sprints" }
        };
    };
    html! {
        a href=(visit.href("/decisions", &[("sprint", &sprint.id_reference())])) {
            "Capacity: usually " (capacity.unit.words(usual))
            @if let Some(safe) = capacity.p85 { ", safely " (safe) }
        }
        @match capacity.load {
            Load::Fits => span.flag.good { "It fits" },
            Load::Stretch => span.flag.warn { "A stretch" },
            Load::Over => span.flag.bad { "Over capacity" },
            Load::Unknown => {}
        }
    }
}
