use scrumline_api::runs::work::{ListPastRuns, PastRun, PastRuns};
use scrumline_core::runs::Phase;
use scrumline_core::{Result, text};

use crate::invocation::Invocation;
use crate::terminal::{self, BOLD, styled};

/// List the runner's past sprints, with what each merged and spent
#[derive(clap::Args)]
pub struct Args {
    /// Leave out this many of the latest
    #[arg(long, value_name = "NUMBER", default_value_t = 0)]
    skip: usize,
}

pub fn run(Args { skip }: Args, invocation: &Invocation) -> Result<()> {
    invocation.call(ListPastRuns { skip, limit: None }, describe)
}

fn describe(PastRuns { runs, next }: &PastRuns) -> String {
    if runs.is_empty() {
        return "The runner has no past sprint.".to_owned();
    }
    let more = next
        .map(|skip| format!("; add --skip {skip} for earlier ones"))
        .unwrap_or_default();
    let hint = terminal::hint(format!(
        "Read one with `scrumline sprint report NAME`{more}"
    ));
    format!(
        "{}\n\n{hint}",
        Vec::from_iter(runs.iter().map(line)).join("\n")
    )
}

fn line(run: &PastRun) -> String {
    let name = styled(BOLD, text::one_line(&run.name));
    if run.phase == Phase::Missed {
        return format!("{name} · {} · was not run", run.team);
    }
    format!(
        "{name} · {} · merged {} of {} committed · {} spilled over · {}",
        run.team,
        run.merged.with_unit(),
        run.committed,
        run.spilled,
        run.spending
    )
}
