use scrumline_api::sync::Synced;
use scrumline_core::{Result, text};

use crate::invocation::{Invocation, Needs};
use crate::terminal::{self, progress};

/// Mirror a Jira project with its whole history, and read pull requests; later runs read only what changed
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args, invocation: &Invocation) -> Result<()> {
    let client = invocation.client_for(Needs::Jira)?;
    let synced = progress::sync_project(&*client)?;
    for read in &synced.pull_requests {
        if let Some(failure) = &read.failure {
            terminal::warn(
                &format!("{} was not read in full:", read.repository),
                failure,
            );
        }
    }
    invocation.print(&synced, describe)
}

fn describe(synced: &Synced) -> String {
    let changes = [
        (synced.added, "added"),
        (synced.updated, "updated"),
        (synced.gone, "no longer visible"),
    ];
    let changes = text::list(
        changes
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!("{count} {what}")),
    );
    let mut lines = vec![format!(
        "{} has {}: {}",
        synced.project,
        text::count(synced.issues, "issue"),
        if changes.is_empty() {
            "no changes"
        } else {
            &changes
        }
    )];
    let read = synced
        .pull_requests
        .iter()
        .filter(|it| it.failure.is_none());
    lines.extend(read.map(|it| {
        format!(
            "{}: read {}",
            it.repository,
            text::count(it.read, "pull request")
        )
    }));
    lines.join("\n")
}
