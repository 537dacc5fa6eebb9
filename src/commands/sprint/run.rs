use std::sync::Arc;

use scrumline_api::Client;
use scrumline_api::runs::steps::Takeover;
use scrumline_app::Workspace;
use scrumline_core::runs::Role;
use scrumline_core::{Code, Error, Result};
use scrumline_runner::scheduler::Pace;
use scrumline_runner::{Machine, Options, Supply, Team};
use secrecy::ExposeSecret;

use crate::invocation::Invocation;
use crate::screening::ScreeningArgs;
use crate::terminal::{self, runner};

/// Have coding agents work through the committed backlogs, unattended
///
/// It is safe to stop at any moment: the next run saves what the agents left and goes on from there.
#[derive(clap::Args)]
pub struct Args {
    /// Run one sprint and exit when it has wrapped, early if no work is left
    #[arg(long)]
    once: bool,
    /// Take the repositories' leases from a runner that is gone for good
    #[arg(long)]
    take_over: bool,
    #[command(flatten)]
    screening: ScreeningArgs,
}

pub fn run(
    Args {
        once,
        take_over,
        screening,
    }: Args,
    invocation: &Invocation,
) -> Result<()> {
    screening.settle_for_runner(invocation)?;
    let team = open_team(invocation)?;
    let options = Options {
        pace: if once {
            Pace::WrapEarly
        } else {
            Pace::KeepTheBox
        },
        takeover: if take_over {
            Takeover::FromDeadRunner
        } else {
            Takeover::Never
        },
        supply: Supply::Committed,
    };
    let summary = team.work(options, &mut |happening| {
        runner::tell(&happening, invocation)
    })?;
    invocation.print(&summary, |summary| {
        if once && !summary.sprints.is_empty() {
            String::new()
        } else {
            terminal::hint(format!("{}.", summary.stopped))
        }
    })
}

/// The agents, the repositories and the files are this machine's, wherever the record is.
pub fn open_team(invocation: &Invocation) -> Result<Team> {
    let client = invocation.client()?;
    let workspace = invocation.workspace(Workspace::find_or_new)?;
    if !workspace.is_set_up() {
        // Refused now, or the runner's folders would make a workspace of wherever this was typed.
        workspace.settings.runner.usable_agent(Role::Developer)?;
    }
    let team = invocation.global.team.clone();
    open_team_in(&workspace, client, token_of(invocation)?, team)
}

pub fn open_team_in(
    workspace: &Workspace,
    client: Arc<dyn Client>,
    token: Option<String>,
    name: Option<String>,
) -> Result<Team> {
    let machine = machine_of(workspace, token)?;
    Team::open(client, machine, name, runner::tell_of_outage)
}

/// The server's, if there is one.
pub fn token_of(invocation: &Invocation) -> Result<Option<String>> {
    Ok(invocation
        .connection()?
        .map(|connection| connection.token.expose_secret().to_owned()))
}

pub fn machine_of(workspace: &Workspace, token: Option<String>) -> Result<Machine> {
    let program = std::env::current_exe().map_err(|error| {
        Error::failed(
            Code::NoProgram,
            format!("Cannot find Scrumline's own program: {error}"),
        )
        .hint("Start it by its full path")
    })?;
    let variables = workspace.environment.variables();
    Ok(Machine {
        settings: workspace.settings.runner.clone(),
        repositories: workspace.settings.repositories.clone(),
        environment: variables
            .map(|(name, value)| (name.to_owned(), value.to_owned()))
            .collect(),
        secret_variables: workspace
            .secret_variables()
            .into_iter()
            .map(str::to_owned)
            .collect(),
        token,
        program,
        settings_folder: workspace.settings_folder().to_owned(),
        runners_folder: workspace.create_runners_folder()?,
        work_folder: workspace.work_folder()?,
    })
}
