use std::fmt::{self, Display};
use std::io::{BufRead, Read};

use scrumline_core::{Code, Error, Result, text};
use serde::de::{self, DeserializeOwned, Deserializer, SeqAccess, Visitor};

use super::catalogue::{self, Column, Kind, Table, tables};
use super::{Checksum, FORMAT, Header, Marker};
use crate::db::{Dialect, Param, Writer, params};
use crate::{facts, migrate, projects, search};

/// Above any row, the largest attachment included.
const LONGEST_LINE: u64 = 64 << 20;
const BYTES_AT_ONCE: usize = 1 << 20;
/// Tables that fill while a store is merely set up or served. They hold nobody's work, and a backup's rows replace theirs.
const BOOKKEEPING: [&str; 8] = [
    "projects",
    "tokens",
    "login_links",
    "logins",
    "runs",
    "spend",
    "budget_alerts",
    "pull_requests",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Restored {
    pub projects: usize,
    pub items: usize,
}

/// Fills an empty store from a backup. The caller's transaction undoes it all if the file turns out bad.
pub fn restore(tx: &Writer, input: &mut dyn BufRead) -> Result<Restored> {
    let mut lines = Lines {
        input,
        line: Vec::new(),
        number: 0,
    };
    lines.advance()?;
    let header: Header = lines.parse()?;
    let current = migrate::version(tx)?;
    if header.scrumline_export > FORMAT || header.schema > current {
        return Err(Error::invalid(
            Code::ExportTooNew,
            "This export was written by a newer Scrumline",
        )
        .hint("Upgrade Scrumline; nothing was imported"));
    }
    if header.schema == 0 {
        return Err(lines.damaged("it names no schema"));
    }
    // `init` leaves a project with nothing in it, which the backup's project of that key replaces.
    let empty_projects = projects::all(tx)?;
    for table in BOOKKEEPING {
        tx.execute(&format!("DELETE FROM {table}"), &[])?;
    }
    tx.execute(
        "DELETE FROM facts WHERE name = $1",
        &params![facts::SCHEDULE],
    )?;
    require_empty(tx)?;
    if header.schema < current {
        // An old backup goes into the tables of its day, and is migrated as an old store would be.
        catalogue::names(tx)?
            .iter()
            .try_for_each(|name| tx.run_script(&format!("DROP TABLE IF EXISTS {name}")))?;
        migrate::run_up_to(tx, header.schema)?;
    }
    load(tx, &mut lines)?;
    migrate::run(tx)?;
    search::rebuild(tx)?;
    let count = |table| {
        tx.number(&format!("SELECT COUNT(*) FROM {table}"), &[])
            .map(|count| count as usize)
    };
    let restored = Restored {
        projects: count("projects")?,
        items: count("items")?,
    };
    for project in empty_projects {
        if projects::get(tx, &project.key)?.is_none() {
            projects::put(tx, &project)?;
        }
    }
    Ok(restored)
}

fn require_empty(tx: &Writer) -> Result<()> {
    for Table { name, .. } in tables(tx)? {
        if tx.number(&format!("SELECT 1 FROM {name} LIMIT 1"), &[])? > 0 {
            let hint = match tx.dialect() {
                Dialect::Sqlite => {
                    "Move aside the folder of the store, which `scrumline doctor` shows. \
        Or restore in a new folder, named with SCRUMLINE_DIR"
                }
                Dialect::Postgres => {
                    "Restore into a new schema, by adding schema=NAME to the address in SCRUMLINE_DATABASE_URL"
                }
            };
            let message = "The store is not empty, and a restore does not merge";
            return Err(Error::refused(Code::StoreNotEmpty, message).hint(hint));
        }
    }
    Ok(())
}

fn load(tx: &Writer, lines: &mut Lines) -> Result<()> {
    let mut tables = tables(tx)?;
    let mut checksum = Checksum::default();
    lines.advance()?;
    loop {
        match lines.parse()? {
            Marker::Table { name, columns } => {
                let place = tables
                    .iter()
                    .position(|table| table.name == name && table.column_names() == columns);
                let place = place.ok_or_else(|| {
                    lines.damaged(format!("no table {} is like this", text::quoted(&name)))
                })?;
                checksum.add_table(&name);
                load_table(tx, &tables.swap_remove(place), lines, &mut checksum)?;
            }
            Marker::End { checksum: written } if written != checksum.value() => {
                return Err(
                    lines.damaged("the checksum shows that something above it was changed or lost")
                );
            }
            Marker::End { .. } if lines.next()? => {
                return Err(lines.damaged("it goes on after the export's end"));
            }
            Marker::End { .. } => return Ok(()),
        }
    }
}

/// Stops at the next marker.
fn load_table(
    tx: &Writer,
    table: &Table,
    lines: &mut Lines,
    checksum: &mut Checksum,
) -> Result<()> {
    let into = format!("{} ({})", table.name, table.column_list());
    let mut rows = Vec::new();
    let mut bytes = 0;
    loop {
        lines.advance()?;
        let is_row = lines.line.trim_ascii_start().starts_with(b"[");
        if !is_row || bytes > BYTES_AT_ONCE {
            tx.insert(&into, rows.drain(..))
                .and_then(|()| tx.settle())
                .map_err(|error| match error.code {
                    Code::StoreFailed => {
                        lines.damaged(format!("a row above it was refused ({})", error.message))
                    }
                    _ => error,
                })?;
            bytes = 0;
        }
        if !is_row {
            return Ok(());
        }
        let row = lines.row_of(table)?;
        checksum.add_row(&row);
        bytes += lines.line.len();
        rows.push(row);
    }
}

/// Reads a row by its table's columns, so that a line of millions of values is refused at the first surplus one.
struct RowOf<'a>(&'a Table);

