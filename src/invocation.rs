//! What every command starts from: the global flags and the environment.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use etcetera::BaseStrategy;
use scrumline_api::access::WhoAmI;
use scrumline_api::backlog::FindKey;
use scrumline_api::{Client, Tool};
use scrumline_app::{Caller, Environment, LocalClient, Workspace, demo, sync};
use scrumline_core::{Code, Error, Key, ProjectKey, Result, text};
use scrumline_runner::Channel;
use serde::Serialize;

use crate::connection::{Connection, URL_VARIABLE};
use crate::terminal;

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Global options")]
pub struct GlobalArgs {
    /// Print one JSON object
    #[arg(long, global = true)]
    pub json: bool,
    /// The project to work on, where there are several
    #[arg(long, global = true, value_name = "KEY")]
    pub project: Option<ProjectKey>,
    /// The team to work on, where there are several: a name from the settings, or its board's
    #[arg(long, global = true, value_name = "NAME")]
    pub team: Option<String>,
    /// Act under this name: an agent's, unless [people] lists it [env: SCRUMLINE_ACTOR]
    #[arg(long = "as", global = true, value_name = "NAME")]
    pub actor: Option<String>,
    /// Work on the made-up company of `scrumline demo`
    #[arg(long, global = true)]
    pub demo: bool,
}

/// What a command needs to find on this machine, where it does not work through a server.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Needs {
    Store,
    /// It sets a server up, which may come before a mirror's first sync.
    Settings,
    /// It syncs first if the settings name a source, and so may start a mirror.
    Answers,
    /// It starts a mirror, for which Jira's variables alone will do.
    Source,
    /// It fills a store, and so creates one if need be.
    Nothing,
}

pub struct Invocation {
    pub global: GlobalArgs,
    pub environment: Environment,
    connection: OnceLock<Result<Option<Connection>>>,
    /// Kept, so that a command's calls share one connection.
    remote: OnceLock<Arc<dyn Client>>,
    /// Likewise for a store that is there already, so that it is opened once.
    local: OnceLock<Arc<dyn Client>>,
    /// Once the command has begun a mirror here, the user's latest server is no longer its fallback.
    starts_mirror: AtomicBool,
}

impl Invocation {
    pub fn new(global: GlobalArgs) -> Result<Self> {
        let folder = std::env::current_dir().map_err(|error| {
            Error::failed(
                Code::NoFolder,
                format!("Cannot read the current folder: {error}"),
            )
            .hint("Change to a folder that exists")
        })?;
        let variables = std::env::vars_os()
            .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        Ok(Self {
            global,
            environment: Environment::new(folder, variables)?,
            connection: OnceLock::new(),
            remote: OnceLock::new(),
            local: OnceLock::new(),
            starts_mirror: AtomicBool::new(false),
        })
    }

    /// The demo's workspace under `--demo`, and otherwise the one that `find` finds.
    pub fn workspace(&self, find: fn(Environment) -> Result<Workspace>) -> Result<Workspace> {
        if self.is_in_a_run() {
            Err(Error::refused(Code::InARun, "An agent of the sprint runner has no access to the board")
                .hint("Use the commands that your prompt lists, such as `scrumline report` or `scrumline review`"))
        } else if self.global.demo {
            demo::open(&demo_folder()?, self.environment.clone())
        } else {
            find(self.environment.clone())
        }
    }

    pub fn caller(&self, workspace: &Workspace) -> Result<Caller> {
        match self.actor_name() {
            Some(name) => Caller::named(workspace, name),
            None => Ok(Caller::logged_in(workspace)),
        }
    }

    pub fn actor_name(&self) -> Option<&str> {
        self.global
            .actor
            .as_deref()
            .or(self.environment.get("SCRUMLINE_ACTOR"))
    }

    /// The item that an argument names, by its key or by its id from before an import.
    pub fn key(&self, name: &str) -> Result<Key> {
        let needs_no_store = Key::exactly(name).is_some() || self.is_in_a_run();
        if needs_no_store {
            name.parse()
        } else {
            Ok(self
                .client()?
                .call(FindKey {
                    name: name.to_owned(),
                })?
                .key)
        }
    }

    pub fn optional_key(&self, name: Option<String>) -> Result<Option<Key>> {
        name.map(|name| self.key(&name)).transpose()
    }

    /// The way to the record, which must be there already.
    pub fn client(&self) -> Result<Arc<dyn Client>> {
        self.client_for(Needs::Store)
    }

    /// Whether this is an agent of the sprint runner, whose calls go to that runner.
    pub fn is_in_a_run(&self) -> bool {
        self.channel().is_some()
    }

    pub fn channel(&self) -> Option<Channel> {
        Channel::of(|name| self.environment.get(name))
    }

