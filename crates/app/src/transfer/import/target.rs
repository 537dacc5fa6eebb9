//! The project that a file's items go into, a few at a time.

use std::collections::HashMap;

use scrumline_api::transfer::{Conflicted, ImportFile, ImportedProject};
use scrumline_core::imported_item::{Baseline, Known, Merged};
use scrumline_core::{
    Actor, Change, Code, Error, Event, FullItem, ImportedItem, Key, Origin, Project, ProjectKey,
    Result, Visibility,
};
use scrumline_source::batches::BatchSize;
use scrumline_store::imports::Outline;
use scrumline_store::items::{self, Selection};
use scrumline_store::{Writer, facts, full_items, imports, projects, versions};

use super::answers::Answers;
use super::cycles::closing_edges;
use super::outcome::Outcome;
use crate::{Workspace, privacy};

pub(super) struct Target<'a> {
    pub tx: &'a Writer,
    pub workspace: &'a Workspace,
    pub project: Project,
    pub answers: Answers,
    pub outcome: Outcome,
    /// Whether the project had no items before this file.
    pub was_empty: bool,
}

impl<'a> Target<'a> {
    pub fn load(
        tx: &'a Writer,
        workspace: &'a Workspace,
        key: &ProjectKey,
        options: &ImportFile,
    ) -> Result<Self> {
        let project =
            projects::get(tx, key)?.unwrap_or_else(|| Project::new(key.clone(), Origin::Local));
        if project.origin == Origin::Mirror {
            return Err(Error::refused(
                Code::Mirrored,
                format!(
                    "{key} is a mirror of {}, which only a sync changes",
                    project.source_words()
                ),
            )
            .hint("Run `scrumline sync`, or import in another folder, named with SCRUMLINE_DIR"));
        }
        let mut answers: Answers = facts::get(tx, key)?.unwrap_or_default();
        answers.add(options);
        Ok(Self {
            tx,
            workspace,
            project,
            answers,
            outcome: Outcome::default(),
            was_empty: items::is_empty(tx, key)?,
        })
    }

    pub fn batch_size(&self) -> BatchSize {
        if self.workspace.uses_postgres() {
            BatchSize::LARGE
        } else {
            BatchSize::SMALL
        }
    }

    /// Those of these items that were stored before, each with what the last file said of it.
    pub fn known(&self, keys: &[Key]) -> Result<HashMap<Key, Known>> {
        if self.was_empty {
            return Ok(HashMap::new());
        }
        let stored = full_items::load(self.tx, Selection::Keys(keys))?;
        let mut baselines = if stored.is_empty() {
            HashMap::new()
        } else {
            imports::baselines(self.tx, keys)?
        };
        let known = |stored: FullItem| {
            let key = stored.history.item.key.clone();
            let baseline = match baselines.remove(&key) {
                Some(baseline) => baseline,
                None => Baseline::worked_out(&stored, || versions::of_item(self.tx, &key))?,
            };
            Ok((key, Known { stored, baseline }))
        };
        stored.into_iter().map(known).collect()
    }

    /// Stores what the file changed of each item.
    pub fn take_in(
        &mut self,
        imported_items: Vec<ImportedItem>,
        known: &HashMap<Key, Known>,
    ) -> Result<()> {
        let mut changed = Vec::with_capacity(imported_items.len());
        let mut without_baseline = Vec::new();
        let mut restricted_rows = Vec::new();
        for imported_item in imported_items {
            let key = imported_item.full_item.history.item.key.clone();
            let known = known.get(&key);
            if imported_item.full_item.history.item.visibility == Visibility::Restricted {
                restricted_rows.push(imported_item.full_item.clone());
            }
            let Some(merged) = self.merge(imported_item, known) else {
                self.outcome.written.unchanged += 1;
                continue;
            };
            if known.is_none_or(|known| known.stored != merged.full_item) {
                changed.push(merged.full_item);
            } else {
                self.outcome.written.unchanged += 1;
            }
            versions::keep(self.tx, &key, &merged.versions)?;
            match &merged.baseline {
                Some(baseline) => imports::put_baseline(self.tx, baseline)?,
                None => without_baseline.extend(known.map(|_| key.clone())),
            }
            if !merged.conflicts.is_empty() {
                self.outcome.conflicts.push(Conflicted {
                    key,
                    fields: merged.conflicts,
                });
            }
        }
        imports::remove_baselines(self.tx, &without_baseline)?;
        self.outcome.written += if self.was_empty {
            full_items::add(self.tx, &changed)?
        } else {
            privacy::put_imported(self.tx, &changed, &restricted_rows)?
        };
        Ok(())
    }

    /// `None` if a later file has been imported already.
    fn merge(&mut self, mut imported_item: ImportedItem, known: Option<&Known>) -> Option<Merged> {
        let rules = &self.workspace.settings.blockers;
        let now = self.workspace.environment.now();
        let item = &imported_item.full_item.history.item;
        let key = item.key.clone();
        let is_restricted = item.visibility == Visibility::Restricted;
        if let Some(known) = known.filter(|known| imported_item.is_outdated_by(known, now)) {
            self.outcome.outdated.push(key.clone());
            if !is_restricted {
                return None;
            }
            // However old the file, it shows that the text is not for everyone.
            imported_item = ImportedItem::of(known);
        }
        if is_restricted {
            self.outcome.restricted.push(key.clone());
            imported_item.creator = None;
            privacy::withhold_imported(&mut imported_item.full_item);
        }
        let was_restricted = known
            .is_some_and(|known| known.stored.history.item.visibility == Visibility::Restricted);
        let mut merged = imported_item.merge(known, rules, now);
        if merged
            .baseline
            .as_ref()
            .is_some_and(|baseline| baseline.is_misdated)
        {
            self.outcome.misdated.push(key);
        }
        if is_restricted && !was_restricted {
            // Its history still has the earlier files' words.
            privacy::withhold_imported(&mut merged.full_item);
            merged.conflicts.clear();
            merged.versions.clear();
        }
        Some(merged)
    }

    /// Shows `visit` each of the project's items as it now stands, and ends any cycle of parents.
    pub fn review(&mut self, mut visit: impl FnMut(&Outline)) -> Result<()> {
        let mut children: Vec<(Key, Key)> = Vec::new();
        imports::each_outline(self.tx, &self.project.key, |item| {
            visit(&item);
            children.extend(item.parent.map(|parent| (item.key, parent)));
        })?;
        let places: HashMap<&Key, usize> = children
            .iter()
            .enumerate()
            .map(|(place, (key, _))| (key, place))
            .collect();
        let edges = children
            .iter()
            .map(|(_, parent)| Vec::from_iter(places.get(parent).copied()));
        let cut: Vec<Key> = closing_edges(edges.collect())
            .into_iter()
            .map(|(child, _)| children[child].0.clone())
            .collect();
        for stored in full_items::load(self.tx, Selection::Keys(&cut))? {
            // As a change made here, so that the same file does not bring the parent back.
            let mut parted = stored.clone();
            let change = Change::Parent {
                from: parted.history.item.parent.take(),
                to: None,
            };
            parted.history.events.push(Event {
                at: stored.history.item.updated,
                actor: Actor::system(),
                change,
            });
            full_items::update(self.tx, &stored, &parted)?;
        }
        self.outcome
            .note("Left without a parent, to end a cycle", &cut);
        Ok(())
    }

    pub fn finish(self) -> Result<ImportedProject> {
        projects::put(self.tx, &self.project)?;
        facts::put(self.tx, &self.project.key, &self.answers)?;
        Ok(self.outcome.of_project(self.project.key))
    }
}
