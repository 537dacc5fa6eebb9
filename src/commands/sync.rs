use scrumline_api::sync::{ExplainStatuses, ProjectSynced, Synced};
use scrumline_api::transfer::StatusAnswer;
use scrumline_core::{Error, ErrorKind, Result, text};

use crate::invocation::{Invocation, Needs};
use crate::statuses;
use crate::terminal::{self, progress};

/// Mirror projects from Jira, GitHub or Linear with their whole history, and read pull requests; later runs read only what changed
#[derive(clap::Args)]
pub struct Args {
    /// What a GitHub Project's status means: proposed, in_progress, done or removed, as in "In QA=in_progress". Remembered
    #[arg(long = "status", value_name = "NAME=CATEGORY", value_parser = statuses::answer)]
    statuses: Vec<StatusAnswer>,
}

pub fn run(args: Args, invocation: &Invocation) -> Result<()> {
    let client = invocation.client_for(Needs::Source)?;
    if !args.statuses.is_empty() {
        client.call(ExplainStatuses {
            statuses: args.statuses,
        })?;
    }
    let sync = || progress::sync_project(&*client);
    let synced = statuses::explaining(invocation, &*client, sync, |synced| {
        synced.failures.first().map(|it| &it.error)
    })?;
    for read in &synced.pull_requests {
        if let Some(failure) = &read.failure {
            terminal::warn(
                &format!("{} was not read in full:", read.repository),
                failure,
            );
        }
    }
    invocation.print(&synced, describe)?;
    let Some(first) = synced.failures.first() else {
        return Ok(());
    };
    let failed = text::list(synced.failures.iter().map(|failure| &failure.project));
    let message = format!("Could not sync {failed}: {}", first.error.message);
    Err(Error {
        kind: ErrorKind::Failed,
        message,
        ..first.error.clone()
    })
}

fn describe(synced: &Synced) -> String {
    let projects = match &synced.projects[..] {
        [] => std::slice::from_ref(&synced.total),
        several => several,
    };
    let notes = synced.notes.iter().map(|note| text::one_line(note));
    let read = synced
        .pull_requests
        .iter()
        .filter(|it| it.failure.is_none());
    let read = read.map(|it| {
        format!(
            "{}: read {}",
            it.repository,
            text::count(it.read, "pull request")
        )
    });
    Vec::from_iter(projects.iter().map(changes).chain(read).chain(notes)).join("\n")
}

fn changes(
    ProjectSynced {
        project,
        issues,
        added,
        updated,
        gone,
    }: &ProjectSynced,
) -> String {
    let changes = [
        (added, "added"),
        (updated, "updated"),
        (gone, "no longer visible"),
    ];
    let changes = text::list(
        changes
            .iter()
            .filter(|(count, _)| **count > 0)
            .map(|(count, what)| format!("{count} {what}")),
    );
    format!(
        "{project} has {}: {}",
        text::count(*issues, "issue"),
        if changes.is_empty() {
            "no changes"
        } else {
            &changes
        }
    )
}
