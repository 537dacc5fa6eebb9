//! What SQLite's planner knows of the record, and chooses its indexes by. PostgreSQL keeps its own statistics.
//!
//! `PRAGMA optimize` would leave a running server with the statistics that it read when it started.

use scrumline_core::Result;

use crate::db::{Dialect, Writer};

/// In a smaller record every plan is quick.
const FEWEST_EVENTS: i64 = 1024;
/// The tables for which there is more than one plan. The rest hold most of the bytes. Among them are the search index's
/// own, which an import fills last: measured while small, they would be scanned at each later write.
const WITH_A_CHOICE: &str =
    "SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = 'table'
    AND (wr OR name IN (SELECT tbl_name FROM sqlite_schema WHERE type = 'index'))";

/// Runs a write, and measures the record afresh each time that its size has doubled.
pub(crate) fn keeping_current<T>(
    tx: &Writer,
    write: impl FnOnce(&Writer) -> Result<T>,
) -> Result<T> {
    if tx.dialect() == Dialect::Postgres {
        return write(tx);
    }
    let before = doublings(tx)?;
    let outcome = write(tx)?;
    if doublings(tx)? > before {
        measure(tx)?;
    }
    Ok(outcome)
}

/// A migration may have added indexes, and earlier versions measured nothing.
pub(crate) fn after_migration(tx: &Writer) -> Result<()> {
    if tx.dialect() == Dialect::Sqlite && doublings(tx)?.is_some() {
        measure(tx)?;
    }
    Ok(())
}

/// Every change adds an event, so the last event's id tells the record's size at no cost. `None` while it is small.
fn doublings(tx: &Writer) -> Result<Option<u32>> {
    let events = tx.next_id("events")? - 1;
    Ok((events / FEWEST_EVENTS).checked_ilog2())
}

/// `sqlite_stat4` holds samples of titles, which erasing restricted text would miss. Dropping it also changes the
/// schema, which makes other connections read the new statistics. The last statement does that for this one.
/// Any limit, even one that is never reached, saves the time of taking those samples.
fn measure(tx: &Writer) -> Result<()> {
    let analyses = tx.query(WITH_A_CHOICE, &[], |row| {
        Ok(format!(
            "ANALYZE \"{}\";",
            row.take_str()?.replace('"', "\"\"")
        ))
    })?;
    tx.run_script(&format!(
        "PRAGMA analysis_limit = 2000000000; {}
         DELETE FROM sqlite_stat1 WHERE tbl NOT IN ({WITH_A_CHOICE}); DROP TABLE IF EXISTS sqlite_stat4; ANALYZE sqlite_schema",
        analyses.concat()
    ))
}

#[cfg(test)]
mod tests {
    use crate::Store;
    use crate::db::params;

    fn add_events(store: &mut Store, count: usize) {
        let sql =
            "INSERT INTO events (item_id, at, kind, actor, change) VALUES (1, 0, 'ranked', '', '')";
        store
            .write(|tx| (0..count).try_for_each(|_| tx.execute(sql, &[])))
            .unwrap();
    }

    /// As of the last measuring, if there has been one.
    fn events_measured(store: &mut Store) -> Option<i64> {
        let sql = "SELECT CAST(stat AS INTEGER) FROM sqlite_stat1 WHERE idx = $1";
        store
            .read(|tx| tx.number(sql, &params!["events_by_item"]))
            .ok()
    }

    #[test]
    fn a_record_that_grows_by_small_writes_is_measured_as_it_doubles_and_no_samples_are_kept() {
        let folder = tempfile::tempdir().unwrap();
        let mut store = Store::open(&folder.path().join("db")).unwrap();
        let measured = [(); 6].map(|()| {
            add_events(&mut store, 400);
            events_measured(&mut store)
        });
        assert_eq!(
            measured,
            [None, None, Some(1200), Some(1200), Some(1200), Some(2400)]
        );
        let samples = store.read(|tx| tx.number("SELECT COUNT(*) FROM sqlite_stat4", &[]));
        assert_eq!(samples, Ok(0));
        let of_search = "SELECT COUNT(*) FROM sqlite_stat1 WHERE tbl LIKE 'search%'";
        assert_eq!(store.read(|tx| tx.number(of_search, &[])), Ok(0));
    }
}
