use jiff::civil::Date;
use scrumline_app::insight::Insight;
use scrumline_app::tools::get_release::GetRelease;
use scrumline_core::insight::{Card, Readiness};
use scrumline_core::{Result, text};

use crate::invocation::Invocation;
use crate::terminal::insight::{self, card_with, section};
use crate::terminal::{GOOD, WARNING, styled};

/// Say whether a release is ready, what stands in its way, and whether it will make its date
#[derive(clap::Args)]
pub struct Args {
    /// The release: in Jira, a fix version
    name: String,
    /// Measure against this date, in place of Jira's
    #[arg(long, value_name = "YYYY-MM-DD")]
    date: Option<Date>,
}

pub fn run(Args { name, date }: Args, invocation: &Invocation) -> Result<()> {
    insight::answer(invocation, None, GetRelease { name, date }, describe)
}

fn describe(Insight { answer: it, .. }: &Insight<Readiness>) -> Vec<String> {
    let verdict = match it.open.len() {
        _ if it.ready => styled(GOOD, "ready"),
        0 => styled(WARNING, "not ready: nothing is in it"),
        _ => styled(WARNING, "not ready"),
    };
    let with_state = |item: &Card| card_with(item, &item.state);
    let blocked = it.blocked.iter().map(|stuck| match &stuck.blocked_by[..] {
        [_, .., root] => card_with(&stuck.item, &format!("{}; the root blocker is {root}", stuck.why)),
        _ => card_with(&stuck.item, &stuck.why),
    });
    [
        vec![format!("{} is {verdict}", insight::title(&format!("Release {}", text::one_line(&it.name))))],
        insight::finish(&it.forecast),
        section("Blocked", blocked),
        section("Open bugs and incidents", it.bugs_and_incidents.iter().map(with_state)),
        section("All open work", it.open.iter().map(with_state)),
        section("Incidents and top-priority bugs outside the release", it.emergencies_elsewhere.iter().map(with_state)),
    ]
    .concat()
}
