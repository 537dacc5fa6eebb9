//! The tools that make and edit items.

use std::collections::HashSet;

use scrumline_api::backlog::{CreateItem, ItemPatch, ItemView, OrNone, Place, UpdateItem, Updated};
use scrumline_core::workflow::USUAL_TYPE;
use scrumline_core::{Code, Error, Key, Relation, Result};

use super::find::history;
use super::{input, patch};
use crate::gate::{Admitted, Entry, Handler};

pub(super) const TOOLS: &[Entry] = &[Entry::of::<CreateItem>(), Entry::of::<UpdateItem>()];

impl Handler for CreateItem {
    fn run(self, session: &mut Admitted) -> Result<ItemView> {
        let fields = self.fields;
        let parent = fields.parent.clone().and_then(|parent| parent.0);
        let project = session.project_of(parent.as_ref())?;
        session.change(|editor| {
            let item_type = self.item_type.as_deref().unwrap_or(USUAL_TYPE);
            let mut item = editor.new_item(&project, item_type, &self.title)?;
            patch::set_plain_fields(&mut item, &fields)?;
            item.labels = input::labels(self.labels)?;
            if let Some(OrNone(Some(name))) = &fields.assignee {
                item.assignee = Some(editor.assignee_named(name)?);
            }
            editor.set_parent(&mut item, parent.as_ref())?;
            if let Some(OrNone(Some(name))) = &fields.sprint {
                let sprint = editor.open_sprint(&project.key, Some(name), &[])?;
                item.sprints = vec![sprint.id];
                editor.give_to_team_of(&sprint, &mut item)?;
            }
            editor.give_to_named_team(&mut item)?;
            for blocker in &self.blocked_by {
                editor.link(&mut item, Relation::BlockedBy, blocker)?;
            }
            let description = fields.description.unwrap_or_default();
            editor.tell_mentioned(&item.key, None, "", &description)?;
            let mut created = editor.create(item, &description, None)?;
            // These have rules of their own, which look at a stored item.
            let rest = ItemPatch {
                state: self.state.filter(|name| !name.trim().is_empty()),
                flagged: self.flagged.then_some(true),
                defer_until: self.defer_until.filter(|until| until.0.is_some()),
                ..ItemPatch::default()
            };
            if rest.state.is_some() || rest.flagged.is_some() || rest.defer_until.is_some() {
                created = editor.update(&created.item.key, |draft| editor.apply(draft, &rest))?;
            }
            editor.view(&created)
        })
    }
}

impl Handler for UpdateItem {
    fn run(self, session: &mut Admitted) -> Result<Updated> {
        let keys = keys(&self)?;
        let mut patch = self.patch;
        session.change(|editor| {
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
