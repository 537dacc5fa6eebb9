mod commands;
mod errors;
mod settings;
mod shapes;
mod tools;

use std::path::PathBuf;

use scrumline_core::{Code, Error, Result};
use scrumline_server::openapi;

use crate::help::Outline;
use crate::invocation::Invocation;
use crate::terminal;

/// Give a reference to every command, setting, tool or error code
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    kind: Kind,
}

#[derive(clap::Subcommand)]
enum Kind {
    /// Print the commands as Markdown
    Commands,
    /// Print the settings and their defaults as Markdown
    Settings,
    /// Print the tools of MCP and the HTTP API as Markdown
    Tools,
    /// Print the error codes, with what each means and what to do, as Markdown
    Errors,
    /// Print the HTTP API as an OpenAPI document
    Openapi,
    /// Write a manual page for each command
    Man {
        /// An existing folder, such as ~/.local/share/man/man1
        folder: PathBuf,
    },
}

pub fn run(args: Args, _: &Invocation, outline: Outline) -> Result<()> {
    match args.kind {
        Kind::Commands => terminal::print(&commands::page(outline)),
        Kind::Settings => terminal::print(&settings::page()),
        Kind::Tools => terminal::print(&tools::page()),
        Kind::Errors => terminal::print(&errors::page()),
        Kind::Openapi => terminal::print(&format!("{:#}", openapi::document())),
        Kind::Man { folder } => {
            clap_mangen::generate_to(outline.program, &folder).map_err(|error| {
                Error::failed(
                    Code::Unwritable,
                    format!("Cannot write to {}: {error}", folder.display()),
                )
                .hint("Create the folder first")
            })
        }
    }
}
