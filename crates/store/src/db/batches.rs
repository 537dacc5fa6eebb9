//! Queries over more values than one statement should carry.

use scrumline_core::Result;

use super::{Param, ToParam, placeholders};

/// Well below either database's limit on parameters.
pub(crate) const KEYS_AT_ONCE: usize = 500;

/// Runs `query` over any number of values, giving it placeholders and parameters for some at a time.
pub(crate) fn among<V: ToParam, T>(
    values: &[V],
    mut query: impl FnMut(&str, &[Param]) -> Result<Vec<T>>,
) -> Result<Vec<T>> {
    let mut found = Vec::with_capacity(values.len());
    let mut list = String::new();
    for some in values.chunks(KEYS_AT_ONCE) {
        if list.is_empty() || some.len() < KEYS_AT_ONCE {
            list = placeholders(1, some.len());
        }
        let params: Vec<_> = some.iter().map(ToParam::to_param).collect();
        found.extend(query(&list, &params)?);
    }
    Ok(found)
}
