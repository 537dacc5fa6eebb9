//! One row's own fields. Where the file has no column for one, what the last file said stays.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use scrumline_core::imported_item::Known;
use scrumline_core::transfer::DateOrder;
use scrumline_core::{
    AGENT_TAG, Actor, Category, Code, Comment, Error, FullItem, History, ImportedItem, Item,
    ItemType, Points, Priority, Rank, Result, State, Visibility, is_tagged, text,
};

use super::columns::Field;
use super::dates;
use super::row::Row;
use super::words::values::NOBODY;
use crate::Settings;
use crate::convert::level_by_name;

const PEOPLE: [(Field, Field); 3] = [
    (Field::Assignee, Field::AssigneeId),
    (Field::Creator, Field::CreatorId),
    (Field::Reporter, Field::ReporterId),
];

/// What a file leaves open.
pub struct Reading<'a> {
    pub settings: &'a Settings,
    /// Of whoever made the export, which does not say.
    pub zone: &'a TimeZone,
    pub now: Timestamp,
    pub date_order: DateOrder,
    /// What the user says that statuses mean, by folded name. It outranks the file.
    pub answers: &'a BTreeMap<String, Category>,
}

/// Names that recur from row to row.
#[derive(Default)]
pub struct Names {
    /// By account id, since comments give only the id.
    people: HashMap<String, String>,
    priorities: HashMap<String, Priority>,
}

impl Names {
    pub fn add(&mut self, row: &Row) {
        for (id, name) in PEOPLE
            .into_iter()
            .filter_map(|(name, id)| row.get(id).zip(row.get(name)))
        {
            if !self.people.contains_key(id) {
                self.people.insert(id.to_owned(), name.to_owned());
            }
        }
        if let Some(name) = row
            .get(Field::Priority)
            .filter(|name| !self.priorities.contains_key(*name))
        {
            self.priorities
                .insert(name.to_owned(), Priority::named(name));
        }
    }

    /// Old files give user names in place of ids.
    fn author(&self, id: &str) -> Actor {
        match self.people.get(id) {
            Some(name) => Actor {
                account: Some(id.to_owned()),
                ..Actor::person(name)
            },
            None if id.is_empty() => Actor::unknown(),
            None => Actor::person(id),
        }
    }
}

pub fn read(
    row: &Row,
    state: State,
    reading: &Reading,
    names: &Names,
    known: Option<&Known>,
) -> Result<ImportedItem> {
    let old = known.map(|known| &known.baseline.item);
    let time = |field| time(row, field, reading);
    let updated = time(Field::Updated)?;
    let resolved = time(Field::Resolved)?;
    let changed = time(Field::CategoryChanged)?;
    let created = time(Field::Created)?
        .or(old.map(|old| old.created))
        .or(changed)
        .or(resolved)
        .or(updated);
    let created = created.unwrap_or(reading.now);
    let title = text::one_line(
        row.get(Field::Summary)
            .ok_or_else(|| row.lacks(Field::Summary))?,
    );
    let category_since = resolved
        .filter(|_| state.category.is_finished())
        .or(changed);

    // With no last update, started work is as fresh as our knowledge of it, and is not called silent.
    let presumed = || match old {
        Some(old) if old.state == state => old.updated,
        None if state.category != Category::InProgress => created,
        _ => reading.now,
    };
    let updated = updated
        .unwrap_or_else(presumed)
        .max(category_since.unwrap_or(created))
        .max(created);
    let base = old
        .cloned()
        .unwrap_or_else(|| Item::new(row.key.clone(), "", state.clone(), created));
    let mut item = Item {
        title,
        state,
        created,
        updated,
        ..base
    };
    read_optional_fields(row, reading, names, &mut item)?;

    let source_id = row
        .parse(Field::Id, id)?
        .map(|id| id.to_string())
        .or_else(|| known?.stored.source_id.clone());
    let description = match known {
        Some(known) if !row.covers(Field::Description) => &known.baseline.description,
        _ => row.get(Field::Description).unwrap_or_default(),
    };
    let full_item = FullItem {
        source_id: Some(source_id.unwrap_or_else(|| row.key.to_string())),
        description: long_text(description),
        comments: row
            .cells(Field::Comment)
            .map(|cell| comment(cell.text, updated, reading, names))
            .collect(),
        history: History {
            item,
            events: Vec::new(),
        },
    };
    let creator = PEOPLE[1..].iter().find_map(|fields| person(row, *fields));
    Ok(ImportedItem {
        full_item,
        creator,
        category_since,
    })
}

/// The earliest time that a row gives.
pub fn first_time(row: &Row, reading: &Reading) -> Result<Timestamp> {
    let fields = [
        Field::Created,
        Field::CategoryChanged,
        Field::Resolved,
        Field::Updated,
    ];
    let first = fields
        .into_iter()
        .find_map(|field| time(row, field, reading).transpose());
    first.unwrap_or(Ok(reading.now))
}

