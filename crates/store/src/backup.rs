//! The whole store as JSON lines, and back. Tables are found in the database's own catalogue, so a
//! new one is covered without a word here.
//!
//! A [`Header`] comes first. Each table is a [`Marker`] and then one array for each row. The last
//! marker holds a checksum of the values, so a file may be respaced but not cut off or altered.

mod catalogue;
mod restore;

use crc32fast::Hasher;
use scrumline_core::{Code, Error, Result, text};
use serde::{Deserialize, Serialize};

use self::catalogue::tables;
use crate::db::{Param, Reader};
use crate::migrate;

pub use self::restore::{Restored, restore};

/// Of the file's layout. The tables' layout is the schema's version.
const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Header {
    scrumline_export: u32,
    schema: usize,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Marker {
    Table { name: String, columns: Vec<String> },
    End { checksum: u32 },
}

/// Whether a file that starts with this text is a backup.
pub fn is_backup(start: &str) -> bool {
    start
        .trim_start()
        .lines()
        .next()
        .is_some_and(|line| serde_json::from_str::<Header>(line).is_ok())
}

/// Gives `emit` each line, with its line end. The same record gives the same bytes on either database.
pub fn write(tx: &Reader, mut emit: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
    let mut line = Vec::new();
    let mut checksum = Checksum::default();
    emit(as_line(
        &mut line,
        &Header {
            scrumline_export: FORMAT,
            schema: migrate::version(tx)?,
        },
    )?)?;
    for table in tables(tx)? {
        checksum.add_table(&table.name);
        emit(as_line(
            &mut line,
            &Marker::Table {
                name: table.name.clone(),
                columns: table.column_names(),
            },
        )?)?;
        table.each_row(tx, |row| {
            checksum.add_row(row);
            emit(as_line(&mut line, &row)?)
        })?;
    }
    emit(as_line(
        &mut line,
        &Marker::End {
            checksum: checksum.value(),
        },
    )?)
}

fn as_line<'a>(line: &'a mut Vec<u8>, value: &impl Serialize) -> Result<&'a [u8]> {
    let json = serde_json::to_string(value)
        .map_err(|error| Error::failed(Code::Export, error.to_string()))?;
    line.clear();
    line.extend(text::escape_controls(&json).as_bytes());
    line.push(b'\n');
    Ok(line)
}

#[derive(Default)]
struct Checksum(Hasher);

impl Checksum {
    fn add_table(&mut self, name: &str) {
        self.0.update(name.as_bytes());
    }

    fn add_row(&mut self, row: &[Param]) {
        for value in row {
            match value {
                Param::Integer(Some(number)) => self.0.update(&number.to_le_bytes()),
                Param::Text(Some(text)) => self.0.update(text.as_bytes()),
                _ => self.0.update(&[0xfe]),
            }
            // No UTF-8 text holds this byte.
            self.0.update(&[0xff]);
        }
    }

    fn value(&self) -> u32 {
        self.0.clone().finalize()
    }
}

impl Serialize for Param<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Integer(number) => number.serialize(serializer),
            Self::Text(text) => text.serialize(serializer),
        }
    }
}

#[cfg(test)]
mod tests {
    use scrumline_core::{FullItem, History, Item, Origin, Project, State};

    use super::*;
    use crate::{Store, full_items, projects};

    scrumline_standins::on_both_databases!(
        every_table_is_exported_or_named_as_derived,
        a_backup_of_an_older_schema_is_migrated
    );

    fn with_store(postgres: Option<&str>, test: impl FnOnce(&crate::Writer) -> Result<()>) {
        let folder = tempfile::tempdir().unwrap();
        let store = postgres.map_or_else(
            || Store::open(&folder.path().join("db")),
            |url| Store::connect(&url.into()),
        );
        store.unwrap().write(test).unwrap();
    }

    fn every_table_is_exported_or_named_as_derived(postgres: Option<&str>) {
        with_store(postgres, |tx| {
            assert_eq!(
                catalogue::unaccounted(tx)?,
                [""; 0],
                "use only INTEGER and TEXT, or add the table to DERIVED"
            );
            with_store(None, |sqlite| {
                assert_eq!(tables(tx)?, tables(sqlite)?, "the databases differ");
                Ok(())
            });
            tx.run_script(
                "CREATE TABLE stray (id INTEGER); ALTER TABLE facts ADD COLUMN share REAL",
            )?;
            assert_eq!(catalogue::unaccounted(tx)?, ["facts", "stray"]);
            Ok(())
        });
    }

    fn a_backup_of_an_older_schema_is_migrated(postgres: Option<&str>) {
        let state = State::new("To Do", scrumline_core::Category::Proposed);
        let item = Item::new(
            "APP-1".parse().unwrap(),
            "Old",
            state,
            jiff::Timestamp::UNIX_EPOCH,
        );
        let full_item = FullItem::from(History {
            item,
            events: Vec::new(),
        });
        let key = &full_item.history.item.key;
        let mut file = Vec::new();
        with_store(None, |tx| {
            projects::put(tx, &Project::new(key.project(), Origin::Local))?;
            full_items::put(tx, std::slice::from_ref(&full_item))?;
            // As the first version would have written it: only the tables of the first migration.
            let first = include_str!("../migrations/1_record.sql");
            for later in tables(tx)?
                .iter()
                .filter(|table| !first.contains(&format!("TABLE {} ", table.name)))
            {
                tx.run_script(&format!("DROP TABLE {}", later.name))?;
            }
            tx.run_script("ALTER TABLE items DROP COLUMN deferred_until")?;
            tx.run_script("ALTER TABLE blockers DROP COLUMN seen_open")?;
            tx.run_script("ALTER TABLE sprints DROP COLUMN length")?;
            tx.run_script("ALTER TABLE projects DROP COLUMN source")?;
            tx.run_script("ALTER TABLE projects DROP COLUMN issue_address")?;
            tx.run_script("DROP INDEX sprints_of_teams; ALTER TABLE sprints DROP COLUMN team")?;
            tx.execute("UPDATE schema_version SET version = 1", &[])?;
            write(tx, |line| {
                file.extend(line);
                Ok(())
            })
        });
        with_store(postgres, |tx| {
            restore(tx, &mut file.as_slice())?;
            assert!(migrate::is_current(tx)?);
            assert_eq!(full_items::get(tx, key)?.as_ref(), Some(&full_item));
            Ok(())
        });
    }
}
