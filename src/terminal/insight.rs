//! What the insight commands share: making sure of the mirror, and wording for items, dates and figures.

use std::sync::Arc;

use jiff::Timestamp;
use jiff::civil::Date;
use scrumline_api::insight::{GetSource, Insight, SyncNeed, TeamZone};
use scrumline_api::{Client, Tool};
use scrumline_core::insight::{Call, Finish, FinishDates, ItemSummary, Percentiles, percent};
use scrumline_core::{Origin, Result, text};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{BAD, BOLD, GOOD, KEY, WARNING, hint, progress, styled};
use crate::invocation::{Invocation, Needs};

/// How many items of a list people are shown.
const MOST_ROWS: usize = 10;
const LONGEST_TITLE: usize = 70;

/// Calls an insight tool about `at` and prints its answer, after a sync if the mirror is missing or old.
pub fn answer<T: Serialize + DeserializeOwned>(
    invocation: &Invocation,
    at: Option<Timestamp>,
    tool: impl Tool<Output = Insight<T>>,
    describe: impl FnOnce(&Insight<T>) -> Vec<String>,
) -> Result<()> {
    let client = client(invocation)?;
    match client.call(GetSource { at })?.sync {
        None | Some(SyncNeed::Fresh) => {}
        Some(SyncNeed::First) => drop(progress::sync_project(&*client)?),
        Some(SyncNeed::Update) => {
            if let Err(error) = progress::sync_project(&*client) {
                super::warn("Not synced:", error);
            }
        }
    }
    invocation.print(&client.call(tool)?, |insight| {
        let footer = source(insight).map(|source| format!("\n{}", hint(source)));
        describe(insight)
            .into_iter()
            .chain(footer)
            .collect::<Vec<_>>()
            .join("\n")
    })
}

/// With Jira's variables no workspace is needed, since a first sync starts a mirror.
pub fn client(invocation: &Invocation) -> Result<Arc<dyn Client>> {
    let has_jira = scrumline_app::sync::is_set_up(&invocation.environment);
    invocation.client_for(if has_jira { Needs::Jira } else { Needs::Store })
}

fn source<T>(insight: &Insight<T>) -> Option<String> {
    if insight.origin == Origin::Export {
        return Some("From a CSV export, which holds no sprint dates and no history".to_owned());
    }
    let mirror = insight.mirror?;
    let synced = time(mirror.synced, &insight.time_zone);
    Some(match mirror.complete {
        true => format!("From Jira as of {synced}; `scrumline sync` updates it"),
        false => format!("From only part of Jira, as of {synced}; `scrumline sync` reads the rest"),
    })
}

pub fn title(title: &str) -> String {
    styled(BOLD, text::one_line(title))
}

/// With a blank line above.
pub fn heading(heading: &str) -> String {
    format!("\n{}", styled(BOLD.underline(), text::one_line(heading)))
}

/// A heading with a count, and the first rows; nothing if there are none.
pub fn section(name: &str, rows: impl ExactSizeIterator<Item = String>) -> Vec<String> {
    let total = rows.len();
    let more = (total > MOST_ROWS).then(|| {
        hint(format!(
            "  and {} more; --json lists them all",
            total - MOST_ROWS
        ))
    });
    let rows = rows.take(MOST_ROWS).map(|row| format!("• {row}"));
    (total > 0)
        .then(|| heading(&format!("{name} ({total})")))
        .into_iter()
        .chain(rows)
        .chain(more)
        .collect()
}

pub fn card(card: &ItemSummary) -> String {
    format!(
        "{} {}",
        styled(KEY, &card.key),
        text::shorten(&card.title, LONGEST_TITLE)
    )
}

/// An item, and then a remark that may hold anyone's text.
pub fn card_with(item: &ItemSummary, remark: &str) -> String {
    format!(
        "{} {}",
        card(item),
        hint(format!("({})", text::one_line(remark)))
    )
}

pub fn call(call: Call) -> String {
    let style = match call {
        Call::OnTrack => GOOD,
        Call::Unknown | Call::AtRisk => WARNING,
        Call::OffTrack => BAD,
    };
    styled(style, call.label())
}

pub fn date(date: Date) -> String {
    date.strftime("%a %-d %b %Y").to_string()
}

/// In the team's zone.
pub fn time(time: Timestamp, zone: &TeamZone) -> String {
    zone.local_time(time)
        .strftime("%a %-d %b %Y, %H:%M")
        .to_string()
}

/// Working days, or hours and minutes for work that takes less than one.
pub fn days(days: f64) -> String {
    match days * 24.0 {
        hours @ ..1.0 => format!("{:.0}m", hours * 60.0),
        hours @ ..24.0 => format!("{hours:.0}h"),
        _ => format!("{days:.1}d"),
    }
}

pub fn cycle_time(it: &Percentiles) -> String {
    format!(
        "half within {}, 85% within {} ({})",
        days(it.p50),
        days(it.p85),
        text::count(it.count, "item")
    )
}

/// When some work will be finished.
pub fn finish(finish: &Finish) -> Vec<String> {
    let pace = |lead: &str, dates: &FinishDates| {
        let by = |day: Option<Date>| day.map_or("more than five years from now".to_owned(), date);
        let in_time = dates
            .probability
            .zip(finish.due)
            .map(|(it, due)| format!("\n  {} by its date, {}", percent(it), date(due)));
        let rate = dates.items_per_day;
        let [p50, p85] = [dates.p50, dates.p85].map(by);
        format!(
            "{lead} ({rate} items a working day):\n  50% by {p50}\n  85% by {p85}{}",
            in_time.unwrap_or_default()
        )
    };
    let done = finish
        .done
        .map(|done| format!(", {done} done"))
        .unwrap_or_default();
    let mut lines = vec![format!(
        "{} left{done}.",
        text::count(finish.remaining, "item")
    )];
    if let Some(due) = finish.due.filter(|_| finish.remaining > 0) {
        let from = finish
            .due_from
            .as_ref()
            .map(|key| format!(" (that of {key}, which is due last)"));
        let late = finish
            .days_late
            .map(|days| format!(", so it is {} late", text::count(days, "day")));
        if finish.dates.is_none() || from.is_some() || late.is_some() {
            lines.push(format!(
                "Its date is {}{}{}.",
                date(due),
                from.unwrap_or_default(),
                late.unwrap_or_default()
            ));
        }
    }
    match &finish.dates {
        Some(dates) => lines.push(pace(
            "If the whole team works on this and nothing is added",
            dates,
        )),
        None if finish.remaining == 0 => {}
        None => lines.push(
            "No dates yet: they need five items finished in the last twelve weeks.".to_owned(),
        ),
    }
    lines.extend(
        finish
            .dates_at_own_pace
            .map(|dates| pace("At the pace that it has had so far", &dates)),
    );
    lines
}
