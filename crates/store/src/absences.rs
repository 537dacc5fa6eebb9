//! Who is away, and when. An absence is a person's, whatever project they work in.

use jiff::civil::Date;
use scrumline_core::Result;
use scrumline_core::absence::{Absence, Absences};

use crate::db::{Json, Reader, Writer, params};

/// Those that last until `day` or longer.
pub fn since(tx: &Reader, day: Date) -> Result<Absences> {
    let sql = "SELECT person, first_day, last_day FROM absences WHERE last_day >= $1 ORDER BY first_day, person";
    let found = tx.query(sql, &params![day], |row| {
        Ok(Absence {
            person: row.take_json()?,
            from: row.take()?,
            until: row.take()?,
        })
    });
    found.map(Absences)
}

pub fn add(tx: &Writer, absence: &Absence) -> Result<()> {
    tx.execute(
        "INSERT INTO absences (person, first_day, last_day) VALUES ($1, $2, $3)",
        &params![Json(&absence.person), absence.from, absence.until],
    )
}

pub fn remove(tx: &Writer, absence: &Absence) -> Result<()> {
    tx.execute(
        "DELETE FROM absences WHERE person = $1 AND first_day = $2",
        &params![Json(&absence.person), absence.from],
    )
}
