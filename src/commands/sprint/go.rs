mod outfit;
mod plan;
mod work;

use scrumline_api::runs::steps::Takeover;
use scrumline_api::setup::CheckStatus;
use scrumline_core::{Code, Error, Result};
use scrumline_runner::scheduler::Pace;
use scrumline_runner::{Options, Summary, Supply, Team};
use serde::Serialize;

use self::outfit::{Choices, Outfit};
use self::work::Work;
use super::run::{machine_of, open_team, token_of};
use crate::invocation::Invocation;
use crate::screening::ScreeningArgs;
use crate::terminal::{self, checks, prompt, runner};

/// Have coding agents do the ready work, or an idea, with nothing to set up first
///
/// It finds the repository, its check and an installed agent, and shows its plan. On a yes it adds what it found to
/// scrumline.toml, tries it all, and runs one sprint after another until no work is left.
#[derive(clap::Args)]
pub struct Args {
    /// An idea in words, which becomes one story; or the keys of the items to do [default: all ready work]
    #[arg(value_name = "IDEA")]
    words: Vec<String>,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    choices: Choices,
    #[command(flatten)]
    screening: ScreeningArgs,
}

#[derive(Serialize)]
struct Went {
    /// What was added to the settings.
    settings_added: String,
    #[serde(flatten)]
    ran: Summary,
}

pub fn run(args: Args, invocation: &Invocation) -> Result<()> {
    let outfit = Outfit::find(&args.choices, invocation)?;
    let may_ask = !args.yes && prompt::is_possible();
    let work = Work::find(&args.words, may_ask, &outfit, invocation)?;
    if work.is_empty() {
        let stopped = "No work is ready. Add some with `scrumline add TITLE`".to_owned();
        let ran = Summary {
            sprints: Vec::new(),
            stopped,
            summary: None,
        };
        return end(
            Went {
                settings_added: String::new(),
                ran,
            },
            invocation,
        );
    }
    // A program that cannot answer is given only the refusal.
    if args.yes || may_ask || !invocation.global.json {
        runner::say(&plan::describe(&outfit, &work), invocation);
    }
    if !args.yes {
        confirm()?;
    }

    outfit.install(work.new_project.clone())?;
    // The first has read the settings as they were.
    let mut global = invocation.global.clone();
    global.project = work.new_project.clone().or(global.project);
    let invocation = &Invocation::new(global)?;
    args.screening.settle_for_runner(invocation)?;
    let team = try_everything(&outfit, invocation)?;
    let only = work.put_on_board(invocation)?;
    let leave = "All is in order. Leave this running; it is safe to stop, and `scrumline sprint go` goes on from there.";
    runner::say(&format!("\n{}", terminal::hint(leave)), invocation);
    let options = Options {
        pace: Pace::WrapEarly,
        takeover: Takeover::Never,
        supply: Supply::Ready { only: &only },
    };
    let ran = team.work(options, &mut |happening| {
        runner::tell(&happening, invocation)
    })?;
    end(
        Went {
            settings_added: outfit.added_text(),
            ran,
        },
        invocation,
    )
}

fn confirm() -> Result<()> {
    if !prompt::is_possible() {
        return Err(Error::refused(
            Code::NotConfirmed,
            "There is no terminal to ask on, so nothing was changed or started",
        )
        .hint("Add --yes to start without being asked"));
    }
    if prompt::confirm("\nStart?") {
        return Ok(());
    }
    Err(
        Error::refused(Code::NotConfirmed, "Nothing was changed or started")
            .hint("--agent, --check and --branch change what it would use"),
    )
}

/// The trials of `doctor`, which spend no tokens.
fn try_everything(outfit: &Outfit, invocation: &Invocation) -> Result<Team> {
    runner::say(
        "\nTrying the sandbox, the remote, the check and the agents…",
        invocation,
    );
    let team = open_team(invocation)?;
    let workspace = invocation.workspace(scrumline_app::Workspace::find)?;
    let mut trials = vec![machine_of(&workspace, token_of(invocation)?)?.try_sandbox()];
    trials.extend(team.check_up());
    runner::say(
        trials
            .iter()
            .map(checks::lines)
            .collect::<String>()
            .trim_end(),
        invocation,
    );
    let Some(failed) = trials
        .into_iter()
        .find(|trial| trial.status == CheckStatus::Failed)
    else {
        return Ok(team);
    };
    let file = outfit.workspace.settings_file.display();
    let message = format!(
        "No agent was started, since the {} failed its trial. {}",
        failed.name, failed.message
    );
    let again = format!("The settings are in {file}. Run the same command again once it is mended");
    Err(Error::failed(Code::Unhealthy, message).hint(
        failed
            .hint
            .map_or(again.clone(), |hint| format!("{hint}. {again}")),
    ))
}

fn end(went: Went, invocation: &Invocation) -> Result<()> {
    invocation.print(&went, |went| {
        format!("\n{}", terminal::hint(format!("{}.", went.ran.stopped)))
    })
}
