//! Where each field is. Headers repeat, once for each value, so cells are found by position.

pub mod field;
mod identify;
mod order;
mod shape;

use std::collections::BTreeMap;

use csv::StringRecord;
use scrumline_core::{Key, text};
use unicode_normalization::UnicodeNormalization;

pub use self::field::Field;
use self::identify::Column;
pub use self::identify::named;
use self::shape::Shape;
pub use super::names::bracketed;
use super::names::fold;
use crate::Settings;

/// The fields that a column with a plain header, if we do not know it, must not be allowed to hide.
#[rustfmt::skip]
const SYSTEM_FIELDS: [Field; 17] = [
    Field::SecurityLevel, Field::Type, Field::Resolution, Field::Priority, Field::Assignee, Field::Created, Field::Updated,
    Field::Resolved, Field::Due, Field::Description, Field::Comment, Field::Labels, Field::Releases, Field::Parent,
    Field::ParentKey, Field::Sprint, Field::Points,
];
/// The same, for a header with brackets.
const BRACKETED_FIELDS: [Field; 5] = [
    Field::Points,
    Field::Flagged,
    Field::EpicLink,
    Field::InwardLink,
    Field::OutwardLink,
];
const MOST_NAMED_IN_A_NOTE: usize = 12;

pub struct Columns {
    pub headers: Vec<String>,
    /// What the user should know of how they were read.
    pub notes: Vec<String>,
    /// Whether an issue with no security level here surely has none.
    pub tells_security_levels: bool,
    places: BTreeMap<Field, Vec<usize>>,
    /// For each field, the columns that we could not identify and that might hold it.
    suspects: BTreeMap<Field, Vec<usize>>,
    has_all_fields: bool,
}

impl Columns {
    /// `sample` holds the first rows under the header, each with its key.
    pub fn new(
        header: &StringRecord,
        sample: &[(Key, &StringRecord)],
        settings: &Settings,
    ) -> Self {
        Self::knowing(header, sample, settings, named)
    }

    /// Of a further export in the same file, whose headers mean what they meant here.
    pub fn next(&self, header: &StringRecord, settings: &Settings) -> Self {
        let fields: BTreeMap<_, _> = self
            .places
            .iter()
            .flat_map(|(field, places)| {
                places
                    .iter()
                    .map(|place| (fold(&self.headers[*place]), *field))
            })
            .collect();
        Self::knowing(header, &[], settings, |header| {
            named(header).or_else(|| fields.get(&fold(header)).copied())
        })
    }

    fn knowing(
        header: &StringRecord,
        sample: &[(Key, &StringRecord)],
        settings: &Settings,
        known: impl Fn(&str) -> Option<Field>,
    ) -> Self {
        let mut headers: Vec<String> = header
            .iter()
            .map(|header| header.trim().nfkc().collect())
            .collect();
        while headers.pop_if(|header| header.is_empty()).is_some() {}
        let mut columns = identify::columns(&headers, sample, known);
        let mut suspects = suspects(&columns);
        for (field, setting) in [
            (Field::Points, &settings.points_field),
            (Field::Flagged, &settings.flagged_field),
        ] {
            let is_chosen = |column: &Column| {
                setting.as_deref().map(fold) == Some(fold(bracketed(column.header)))
            };
            if let Some(chosen) = columns.iter().position(is_chosen) {
                columns
                    .iter_mut()
                    .filter(|column| column.field == Some(field))
                    .for_each(|column| column.field = Some(Field::Unused));
                (columns[chosen].field, columns[chosen].is_named) = (Some(field), true);
                suspects.retain(|(other, at)| *other != field && *at != chosen);
            }
        }
        let notes = [inferred_note(&columns), unknown_note(&columns, &suspects)]
            .into_iter()
            .flatten()
            .collect();
        let places = by_field(
            columns
                .iter()
                .filter_map(|column| Some((column.field?, column))),
        );
        let suspects = by_field(suspects.iter().map(|(field, at)| (*field, &columns[*at])));
        let starts_as_all_fields = columns
            .windows(2)
            .any(|pair| (pair[0].field, pair[1].field) == (Some(Field::Summary), Some(Field::Key)));
        let has_all_fields = starts_as_all_fields && places.contains_key(&Field::ProjectType);
        let tells_security_levels = columns
            .iter()
            .any(|column| column.field == Some(Field::SecurityLevel) && !column.is_doubtful);
        Self {
            headers,
            notes,
            tells_security_levels,
            places,
            suspects,
            has_all_fields,
        }
    }

    pub fn places(&self, field: Field) -> &[usize] {
        self.places.get(&field).map_or(&[], Vec::as_slice)
    }

