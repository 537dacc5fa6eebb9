//! The little of an item that putting it in a group takes.

use scrumline_core::item_query::{FieldValue, Grouping};
use scrumline_core::{Key, Points, Priority, ProjectKey, Result, State};

use crate::db::{Json, Row};

pub struct Sketch {
    pub key: Key,
    pub parent: Option<Key>,
    pub points: Option<Points>,
    /// Its own, in the field that was asked for.
    pub values: Vec<FieldValue>,
}

/// All are in the index of open items.
pub(super) fn columns(grouping: Grouping) -> String {
    let own = match grouping {
        Grouping::Epic => "",
        Grouping::Release => ", releases",
        Grouping::Assignee => ", assignee",
        Grouping::Priority => ", priority, urgency",
        Grouping::Type => ", type",
        Grouping::State => ", state, category",
        Grouping::Label => ", labels",
    };
    format!("number, parent, points{own}")
}

pub(super) fn read(row: &mut Row, project: &ProjectKey, grouping: Grouping) -> Result<Sketch> {
    Ok(Sketch {
        key: Key::new(project, row.take()?),
        parent: row.take()?,
        points: row.take()?,
        values: values(row, grouping)?,
    })
}

fn values(row: &mut Row, grouping: Grouping) -> Result<Vec<FieldValue>> {
    Ok(match grouping {
        Grouping::Epic => Vec::new(),
        Grouping::Release => row
            .take_json::<Vec<String>>()?
            .into_iter()
            .map(FieldValue::Release)
            .collect(),
        Grouping::Label => row
            .take_json::<Vec<String>>()?
            .into_iter()
            .map(FieldValue::Label)
            .collect(),
        Grouping::Assignee => {
            let assignee = row.take::<Option<Json<_>>>()?;
            Vec::from_iter(assignee.map(|json| FieldValue::Assignee(json.0)))
        }
        Grouping::Priority => {
            let priority = Option::zip(row.take()?, row.take()?);
            Vec::from_iter(
                priority.map(|(name, urgency)| FieldValue::Priority(Priority { name, urgency })),
            )
        }
        Grouping::Type => vec![FieldValue::Type(row.take()?)],
        Grouping::State => vec![FieldValue::State(State {
            name: row.take()?,
            category: row.take()?,
        })],
    })
}
