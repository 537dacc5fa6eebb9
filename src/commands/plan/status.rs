use scrumline_api::backlog::{PlanOverview, PlanStatus};
use scrumline_core::{Key, Result, text};

use crate::invocation::Invocation;
use crate::terminal::{self, BOLD, KEY, Page, plans, styled};

/// Show a plan's waves, states, owners, commits and review rounds
#[derive(clap::Args)]
pub struct Args {
    /// Any item of the plan
    key: Key,
}

pub fn run(args: Args, invocation: &Invocation) -> Result<()> {
    invocation.call(PlanStatus { key: args.key }, describe)
}

fn describe(plan: &PlanOverview) -> String {
    let feature = &plan.feature;
    let mut page = Page::new(format!(
        "{} {} ({})",
        styled(KEY, &feature.key),
        styled(BOLD, text::one_line(&feature.title)),
        text::one_line(&feature.state)
    ));
    if let Some((status, at)) = plan.status.as_ref().zip(plan.status_at) {
        page.prose(&format!("Status at {}", terminal::time(at)), status);
    }
    plans::waves(&mut page, &plan.waves, plan.current_wave);
    page.section(
        "In no wave",
        (!plan.extras.is_empty())
            .then(|| plans::table(plan.extras.iter().map(|extra| ("", extra)))),
    );
    page.section(
        "Ready to close",
        (!plan.ready_to_close.is_empty()).then(|| text::list(&plan.ready_to_close)),
    );
    page.section(
        "Lessons",
        plan.lessons.iter().map(|lesson| text::one_line(lesson)),
    );
    page.to_string()
}
