use jiff::Timestamp;
use scrumline_api::standup::{PostStandup, Report, RunStandup, Standups};
use scrumline_core::Result;

use crate::invocation::{Invocation, Needs};
use crate::model_args::ModelArgs;
use crate::screening::ScreeningArgs;
use crate::{statuses, terminal};

/// Print the daily standup, and post it if asked
#[derive(clap::Args)]
pub struct Args {
    /// Post each team's to its channel, once a working day
    #[arg(long)]
    post: bool,
    /// Post even if this working day's report has been posted
    #[arg(long, requires = "post")]
    force: bool,
    /// Report as it would have been at this time, like 2027-01-04T09:00:00Z
    #[arg(long, value_name = "TIME", value_parser = crate::input::time)]
    at: Option<Timestamp>,
    /// Report on this sprint alone
    #[arg(long, value_name = "NAME")]
    sprint: Option<String>,
    /// Print Markdown, which is the default when the output is not a terminal
    #[arg(long)]
    markdown: bool,
    /// Use the mirror as it is, without asking its source
    #[arg(long, conflicts_with = "post")]
    offline: bool,
    /// Keep the audit in this file, which holds no ticket text, in place of the store. Not through a server
    #[arg(long, value_name = "FILE")]
    ledger: Option<String>,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    screening: ScreeningArgs,
}

pub fn run(args: Args, invocation: &Invocation) -> Result<()> {
    let standup = RunStandup {
        at: args.at,
        sprint: args.sprint,
        offline: args.offline,
        model: args.model.name(),
        model_url: args.model.url(),
        ledger: args.ledger,
    };
    let client = invocation.client_for(Needs::Source)?;
    let call = || {
        let standup = standup.clone();
        if args.post {
            client.call(PostStandup {
                standup,
                force: args.force,
            })
        } else {
            client.call(standup)
        }
    };
    let standups = args.screening.around(invocation, || {
        statuses::explaining(invocation, &*client, call, |it| it.failure.as_ref())
    })?;
    invocation.print(&standups, |standups| {
        describe(
            standups,
            if args.markdown {
                as_markdown
            } else {
                for_output
            },
        )
    })?;
    if !invocation.global.json {
        for wording in standups
            .reports
            .iter()
            .filter_map(|report| report.wording.as_ref())
        {
            wording
                .fallback
                .iter()
                .for_each(|error| terminal::warn("Plain wording:", error));
            wording
                .budget_alert
                .iter()
                .for_each(|alert| terminal::warn("Budget:", alert));
        }
        standups
            .reports
            .iter()
            .filter_map(|report| report.note.as_deref())
            .for_each(terminal::note);
    }
    if !invocation.global.json {
        // The first failure is what the command ends with.
        let others = standups
            .failed
            .iter()
            .filter(|it| Some(&it.error) != standups.failure.as_ref());
        others.for_each(|it| terminal::warn("No report:", &it.error));
    }
    standups.failure.map_or(Ok(()), Err)
}

pub(super) fn describe(standups: &Standups, render: fn(&Report) -> String) -> String {
    standups
        .reports
        .iter()
        .map(render)
        .chain(standups.notice.clone())
        .collect::<Vec<_>>()
        .join("\n\n")
}

pub(super) fn for_output(report: &Report) -> String {
    terminal::message::shown([&report.message], &report.text)
}

fn as_markdown(report: &Report) -> String {
    report.text.clone()
}
