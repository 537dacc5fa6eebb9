use std::fs::File;
use std::path::PathBuf;

use scrumline_api::Extras;
use scrumline_api::transfer::ExportBackup;
use scrumline_app::transfer::destination;
use scrumline_core::Result;
use serde::Serialize;

use crate::invocation::Invocation;
use crate::terminal;

/// Write everything in the store as a backup that `import` restores
#[derive(clap::Args)]
pub struct Args {
    /// Write to this file. It may replace an older export, and only if this one succeeds [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Serialize)]
struct Saved {
    file: String,
}

pub fn run(Args { output }: Args, invocation: &Invocation) -> Result<()> {
    let client = invocation.client()?;
    let fill = |file: &File| {
        let extras = Extras {
            file: Some(file),
            ..Extras::default()
        };
        client.call_with(ExportBackup {}, extras).map(drop)
    };
    let Some(path) = output else {
        let mut whole = destination::spooled(fill)?;
        return terminal::stream(|out| std::io::copy(&mut whole, out).map(drop));
    };
    destination::replace(&path, fill)?;
    let file = path.display().to_string();
    invocation.print(&Saved { file }, |Saved { file }| {
        format!("Wrote the backup to {file}")
    })
}
