use scrumline_api::insight::{GetChanges, Insight};
use scrumline_core::insight::wording::{NO_CHANGES, Row};
use scrumline_core::insight::{Changes, Remark};
use scrumline_core::{Result, text};

use crate::invocation::Invocation;
use crate::terminal::insight::{self, card, card_with, section};
use crate::terminal::{KEY, styled};

/// Say what changed: work finished, started and blocked, scope, dates and the forecast
#[derive(clap::Args)]
pub struct Args {
    /// A span (12h, 3d, 2w), a date or an RFC 3339 time [default: the start of the previous working day]
    #[arg(long, value_name = "WHEN")]
    since: Option<String>,
    /// The end of the period, in the same forms; a date is included [default: now]
    #[arg(long, value_name = "WHEN")]
    until: Option<String>,
}

pub fn run(Args { since, until }: Args, invocation: &Invocation) -> Result<()> {
    insight::answer(
        invocation,
        None,
        GetChanges {
            team: None,
            since,
            until,
            limit: Some(usize::MAX),
        },
        describe,
    )
}

fn describe(insight: &Insight<Changes>) -> Vec<String> {
    let it = &insight.answer;
    let since = insight::time(it.since, &insight.time_zone);
    let subject = insight.subject();
    let mut lines = vec![insight::title(&format!("{subject} since {since}"))];
    lines.extend(it.overview(insight::call));
    let groups = it.groups();
    if groups.is_empty() {
        lines.push(format!("{NO_CHANGES} Look further back with --since 7d"));
    }
    for group in groups {
        lines.extend(section(group.heading, group.rows.iter().map(row)));
    }
    lines
}

fn row(row: &Row) -> String {
    match row {
        Row::Item(item) => card(item),
        Row::Noted(item, note) => card_with(item, note),
        Row::Comment(Remark {
            key,
            author,
            text,
            team,
            ..
        }) => format!(
            "{}{} {}: {}",
            styled(KEY, key),
            insight::team_tag(team.as_deref()),
            text::one_line(author),
            text::one_line(text)
        ),
    }
}
