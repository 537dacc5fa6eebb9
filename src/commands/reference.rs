use std::path::PathBuf;

use clap::{Arg, Command, CommandFactory};
use scrumline_app::tools::{self, Effect, Entry};
use scrumline_core::{Error, Result, text};
use serde_json::Value;

use crate::invocation::Invocation;
use crate::{Cli, terminal};

/// Give a reference to every command or every tool
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    kind: Kind,
}

#[derive(clap::Subcommand)]
enum Kind {
    /// Print the commands as Markdown
    Commands,
    /// Print the tools of MCP and the HTTP API as Markdown
    Tools,
    /// Write a manual page for each command
    Man {
        /// An existing folder, such as ~/.local/share/man/man1
        folder: PathBuf,
    },
}

pub fn run(args: Args, _: &Invocation) -> Result<()> {
    match args.kind {
        Kind::Commands => terminal::print(&commands()),
        Kind::Tools => terminal::print(&tools()),
        Kind::Man { folder } => clap_mangen::generate_to(Cli::command(), &folder).map_err(|error| {
            Error::failed("unwritable", format!("Cannot write to {}: {error}", folder.display()))
                .hint("Create the folder first")
        }),
    }
}

fn commands() -> String {
    let cli = Cli::whole();
    let pages: String = subcommands(&cli).map(|command| command_pages("", &cli, command)).collect();
    format!(
        "# Commands\n\nWritten by `scrumline reference commands`. Every command takes these:\n{}{pages}",
        options(cli.get_arguments().filter(|argument| argument.is_global_set()))
    )
}

fn command_pages(lead: &str, above: &Command, command: &Command) -> String {
    let name = format!("{lead}{}", command.get_name());
    let about = command.get_long_about().or(command.get_about()).map(ToString::to_string).unwrap_or_default();
    let below: String = subcommands(command).map(|below| command_pages(&format!("{name} "), command, below)).collect();
    let is_inherited =
        |it: &Arg| it.is_global_set() && above.get_arguments().any(|other| other.get_id() == it.get_id());
    let own = command.get_arguments().filter(|argument| !is_inherited(argument) && argument.get_id() != "help");
    format!("\n## {name}\n\n{}\n{}{below}", escaped(&about), options(own))
}

fn subcommands(command: &Command) -> impl Iterator<Item = &Command> {
    command.get_subcommands().filter(|below| below.get_name() != "help")
}

fn options<'a>(arguments: impl Iterator<Item = &'a Arg>) -> String {
    let shown = arguments.filter(|argument| !argument.is_hide_set());
    let rows: String = shown
        .map(|argument| format!("| `{}` | {} |\n", escaped(&form(argument)), escaped(&meaning(argument))))
        .collect();
    if rows.is_empty() { rows } else { format!("\n| | |\n|---|---|\n{rows}") }
}

fn form(argument: &Arg) -> String {
    let value =
        argument.get_value_names().and_then(|names| names.first()).filter(|_| argument.get_action().takes_values());
    match (argument.get_long(), value) {
        (Some(long), Some(value)) => format!("--{long} {value}"),
        (Some(long), None) => format!("--{long}"),
        (None, value) if argument.is_required_set() => text::list(value),
        (None, value) => format!("[{}]", text::list(value)),
    }
}

fn meaning(argument: &Arg) -> String {
    let choices = argument.get_possible_values().into_iter().filter(|_| argument.get_action().takes_values());
    let choices = text::list(choices.map(|choice| choice.get_name().to_owned()));
    let defaults = argument.get_default_values().iter().filter(|_| argument.get_action().takes_values());
    let default = text::list(defaults.map(|value| value.to_string_lossy()));
    let notes = [("one of", choices), ("default", default)].into_iter().filter(|(_, note)| !note.is_empty());
    let notes = notes.map(|(what, note)| format!(" [{what}: {note}]"));
    text::one_line(&argument.get_help().map(ToString::to_string).into_iter().chain(notes).collect::<String>())
}

fn tools() -> String {
    let pages: String = tools::all().iter().map(tool_page).collect();
    format!(
        "# Tools\n\nWritten by `scrumline reference tools`. Each is at `POST /api/v1/NAME`, and those in a set are also offered over MCP.\n\
         Required arguments are in bold.\n{pages}"
    )
}

fn tool_page(tool: &Entry) -> String {
    let (description, schema) = tool.definition();
    let sets = text::list(tool.sets.iter().map(|set| set.as_str()));
    let sets = if sets.is_empty() { String::new() } else { format!(" Sets: {sets}.") };
    let effect = if tool.effect == Effect::Reads { "Reads" } else { "Writes" };
    format!("\n## {}\n\n{description}\n\n{effect}.{sets}\n{}", tool.name, arguments(&schema.into(), "", "\n"))
}

fn arguments(schema: &Value, indent: &str, lead: &str) -> String {
    let line = |(name, argument): (&String, &Value)| {
        let is_required =
            schema["required"].as_array().is_some_and(|required| required.contains(&name.as_str().into()));
        let name = if is_required { format!("**`{name}`**") } else { format!("`{name}`") };
        let (list, inner) = argument.get("items").map_or(("", argument), |inner| ("list of ", inner));
        let kind = inner["enum"].as_array().map_or_else(|| text::list(inner["type"].as_str()), text::list);
        let about = argument["description"].as_str().map(|about| format!(": {about}")).unwrap_or_default();
        format!("{indent}- {name} ({list}{kind}){about}\n{}", arguments(inner, &format!("{indent}  "), ""))
    };
    let lines: String = schema["properties"].as_object().into_iter().flatten().map(line).collect();
    if lines.is_empty() { lines } else { format!("{lead}{lines}") }
}

fn escaped(text: &str) -> String {
    text.replace('|', "\\|").replace('<', "\\<")
}
