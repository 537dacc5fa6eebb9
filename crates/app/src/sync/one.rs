//! Reading a single issue afresh, around a write to it.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use scrumline_core::{FullItem, Key, Result, Visibility};
use scrumline_jira::{BoardList, Client};
use scrumline_store::{Store, full_items};

use super::contact::{Contact, admit};
use super::run::SyncRun;
use super::survey::Due;
use crate::{Session, Workspace, privacy};

/// A visit to Jira about one issue. It does not move the mirror's cursor.
pub(crate) struct Visit<'a> {
    run: SyncRun<'a>,
    key: Key,
    workspace: Arc<Workspace>,
}

impl<'a> Visit<'a> {
    pub fn begin(session: &'a mut Session, key: &Key) -> Result<Self> {
        let project = key.project();
        admit(session, &project)?;
        let no_boards = Due::Only(BTreeSet::new(), BoardList::Remembered);
        let surveyed = session.seeing_all(|session| {
            Contact::as_for(session, &project)?.survey(session, &project, no_boards)
        })?;
        Ok(Self {
            workspace: session.workspace.clone(),
            run: SyncRun::begin(&mut session.store, Rc::new(surveyed))?,
            key: key.clone(),
        })
    }

    /// Brings the mirror's copy up to date and returns it. `None` if Jira no longer shows the issue.
    pub fn reread(&mut self) -> Result<Option<FullItem>> {
        self.run.fetch_whole(&self.key)?;
        privacy::finish_erasures(&self.workspace, self.run.store)?;
        let full_item = self.run.store.read(|tx| full_items::get(tx, &self.key))?;
        Ok(full_item.filter(|full_item| full_item.history.item.visibility != Visibility::Gone))
    }

    pub fn client(&self) -> &Client {
        &self.run.surveyed.client
    }

    pub fn store(&mut self) -> &mut Store {
        self.run.store
    }
}
