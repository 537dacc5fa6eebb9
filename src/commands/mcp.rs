mod agent;
mod install;

use scrumline_api::Set;
use scrumline_core::Result;

use self::agent::Agent;
use crate::invocation::Invocation;

/// Serve the tools to a coding agent over MCP, on standard input and output
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    /// Which tools: work, plan, delivery, sprint, all (those four) or inbox; combine with commas
    #[arg(long, value_name = "SETS", default_value = "work", global = true)]
    tools: String,
    /// How the agent's name begins, unless --as gives all of it
    #[arg(long, default_value = "agent")]
    name: String,
}

#[derive(clap::Subcommand)]
enum Command {
    Install(install::Args),
}

pub fn run(args: Args, invocation: &Invocation) -> Result<()> {
    let sets = Set::listed(&args.tools)?;
    if let Some(Command::Install(install)) = args.command {
        return install::run(install, &sets, invocation);
    }
    let mut agent = Agent::new(invocation, args.name);
    scrumline_server::mcp::stdio::serve(&sets, || agent.connect())
}
