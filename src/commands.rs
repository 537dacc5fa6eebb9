//! One file for each command: its arguments, whose doc comments are the help, and a `run` function.

use clap::{CommandFactory, FromArgMatches};
use scrumline_core::Result;

use crate::help::{self, Group, Outline};
use crate::invocation::{GlobalArgs, Invocation};

/// A scrum master's information work, for teams of people and coding agents
#[derive(clap::Parser)]
#[command(
    name = "scrumline",
    version,
    after_help = "`scrumline help COMMAND` explains a command. New here? Try `scrumline demo`."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub global: GlobalArgs,
}

impl Cli {
    pub fn read() -> Result<Self, clap::Error> {
        // Laying out the help takes longer than many a command, so it waits until it may be shown.
        let with_help = |_| help::grouped(Self::command(), GROUPS).try_get_matches();
        Self::from_arg_matches(&Self::command().try_get_matches().or_else(with_help)?)
    }

    fn outline() -> Outline {
        Outline {
            program: Self::command(),
            groups: GROUPS,
        }
    }
}

#[macro_use]
mod declare;

mod add;
mod adopt;
mod approvals;
mod approve;
mod ask;
mod attach;
mod attachment;
mod audit;
mod away;
mod backtest;
mod brief;
mod capacity;
mod changes;
mod comment;
mod completions;
mod connect;
mod cut;
mod demo;
mod digest;
mod disconnect;
mod doctor;
mod edit;
mod export;
mod forecast;
mod hand_back;
mod hygiene;
mod impediment;
mod import;
mod inbox;
mod init;
mod link;
mod list;
mod login;
mod mcp;
mod metrics;
mod pick_up;
mod plan;
mod progress;
mod rank;
mod ready;
mod reference;
mod reject;
mod release;
mod report;
mod review;
mod risks;
mod search;
mod serve;
mod show;
mod snooze;
mod sprint;
mod standup;
mod standups;
mod sync;
mod teams;
mod token;
mod transition;
mod usage;

grouped_commands! {
    "Get started" {
        Demo => demo,
        Init => init,
        Connect => connect,
        Disconnect => disconnect,
        Doctor => doctor,
    }

    "Bring work in and out" {
        Sync => sync,
        Import => import,
        Export => export,
        Adopt => adopt,
    }

    "See how it is going" {
        Standup => standup,
        Teams => teams,
        Standups => standups,
        Away => away,
        Snooze => snooze,
        Risks => risks,
        Changes => changes,
        Forecast => forecast,
        Metrics => metrics,
        Release => release,
        Capacity => capacity,
        Cut => cut,
        Digest => digest,
        Hygiene => hygiene,
        Backtest => backtest,
        Ask => ask,
    }

    "Keep the backlog" {
        List => list,
        Show => show,
        Search => search,
        Add => add,
        Edit => edit,
        Transition => transition,
        Rank => rank,
        Link => link,
        Comment => comment,
        Inbox => inbox,
        Attach => attach,
        Attachment => attachment,
    }

    "Work on an item" {
        Ready => ready,
        PickUp => pick_up,
        Brief => brief,
        Progress => progress,
        Impediment => impediment,
        HandBack => hand_back,
        Report => report,
        Review => review,
    }

    "Plan, and run sprints and agents" {
        Plan => plan,
        Sprint => sprint,
        Mcp => mcp,
    }

    "Approve and oversee" {
        Approvals => approvals,
        Approve => approve,
        Reject => reject,
        Audit => audit,
        Usage => usage,
    }

    "Run a server" {
        Serve => serve,
        Login => login,
        Token => token,
    }

    "Look things up" {
        Completions => completions with Cli::outline(),
        Reference => reference with Cli::outline(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_help_lists_every_command_under_a_heading() {
        let program = Cli::command();
        let help = help::grouped(program.clone(), GROUPS)
            .render_help()
            .to_string();
        for command in program.get_subcommands() {
            let line = format!("\n  {} ", command.get_name());
            assert_eq!(help.matches(&line).count(), 1, "{line} in {help}");
        }
        assert!(help.contains("\n\nRun a server:\n  serve "), "{help}");
    }
}
