use scrumline_core::{Item, Key, text};
use serde::Serialize;

/// Ten rows stay under 1,200 bytes, even as escaped JSON inside a text result.
const ROW_BYTES: usize = 112;

/// An item in as few bytes as will let an agent choose.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ShortRow {
    pub key: Key,
    pub title: String,
    /// Left out for a Task.
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub item_type: Option<String>,
}

impl From<&Item> for ShortRow {
    fn from(item: &Item) -> Self {
        let item_type = Some(item.item_type.name.clone()).filter(|name| name != "Task");
        Self { key: item.key.clone(), title: item.shown_title().to_owned(), item_type }
    }
}

impl ShortRow {
    /// Cuts the longest titles, if the rows together are too long.
    pub(crate) fn fit(rows: &mut [Self]) {
        if rows.iter().map(Self::bytes).sum::<usize>() <= ROW_BYTES * rows.len().max(10) {
            return;
        }
        for row in rows {
            while row.bytes() > ROW_BYTES && row.title.chars().count() > 10 {
                let length = row.title.chars().count().min(ROW_BYTES);
                row.title = text::shorten(&row.title, length - 1);
            }
        }
    }

    fn bytes(&self) -> usize {
        let json = serde_json::to_string(self).unwrap_or_default();
        json.len() + json.matches(['"', '\\']).count()
    }
}
