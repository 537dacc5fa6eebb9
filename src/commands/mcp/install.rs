use clap::ValueEnum;
use scrumline_api::Set;
use scrumline_app::setup::mcp_install::{self, CodingAgent, Installed, Route};
use scrumline_client::Address;
use scrumline_core::Result;

use crate::connection::{TOKEN_VARIABLE, URL_VARIABLE};
use crate::invocation::Invocation;
use crate::terminal;

/// Connect a coding agent to this project, keeping what is already in its settings
///
/// The agent starts `scrumline mcp`, which works through a server if this folder is connected to one.
/// No token is written.
#[derive(clap::Args)]
pub struct Args {
    client: ClientName,
    /// Have the agent call this server itself, with the token that it finds in SCRUMLINE_TOKEN
    #[arg(long, value_name = "URL", conflicts_with = "demo")]
    url: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum ClientName {
    Claude,
    Codex,
    Cursor,
    Gemini,
}

pub fn run(args: Args, sets: &[Set], invocation: &Invocation) -> Result<()> {
    let (agent, name) = match args.client {
        ClientName::Claude => (CodingAgent::Claude, "claude"),
        ClientName::Codex => (CodingAgent::Codex, "codex"),
        ClientName::Cursor => (CodingAgent::Cursor, "cursor"),
        ClientName::Gemini => (CodingAgent::Gemini, "gemini"),
    };
    let options = options(sets, invocation);
    let route = match &args.url {
        Some(url) => over_http(&Address::parse("--url", url)?, name, &options),
        None => by_program(name, &options, invocation),
    };
    let installed = mcp_install::run(agent, &route, &invocation.environment)?;
    invocation.print(&installed, |installed| {
        describe(installed, name, &route, sets)
    })
}

/// Each is a flag of `scrumline mcp` and a parameter of `/mcp` alike.
fn options(sets: &[Set], invocation: &Invocation) -> Vec<(&'static str, String)> {
    let mut options = Vec::new();
    if sets != [Set::Work] {
        let names: Vec<_> = sets.iter().map(|set| set.as_str()).collect();
        options.push(("tools", names.join(",")));
    }
    if let Some(project) = &invocation.global.project {
        options.push(("project", project.to_string()));
    }
    if let Some(team) = &invocation.global.team {
        options.push(("team", team.clone()));
    }
    options
}

/// With `agent`, a person's token stands for an agent of theirs, and never for the person.
fn over_http(server: &Address, agent: &str, options: &[(&str, String)]) -> Route {
    let mut url = format!("{server}/mcp?agent={agent}");
    url.extend(
        options
            .iter()
            .map(|(name, value)| format!("&{name}={value}")),
    );
    Route::Http {
        url,
        token_variable: TOKEN_VARIABLE,
    }
}

fn by_program(agent: &str, options: &[(&str, String)], invocation: &Invocation) -> Route {
    let environment = &invocation.environment;
    let mut arguments = vec!["mcp".to_owned(), "--name".to_owned(), agent.to_owned()];
    for (name, value) in options {
        arguments.extend([format!("--{name}"), value.clone()]);
    }
    arguments.extend(invocation.global.demo.then(|| "--demo".to_owned()));
    // A token that is only for deciding proposals here is not for the agent.
    let variables = match environment.get(URL_VARIABLE) {
        Some(_) => [URL_VARIABLE, TOKEN_VARIABLE]
            .into_iter()
            .filter(|name| environment.get(name).is_some())
            .map(str::to_owned)
            .collect(),
        None => mcp_install::database_variables(environment),
    };
    Route::Program {
        program: program(invocation),
        arguments,
        variables,
    }
}

fn describe(installed: &Installed, agent: &str, route: &Route, sets: &[Set]) -> String {
    let file = installed.file.display();
    if !installed.added {
        let hint = terminal::hint("To replace it, delete it and run this again");
        return format!("{file} has an entry for scrumline, which was kept\n{hint}");
    }
    let mut hints = Vec::new();
    if matches!(route, Route::Http { .. }) {
        hints.push(format!("Put its token in {TOKEN_VARIABLE}: `scrumline token create {agent} --scope write --agent` makes one"));
    }
    hints.push(format!(
        "Next: start {agent} here, trust the project if it asks, and tell it to pick up work"
    ));
    if !sets.contains(&Set::Plan) {
        let option = match route {
            Route::Program { .. } => "`--tools work,plan` to the entry's arguments",
            Route::Http { .. } => "`&tools=work,plan` to the entry's address",
        };
        hints.push(format!(
            "It can plan with `scrumline plan guide`. To give it the planning tools, add {option}"
        ));
    }
    let hints: Vec<_> = hints.into_iter().map(terminal::hint).collect();
    format!("Added scrumline to {file}\n{}", hints.join("\n"))
}

/// The bare name suits a file that the team shares, but works only from the `PATH`.
fn program(invocation: &Invocation) -> String {
    let file = format!("scrumline{}", std::env::consts::EXE_SUFFIX);
    let is_on_path = std::env::split_paths(invocation.environment.get("PATH").unwrap_or_default())
        .any(|folder| folder.join(&file).is_file());
    let own = std::env::current_exe().ok().filter(|_| !is_on_path);
    own.map_or_else(|| "scrumline".to_owned(), |path| path.display().to_string())
}
