//! A file's rows, checked once and then read again as they are needed, so that few are in memory.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fmt::Display;
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{Read, Seek};
use std::sync::{Arc, Mutex};

use csv::{Position, Reader, StringRecord};
use scrumline_core::{Code, Error, Key, Result, text};

use super::columns::Columns;
use super::header::{self, Header};
use super::records::{LARGEST_CELL, bad, holds_anything, reader};
use super::row::{Row, key_in};
use crate::Settings;

const LARGEST_ROW: u64 = 16 << 20;
const MOST_ISSUES: usize = 1_000_000;
/// The reader forgives a quote that is open at the end. It then takes this last line into the cell.
const LAST_LINE: &str = "\n\u{1}end";

pub struct Table(Mutex<Reader<File>>);

/// Where a row is in its file.
pub struct Place {
    byte: u64,
    /// In bytes.
    pub size: usize,
    number: usize,
    columns: Arc<Columns>,
}

impl Table {
    /// Checks the shape of every row, and gives `visit` each issue once. The file must hold UTF-8.
    pub fn read(
        mut file: File,
        settings: &Settings,
        mut visit: impl FnMut(&Row, Place) -> Result<()>,
    ) -> Result<Self> {
        let Header {
            separator,
            number: header_number,
            columns,
        } = find_header(&mut file, settings)?;
        let mut columns = Arc::new(columns);
        let mut seen = Seen::default();
        let mut records = reader(separator, (&file).chain(LAST_LINE.as_bytes()).take(0));
        let mut record = StringRecord::new();
        for number in 1.. {
            let byte = records.position().byte();
            records.get_mut().set_limit(LARGEST_ROW);
            let outcome = records.read_record(&mut record);
            if records.get_ref().limit() == 0 {
                return Err(too_large(
                    format_args!("Row {number}"),
                    LARGEST_ROW as usize,
                ));
            }
            if !outcome.map_err(unreadable)? || record.as_slice() == LAST_LINE.trim_start() {
                break;
            }
            if number <= header_number || !holds_anything(&record) {
                continue;
            }
            check_cells(&record, &columns, number)?;
            let key = key_in(&record, &columns, number);
            // Jira limits an export's rows, so people join several files, each with columns of its own.
            if key.is_err()
                && let Some(next) = header::joined(&record, number, &columns, settings)?
            {
                columns = Arc::new(next);
                continue;
            }
            check_width(&record, &columns, number)?;
            let row = Row {
                key: key?,
                number,
                record,
                columns: Arc::clone(&columns),
            };
            if seen.is_first(&row)? {
                let size = (records.position().byte() - byte) as usize;
                visit(
                    &row,
                    Place {
                        byte,
                        size,
                        number,
                        columns: Arc::clone(&columns),
                    },
                )?;
            }
            record = row.record;
        }
        if seen.rows.is_empty() {
            return Err(bad("The file has a header but no issues")
                .hint("Check the search in Jira, and export again"));
        }
        file.rewind().map_err(unreadable)?;
        Ok(Self(Mutex::new(reader(separator, file))))
    }

    /// Quickest in the file's order.
    pub fn rows(&self, places: &[Place]) -> Result<Vec<Row>> {
        places.iter().map(|place| self.row(place)).collect()
    }

    fn row(&self, place: &Place) -> Result<Row> {
        let mut records = self.0.lock().expect("no reader has panicked");
        let mut record = StringRecord::with_capacity(place.size, place.columns.headers.len() + 1);
        let mut position = Position::new();
        position.set_byte(place.byte);
        records
            .seek(position)
            .and_then(|()| records.read_record(&mut record))
            .map_err(unreadable)?;
        let key = key_in(&record, &place.columns, place.number)?;
        Ok(Row {
            key,
            number: place.number,
            record,
            columns: Arc::clone(&place.columns),
        })
    }
}

/// Each key's row number, and a digest of that row.
#[derive(Default)]
struct Seen {
    rows: HashMap<Key, (usize, u64)>,
    digests: RandomState,
}

impl Seen {
    /// Joined files may overlap, but must then agree.
    fn is_first(&mut self, row: &Row) -> Result<bool> {
        if self.rows.len() > MOST_ISSUES {
            return Err(Error::invalid(
                Code::FileTooLarge,
                format!("The file is over the limit of {MOST_ISSUES} issues"),
            )
            .hint("Nothing was imported. Export fewer issues at a time, and import each file"));
        }
        let widths = Vec::from_iter(
            row.record
                .as_byte_record()
                .iter()
                .map(|cell| cell.len() as u32),
        );
        let digest = self.digests.hash_one((row.record.as_slice(), widths));
        match self.rows.entry(row.key.clone()) {
            Entry::Vacant(entry) => {
                entry.insert((row.number, digest));
                Ok(true)
            }
            Entry::Occupied(first) if first.get().1 == digest => Ok(false),
            Entry::Occupied(first) => Err(bad(format_args!(
                "Rows {} and {} differ, but are both {}",
                first.get().0,
                row.number,
                row.key
            ))),
        }
    }
}

fn find_header(file: &mut File, settings: &Settings) -> Result<Header> {
    let mut start = Vec::new();
    let read = file
        .take(header::SAMPLE_BYTES as u64)
        .read_to_end(&mut start);
    read.and_then(|_| file.rewind()).map_err(unreadable)?;
    header::find(&String::from_utf8_lossy(&start), settings)
}

fn check_cells(record: &StringRecord, columns: &Columns, number: usize) -> Result<()> {
    if record.as_slice().len() > LARGEST_CELL
        && let Some(place) = record.iter().position(|cell| cell.len() > LARGEST_CELL)
    {
        let header = text::quoted(columns.headers.get(place).map_or("", String::as_str));
        return Err(too_large(
            format_args!("Row {number}, column {header}"),
            LARGEST_CELL,
        ));
    }
    if record.as_slice().ends_with(LAST_LINE) {
        return Err(bad(format_args!(
            "Row {number} has a quote that is never closed, so the file is cut off"
        )));
    }
    Ok(())
}

fn check_width(record: &StringRecord, columns: &Columns, number: usize) -> Result<()> {
    let width = columns.headers.len();
    if record.len() < width
        || record
            .iter()
            .skip(width)
            .any(|cell| !cell.trim().is_empty())
    {
        let cells = text::count(record.len(), "cell");
        return Err(bad(format_args!(
            "Row {number} has {cells} and the header {width}: it is cut off, or a quote or separator is out of place"
        )));
    }
    Ok(())
}

fn too_large(what: impl Display, limit: usize) -> Error {
    bad(format_args!(
        "{what}: it is over the limit of {} MiB, or has a quote that is never closed",
        limit >> 20
    ))
}

fn unreadable(error: impl Display) -> Error {
    Error::failed(
        Code::UnreadableFile,
        format!("Cannot read the temporary copy of the file: {error}"),
    )
    .hint("Nothing was imported. Check the disk that holds temporary files, and try again")
}
