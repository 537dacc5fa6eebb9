//! Applying a patch to one item.

use scrumline_api::backlog::{Day, ItemFields, ItemPatch, KnownPriority, LinkTo, OrNone};
use scrumline_core::{Item, Result, text};

use super::draft::Draft;
use super::editor::Editor;
use super::find::key_named;
use super::input;
use super::links::relation_named;

impl Editor<'_> {
    pub fn apply(&self, draft: &mut Draft, patch: &ItemPatch) -> Result<()> {
        if let Some(description) = &patch.fields.description {
            draft.description = input::long_text("A description", description)?;
        }
        if let Some(OrNone(name)) = &patch.fields.assignee {
            let assignee = name.as_ref().map(|name| self.assignee_named(name));
            self.assign(draft, assignee.transpose()?)?;
        }
        self.apply_own_fields(&mut draft.item, patch)?;
        self.apply_relations(draft, patch)?;
        // Last, so that the rules of a move see the other edits.
        if let Some(name) = &patch.state {
            let state = self.workflow(&draft.item).state(name)?;
            match patch.fields.assignee {
                None => self.move_and_take(draft, state)?,
                Some(_) => self.move_to(draft, state)?,
            }
        }
        Ok(())
    }

    fn apply_own_fields(&self, item: &mut Item, patch: &ItemPatch) -> Result<()> {
        if let Some(title) = &patch.title {
            item.title = input::title(title)?;
        }
        if patch.clear_points {
            item.points = None;
        }
        set_plain_fields(item, &patch.fields)?;
        if let Some(OrNone(until)) = patch.defer_until {
            let calendar = self.calendar(&item.key)?;
            let until = until.map(|until| until.earliest(self.now, &calendar));
            item.deferred_until = until.transpose()?;
        }
        item.flagged = patch.flagged.unwrap_or(item.flagged);
        for removed in &patch.remove_labels {
            item.labels.retain(|label| !text::same_name(removed, label));
        }
        if !patch.add_labels.is_empty() {
            item.labels = input::labels(item.labels.iter().chain(&patch.add_labels).cloned())?;
        }
        Ok(())
    }

    fn apply_relations(&self, draft: &mut Draft, patch: &ItemPatch) -> Result<()> {
        if let Some(OrNone(parent)) = &patch.fields.parent {
            self.move_under(draft, parent.as_ref())?;
        }
        if let Some(name) = &patch.item_type {
            self.set_type(draft, name)?;
        }
        if let Some(OrNone(name)) = &patch.fields.sprint {
            let sprint = match name {
                Some(name) => Some(
                    self.open_sprint(&draft.item.key.project(), Some(name), &[])?
                        .id,
                ),
                None => None,
            };
            self.schedule_with_parts(draft, sprint)?;
        }
        for link in &patch.remove_links {
            self.remove_link(draft, link)?;
        }
        for LinkTo { relation, item } in &patch.add_links {
            let other = key_named(self.tx, item)?;
            self.link(&mut draft.item, relation_named(relation)?, &other)?;
        }
        if let Some(place) = &patch.rank {
            self.set_rank(&mut draft.item, place)?;
        }
        Ok(())
    }

    fn remove_link(&self, draft: &mut Draft, unwanted: &LinkTo) -> Result<()> {
        let other = key_named(self.tx, &unwanted.item)?;
        // An import brings kinds of link that cannot be made here.
        let existing = draft.item.links.iter().find(|link| {
            link.key == other && text::same_name(link.relation.as_str(), &unwanted.relation)
        });
        let relation = match existing {
            Some(link) => link.relation.clone(),
            None => relation_named(&unwanted.relation)?,
        };
        self.unlink(draft, &relation, &other)
    }
}

/// Those that no rule guards, and so are set alike on a new item and on a stored one.
pub(super) fn set_plain_fields(item: &mut Item, fields: &ItemFields) -> Result<()> {
    item.points = fields.points.or(item.points);
    if let Some(OrNone(priority)) = fields.priority {
        item.priority = priority.map(|KnownPriority(urgency)| urgency.into());
    }
    if let Some(OrNone(due)) = fields.due {
        item.due = due.map(|Day(date)| date);
    }
    if let Some(OrNone(release)) = &fields.release {
        let names = release.iter().map(|name| input::name("A release", name));
        item.releases = names.collect::<Result<_>>()?;
    }
    Ok(())
}
