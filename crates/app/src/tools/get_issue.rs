use jiff::Timestamp;
use schemars::JsonSchema;
use scrumline_core::{Dossier, Error, Key, Result};
use scrumline_store::items::{self, Selection};
use scrumline_store::{dossiers, projects};
use serde::{Deserialize, Serialize};

use super::{Admitted, Effect, Tool};
use crate::view::{CommentView, EventView, ItemView, Viewer};

/// Read an item, with its comments and history.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetIssue {
    pub key: Key,
}

#[derive(Debug, Serialize)]
pub struct Issue {
    #[serde(flatten)]
    pub item: ItemView,
    pub created: Timestamp,
    pub updated: Timestamp,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub description: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub children: Vec<ItemView>,
    pub comments: Vec<CommentView>,
    pub history: Vec<EventView>,
}

impl Tool for GetIssue {
    const NAME: &'static str = "get_issue";
    const EFFECT: Effect = Effect::Reads;
    type Output = Issue;

    fn run(self, session: &mut Admitted) -> Result<Issue> {
        let key = self.key;
        session.store.read(|tx| {
            let found = dossiers::get(tx, &key)?.zip(projects::get(tx, &key.project())?);
            let (Dossier { history, description, comments, .. }, project) = found.ok_or_else(|| {
                Error::invalid("not_found", format!("There is no item {key}"))
                    .hint("Look for it with `scrumline list --all`")
            })?;
            let viewer = Viewer::load(tx, project)?;
            let children = items::load(tx, Selection::ChildrenOf(std::slice::from_ref(&key)))?;
            Ok(Issue {
                item: viewer.item(&history.item),
                created: history.item.created,
                updated: history.item.updated,
                description,
                children: children.iter().map(|child| viewer.item(child)).collect(),
                comments: comments.into_iter().map(CommentView::from).collect(),
                history: history.events.iter().map(|event| viewer.event(event)).collect(),
            })
        })
    }
}
