//! The client for a store that this process can open itself.

use std::sync::{Arc, Mutex, PoisonError};

use scrumline_api::{Call, Client};
use scrumline_core::{ProjectKey, Result};
use scrumline_store::Store;
use serde_json::value::RawValue;

use crate::access::caller::Caller;
use crate::registry;
use crate::session::Session;
use crate::workspace::Workspace;

type OpenStore = dyn Fn(&Workspace) -> Result<Store> + Send + Sync;

pub struct LocalClient {
    workspace: Arc<Workspace>,
    open_store: Box<OpenStore>,
    caller: Caller,
    project: Option<ProjectKey>,
    team: Option<String>,
    /// One for each thread that has called at once.
    idle: Mutex<Vec<Session>>,
}

impl LocalClient {
    /// The store is opened by the first call, and again if its connection is lost.
    pub fn new(
        workspace: impl Into<Arc<Workspace>>,
        open_store: impl Fn(&Workspace) -> Result<Store> + Send + Sync + 'static,
        caller: Caller,
        project: Option<ProjectKey>,
    ) -> Self {
        Self {
            workspace: workspace.into(),
            open_store: Box::new(open_store),
            caller,
            project,
            team: None,
            idle: Mutex::default(),
        }
    }

    #[must_use]
    pub fn for_team(self, team: Option<String>) -> Self {
        Self { team, ..self }
    }

    fn session(&self) -> Result<Session> {
        let idle = self
            .idle
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .pop();
        if let Some(session) = idle.filter(Session::is_connected) {
            return Ok(session);
        }
        let store = (self.open_store)(&self.workspace)?;
        Ok(Session::on(
            store,
            self.workspace.clone(),
            self.caller.clone(),
            self.project.clone(),
        ))
    }
}

impl Client for LocalClient {
    fn send(&self, call: &Call) -> Result<Box<RawValue>> {
        let entry = registry::named(call.tool.name).expect("every tool has a handler");
        let mut session = self.session()?;
        session.project.clone_from(&self.project);
        session.team.clone_from(&self.team);
        let answer = entry.answer(&mut session, call);
        self.idle
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push(session);
        answer
    }
}
