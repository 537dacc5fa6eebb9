use std::path::PathBuf;

use scrumline_app::audit::{self, Audit};
use scrumline_core::Result;

use crate::invocation::Invocation;
use crate::terminal::{self, Table};

/// List every run, failed ones too, newest first
#[derive(clap::Args)]
pub struct Args {
    /// Show only the latest N
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Read the file that `standup --ledger` wrote
    #[arg(long, value_name = "FILE")]
    ledger: Option<PathBuf>,
}

pub fn run(args: Args, invocation: &Invocation) -> Result<()> {
    let mut session = if args.ledger.is_some() { invocation.session_anywhere()? } else { invocation.session()? };
    invocation.print(&audit::latest(&mut session, args.ledger.as_deref(), args.limit.unwrap_or(usize::MAX))?, table)
}

fn table(audit: &Audit) -> String {
    if audit.runs.is_empty() {
        return "Nothing has run yet. Try `scrumline standup`.".to_owned();
    }
    let mut table = Table::new(&["TIME", "REPORT", "TICKETS", "BLOCKERS", "CHANNEL", "MODEL", "TOKENS", "OUTCOME"]);
    for run in &audit.runs {
        let outcome = run.outcome.label();
        table.row([
            terminal::time(run.at),
            run.sprint.clone().or(run.project.as_ref().map(ToString::to_string)).unwrap_or_default(),
            run.tickets.to_string(),
            run.blockers.to_string(),
            run.channel.clone().unwrap_or_default(),
            run.model.clone(),
            run.tokens.to_string(),
            run.detail.as_ref().map_or_else(|| outcome.to_owned(), |detail| format!("{outcome}: {detail}")),
        ]);
    }
    table.to_string()
}
