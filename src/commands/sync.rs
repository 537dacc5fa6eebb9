use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use scrumline_app::Session;
use scrumline_app::sync::{self, Progress, Synced};
use scrumline_core::{Result, text};

use crate::invocation::Invocation;

/// Mirror a Jira project with its whole history; later runs read only what changed
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args, invocation: &Invocation) -> Result<()> {
    invocation.print(&with_progress(&mut invocation.session_anywhere()?)?, describe)
}

pub fn with_progress(session: &mut Session) -> Result<Synced> {
    // Draws on standard error, and only if that is a terminal.
    let bar = ProgressBar::new_spinner().with_message("Asking Jira what is new");
    bar.enable_steady_tick(Duration::from_millis(120));
    let style =
        ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} issues").expect("the template is valid");
    let synced = sync::run(session, |Progress { read, total }| {
        bar.set_length(total as u64);
        bar.set_position(read as u64);
        bar.set_style(style.clone());
    });
    bar.finish_and_clear();
    synced
}

fn describe(Synced { project, issues, added, updated, gone }: &Synced) -> String {
    let changes = [(added, "added"), (updated, "updated"), (gone, "no longer visible")];
    let changes =
        text::list(changes.iter().filter(|(count, _)| **count > 0).map(|(count, what)| format!("{count} {what}")));
    format!(
        "{project} has {}: {}",
        text::count(*issues, "issue"),
        if changes.is_empty() { "no changes" } else { &changes }
    )
}