    /// Whether a row with no value for the field really has none. An export of all fields leaves
    /// out some columns that would be empty; any other shows only those that someone chose.
    pub fn covers(&self, field: Field, row: &StringRecord) -> bool {
        let is_filled = |place: &usize| row.get(*place).is_some_and(|cell| !cell.trim().is_empty());
        if field == Field::SecurityLevel {
            return self.tells_security_levels || self.places(field).iter().any(is_filled);
        }
        let is_shown = self.places.contains_key(&field)
            || (self.has_all_fields && field.is_left_out_when_empty());
        // An epic link gives the parent too.
        let hiding = if matches!(field, Field::Parent | Field::ParentKey) {
            &[Field::Parent, Field::ParentKey, Field::EpicLink][..]
        } else {
            &[field]
        };
        let may_be_hidden = || {
            hiding
                .iter()
                .filter_map(|field| self.suspects.get(field))
                .flatten()
                .any(is_filled)
        };
        is_shown && (!may_be_hidden() || self.places(field).iter().any(is_filled))
    }

    /// The headers of the unknown columns that this row fills, and that could hold its security level.
    pub fn possible_security_levels<'a>(
        &'a self,
        row: &'a StringRecord,
    ) -> impl Iterator<Item = &'a str> {
        let places = self
            .suspects
            .get(&Field::SecurityLevel)
            .into_iter()
            .flatten();
        let filled =
            places.filter(|place| row.get(**place).is_some_and(|cell| !cell.trim().is_empty()));
        filled.map(|place| self.headers[*place].as_str())
    }

    /// The English headers of the required columns that are not here.
    pub fn missing(&self) -> Vec<&'static str> {
        Field::REQUIRED
            .into_iter()
            .filter(|field| self.places(*field).is_empty())
            .map(Field::header)
            .collect()
    }
}

fn by_field<'a>(
    columns: impl Iterator<Item = (Field, &'a Column<'a>)>,
) -> BTreeMap<Field, Vec<usize>> {
    let mut places: BTreeMap<Field, Vec<usize>> = BTreeMap::new();
    for (field, column) in columns {
        places.entry(field).or_default().extend(&column.places);
    }
    places
}

/// Each field that was not found, with each unknown column that could hold it.
fn suspects(columns: &[Column]) -> Vec<(Field, usize)> {
    let is_found = |field| {
        let mut holders = columns.iter().filter(|column| column.field == Some(field));
        match field {
            // Each type of link has columns of its own, and a site may have two fields for points.
            Field::InwardLink | Field::OutwardLink => false,
            Field::Points => holders.any(|column| column.profile.shape != Shape::Empty),
            _ => holders.next().is_some(),
        }
    };
    let mut suspects = Vec::new();
    for (fields, is_bracketed) in [(&SYSTEM_FIELDS[..], false), (&BRACKETED_FIELDS[..], true)] {
        for field in fields.iter().copied().filter(|field| !is_found(*field)) {
            let could_hold = |column: &Column| {
                column.is_unknown()
                    && column.is_bracketed() == is_bracketed
                    && column.profile.fits(field)
            };
            suspects.extend(
                (0..columns.len())
                    .filter(|at| could_hold(&columns[*at]))
                    .map(|at| (field, at)),
            );
        }
    }
    suspects
}

fn inferred_note(columns: &[Column]) -> Option<String> {
    let is_minor = |field| {
        matches!(
            field,
            Field::Unused
                | Field::ProjectType
                | Field::Rank
                | Field::AssigneeId
                | Field::ReporterId
                | Field::CreatorId
        )
    };
    let inferred: Vec<_> = columns
        .iter()
        .filter_map(|column| {
            Some((
                column,
                column
                    .field
                    .filter(|field| !column.is_named && !is_minor(*field))?,
            ))
        })
        .map(|(column, field)| {
            format!(
                "{} as {}",
                text::quoted(column.header),
                field.header().replace("TYPE", bracketed(column.header))
            )
        })
        .collect();
    (!inferred.is_empty()).then(|| {
        format!(
            "Took {}. If one is wrong, give it its English header and import again",
            text::list(inferred)
        )
    })
}

fn unknown_note(columns: &[Column], suspects: &[(Field, usize)]) -> Option<String> {
    // Big sites have hundreds of empty custom fields.
    let matters = |(_, at): &&(Field, usize)| {
        !columns[*at].is_bracketed() || columns[*at].profile.shape != Shape::Empty
    };
    let (mut fields, mut unknown): (Vec<_>, Vec<_>) = suspects
        .iter()
        .filter(matters)
        .map(|(field, at)| (field.header(), *at))
        .unzip();
    fields.dedup();
    unknown.sort_unstable();
    unknown.dedup();
    let mut names: Vec<_> = unknown
        .iter()
        .take(MOST_NAMED_IN_A_NOTE)
        .map(|at| text::quoted(columns[*at].header).to_string())
        .collect();
    names.extend(
        (unknown.len() > names.len())
            .then(|| format!("{} more", unknown.len() - MOST_NAMED_IN_A_NOTE)),
    );
    (!names.is_empty()).then(|| {
        format!(
            "Not recognised, so left out: {}. If one is {}, give it that header and import again",
            text::list(names),
            fields.join(" or ")
        )
    })
}
