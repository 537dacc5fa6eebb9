use scrumline_api::insight::{GetCapacity, Insight};
use scrumline_core::Result;
use scrumline_core::insight::{Capacity, Load, wording};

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
    lines.extend(capacity.notes(|time| insight.time_zone.local_time(time).date()));
    lines.extend(section(
        wording::STRETCH,
        capacity.stretch.iter().map(sized_card),
    ));
    lines.extend(section(
        wording::BEYOND,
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
