//! Who an MCP process is, and how it reaches the record.

use std::sync::Arc;
use std::time::Duration;

use etcetera::BaseStrategy;
use scrumline_api::Client;
use scrumline_api::backlog::{FindWorkToPickUp, Heartbeat, ReadyWork};
use scrumline_api::patient::Patient;
use scrumline_app::{AgentName, AgentNames, Caller, LocalClient, Workspace};
use scrumline_core::{ActorKind, Result, text};
use scrumline_server::mcp::stdio::Clients;

use crate::connection::Connection;
use crate::invocation::Invocation;

/// How long a call waits for a server that is away. With the last try, it fits in the minute that Codex allows.
const PATIENCE: Duration = Duration::from_secs(40);

pub struct Agent<'a> {
    invocation: &'a Invocation,
    stem: String,
    /// Held for as long as the process runs.
    name: Option<AgentName>,
}

impl<'a> Agent<'a> {
    pub fn new(invocation: &'a Invocation, stem: String) -> Self {
        Self {
            invocation,
            stem,
            name: None,
        }
    }

    /// Nobody may review their own work. So where all that the folder's last agent left is in review, this process
    /// is a new agent, who can review it.
    pub fn connect(&mut self) -> Result<Clients> {
        let clients = self.connect_under_a_free_name()?;
        let own_work = clients.heartbeats.call(FindWorkToPickUp {
            limit: Some(1),
            full: true,
            ..Default::default()
        });
        match self
            .name
            .take_if(|_| own_work.is_ok_and(|work| is_all_in_review(&work)))
        {
            Some(name) => {
                // The question above made the old name look alive.
                clients.heartbeats.call(Heartbeat { last: true })?;
                name.retire();
                self.connect_under_a_free_name()
            }
            None => Ok(clients),
        }
    }

    fn connect_under_a_free_name(&mut self) -> Result<Clients> {
        match self.invocation.connection()? {
            Some(connection) => self.through(connection),
            None => self.beside_the_store(),
        }
    }

    /// The server takes an agent's token for that agent, and a person's for an agent of this name that works for them.
    fn through(&mut self, connection: &Connection) -> Result<Clients> {
        let client = connection
            .client(self.invocation.global.project.as_ref())?
            .for_team(self.invocation.global.team.clone());
        let kept = etcetera::choose_base_strategy()
            .ok()
            .filter(|_| self.has_home())
            .and_then(|folders| {
                let state = folders.state_dir().unwrap_or_else(|| folders.data_dir());
                self.reserve(&AgentNames::in_folder(&state.join("scrumline")))
                    .ok()
            });
        // A sandbox may have no home to write in, and its agent can still work.
        let name = kept.unwrap_or_else(|| {
            AgentName::unkept(self.invocation.actor_name().unwrap_or(&self.stem))
        });
        let client: Arc<dyn Client> = Arc::new(client.for_agent(name.name.clone()));
        self.name = Some(name);
        Ok(Clients {
            calls: Arc::new(Patient {
                client: client.clone(),
                patience: PATIENCE,
            }),
            heartbeats: client,
        })
    }

    fn beside_the_store(&mut self) -> Result<Clients> {
        let workspace = self.invocation.workspace(Workspace::find)?;
        // No name is kept beside a store that is not there.
        workspace.open_store()?;
        let wanted = self.invocation.actor_name();
        let named = Caller::named(&workspace, wanted.unwrap_or(&self.stem))?;
        let caller = if wanted.is_some() && named.actor().kind == ActorKind::Person {
            named
        } else {
            let name = self.reserve(&AgentNames::of(&workspace)?)?;
            Caller::agent(&self.name.insert(name).name)
        };
        let project = self.invocation.global.project.clone();
        let client: Arc<dyn Client> = Arc::new(
            LocalClient::new(workspace, Workspace::open_store, caller, project)
                .for_team(self.invocation.global.team.clone()),
        );
        Ok(Clients {
            calls: client.clone(),
            heartbeats: client,
        })
    }

    fn reserve(&self, names: &AgentNames) -> Result<AgentName> {
        let folder = &self.invocation.environment.current_folder;
        match self.invocation.actor_name() {
            Some(name) => names.exact(&text::one_line(name), folder),
            None => names.with_stem(&text::one_line(&self.stem), folder),
        }
    }

    fn has_home(&self) -> bool {
        ["XDG_STATE_HOME", "HOME", "APPDATA"]
            .iter()
            .any(|name| self.invocation.environment.get(name).is_some())
    }
}

fn is_all_in_review(work: &ReadyWork) -> bool {
    work.yours.is_empty() && !work.in_review.is_empty() && work.in_review == work.waiting
}
