//! Items with their dates, for a spreadsheet.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::reading::ListItems;
use super::views::ItemView;
use crate::tool::{Effect, Tool};

/// List items with the days on which each was created, updated, started and finished.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ListDatedItems {
    #[serde(flatten)]
    pub list: ListItems,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct DatedListing {
    pub items: Vec<DatedItem>,
}

/// Its days are those of the calendar's zone.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct DatedItem {
    pub item: ItemView,
    #[schemars(with = "scrumline_core::schema::Day")]
    pub created: Date,
    #[schemars(with = "scrumline_core::schema::Day")]
    pub updated: Date,
    #[schemars(with = "Option<scrumline_core::schema::Day>")]
    pub started: Option<Date>,
    #[schemars(with = "Option<scrumline_core::schema::Day>")]
    pub finished: Option<Date>,
}

impl Tool for ListDatedItems {
    const NAME: &str = "list_dated_items";
    const EFFECT: Effect = Effect::Reads;
    type Output = DatedListing;
}
