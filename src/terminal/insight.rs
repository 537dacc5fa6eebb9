//! What the insight commands share: making sure of the mirror, and wording for items, dates and figures.

use std::sync::Arc;

use jiff::Timestamp;
use jiff::civil::Date;
use scrumline_api::insight::{GetSource, Insight, SyncNeed, TeamZone};
use scrumline_api::{Client, Tool};
use scrumline_core::insight::{Call, Finish, ItemSummary, Percentiles, Undated, percent};
use scrumline_core::team::Unseen;
use scrumline_core::{Origin, Result, text};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{BAD, BOLD, GOOD, KEY, WARNING, hint, progress, styled};
use crate::invocation::{Invocation, Needs};

/// How many items of a list people are shown.
const MOST_ROWS: usize = 10;
const LONGEST_TEAM: usize = 30;
const LONGEST_TITLE: usize = 70;

/// Calls an insight tool about `at` and prints its answer, after a sync if the mirror is missing or old.
pub fn answer<T: Serialize + DeserializeOwned>(
    invocation: &Invocation,
    at: Option<Timestamp>,
    tool: impl Tool<Output = Insight<T>>,
    describe: impl FnOnce(&Insight<T>) -> Vec<String>,
) -> Result<()> {
    invocation.print(&synced_client(invocation, at)?.call(tool)?, |insight| {
        let team = insight
            .team
            .as_ref()
            .map(|team| format!("Team: {}", text::one_line(team)));
        let footer = Vec::from_iter(team.into_iter().chain(source(insight))).join(". ");
        let mut lines = describe(insight);
        lines.extend(notes(&insight.unseen));
        lines.extend((!footer.is_empty()).then(|| format!("\n{}", hint(footer))));
        lines.join("\n")
    })
}

/// A client whose mirror, if it has one, is fresh enough to tell how things stood `at` that time.
pub fn synced_client(invocation: &Invocation, at: Option<Timestamp>) -> Result<Arc<dyn Client>> {
    let client = client(invocation)?;
    match client.call(GetSource { at })?.sync {
        None | Some(SyncNeed::Fresh) => {}
        Some(SyncNeed::First) => drop(progress::sync_first(&*client)?),
        Some(SyncNeed::Update) => {
            if let Err(error) = progress::sync_first(&*client) {
                super::warn("Not synced:", error);
            }
        }
    }
    Ok(client)
}

/// What an answer cannot see, each after a blank line.
pub fn notes(unseen: &Unseen) -> impl Iterator<Item = String> {
    unseen.notes().map(|words| format!("\n{}", note(words)))
}

pub fn note(words: &str) -> String {
    format!("{} {}", styled(WARNING, "Not seen:"), text::one_line(words))
}

/// ` [Falcons]`, in an answer about several teams.
pub fn team_tag(team: Option<&str>) -> String {
    let tag = team.map(|team| format!(" [{}]", text::shorten(team, LONGEST_TEAM)));
    tag.unwrap_or_default()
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
        "{}{} {}",
        styled(KEY, &card.key),
        team_tag(card.team.as_deref()),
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

/// An item and its estimate, if it has one.
pub fn sized_card(item: &ItemSummary) -> String {
    match item.points {
        Some(points) => card_with(item, &points.with_unit()),
        None => card(item),
    }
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

/// When some work will be finished, beginning with the one date to quote.
pub fn finish(finish: &Finish) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(quote) = finish.quote {
        let date = styled(BOLD, far_date(quote.p85));
        lines.push(format!("The date to quote is {date}, with 85% confidence."));
    }
    let done = finish.done.map(|done| format!(", {done} done"));
    let left = text::count(finish.remaining, "item");
    lines.push(format!("{left} left{}.", done.unwrap_or_default()));
    lines.extend(finish.teams.iter().map(|part| {
        let date = part
            .quote
            .map(|quote| format!(", by {}", far_date(quote.p85)));
        let team = text::one_line(&part.team);
        format!(
            "  {team}: {} left{}",
            part.remaining,
            date.unwrap_or_default()
        )
    }));
    if finish.remaining == 0 {
        lines.extend(finish.undated.map(|why| why.words().to_owned()));
        return lines;
    }
    lines.extend(finish.due.map(|due| against_its_date(finish, due)));
    lines.push(match (finish.quote, finish.dates) {
        (Some(_), _) if finish.teams.len() > 1 => {
            "This waits for every team, each at its own pace, and assumes that nothing is added.".to_owned()
        }
        (Some(quote), Some(all)) if quote != all => format!(
            "This goes by the pace that it has had so far, {} items a working day, and assumes that nothing is added.\n\
             With the whole team on it, the date would be {}.",
            quote.items_per_day,
            far_date(all.p85)
        ),
        (Some(quote), _) => format!(
            "This assumes that the whole team works on it, at {} items a working day, and that nothing is added.",
            quote.items_per_day
        ),
        (None, _) => finish.undated.unwrap_or(Undated::NoPace).words().to_owned(),
    });
    lines
}

fn against_its_date(finish: &Finish, due: Date) -> String {
    let from = finish
        .due_from
        .as_ref()
        .map(|key| format!(" (that of {key}, which is due last)"));
    let due = format!("{}{}", date(due), from.unwrap_or_default());
    let chance = finish
        .quote
        .and_then(|quote| quote.probability.zip(quote.fit));
    match (finish.days_late, chance) {
        (Some(days), _) => format!(
            "Its date is {due}, so it is {} late.",
            text::count(days, "day")
        ),
        (None, Some((chance, fit))) => format!(
            "The chance of finishing by {due} is {}.\nBy then there is room for {} with 85% confidence, and {} with 50%.",
            percent(chance),
            text::count(fit.p85, "item"),
            fit.p50
        ),
        (None, None) => format!("Its date is {due}."),
    }
}

fn far_date(day: Option<Date>) -> String {
    day.map_or("more than five years from now".to_owned(), date)
}