fn time(row: &Row, field: Field, reading: &Reading) -> Result<Option<Timestamp>> {
    row.parse(field, |cell| {
        dates::instant(cell, reading.date_order, reading.zone)
    })
}

fn read_optional_fields(
    row: &Row,
    reading: &Reading,
    names: &Names,
    item: &mut Item,
) -> Result<()> {
    macro_rules! set {
        ($($column:ident => $field:ident = $value:expr;)*) => {$(
            if row.covers(Field::$column) {
                item.$field = $value;
            }
        )*};
    }
    set! {
        Priority => priority = row.get(Field::Priority).map(|name| names.priorities[name].clone());
        Assignee => assignee = person(row, PEOPLE[0]);
        Points => points = row.parse(Field::Points, points)?;
        Due => due = row.parse(Field::Due, |cell| dates::day(cell, reading.date_order))?;
        Labels => labels = values(row, Field::Labels);
        Releases => releases = values(row, Field::Releases);
        Flagged => flagged = row.get(Field::Flagged).is_some();
        SecurityLevel => visibility = match row.get(Field::SecurityLevel) {
            Some(_) if !reading.settings.keep_restricted => Visibility::Restricted,
            _ => Visibility::Visible,
        };
    }
    // The level may have been learned from rows that this file lacks.
    if let Some(name) = row
        .get(Field::Type)
        .filter(|name| *name != item.item_type.name)
    {
        item.item_type = ItemType::new(name, level_by_name(name));
    }
    if let Some(rank) = row.get(Field::Rank).and_then(rank) {
        item.rank = rank;
    }
    Ok(())
}

/// Jira's number for an issue, which a spreadsheet may have written as `10,012`, `10012.0` or `1.0012E+04`.
pub fn id(cell: &str) -> Result<u64> {
    let whole = [".0", ",0", ".00", ",00"]
        .iter()
        .find_map(|zero| cell.strip_suffix(zero))
        .unwrap_or(cell);
    let plain = whole
        .replace(|c: char| c.is_whitespace() || matches!(c, ',' | '.'), "")
        .parse::<u64>()
        .ok();
    let scientific = || {
        cell.replace(',', ".")
            .parse::<f64>()
            .ok()
            .filter(|id| id.fract() == 0.0)
            .map(|id| id as u64)
    };
    plain.or_else(scientific).ok_or_else(|| {
        Error::invalid(
            Code::BadId,
            format!("{} is not an issue's id", text::quoted(cell)),
        )
    })
}

fn person(row: &Row, (name, id): (Field, Field)) -> Option<Actor> {
    let name = row.get(name).filter(|name| NOBODY.get(name).is_none())?;
    Some(Actor {
        account: row.get(id).map(str::to_owned),
        ..Actor::person(name)
    })
}

/// Sorted, so that the order of columns does not matter.
fn values(row: &Row, field: Field) -> Vec<String> {
    let mut values: Vec<_> = row.cells(field).map(|cell| cell.text.to_owned()).collect();
    values.sort();
    values.dedup();
    values
}

/// A comma is a decimal one unless three digits follow it, which could be thousands.
fn points(cell: &str) -> Result<Points> {
    match cell.split_once(',') {
        Some((whole, part)) if part.len() < 3 => {
            format!("{whole}.{part}").parse().or_else(|_| cell.parse())
        }
        _ => cell.parse(),
    }
}

/// Jira's `0|i000g3:z` is a base-36 fraction like ours, after a bucket and with a colon in it.
fn rank(cell: &str) -> Option<Rank> {
    let digits = cell.split_once('|')?.1.replace(':', "");
    digits
        .bytes()
        .all(|byte| byte.is_ascii_digit() || byte.is_ascii_lowercase())
        .then(|| digits.into())
}

/// `date;author;text`. A cell of any other shape is all text, written by the last update.
fn comment(cell: &str, updated: Timestamp, reading: &Reading, names: &Names) -> Comment {
    let parts = || {
        let (date, rest) = cell.split_once(';')?;
        let (author, text) = rest.split_once(';')?;
        Some((
            dates::instant(date, reading.date_order, reading.zone).ok()?,
            names.author(author),
            text,
        ))
    };
    let (at, author, text) = parts().unwrap_or_else(|| (updated, Actor::unknown(), cell));
    let text = match text.split_once(']') {
        Some((_, rest)) if is_tagged(text) => format!("{AGENT_TAG}{}", long_text(rest)),
        _ => long_text(text),
    };
    Comment { at, author, text }
}

fn long_text(cell: &str) -> String {
    if !cell.contains('\r') {
        return cell.replace('\0', "");
    }
    cell.replace("\r\n", "\n")
        .replace('\r', "\n")
        .replace('\0', "")
}
