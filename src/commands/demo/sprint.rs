mod shop;

use std::io::IsTerminal;

use scrumline_api::runs::live::GetLiveSprint;
use scrumline_api::runs::steps::Takeover;
use scrumline_core::Result;
use scrumline_runner::scheduler::Pace;
use scrumline_runner::{Happening, Options, Supply};

use crate::commands::sprint::run::open_team_in;
use crate::invocation::{Invocation, demo_folder};
use crate::terminal::{self, live, runner};

const ABOUT: &str =
    "The agents are scripts, and their work and usage are made up. Git and the runner are real.";
const RECENT_LINES: usize = 4;

pub fn play(invocation: &Invocation) -> Result<()> {
    let folder = demo_folder()?.with_file_name("demo-sprint");
    let (workspace, client) = shop::create(&folder, invocation.environment.clone())?;
    let team = open_team_in(&workspace, client.clone(), None, None)?;
    let about = terminal::hint(ABOUT);
    let is_live = std::io::stdout().is_terminal() && !invocation.global.json;
    if !is_live {
        terminal::note(&about);
    }
    let mut recent: Vec<String> = Vec::new();
    let summary = team.work(
        Options {
            pace: Pace::WrapEarly,
            takeover: Takeover::Never,
            supply: Supply::Committed,
        },
        &mut |happening| match happening {
            Happening::Tick(_) if is_live => {
                let Ok(now) = client.call(GetLiveSprint::default()) else {
                    return;
                };
                let screen = live::describe(&now);
                let recent = recent[recent.len().saturating_sub(RECENT_LINES)..].join("\n");
                drop(live::redraw(&format!("{about}\n\n{screen}\n\n{recent}")));
            }
            Happening::Noted(..) | Happening::Started(_) if is_live => {
                recent.extend(runner::describe(&happening))
            }
            // Of one sprint, it would only repeat the report.
            Happening::Ended(_) => {}
            _ => runner::tell(&happening, invocation),
        },
    )?;
    let next = format!(
        "To look around: cd '{}', then `scrumline serve` for its pages, `scrumline approvals` or `git -C shop.git log --graph`",
        folder.display()
    );
    invocation.print(&summary, |_| format!("\n{}", terminal::hint(next)))
}
