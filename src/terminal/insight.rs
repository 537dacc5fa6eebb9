//! What the insight commands share: making sure of the mirror, and wording for items, dates and figures.

use std::sync::Arc;

use jiff::Timestamp;
use scrumline_api::insight::{GetSource, Insight, SyncNeed, TeamZone};
use scrumline_api::{Client, Tool};
pub use scrumline_core::insight::wording::{cycle_time, date, days};
use scrumline_core::insight::{Call, Finish, ItemSummary};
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
    let has_jira = scrumline_app::sync::is_jira_set_up(&invocation.environment);
    invocation.client_for(if has_jira {
        Needs::Source
    } else {
        Needs::Answers
    })
}

/// Where an answer's items come from, and how fresh they are.
pub fn source<T>(insight: &Insight<T>) -> Option<String> {
    if insight.origin == Origin::Export {
        return Some("From a CSV export, which holds no sprint dates and no history".to_owned());
    }
    let mirror = insight.mirror.as_ref()?;
    let source = mirror.source_words();
    let synced = time(mirror.synced, &insight.time_zone);
    Some(match mirror.complete {
        true => format!("From {source} as of {synced}; `scrumline sync` updates it"),
        false => {
            format!("From only part of {source}, as of {synced}; `scrumline sync` reads the rest")
        }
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

/// In the team's zone.
pub fn time(time: Timestamp, zone: &TeamZone) -> String {
    zone.local_time(time)
        .strftime("%a %-d %b %Y, %H:%M")
        .to_string()
}

pub fn finish(finish: &Finish) -> Vec<String> {
    finish.lines(|date| styled(BOLD, date))
}
