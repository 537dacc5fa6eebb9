use std::io::IsTerminal;
use std::time::Duration;

use scrumline_api::runs::live::GetLiveSprint;
use scrumline_core::Result;

use crate::invocation::Invocation;
use crate::terminal::live;

/// Show the runner's sprint as it goes: columns, burn-up, rate limits and agents' logs
#[derive(clap::Args)]
pub struct Args {
    /// Show it once, as is done when the output is not a terminal
    #[arg(long)]
    once: bool,
}

pub fn run(Args { once }: Args, invocation: &Invocation) -> Result<()> {
    let client = invocation.client()?;
    loop {
        let now = client.call(GetLiveSprint {
            team: invocation.global.team.clone(),
        })?;
        if once || invocation.global.json || !std::io::stdout().is_terminal() {
            return invocation.print(&now, live::describe);
        }
        live::redraw(&live::describe(&now))?;
        std::thread::sleep(Duration::from_secs(1));
    }
}
