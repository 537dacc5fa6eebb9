//! Jira's CSV exports, in any of their shapes and languages.
//!
//! A file is read three times, so that few of its rows are ever in memory: to check it and learn its statuses and
//! names, to learn its links and sprints, and to give its issues.

mod columns;
mod dates;
mod header;
mod issue;
mod names;
mod records;
mod relations;
mod row;
mod sprints;
mod statuses;
mod table;
mod words;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::Range;
use std::sync::Arc;

use scrumline_core::imported_item::Known;
use scrumline_core::transfer::DateOrder;
use scrumline_core::{Category, ImportedItem, Item, Key, ProjectKey, Result, Sprint};
use scrumline_source::batches::{BatchSize, read_ahead};

use self::columns::Field;
use self::issue::Names;
use self::relations::Relations;
use self::sprints::SprintNames;
use self::statuses::Statuses;
use self::table::{Place, Table};
use crate::Settings;

pub use self::issue::Reading;
pub use self::names::fold;
pub use self::row::Row;
pub use self::sprints::{Tally, choose_sprint};

/// Enough of a date to hold its day, month and year.
const DAY_CHARACTERS: usize = 10;

pub struct File {
    /// One for each project in it.
    pub exports: Vec<Export>,
    /// A date of each day that the file names, in the order of their first use.
    dates: Vec<String>,
}

/// The rows of one project.
pub struct Export {
    pub project: ProjectKey,
    table: Arc<Table>,
    survey: Survey,
    sprints: SprintNames,
}

/// What the first reading learns of a project.
#[derive(Default)]
struct Survey {
    places: Vec<Place>,
    statuses: Statuses,
    names: Names,
    relations: Relations,
    notes: BTreeSet<String>,
    has_updates: bool,
    lacks_security_levels: bool,
    possible_security_levels: BTreeSet<String>,
}

impl File {
    /// `text` must hold UTF-8, and not change while this is in use.
    pub fn read(text: std::fs::File, settings: &Settings) -> Result<Self> {
        let mut surveys: BTreeMap<ProjectKey, Survey> = BTreeMap::new();
        let mut dates = Vec::new();
        let mut days = HashSet::new();
        let table = Table::read(text, settings, |row, place| {
            for date in Field::DATES.into_iter().filter_map(|field| row.get(field)) {
                let day = &date[..date.floor_char_boundary(DAY_CHARACTERS)];
                if !days.contains(day) {
                    days.insert(day.to_owned());
                    dates.push(date.to_owned());
                }
            }
            surveys
                .entry(row.key.project())
                .or_default()
                .add(row, place)
        })?;
        let table = Arc::new(table);
        let export = |(project, survey)| Export {
            project,
            table: Arc::clone(&table),
            survey,
            sprints: SprintNames::default(),
        };
        Ok(Self {
            exports: surveys.into_iter().map(export).collect(),
            dates,
        })
    }

    pub fn issues(&self) -> usize {
        self.exports
            .iter()
            .map(|export| export.survey.places.len())
            .sum()
    }

    /// The order of day and month that the whole file's dates prove, or else a date that could be read both ways.
    pub fn date_order(&self) -> Result<DateOrder, String> {
        dates::order_of(self.dates.iter().map(String::as_str)).map_err(str::to_owned)
    }
}

impl Survey {
    fn add(&mut self, row: &Row, place: Place) -> Result<()> {
        self.places.push(place);
        self.statuses.add(row);
        self.names.add(row);
        for note in &row.columns.notes {
            if !self.notes.contains(note) {
                self.notes.insert(note.clone());
            }
        }
        self.has_updates |= row.get(Field::Updated).is_some();
        self.lacks_security_levels |= !row.columns.tells_security_levels;
        self.possible_security_levels.extend(
            row.columns
                .possible_security_levels(&row.record)
                .map(str::to_owned),
        );
        self.relations.meet(row)
    }
}

impl Export {
    pub fn holds(&self, key: &Key) -> bool {
        self.survey.relations.holds(key)
    }

    /// Learns from an item that an earlier file brought under this id.
    pub fn remember(&mut self, item: &Item, id: &str) {
        self.survey.statuses.remember(item);
        if let Ok(id) = id.parse() {
            self.survey.relations.remember(id, &item.key);
        }
    }

    /// The statuses whose category nothing tells, each with whether all its issues are resolved.
    pub fn unknown_statuses(
        &self,
        settings: &Settings,
        answers: &BTreeMap<String, Category>,
    ) -> BTreeMap<String, bool> {
        self.survey.statuses.unknown(settings, answers)
    }

    /// Call once, before [`issue`](Self::issue). Sprints that the file names for the first time are added to `sprints`.
    pub fn relate(&mut self, reading: &Reading, sprints: &mut Vec<Sprint>) -> Result<()> {
        let Survey {
            places, relations, ..
        } = &mut self.survey;
        let read = |batch: Range<usize>| self.table.rows(&places[batch]);
        let sizes = places.iter().map(|place| place.size);
        read_ahead(BatchSize::SMALL, sizes, read, |_, rows| {
            rows.iter().try_for_each(|row| {
                relations.relate(row)?;
                self.sprints.add(row, || issue::first_time(row, reading))
            })
        })?;
        self.sprints.number(sprints);
        Ok(())
    }

    /// The bytes of each row, in the file's order.
    pub fn sizes(&self) -> impl Iterator<Item = usize> {
        self.survey.places.iter().map(|place| place.size)
    }

    /// Counted as in [`sizes`](Self::sizes).
    pub fn rows(&self, which: Range<usize>) -> Result<Vec<Row>> {
        self.table.rows(&self.survey.places[which])
    }

    /// What the last file said fills in for the columns that this one lacks.
    pub fn issue(
        &self,
        row: &Row,
        reading: &Reading,
        known: Option<&Known>,
    ) -> Result<ImportedItem> {
        let Survey {
            statuses,
            names,
            relations,
            ..
        } = &self.survey;
        let state = statuses
            .state(row, reading.settings, reading.answers)
            .ok_or_else(|| row.lacks(Field::Status))?;
        let mut issue = issue::read(row, state, reading, names, known)?;
        relations.apply(row, &mut issue.full_item.history.item)?;
        self.sprints.apply(row, &mut issue.full_item.history.item);
        Ok(issue)
    }

    /// The headers of filled columns that we do not know, and that could be the Security Level.
    pub fn possible_security_levels(&self) -> &BTreeSet<String> {
        &self.survey.possible_security_levels
    }

    /// The resolutions that count as delivered only because nothing says otherwise.
    pub fn unknown_resolutions(&self, settings: &Settings) -> Vec<&str> {
        self.survey.statuses.unknown_resolutions(settings)
    }

    /// What the user should know of how the columns were read.
    pub fn notes(&self) -> impl Iterator<Item = &str> {
        self.survey.notes.iter().map(String::as_str)
    }

    /// Without the Updated column, nothing shows how long work has been silent.
    pub fn tells_activity(&self) -> bool {
        self.survey.has_updates
    }

    /// Whether every row has a Security Level column.
    pub fn tells_security_levels(&self) -> bool {
        !self.survey.lacks_security_levels
    }
}
