//! Putting queries in the place of tables, so that a statement reads only what they give.
//!
//! In both databases a name that `WITH` defines hides the table of that name, in subqueries too.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use scrumline_core::{Result, Sight};

/// What a caller with a limited sight reads in place of each table. A table that is absent is read as it is.
#[derive(Default)]
pub(crate) struct Shadows {
    pub sight: Sight,
    pub tables: BTreeMap<&'static str, Shadow>,
}

pub(crate) enum Shadow {
    Query(String),
    /// Nobody has said which of its rows such a caller may see.
    Refused,
}

impl Shadows {
    pub fn cast_over<'a>(&self, sql: &'a str) -> Result<Cow<'a, str>> {
        if self.tables.is_empty() {
            return Ok(sql.into());
        }
        let words: BTreeSet<&str> = sql
            .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
            .collect();
        let statement = sql.trim_start();
        let is_query = statement.starts_with("SELECT") || statement.starts_with("WITH");
        let mut definitions = Vec::new();
        for (table, shadow) in self
            .tables
            .iter()
            .filter(|(table, _)| words.contains(**table))
        {
            match shadow {
                // Without the hint, one that is named twice would be copied whole, and lose its indexes.
                Shadow::Query(query) if is_query => {
                    definitions.push(format!("{table} AS NOT MATERIALIZED ({query})"))
                }
                _ => self
                    .sight
                    .require_all(&format!("reading {table} in this way"))?,
            }
        }
        if definitions.is_empty() {
            return Ok(sql.into());
        }
        let definitions = definitions.join(", ");
        let mut openings = ["WITH RECURSIVE", "WITH"].into_iter();
        let own = openings.find_map(|opening| Some((opening, statement.strip_prefix(opening)?)));
        Ok(Cow::Owned(match own {
            Some((opening, rest)) => format!("{opening} {definitions},{rest}"),
            None => format!("WITH {definitions} {statement}"),
        }))
    }
}
