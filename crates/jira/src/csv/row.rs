//! One issue's cells, found by what their columns hold.

use std::sync::Arc;

use csv::StringRecord;
use scrumline_core::{Error, Key, Result, text};

use super::columns::{Columns, Field};
use super::records::bad;

pub struct Row {
    pub key: Key,
    /// Counted from 1, the header included.
    pub number: usize,
    pub record: StringRecord,
    pub columns: Arc<Columns>,
}

/// One filled cell.
#[derive(Clone, Copy)]
pub struct Cell<'a> {
    pub text: &'a str,
    pub header: &'a str,
    row: usize,
}

impl Row {
    /// The filled cells of a field, from left to right.
    pub fn cells(&self, field: Field) -> impl Iterator<Item = Cell<'_>> {
        filled(&self.record, &self.columns, self.number, field)
    }

    pub fn get(&self, field: Field) -> Option<&str> {
        self.cells(field).next().map(|cell| cell.text)
    }

    /// The first filled cell of a field, as `parse` reads it.
    pub fn parse<T>(
        &self,
        field: Field,
        parse: impl FnOnce(&str) -> Result<T>,
    ) -> Result<Option<T>> {
        self.cells(field)
            .next()
            .map(|cell| cell.parse(parse))
            .transpose()
    }

    /// Whether an empty cell for this field, or none at all, means that the issue has no value.
    pub fn covers(&self, field: Field) -> bool {
        self.columns.covers(field, &self.record)
    }

    pub fn lacks(&self, field: Field) -> Error {
        empty_cell(&self.columns, self.number, field)
    }
}

impl Cell<'_> {
    /// Says where the cell is if `parse` fails.
    pub fn parse<T>(self, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
        parse(self.text).map_err(|Error { message, hint, .. }| {
            let error = bad(format_args!(
                "Row {}, column {}: {message}",
                self.row,
                text::quoted(self.header)
            ));
            Error {
                hint: hint
                    .map(|hint| format!("Nothing was imported. {hint}"))
                    .or(error.hint.clone()),
                ..error
            }
        })
    }
}

pub fn key_in(record: &StringRecord, columns: &Columns, row: usize) -> Result<Key> {
    let cell = filled(record, columns, row, Field::Key).next();
    cell.ok_or_else(|| empty_cell(columns, row, Field::Key))?
        .parse(str::parse)
}

fn filled<'a>(
    record: &'a StringRecord,
    columns: &'a Columns,
    row: usize,
    field: Field,
) -> impl Iterator<Item = Cell<'a>> {
    let cell = move |place: &usize| {
        Some(Cell {
            text: record.get(*place)?.trim(),
            header: &columns.headers[*place],
            row,
        })
    };
    columns
        .places(field)
        .iter()
        .filter_map(cell)
        .filter(|cell| !cell.text.is_empty())
}

fn empty_cell(columns: &Columns, row: usize, field: Field) -> Error {
    let header = columns
        .places(field)
        .first()
        .map_or("", |place| &columns.headers[*place]);
    bad(format_args!("Row {row}, column {}: it is empty", text::quoted(header)))
        .hint("Nothing was imported. Fill the cell in, or delete the row if it is no issue, such as a total")
}
