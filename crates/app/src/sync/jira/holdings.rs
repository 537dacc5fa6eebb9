//! Which version of each issue we hold. A standup needs few of a large project's, so they are looked up as needed.

use std::collections::HashMap;

use scrumline_core::{Held, Key, ProjectKey, Result};
use scrumline_jira::wire::Id;
use scrumline_store::Reader;
use scrumline_store::mirror;

pub(super) struct Holdings {
    project: ProjectKey,
    /// Those that have been looked up, as they were then or as this run has since stored them.
    pub known: HashMap<Id, Held>,
    knows_all: bool,
}

impl Holdings {
    pub fn of(project: &ProjectKey) -> Self {
        Self {
            project: project.clone(),
            known: HashMap::new(),
            knows_all: false,
        }
    }

    pub fn look_up_all(&mut self, tx: &Reader) -> Result<()> {
        if !self.knows_all {
            self.add(mirror::held(tx, &self.project)?);
            self.knows_all = true;
        }
        Ok(())
    }

    pub fn look_up_ids(&mut self, tx: &Reader, ids: impl IntoIterator<Item = Id>) -> Result<()> {
        if !self.knows_all {
            let unknown = ids.into_iter().filter(|id| !self.known.contains_key(id));
            let unknown = Vec::from_iter(unknown.map(|id| id.to_string()));
            self.add(mirror::held_with_ids(tx, &unknown)?);
        }
        Ok(())
    }

    pub fn look_up_keys<'a>(
        &mut self,
        tx: &Reader,
        keys: impl IntoIterator<Item = &'a Key>,
    ) -> Result<()> {
        if !self.knows_all {
            self.add(mirror::held_with_keys(
                tx,
                &Vec::from_iter(keys.into_iter().cloned()),
            )?);
        }
        Ok(())
    }

    fn add(&mut self, found: Vec<Held>) {
        for held in found
            .into_iter()
            .filter(|held| held.key.is_in(&self.project))
        {
            if let Ok(id) = held.source_id.parse() {
                self.known.entry(Id(id)).or_insert(held);
            }
        }
    }
}
