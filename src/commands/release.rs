use jiff::civil::Date;
use scrumline_api::insight::{GetRelease, Insight};
use scrumline_core::insight::{ItemSummary, Readiness, Undated};
use scrumline_core::{Origin, Result, text};

use crate::invocation::Invocation;
use crate::terminal::insight::{self, card_with, section};
use crate::terminal::{GOOD, WARNING, styled};

/// Say whether a release is ready, what stands in its way, and whether it will make its date
#[derive(clap::Args)]
pub struct Args {
    /// The release: at a source, a fix version or a milestone
    name: String,
    /// Measure against this date, in place of its own
    #[arg(long, value_name = "YYYY-MM-DD")]
    date: Option<Date>,
}

pub fn run(Args { name, date }: Args, invocation: &Invocation) -> Result<()> {
    insight::answer(invocation, None, GetRelease { name, date }, describe)
}

fn describe(
    Insight {
        answer: it, origin, ..
    }: &Insight<Readiness>,
) -> Vec<String> {
    let verdict = match it.open.len() {
        _ if it.ready => styled(GOOD, "ready"),
        0 if it.forecast.undated == Some(Undated::UnseenWork) => {
            styled(WARNING, "not ready: some of its work cannot be seen")
        }
        0 => styled(WARNING, "not ready: nothing is in it"),
        _ => styled(WARNING, "not ready"),
    };
    let with_state = |item: &ItemSummary| card_with(item, &item.state);
    let blocked = it.blocked.iter().map(|stuck| match &stuck.blocked_by[..] {
        [_, .., root] => card_with(
            &stuck.item,
            &format!("{}; the root blocker is {root}", stuck.why),
        ),
        _ => card_with(&stuck.item, &stuck.why),
    });
    let is_undated = *origin == Origin::Local && it.forecast.due.is_none() && !it.ready;
    let undated =
        "It has no date. Give one to an item that names it: `scrumline edit KEY --due YYYY-MM-DD`.";
    [
        vec![format!(
            "{} is {verdict}",
            insight::title(&format!("Release {}", text::one_line(&it.name)))
        )],
        insight::finish(&it.forecast),
        Vec::from_iter(is_undated.then(|| undated.to_owned())),
        section("Blocked", blocked),
        section(
            "Open bugs and incidents",
            it.bugs_and_incidents.iter().map(with_state),
        ),
        section("All open work", it.open.iter().map(with_state)),
        section(
            "Incidents and top-priority bugs outside the release",
            it.emergencies_elsewhere.iter().map(with_state),
        ),
    ]
    .concat()
}
