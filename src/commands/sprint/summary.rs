use scrumline_api::runs::summary::{GetRunSummary, PostRunSummary};
use scrumline_core::Result;

use crate::invocation::Invocation;
use crate::screening::ScreeningArgs;
use crate::terminal;

/// Say what the runner did while you were away: merged, waiting, asked and spent, across its sprints
#[derive(clap::Args)]
pub struct Args {
    /// Like 12h, yesterday or 2027-01-04T18:00:00Z [default: since the runner last rested for three hours]
    #[arg(long, value_name = "TIME")]
    since: Option<String>,
    /// Print Markdown
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
    /// Also post it to chat
    #[arg(long)]
    post: bool,
    #[command(flatten)]
    screening: ScreeningArgs,
}

pub fn run(args: Args, invocation: &Invocation) -> Result<()> {
    let since = args.since;
    invocation.call(
        GetRunSummary {
            since: since.clone(),
        },
        |summary| {
            if args.markdown {
                scrumline_app::chat::markdown(&summary.message())
            } else {
                terminal::message::render(&summary.message())
            }
        },
    )?;
    if args.post {
        args.screening.settle_for_runner(invocation)?;
        let posted = invocation.client()?.call(PostRunSummary { since })?;
        terminal::note(&format!("Posted to {}", posted.channel));
    }
    Ok(())
}
