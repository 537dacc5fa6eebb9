//! Turns stored items into the views that callers see.

mod change;

use scrumline_api::backlog::{AttachmentView, EventView, ItemView, LinkView};
use scrumline_core::{Event, History, Item, Link, Project, Result, Sprint, SprintId, Visibility};
use scrumline_store::{Reader, attachments, projects, sprints};

use super::find::not_found;

/// Turns one project's items into views.
pub(crate) struct Viewer {
    pub project: Project,
    pub sprints: Vec<Sprint>,
}

impl Viewer {
    pub fn load(tx: &Reader, project: Project) -> Result<Self> {
        Ok(Self {
            sprints: sprints::all(tx, &project.key)?,
            project,
        })
    }

    /// For these items alone, so that the project's other sprints are not read.
    pub fn of_items(tx: &Reader, project: Project, items: &[Item]) -> Result<Self> {
        let ids = items.iter().flat_map(|item| item.sprints.iter().copied());
        Ok(Self {
            sprints: sprints::among(tx, &project.key, ids)?,
            project,
        })
    }

    /// Likewise for one item, its events and its `children`.
    pub fn of(tx: &Reader, history: &History, children: &[Item]) -> Result<Self> {
        let key = &history.item.key;
        let project = projects::get(tx, &key.project())?.ok_or_else(|| not_found(key))?;
        let ids = children
            .iter()
            .flat_map(|child| child.sprints.iter().copied())
            .chain(history.sprints_ever());
        Ok(Self {
            sprints: sprints::among(tx, &project.key, ids)?,
            project,
        })
    }

    pub fn item(&self, item: &Item) -> ItemView {
        let link = |link: &Link| LinkView {
            relation: link.relation.clone(),
            key: link.key.clone(),
            state: link.state.clone().map(|state| state.name),
        };
        ItemView {
            key: item.key.clone(),
            title: item.shown_title().to_owned(),
            item_type: item.item_type.name.clone(),
            state: item.state.name.clone(),
            category: item.category(),
            priority: item.priority.clone().map(|priority| priority.name),
            points: item.points,
            assignee: item.assignee.as_ref().map(|assignee| assignee.name.clone()),
            assignee_kind: item.assignee.as_ref().map(|assignee| assignee.kind),
            parent: item.parent.clone(),
            sprints: self.sprint_names(&item.sprints),
            labels: item.labels.clone(),
            due: item.due,
            deferred_until: item.deferred_until,
            releases: item.releases.clone(),
            links: item.links.iter().map(link).collect(),
            flagged: item.flagged,
            record: item.is_record(),
            visibility: Some(item.visibility)
                .filter(|visibility| *visibility != Visibility::Visible),
            url: self.project.url_of(&item.key),
            status: None,
            revision: None,
        }
    }

    /// With what only its history can tell.
    pub fn history(&self, history: &History) -> ItemView {
        let status = history.status_line().map(|(line, _)| line.to_owned());
        ItemView {
            status,
            revision: Some(history.revision()),
            ..self.item(&history.item)
        }
    }

    pub fn event(&self, event: &Event) -> EventView {
        let what = change::describe(&event.change, |ids| self.sprint_names(ids));
        EventView {
            at: event.at,
            actor: event.actor.name.clone(),
            actor_kind: event.actor.kind,
            kind: event.change.kind().to_owned(),
            what,
        }
    }

    /// In the order they began, which a source's ids need not follow. Those that were deleted come first.
    fn sprint_names(&self, ids: &[SprintId]) -> Vec<String> {
        let is_known = |id: &SprintId| self.sprints.iter().any(|sprint| sprint.id == *id);
        let deleted = ids.iter().filter(|id| !is_known(id));
        let known = self
            .sprints
            .iter()
            .filter(|sprint| ids.contains(&sprint.id));
        let deleted = deleted.map(|id| format!("Sprint {id}"));
        deleted
            .chain(known.map(|sprint| sprint.name.clone()))
            .collect()
    }
}

pub(crate) fn attachment(stored: attachments::Stored) -> AttachmentView {
    AttachmentView {
        name: stored.file.name,
        version: stored.version,
        superseded: !stored.is_latest,
        size: stored.file.size,
        at: stored.file.at,
        author: stored.file.author.name,
    }
}

/// The last `most` entries of a list that is oldest first.
pub(crate) fn latest<T>(entries: &[T], most: usize) -> &[T] {
    &entries[entries.len().saturating_sub(most)..]
}
