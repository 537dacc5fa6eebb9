use scrumline_api::insight::{GetCapacity, Insight, TeamZone};
use scrumline_core::insight::{Capacity, Load, TimeAvailable};
use scrumline_core::{Result, text};

use crate::invocation::Invocation;
use crate::terminal::insight::{self, section, sized_card};
use crate::terminal::{self, BAD, GOOD, WARNING, styled};

/// Say how much the team finishes in a sprint, and where the next one stops fitting
#[derive(clap::Args)]
pub struct Args {
    /// Measure this sprint, running or to come [default: the next]
    #[arg(long, value_name = "NAME")]
    sprint: Option<String>,
}

pub fn run(Args { sprint }: Args, invocation: &Invocation) -> Result<()> {
    insight::answer(invocation, None, GetCapacity { sprint }, describe)
}

fn describe(insight: &Insight<Capacity>) -> Vec<String> {
    let capacity = &insight.answer;
    let mut lines = vec![headline(capacity), capacity.figures()];
    if capacity.p50.is_some() {
        match &capacity.time {
            Some(time) => lines.push(time_available(time, &insight.time_zone)),
            None => lines.push(
                "With no sprint dates, holidays and absences are not allowed for.".to_owned(),
            ),
        }
    }
    if capacity.unestimated > 0 {
        let items = text::count(capacity.unestimated, "item");
        lines.push(format!("That leaves out {items} with no estimate."));
    }
    if capacity.still_open > 0.0 {
        let open = capacity.unit.words(capacity.still_open);
        lines.push(format!(
            "Still open in the running sprint: {open}. What carries over comes on top."
        ));
    }
    lines.extend(section(
        "Fits in half of sprints or more, but not in 85%",
        capacity.stretch.iter().map(sized_card),
    ));
    lines.extend(section(
        "Beyond what the team usually finishes",
        capacity.beyond.iter().map(sized_card),
    ));
    if capacity.sprint.is_none() {
        lines.push(terminal::hint(
            "\nNo next sprint is planned; `--sprint NAME` measures a running one",
        ));
    }
    lines
}

fn headline(capacity: &Capacity) -> String {
    let Some(sprint) = &capacity.sprint else {
        return insight::title("The next sprint");
    };
    let style = match capacity.load {
        Load::Fits => GOOD,
        Load::Stretch | Load::Unknown => WARNING,
        Load::Over => BAD,
    };
    let verdict = capacity
        .load
        .verdict()
        .map(|verdict| format!(", which {}", styled(style, verdict)))
        .unwrap_or_default();
    let planned = capacity.unit.words(capacity.planned);
    format!("{} holds {planned}{verdict}.", insight::title(sprint))
}

fn time_available(time: &TimeAvailable, zone: &TeamZone) -> String {
    let start = insight::date(zone.local_time(time.period.start).date());
    let mut line = if time.is_assumed {
        format!("Taken to start on {start}, in the team's rhythm, it has")
    } else {
        format!("From {start} it has")
    };
    line += &format!(" {} of working time.", insight::days(time.working_days));
    if !time.away.is_empty() {
        let away = time.away.iter().map(|away| {
            format!(
                "{} for {}",
                text::one_line(&away.name),
                insight::days(away.working_days)
            )
        });
        line += &format!(" Away, of a team of {}: {}.", time.people, text::list(away));
    }
    line
}
