//! Queries over more values than one statement should carry.

use std::borrow::Cow;
use std::sync::LazyLock;

use scrumline_core::Result;

use super::connection::Reader;
use super::{Dialect, Param, Row, ToParam, params, placeholders};

/// Well below either database's limit on parameters.
pub(crate) const KEYS_AT_ONCE: usize = 500;
/// SQLite passes over this many rows in less time than it finds one by its id.
const STEPS_FOR_A_LOOK_UP: usize = 3;

static FULL_LIST: LazyLock<String> = LazyLock::new(|| placeholders(1, KEYS_AT_ONCE));

/// Runs `query` over any number of values, giving it placeholders and parameters for some at a time.
pub(crate) fn among<V: ToParam, T>(
    values: &[V],
    mut query: impl FnMut(&str, &[Param]) -> Result<Vec<T>>,
) -> Result<Vec<T>> {
    let mut found = Vec::with_capacity(values.len());
    for some in values.chunks(KEYS_AT_ONCE) {
        let params: Vec<_> = some.iter().map(ToParam::to_param).collect();
        found.extend(query(&list_for(some), &params)?);
    }
    Ok(found)
}

/// Visits the rows of `SELECT {id}, {rest}` that have one of `ids`, which must rise.
pub(crate) fn each_by_id(
    tx: &Reader,
    id: &str,
    rest: &str,
    ids: &[i64],
    mut visit: impl FnMut(i64, &mut Row) -> Result<()>,
) -> Result<()> {
    for some in ids.chunks(KEYS_AT_ONCE) {
        let (first, last) = (some[0], some[some.len() - 1]);
        let is_dense = (last - first) as usize <= STEPS_FOR_A_LOOK_UP * some.len();
        let (which, params) = if is_dense && tx.dialect() == Dialect::Sqlite {
            ("BETWEEN $1 AND $2".to_owned(), params![first, last].into())
        } else {
            let params = Vec::from_iter(some.iter().map(ToParam::to_param));
            (format!("IN ({})", list_for(some)), params)
        };
        let sql = format!("SELECT {id}, {rest} WHERE {id} {which}");
        tx.each(&sql, &params, |row| {
            let id = row.take()?;
            some.binary_search(&id).map_or(Ok(()), |_| visit(id, row))
        })?;
    }
    Ok(())
}

fn list_for<V>(values: &[V]) -> Cow<'static, str> {
    match values.len() {
        KEYS_AT_ONCE => Cow::from(FULL_LIST.as_str()),
        fewer => Cow::from(placeholders(1, fewer)),
    }
}
