//! Beads' issues join a backlog under keys of ours. Each keeps its old id as its source id.

mod file;
mod item;
mod relations;
mod wire;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use scrumline_api::transfer::{Attempt, ImportFile, Imported, Question};
use scrumline_core::imported_item::Known;
use scrumline_core::{Code, Error, ImportedItem, Item, Key, Origin, ProjectKey, Rank, Result};
use scrumline_jira::csv::fold;
use scrumline_source::batches::read_ahead;
use scrumline_store::{Reader, Writer, backlog, imports, projects};

use self::relations::Relations;
use self::wire::Bead;
use super::target::Target;
use crate::Workspace;
use crate::session::project_list;

pub(super) use self::file::File;

/// Where each of a file's beads goes, in the file's order.
struct Placing {
    keys: Vec<Key>,
    /// For those that are new.
    ranks: HashMap<usize, Rank>,
}

/// As far as a bead can be read without the store.
enum Read {
    New(ImportedItem),
    Known(Bead),
}

pub(super) fn import(
    tx: &Writer,
    workspace: &Workspace,
    named: Option<&ProjectKey>,
    file: &File,
    options: &ImportFile,
) -> Result<Attempt> {
    let key = named
        .or(workspace.settings.project.as_ref())
        .cloned()
        .map_or_else(|| project_for(tx, file), Ok)?;
    // Beads get keys of ours, which the missing backlog has given to other items.
    if workspace.settings.project.as_ref() == Some(&key) && projects::get(tx, &key)?.is_none() {
        return Err(workspace.missing_project(&key, &project_list(tx)?));
    }
    let mut target = Target::load(tx, workspace, &key, options)?;
    if target.project.origin == Origin::Export {
        return Err(Error::refused(
            Code::NotABacklog,
            format!("{key} came from Jira, which numbers its items"),
        )
        .hint("Name a project for the beads with --project KEY"));
    }
    let custom = file
        .entries
        .iter()
        .filter_map(|entry| entry.custom_status.as_ref());
    let unknown: BTreeSet<_> = custom
        .filter(|name| !target.answers.statuses.contains_key(&fold(name)))
        .collect();
    if !unknown.is_empty() {
        let question = |name: &String| Question::Status {
            name: name.clone(),
            is_resolved: false,
        };
        return Ok(Attempt::Unclear(
            unknown.into_iter().map(question).collect(),
        ));
    }

    take_in(file, &mut target)?;
    let skipped = Vec::from_iter(file.skipped.iter().map(|number| format!("line {number}")));
    target.outcome.note("Not issues, so left out", &skipped);
    Ok(Attempt::Imported(Imported::Beads {
        projects: vec![target.finish()?],
    }))
}

fn take_in(file: &File, target: &mut Target) -> Result<()> {
    let Placing { keys, ranks } = place(file, target)?;
    let relations = Relations::of(&file.entries, &keys, &mut target.outcome);
    let (workspace, answers) = (target.workspace, target.answers.clone());
    let imported_item = |place: usize, bead: &Bead, known: Option<&Known>| {
        let state = bead
            .state(&answers)
            .expect("every custom status has been explained");
        let base = match known {
            Some(known) => Item {
                state,
                ..known.baseline.item.clone()
            },
            None => Item::new(keys[place].clone(), "", state, bead.created_at.0),
        };
        let rank = ranks.get(&place).unwrap_or(&base.rank).clone();
        let mut imported_item = bead.imported_item(Item { rank, ..base }, workspace);
        relations.apply(place, &mut imported_item.full_item.history.item);
        imported_item
    };
    let entry = |place: usize| {
        let bead = file.bead(&file.entries[place])?;
        Ok(if ranks.contains_key(&place) {
            Read::New(imported_item(place, &bead, None))
        } else {
            Read::Known(bead)
        })
    };
    let read = |batch: Range<usize>| Result::<Vec<_>>::from_iter(batch.map(entry));
    let sizes = file.entries.iter().map(|entry| entry.length);
    read_ahead(target.batch_size(), sizes, read, |batch, entries| {
        let known = target.known(&keys[batch.clone()])?;
        let finish = |(place, entry): (usize, Read)| match entry {
            Read::New(imported_item) => imported_item,
            Read::Known(bead) => imported_item(place, &bead, known.get(&keys[place])),
        };
        target.take_in(batch.zip(entries).map(finish).collect(), &known)
    })?;
    // In a project that was empty, only the file's own parents can form a cycle.
    if !target.was_empty || relations.has_cycle_of_parents() {
        target.review(|_| {})?;
    }
    Ok(())
}

/// The store's only backlog, or else a new one named after the commonest prefix of the ids.
fn project_for(tx: &Reader, file: &File) -> Result<ProjectKey> {
    let mut backlogs = projects::all(tx)?
        .into_iter()
        .filter(|project| project.origin == Origin::Local);
    let mut counts: BTreeMap<ProjectKey, usize> = BTreeMap::new();
    for prefix in file
        .entries
        .iter()
        .filter_map(|entry| entry.id.rsplit_once('-')?.0.replace('-', "_").parse().ok())
    {
        *counts.entry(prefix).or_default() += 1;
    }
    let key = match (backlogs.next(), backlogs.next()) {
        (Some(only), None) => Some(only.key),
        (None, _) => counts
            .into_iter()
            .max_by_key(|(_, count)| *count)
            .map(|(key, _)| key),
        _ => None,
    };
    key.ok_or_else(|| {
        Error::invalid(
            Code::WhichProject,
            "It is not clear which project the beads belong in",
        )
        .hint("Add --project KEY")
    })
}

/// New beads are numbered by age, and ranked below the backlog by priority.
fn place(file: &File, target: &Target) -> Result<Placing> {
    let mut known = HashMap::new();
    let mut last_rank = None;
    imports::each_item(target.tx, &target.project.key, |item, source_id| {
        known.extend(source_id.map(|id| (id.to_owned(), item.key.clone())));
        if last_rank.as_ref().is_none_or(|last| *last < item.rank) {
            last_rank = Some(item.rank.clone());
        }
    })?;
    let (mut keys, mut new) = (Vec::with_capacity(file.entries.len()), Vec::<usize>::new());
    for (place, entry) in file.entries.iter().enumerate() {
        let key = match (known.remove(&entry.id), new.last()) {
            (Some(key), _) => {
                keys.push(key);
                continue;
            }
            (None, Some(&before)) => backlog::key_after(&keys[before])?,
            (None, None) => backlog::next_key(target.tx, &target.project)?,
        };
        keys.push(key);
        new.push(place);
    }
    new.sort_by_key(|place| file.entries[*place].urgency);
    let next_rank = |place| {
        let rank = Rank::between(last_rank.as_ref(), None);
        last_rank = Some(rank.clone());
        (place, rank)
    };
    Ok(Placing {
        keys,
        ranks: new.into_iter().map(next_rank).collect(),
    })
}
