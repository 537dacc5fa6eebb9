mod sprint;

use std::net::SocketAddr;

use scrumline_api::Client;
use scrumline_api::standup::RunStandup;
use scrumline_app::{LocalClient, Session, Workspace, demo};
use scrumline_core::Result;

use super::serve;
use super::standup::{describe, for_output};
use crate::invocation::{Invocation, demo_folder};
use crate::terminal::{self, BOLD, KEY, styled};

/// Look around with a made-up company; needs no account and touches none of your data
#[derive(clap::Args)]
pub struct Args {
    /// Play a one-minute sprint of scripted agents, on a scratch repository
    #[arg(long)]
    sprint: bool,
    /// Serve its board and dashboard to your browser
    #[arg(long, conflicts_with = "sprint")]
    serve: bool,
    /// Where to serve it
    #[arg(long, value_name = "ADDRESS:PORT", requires = "serve")]
    #[arg(default_value = serve::DEFAULT_ADDRESS, value_parser = serve::address)]
    listen: SocketAddr,
}

const TO_TRY: &[(&str, &str)] = &[
    (
        "demo --serve",
        "the board and the dashboard, in your browser",
    ),
    ("--demo risks", "the biggest risks, why, and what to do"),
    ("--demo metrics", "burn-up, velocity and flow"),
    ("--demo release 2.0", "one date for the work of three teams"),
    ("--demo list", "the open work"),
    ("--demo ready", "what an agent could pick up"),
    ("demo --sprint", "a minute of agents working unattended"),
    (
        "standup --project KEY",
        "your own sprint: set JIRA_URL, JIRA_EMAIL and JIRA_API_TOKEN",
    ),
    ("init KEY", "a backlog of your own"),
];

pub fn run(args: Args, invocation: &Invocation) -> Result<()> {
    if args.sprint {
        return sprint::play(invocation);
    }
    let workspace = demo::create(&demo_folder()?, invocation.environment.clone())?;
    let caller = invocation.caller(&workspace)?;
    if args.serve {
        let visitor = caller.visiting(&workspace);
        let mut session = Session::open(workspace, visitor, None)?;
        demo::set_agents_to_work(&mut session)?;
        return serve::serve(session, args.listen, invocation);
    }
    let named = invocation.global.team.as_deref();
    let team = named.unwrap_or(demo::FIRST_TEAM).to_owned();
    let client = LocalClient::new(workspace, Workspace::open_store, caller, None);
    let client: &dyn Client = &client.for_team(Some(team));
    invocation.print(&client.call(RunStandup::default())?, |standups| {
        // Someone who came by `cargo run` has no `scrumline` on their path yet.
        let program = if invocation.environment.get("CARGO").is_some() {
            "cargo run --release --"
        } else {
            "scrumline"
        };
        let to_try = TO_TRY.iter().map(|(command, what)| {
            format!(
                "  {}  {what}\n",
                styled(KEY, format!("{program} {command:22}"))
            )
        });
        let about = terminal::hint(
            "This is one of three teams. The company, its people and its work are made up.",
        );
        format!(
            "{about}\n\n{}\n\n{}\n{}",
            describe(standups, for_output),
            styled(BOLD, "Try next"),
            to_try.collect::<String>()
        )
    })
}
