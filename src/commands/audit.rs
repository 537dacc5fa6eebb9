use std::path::PathBuf;
use std::sync::Arc;

use scrumline_api::Client;
use scrumline_api::audit::{Audit, GetAudit};
use scrumline_app::audit::existing_ledger;
use scrumline_app::{LocalClient, Workspace};
use scrumline_core::Result;
use scrumline_core::audit::{AuditEntry, Command};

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
    let client = client_or_ledger(invocation, args.ledger)?;
    let limit = Some(args.limit.unwrap_or(usize::MAX));
    invocation.print(&client.call(GetAudit { limit })?, table)
}

/// A ledger needs no workspace and no store beside it.
pub(super) fn client_or_ledger(
    invocation: &Invocation,
    ledger: Option<PathBuf>,
) -> Result<Arc<dyn Client>> {
    let Some(file) = ledger else {
        return invocation.client();
    };
    let workspace = invocation.beside_the_store("--ledger", Workspace::find_or_new)?;
    let caller = invocation.caller(&workspace)?;
    let open = move |_: &Workspace| existing_ledger(&file);
    let project = invocation.global.project.clone();
    Ok(Arc::new(LocalClient::new(workspace, open, caller, project)))
}

fn table(audit: &Audit) -> String {
    if audit.runs.is_empty() {
        return "Nothing has run yet. Try `scrumline standup`.".to_owned();
    }
    let mut table = Table::new(&[
        "TIME", "RUN", "TICKETS", "BLOCKERS", "CHANNEL", "MODEL", "TOKENS", "COST", "OUTCOME",
    ]);
    for run in &audit.runs {
        let subject = run
            .sprint
            .clone()
            .or(run.project.as_ref().map(ToString::to_string))
            .unwrap_or_default();
        let subject = match &run.team {
            Some(team) if run.sprint.is_some() => format!("{team}, {subject}"),
            Some(team) => team.clone(),
            None => subject,
        };
        let [subject, tickets, blockers] = match run.command {
            Command::Standup => [subject, run.tickets.to_string(), run.blockers.to_string()],
            Command::Ask => [format!("ask {subject}"), String::new(), String::new()],
        };
        table.row([
            terminal::time(run.at),
            subject,
            tickets,
            blockers,
            run.channel.clone().unwrap_or_default(),
            run.model.clone(),
            run.tokens.to_string(),
            run.cost
                .filter(|_| run.tokens > 0)
                .map(|cost| cost.to_string())
                .unwrap_or_default(),
            outcome(run),
        ]);
    }
    table.to_string()
}

fn outcome(run: &AuditEntry) -> String {
    let details: Vec<&str> = [&run.detail, &run.note]
        .into_iter()
        .flatten()
        .map(String::as_str)
        .collect();
    let label = run.outcome.label();
    if details.is_empty() {
        label.to_owned()
    } else {
        format!("{label}: {}", details.join(". "))
    }
}
