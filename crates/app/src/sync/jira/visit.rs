//! Reading a single issue afresh, around a write to it.

use std::collections::BTreeSet;
use std::rc::Rc;

use scrumline_core::{Key, Result};
use scrumline_jira::BoardList;
use scrumline_source::Writer;
use scrumline_store::Store;

use super::contact::Contact;
use super::run::SyncRun;
use super::survey::Due;
use crate::Session;
use crate::sync::source::Visit;

pub(super) struct IssueVisit<'a> {
    run: SyncRun<'a>,
    key: Key,
}

impl<'a> IssueVisit<'a> {
    pub fn begin(session: &'a mut Session, key: &Key) -> Result<Self> {
        let project = key.project();
        let no_boards = Due::Only(BTreeSet::new(), BoardList::Remembered);
        let surveyed = session.seeing_all(|session| {
            Contact::as_for(session, &project)?.survey(session, &project, no_boards)
        })?;
        Ok(Self {
            run: SyncRun::begin(&mut session.store, Rc::new(surveyed))?,
            key: key.clone(),
        })
    }
}

impl Visit for IssueVisit<'_> {
    fn reread(&mut self) -> Result<()> {
        self.run.fetch_whole(&self.key)
    }

    fn writer(&self) -> Result<Box<dyn Writer>> {
        let client = self.run.surveyed.client.clone();
        Ok(Box::new(scrumline_jira::Writer::new(client)))
    }

    fn store(&mut self) -> &mut Store {
        self.run.store
    }
}