    pub fn client_for(&self, needs: Needs) -> Result<Arc<dyn Client>> {
        if let Some(channel) = self.channel() {
            return Ok(Arc::new(channel));
        }
        // With Jira's variables, a folder that belongs to no workspace starts a mirror of its own.
        if needs == Needs::Source && sync::is_jira_set_up(&self.environment) {
            self.starts_mirror.store(true, Ordering::Relaxed);
        }
        let Some(connection) = self.connection()? else {
            let open = || self.local_client(needs, |workspace| self.caller(workspace));
            return if matches!(needs, Needs::Store | Needs::Answers) {
                kept(&self.local, open)
            } else {
                open()
            };
        };
        kept(&self.remote, || {
            let client = connection
                .client(self.global.project.as_ref())?
                .for_team(self.global.team.clone());
            self.mention_ignored_name(&client)?;
            Ok(Arc::new(client))
        })
    }

    pub fn local_client(
        &self,
        needs: Needs,
        caller: impl FnOnce(&Workspace) -> Result<Caller>,
    ) -> Result<Arc<dyn Client>> {
        let (find, open): (fn(_) -> _, fn(&Workspace) -> _) = match needs {
            Needs::Store => (Workspace::find, Workspace::open_store),
            Needs::Answers => (Workspace::find, Workspace::open_store_for_answers),
            Needs::Settings => (Workspace::find, Workspace::open_or_prepare_store),
            Needs::Source => (Workspace::find_or_new, Workspace::open_or_prepare_store),
            Needs::Nothing => (Workspace::find_or_new, Workspace::open_or_create_store),
        };
        let workspace = self.workspace(find)?;
        let caller = caller(&workspace)?;
        Ok(Arc::new(
            LocalClient::new(workspace, open, caller, self.global.project.clone())
                .for_team(self.global.team.clone()),
        ))
    }

    /// The server that commands work through here, if there is one.
    pub fn connection(&self) -> Result<Option<&Connection>> {
        if self.global.demo || self.is_in_a_run() {
            return Ok(None);
        }
        let found = self
            .connection
            .get_or_init(|| Connection::find(&self.environment));
        let found = found.as_ref().map_err(Error::clone)?.as_ref();
        let starts_mirror = self.starts_mirror.load(Ordering::Relaxed);
        Ok(found.filter(|connection| !(connection.is_fallback && starts_mirror)))
    }

    /// For what opens the store itself. It is refused where the store is a server's.
    pub fn beside_the_store(
        &self,
        what: &str,
        find: fn(Environment) -> Result<Workspace>,
    ) -> Result<Workspace> {
        let workspace = self.workspace(find);
        if workspace.as_ref().is_ok_and(Workspace::has_store) {
            return workspace;
        }
        match self.connection()?.filter(|connection| !connection.is_fallback) {
            Some(Connection { server, .. }) => {
                Err(Error::refused(Code::NeedsStore, format!("{what} works only beside the store, which is at {server}"))
                    .hint(format!("Run it on that machine. To work without that server here, unset {URL_VARIABLE} or run `scrumline disconnect`")))
            }
            _ => workspace,
        }
    }

    fn mention_ignored_name(&self, client: &dyn Client) -> Result<()> {
        let Some(wanted) = self.actor_name().filter(|_| !self.global.json) else {
            return Ok(());
        };
        let you = client.call(WhoAmI {})?;
        if !text::same_name(&you.name, wanted) {
            let name = text::quoted(&you.name);
            let wanted = text::quoted(wanted);
            terminal::note(&terminal::hint(format!(
                "Acting as {name}, whose token this is. {wanted} needs a token of its own."
            )));
        }
        Ok(())
    }

    /// Calls a tool and prints what it gives.
    pub fn call<T: Tool>(
        &self,
        input: T,
        for_people: impl FnOnce(&T::Output) -> String,
    ) -> Result<()> {
        self.print(&self.client()?.call(input)?, for_people)
    }

    /// Prints `output` as JSON if that was asked for, and otherwise as `for_people` words it.
    pub fn print<T: Serialize>(
        &self,
        output: &T,
        for_people: impl FnOnce(&T) -> String,
    ) -> Result<()> {
        if self.global.json {
            terminal::stream(|out| terminal::json::write(out, output))
        } else {
            terminal::print(&for_people(output))
        }
    }
}

fn kept(
    place: &OnceLock<Arc<dyn Client>>,
    make: impl FnOnce() -> Result<Arc<dyn Client>>,
) -> Result<Arc<dyn Client>> {
    if let Some(client) = place.get() {
        return Ok(client.clone());
    }
    let client = make()?;
    Ok(place.get_or_init(|| client).clone())
}

/// In the user's cache, away from any project of theirs.
pub fn demo_folder() -> Result<PathBuf> {
    let folders = etcetera::choose_base_strategy().map_err(|error| {
        Error::failed(
            Code::NoHome,
            format!("There is nowhere to put the demo: {error}"),
        )
        .hint("Set HOME")
    })?;
    Ok(folders.cache_dir().join("scrumline").join("demo"))
}