impl<'de> Visitor<'de> for RowOf<'_> {
    type Value = Vec<Param<'static>>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "a row of {}", self.0.name)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut values: A) -> Result<Self::Value, A::Error> {
        let param = |(place, column): (usize, &Column)| {
            let param = match column.kind {
                Some(Kind::Integer) => values.next_element()?.map(Param::Integer),
                _ => values
                    .next_element::<Option<String>>()?
                    .map(|text| Param::Text(text.map(Into::into))),
            };
            param.ok_or_else(|| de::Error::invalid_length(place, &self))
        };
        self.0.columns.iter().enumerate().map(param).collect()
    }
}

struct Lines<'a> {
    input: &'a mut dyn BufRead,
    line: Vec<u8>,
    number: usize,
}

impl Lines<'_> {
    /// Moves to the next line that holds anything, if there is one.
    fn next(&mut self) -> Result<bool> {
        loop {
            self.line.clear();
            let read = (&mut *self.input)
                .take(LONGEST_LINE + 1)
                .read_until(b'\n', &mut self.line);
            if read.map_err(|error| self.damaged(error))? == 0 {
                return Ok(false);
            }
            self.number += 1;
            if self.line.len() as u64 > LONGEST_LINE {
                return Err(self.damaged(format!(
                    "the line is over the limit of {} MiB",
                    LONGEST_LINE >> 20
                )));
            }
            if !self.line.trim_ascii().is_empty() {
                return Ok(true);
            }
        }
    }

    fn advance(&mut self) -> Result<()> {
        if self.next()? {
            Ok(())
        } else {
            Err(self.damaged("it is cut off after this line"))
        }
    }

    fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_slice(&self.line).map_err(|error| self.unreadable(&error))
    }

    fn row_of(&self, table: &Table) -> Result<Vec<Param<'static>>> {
        let mut json = serde_json::Deserializer::from_slice(&self.line);
        json.deserialize_seq(RowOf(table))
            .and_then(|row| json.end().map(|()| row))
            .map_err(|error| match error.is_data() {
                true => self.damaged(format!("it is no row of {}", table.name)),
                false => self.unreadable(&error),
            })
    }

    fn unreadable(&self, error: &serde_json::Error) -> Error {
        match error.is_eof() {
            true => self.damaged("the line is cut off"),
            false => self.damaged(format!("column {} cannot be read", error.column())),
        }
    }

    fn damaged(&self, problem: impl Display) -> Error {
        Error::invalid(
            Code::BadExport,
            format!("The export is damaged at line {}: {problem}", self.number),
        )
        .hint("Nothing was imported. Use another copy, or run `scrumline export` again")
    }
}
