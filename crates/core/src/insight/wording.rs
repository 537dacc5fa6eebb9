//! What the terminal, the pages and the delivery agent all say about insight, so that they say it alike.

mod advice;
mod dates;

use std::fmt::Display;

use jiff::civil::Date;

pub use self::advice::{BEYOND, STRETCH, goal_of_cut};
pub use self::dates::{date, days};
use super::changes::{Changes, DateMove, ForecastMove, Remark, ScopeChange, Standing};
use super::flow::Percentiles;
use super::forecast::{Call, NoForecast};
use super::risk::{Risk, RiskKind};
use super::statistics::percent;
use super::summary::ItemSummary;
use crate::text;

pub const NO_CHANGES: &str = "No work moved.";

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
pub enum Impact {
    #[strum(to_string = "high impact")]
    High,
    #[strum(to_string = "medium impact")]
    Medium,
    #[strum(to_string = "low impact")]
    Low,
}

/// One kind of change, under its heading.
pub struct Group<'a> {
    pub heading: &'static str,
    pub rows: Vec<Row<'a>>,
    /// How many more rows there are than the answer holds.
    pub left_out: usize,
}

pub enum Row<'a> {
    Item(&'a ItemSummary),
    /// An item, and a few words about its change.
    Noted(&'a ItemSummary, String),
    Comment(&'a Remark),
}

pub fn cycle_time(it: &Percentiles) -> String {
    format!(
        "half within {}, 85% within {} ({})",
        days(it.p50),
        days(it.p85),
        text::count(it.count, "item")
    )
}

/// `subject` is a project, a team or some teams.
pub fn no_risks(subject: impl Display) -> String {
    format!("No risks found in {subject}.")
}

/// A sprint's name and, in an answer about several teams, whose it is.
pub fn sprint_name(name: &str, team: Option<&str>) -> String {
    match team {
        Some(team) => text::one_line(&format!("{name} [{team}]")),
        None => text::one_line(name),
    }
}

impl Row<'_> {
    /// Whose it is, in an answer about several teams.
    pub fn team(&self) -> Option<&str> {
        match self {
            Self::Item(item) | Self::Noted(item, _) => item.team.as_deref(),
            Self::Comment(remark) => remark.team.as_deref(),
        }
    }
}

impl Risk {
    pub fn is_happening(&self) -> bool {
        self.likelihood >= 1.0
    }

    pub fn impact_level(&self) -> Impact {
        match self.impact {
            0.6.. => Impact::High,
            0.3.. => Impact::Medium,
            _ => Impact::Low,
        }
    }

    /// The likelihood, like `84% likely to slip`.
    pub fn outlook(&self) -> String {
        if self
            .reasons
            .first()
            .is_some_and(|reason| reason.kind == RiskKind::ChildrenDone)
        {
            "may only need closing".to_owned()
        } else if self.is_happening() {
            "happening now".to_owned()
        } else {
            format!("{} likely to slip", percent(self.likelihood))
        }
    }

    /// The items that wait on it, unless its reasons already name them all.
    pub fn held_up_line(&self) -> Option<String> {
        let reasons_name_one = self
            .reasons
            .iter()
            .any(|reason| reason.kind == RiskKind::HoldsUp);
        let has_more = self.holds_up.len() > usize::from(reasons_name_one);
        has_more.then(|| format!("Holds up: {}", text::list(&self.holds_up)))
    }
}

impl NoForecast {
    pub fn sentence(&self) -> String {
        let name = sprint_name(&self.name, self.team.as_deref());
        format!("{} has no forecast: {}.", text::quoted(&name), self.reason)
    }
}

impl ForecastMove {
    /// By enough to show in whole percent. While it is too early to tell, there is no chance to quote.
    pub fn has_moved(&self) -> bool {
        let chance = |it: Standing| (it.call != Call::Unknown).then(|| percent(it.probability));
        self.before
            .is_some_and(|before| chance(before) != chance(self.now))
    }

    /// `show_call` lets a front end give a call its symbol or colour.
    pub fn sentence(&self, show_call: impl Fn(Call) -> String) -> String {
        let name = sprint_name(&self.name, self.team.as_deref());
        let call = show_call(self.now.call);
        if self.now.call == Call::Unknown {
            return format!("{name} is {call}: it is too early to tell how it will end.");
        }
        let chance = percent(self.now.probability);
        let Some(before) = self.before.filter(|_| self.has_moved()) else {
            return format!("{name} is {call}: its chance of delivering is {chance}.");
        };
        let was = if before.call == self.now.call {
            String::new()
        } else {
            format!(" (was {})", show_call(before.call))
        };
        if before.call == Call::Unknown {
            return format!("{name} is {call}{was}: its chance of delivering is {chance}.");
        }
        let way = if self.now.probability > before.probability {
            "rose"
        } else {
            "fell"
        };
        let from = percent(before.probability);
        format!("{name} is {call}{was}: its chance of delivering {way} from {from} to {chance}.")
    }
}

impl Changes {
    /// What happened to sprints and their forecasts, and how much was created.
    pub fn overview(&self, show_call: impl Fn(Call) -> String) -> Vec<String> {
        let mut lines = Vec::new();
        for (sprints, event) in [
            (&self.sprints_closed, "closed"),
            (&self.sprints_started, "started"),
        ] {
            lines.extend(
                sprints
                    .iter()
                    .map(|name| format!("{} {event}.", text::one_line(name))),
            );
        }
        lines.extend(
            self.forecasts
                .iter()
                .map(|moved| moved.sentence(&show_call)),
        );
        if self.created > 0 {
            lines.push(format!("{} created.", text::count(self.created, "item")));
        }
        lines
    }

    /// Those that have rows, with what needs attention first.
    pub fn groups(&self) -> Vec<Group<'_>> {
        let group = |heading, field: &str, rows| Group {
            heading,
            rows,
            left_out: self.left_out.get(field).copied().unwrap_or(0),
        };
        let blocked = self
            .newly_blocked
            .iter()
            .map(|it| Row::Noted(&it.item, it.why.clone()));
        let mut groups = vec![
            group("Newly blocked", "newly_blocked", blocked.collect()),
            group("Reopened", "reopened", item_rows(&self.reopened)),
            group("Scope in", "scope_in", scope_rows(&self.scope_in)),
            group("Scope out", "scope_out", scope_rows(&self.scope_out)),
            group(
                "Dates moved",
                "dates_moved",
                self.dates_moved.iter().map(date_row).collect(),
            ),
            group(
                "Notable comments",
                "comments",
                self.comments.iter().map(Row::Comment).collect(),
            ),
            group("Unblocked", "unblocked", item_rows(&self.unblocked)),
            group("Finished", "finished", item_rows(&self.finished)),
            group("Started", "started", item_rows(&self.started)),
            group("Dropped", "dropped", item_rows(&self.dropped)),
        ];
        groups.retain(|group| !group.rows.is_empty());
        groups
    }
}

fn item_rows(items: &[ItemSummary]) -> Vec<Row<'_>> {
    items.iter().map(Row::Item).collect()
}

fn scope_rows(changes: &[ScopeChange]) -> Vec<Row<'_>> {
    changes
        .iter()
        .map(|it| Row::Noted(&it.item, it.sprint.clone()))
        .collect()
}

fn date_row(moved: &DateMove) -> Row<'_> {
    let due = |date: Option<Date>| {
        date.map_or("no date".to_owned(), |date| {
            date.strftime("%-d %b %Y").to_string()
        })
    };
    Row::Noted(
        &moved.item,
        format!("{} → {}", due(moved.from), due(moved.to)),
    )
}
