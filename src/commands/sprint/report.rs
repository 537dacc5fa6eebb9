use scrumline_api::insight::{GetSprintReport, SprintReview};
use scrumline_api::runs::report::{GetRunReport, PostRunReport};
use scrumline_core::{Code, Result};

use crate::invocation::Invocation;
use crate::screening::ScreeningArgs;
use crate::terminal::{self, insight};

/// Give the facts of a running or closed sprint, for its review and retrospective
#[derive(clap::Args)]
pub struct Args {
    /// The sprint [default: the last one closed, or else the running one]
    name: Option<String>,
    /// Take the running sprint
    #[arg(long, conflicts_with_all = ["name", "post"])]
    running: bool,
    /// Print Markdown. For people's sprints, that is also what goes into a pipe or a file
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
    /// Also post it to chat; for the runner's sprints
    #[arg(long)]
    post: bool,
    #[command(flatten)]
    screening: ScreeningArgs,
}

pub fn run(
    Args {
        name,
        running,
        markdown,
        post,
        screening,
    }: Args,
    invocation: &Invocation,
) -> Result<()> {
    if running {
        return review(GetSprintReport { name, running }, markdown, invocation);
    }
    let of_runner = invocation
        .client()
        .and_then(|client| client.call(GetRunReport { name: name.clone() }));
    let report = match of_runner {
        // A mirror may have no workspace yet.
        Err(error)
            if !post
                && [
                    Code::NoRun,
                    Code::NoWorkspace,
                    Code::NoProject,
                    Code::WhichProject,
                    Code::StoreMissing,
                    Code::ProjectMissing,
                ]
                .contains(&error.code) =>
        {
            return review(GetSprintReport { name, running }, markdown, invocation);
        }
        found => found?,
    };
    invocation.print(&report, |report| {
        if markdown {
            scrumline_app::chat::markdown(&report.message())
        } else {
            terminal::message::render(&report.message())
        }
    })?;
    if post {
        screening.settle_for_runner(invocation)?;
        let posted = invocation
            .client()?
            .call(PostRunReport { name: report.name })?;
        terminal::note(&format!("Posted to {}", posted.channel));
    }
    Ok(())
}

fn review(request: GetSprintReport, markdown: bool, invocation: &Invocation) -> Result<()> {
    let review = insight::synced_client(invocation, None)?.call(request)?;
    invocation.print(&review, |review| {
        let SprintReview { text, chapters, .. } = &review.answer;
        let shown = if markdown {
            text.clone()
        } else {
            terminal::message::shown(chapters, text)
        };
        match insight::source(review) {
            Some(source) => format!("{}\n\n{}", shown.trim_end(), terminal::hint(source)),
            None => shown,
        }
    })
}
