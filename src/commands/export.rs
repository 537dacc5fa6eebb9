use scrumline_app::export;
use scrumline_core::Result;

use crate::invocation::Invocation;
use crate::terminal;

/// Write everything in the store to standard output, as a backup that `import` restores
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args, invocation: &Invocation) -> Result<()> {
    let mut session = invocation.session()?;
    let mut read = Ok(());
    terminal::stream(|out| {
        export::run(&mut session, out).unwrap_or_else(|error| {
            read = Err(error);
            Ok(())
        })
    })?;
    read
}
