//! The work that an item waits for, however far away.

use scrumline_core::{Key, Result};

use crate::db::{Dialect, Reader, params};

/// The keys of the items whose start, and whose finish, an item is likely to wait for.
#[derive(Default)]
pub struct Upstream {
    pub starts: Vec<Key>,
    pub finishes: Vec<Key>,
}

/// From the start of one item, or from its finish. It follows parents, children and "is blocked by" links, whatever the
/// settings, so it only tells what to read ahead. On SQLite it is empty, since asking step by step is as quick.
pub fn upstream(tx: &Reader, key: &Key, is_finish: bool) -> Result<Upstream> {
    let mut found = Upstream::default();
    if tx.dialect() == Dialect::Sqlite {
        return Ok(found);
    }
    let sql = r#"WITH RECURSIVE reached (key, is_finish) AS (
            SELECT $1 COLLATE "C", $2
            UNION SELECT next.* FROM reached, LATERAL (
                SELECT blocker, 1::bigint FROM items JOIN blockers ON item_id = id WHERE is_finish = 0 AND items.key = reached.key
                UNION ALL SELECT parent, 0 FROM items WHERE is_finish = 0 AND items.key = reached.key AND parent IS NOT NULL
                UNION ALL SELECT items.key, 1 FROM items WHERE is_finish = 1 AND parent = reached.key
                UNION ALL SELECT reached.key, 0 WHERE is_finish = 1
            ) AS next
        ) SELECT key, is_finish FROM reached"#;
    tx.each(sql, &params![key, is_finish], |row| {
        match (row.take()?, row.take()?) {
            (key, false) => found.starts.push(key),
            (key, true) => found.finishes.push(key),
        }
        Ok(())
    })?;
    Ok(found)
}
