use std::path::PathBuf;

use scrumline_app::scrum::planning::{CommitBacklog, Committed};
use scrumline_core::{Error, Result, text};
use serde_json::json;

use crate::input;
use crate::invocation::Invocation;
use crate::terminal;

/// Lint a backlog file and freeze it for the runner; later edits to the file change nothing
#[derive(clap::Args)]
pub struct Args {
    /// Several are committed in order, up to the first with a fault
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

pub fn run(Args { files }: Args, invocation: &Invocation) -> Result<()> {
    let (mut session, mut all) = (invocation.session()?, Vec::new());
    for file in &files {
        let in_file = |error: Error| Error { message: format!("{}: {}", file.display(), error.message), ..error };
        let committed = session.call(CommitBacklog { toml: input::text_file(file)? }).map_err(in_file)?;
        if !invocation.global.json {
            let Committed { name, stories, points, start, end, .. } = &committed;
            let stories = if *stories == 1 { "1 story".to_owned() } else { format!("{stories} stories") };
            let done = format!(
                "Committed {}: {stories}, {points} points, {} to {}",
                text::one_line(name),
                terminal::time(*start),
                terminal::time(*end)
            );
            terminal::print(
                &super::lint::warnings(file, &committed.warnings).chain([done]).collect::<Vec<_>>().join("\n"),
            )?;
        }
        all.push(committed);
    }
    invocation.print(&json!({"committed": all}), |_| terminal::hint("Next: scrumline sprint run"))
}
