//! The command line: a thin front for `scrumline_app`.

mod authority;
mod commands;
mod connection;
mod help;
mod input;
mod invocation;
mod item_fields;
mod model_args;
mod screening;
mod sight_args;
mod statuses;
mod terminal;

use std::process::ExitCode;

use scrumline_core::{Code, Error, ErrorKind, text};

use crate::commands::Cli;
use crate::invocation::Invocation;

/// The system's allocator keeps what each of the server's threads once used, and is slower on a large project.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    // Any command may hold secrets while agents run beside it.
    scrumline_runner::conceal_process();
    let Cli { command, global } = match Cli::read() {
        Ok(cli) => cli,
        Err(error)
            if error.use_stderr() && std::env::args_os().any(|argument| argument == "--json") =>
        {
            return fail(&usage_error(&error), terminal::error_as_json);
        }
        // The message repeats the argument, which may hold control characters.
        Err(error) if error.use_stderr() => {
            terminal::note(&text::printable(error.to_string().trim_end()));
            return ExitCode::from(2);
        }
        Err(error) => error.exit(),
    };
    let render = if global.json {
        terminal::error_as_json
    } else {
        terminal::error_as_text
    };
    match Invocation::new(global).and_then(|invocation| command.run(&invocation)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => fail(&error, render),
    }
}

fn fail(error: &Error, render: fn(&Error) -> String) -> ExitCode {
    terminal::note(&render(error));
    ExitCode::from(match error.kind {
        ErrorKind::Failed => 1,
        ErrorKind::Invalid => 2,
        ErrorKind::Refused => 3,
    })
}

fn usage_error(error: &clap::Error) -> Error {
    let report = error.to_string();
    let message = report
        .split("\n\n")
        .next()
        .unwrap_or_default()
        .trim_start_matches("error: ");
    Error::invalid(Code::Usage, text::one_line(message))
        .hint("Add --help to see how the command is used")
}
