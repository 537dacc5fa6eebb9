//! Lists that a person has saved under a name.

use schemars::JsonSchema;
use scrumline_core::ItemQuery;
use scrumline_core::item_query::Grouping;
use serde::{Deserialize, Serialize};

use super::board::Layout;
use crate::tool::{Effect, Tool};

/// Save filters, an order and a grouping under a name, for the caller alone. It replaces a view of that name.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SaveView {
    pub name: String,
    #[serde(default)]
    pub layout: Layout,
    pub group: Option<Grouping>,
    #[serde(flatten)]
    pub query: ItemQuery,
}

/// The serialised form is stored.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct SavedView {
    pub name: String,
    pub layout: Layout,
    pub group: Option<Grouping>,
    /// The team whose work it shows. With none, it shows all of the project.
    pub team: Option<String>,
    pub query: ItemQuery,
}

impl Tool for SaveView {
    const NAME: &str = "save_view";
    const EFFECT: Effect = Effect::Overwrites;
    type Output = SavedView;
}

/// The caller's saved views of the project.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListViews {}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct SavedViews {
    /// In order of name.
    pub views: Vec<SavedView>,
}

impl Tool for ListViews {
    const NAME: &str = "list_views";
    const EFFECT: Effect = Effect::Reads;
    type Output = SavedViews;
}

/// Remove one of the caller's saved views, and list the rest.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RemoveView {
    pub name: String,
}

impl Tool for RemoveView {
    const NAME: &str = "remove_view";
    const EFFECT: Effect = Effect::Overwrites;
    type Output = SavedViews;
}
