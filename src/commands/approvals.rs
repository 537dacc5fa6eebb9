use scrumline_api::approvals::{ListProposals, Proposals};
use scrumline_core::Result;
use scrumline_core::proposal::Status;

use crate::invocation::Invocation;
use crate::terminal::{self, proposal};

/// List the proposals that wait for a person
#[derive(clap::Args)]
pub struct Args {
    /// Include decided ones
    #[arg(long)]
    all: bool,
}

pub fn run(args: Args, invocation: &Invocation) -> Result<()> {
    invocation.call(
        ListProposals {
            all: args.all,
            ..ListProposals::default()
        },
        describe,
    )
}

fn describe(
    Proposals {
        proposals,
        unconfirmed,
        ..
    }: &Proposals,
) -> String {
    let shown = proposals
        .iter()
        .chain(unconfirmed.iter().filter(|it| !proposals.contains(it)));
    let next = match proposals
        .iter()
        .map(|it| &it.proposal)
        .find(|it| it.status == Status::Waiting)
    {
        Some(first) => terminal::hint(format!(
            "Decide with `scrumline approve {0}` or `scrumline reject {0}`.",
            first.id
        )),
        None => "Nothing is waiting for approval.".to_owned(),
    };
    shown
        .map(|it| proposal::describe(&it.proposal))
        .chain([next])
        .collect::<Vec<_>>()
        .join("\n\n")
}
