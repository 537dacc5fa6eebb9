//! The tools that make and edit items.

use std::collections::HashSet;

use scrumline_api::backlog::{CreateItem, ItemPatch, ItemView, OrNone, Place, UpdateItem, Updated};
use scrumline_core::workflow::USUAL_TYPE;
use scrumline_core::{Code, Error, History, Item, Key, Project, Relation, Result};
use scrumline_store::{full_items, projects};

use super::editor::Editor;
use super::find::history;
use super::{input, patch};
use crate::gate::{Admitted, Entry, Handler};

pub(super) const TOOLS: &[Entry] = &[Entry::of::<CreateItem>(), Entry::of::<UpdateItem>()];

impl Handler for CreateItem {
    fn run(self, session: &mut Admitted) -> Result<ItemView> {
        let parent = self
            .fields
            .parent
            .as_ref()
            .and_then(|parent| parent.0.as_ref());
        let project = session.project_of(parent)?;
        let team = session.named_team()?;
        let description = self.fields.description.as_deref().unwrap_or_default();
        // These have rules of their own, which look at a stored item.
        let rest = ItemPatch {
            state: self.state.clone().filter(|name| !name.trim().is_empty()),
            flagged: self.flagged.then_some(true),
            defer_until: self.defer_until.clone().filter(|until| until.0.is_some()),
            ..ItemPatch::default()
        };
        session.change_in(&project.key, team.as_ref(), |editor| {
            let item = editor
                .tx
                .in_rounds(|| new_item(editor, &project, parent, &self))?;
            editor.tell_mentioned(&item.key, None, "", description)?;
            let mut created = editor.create(item, description, None)?;
            if rest.state.is_some() || rest.flagged.is_some() || rest.defer_until.is_some() {
                created = editor.update(&created.item.key, |draft| editor.apply(draft, &rest))?;
            }
            editor.view(&created)
        })
    }
}

/// Not yet stored.
fn new_item(
    editor: &Editor,
    project: &Project,
    parent: Option<&Key>,
    wanted: &CreateItem,
) -> Result<Item> {
    let fields = &wanted.fields;
    let item_type = wanted.item_type.as_deref().unwrap_or(USUAL_TYPE);
    let mut item = editor.new_item(project, item_type, &wanted.title)?;
    // These do not depend on the parent, so they need not wait for it. Storing the item checks that its key is free.
    let tx = editor.tx;
    tx.read_ahead(|| full_items::get(tx, &item.key));
    tx.read_ahead(|| projects::get(tx, &project.key));
    if fields.sprint.is_some() {
        tx.read_ahead(|| editor.work(&project.key).sprints(tx));
    }
    patch::set_plain_fields(&mut item, fields)?;
    item.labels = input::labels(wanted.labels.clone())?;
    if let Some(OrNone(Some(name))) = &fields.assignee {
        item.assignee = Some(editor.assignee_named(name)?);
    }
    editor.set_parent(&mut item, parent)?;
    if let Some(OrNone(Some(name))) = &fields.sprint {
        let sprint = editor.open_sprint(&project.key, Some(name), &[])?;
        item.sprints = vec![sprint.id];
        editor.give_to_team_of(&sprint, &mut item)?;
    }
    editor.give_to_named_team(&mut item)?;
    for blocker in &wanted.blocked_by {
        editor.link(&mut item, Relation::BlockedBy, blocker)?;
    }
    // Showing it will need its sprints.
    tx.read_ahead(|| {
        editor.view(&History {
            item: item.clone(),
            events: Vec::new(),
        })
    });
    Ok(item)
}

impl Handler for UpdateItem {
    fn run(self, session: &mut Admitted) -> Result<Updated> {
        let keys = keys(&self)?;
        let team = session.named_team()?;
        session.change_in(&keys[0].project(), team.as_ref(), |editor| {
            let mut patch = self.patch.clone();
            editor.expect_updates(&keys)?;
            for key in &keys {
                editor.update(key, |draft| {
                    editor.check_holder(draft)?;
                    editor.check_revision(draft, self.revision)?;
                    editor.apply(draft, &patch)
                })?;
                // Items that are ranked together keep the order in which they were named.
                if patch.rank.is_some() {
                    patch.rank = Some(Place::After(key.to_string()));
                }
            }
            // Read last, since a change to one item can reach another.
            let view = |key| editor.view(&history(editor.tx, key)?);
            Ok(match &self.key {
                Some(key) => Updated::One(view(key)?.into()),
                None => Updated::Many {
                    items: keys.iter().map(view).collect::<Result<_>>()?,
                },
            })
        })
    }
}

/// Without repeats, in the order given.
fn keys(update: &UpdateItem) -> Result<Vec<Key>> {
    let mut keys = match (&update.key, update.keys.as_slice()) {
        (Some(key), []) => vec![key.clone()],
        (None, keys @ [_, ..]) => keys.to_vec(),
        _ => {
            return Err(
                Error::invalid(Code::BadArguments, "An edit needs either `key` or `keys`")
                    .hint("Give `key` for one item, or `keys` for several"),
            );
        }
    };
    let mut seen = HashSet::new();
    keys.retain(|key| seen.insert(key.clone()));
    if keys.len() > 1 && update.revision.is_some() {
        return Err(
            Error::invalid(Code::BadArguments, "A revision belongs to one item")
                .hint("Edit the items one at a time, or leave the revision out"),
        );
    }
    Ok(keys)
}
