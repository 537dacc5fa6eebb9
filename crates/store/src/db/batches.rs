//! Queries over more values than one statement should carry.

use std::borrow::Cow;
use std::sync::LazyLock;

use scrumline_core::Result;

use super::{Param, ToParam, placeholders};

/// Well below either database's limit on parameters.
pub(crate) const KEYS_AT_ONCE: usize = 500;

static FULL_LIST: LazyLock<String> = LazyLock::new(|| placeholders(1, KEYS_AT_ONCE));

/// Runs `query` over any number of values, giving it placeholders and parameters for some at a time.
pub(crate) fn among<V: ToParam, T>(
    values: &[V],
    mut query: impl FnMut(&str, &[Param]) -> Result<Vec<T>>,
) -> Result<Vec<T>> {
    let mut found = Vec::with_capacity(values.len());
    for some in values.chunks(KEYS_AT_ONCE) {
        let list = match some.len() {
            KEYS_AT_ONCE => Cow::from(FULL_LIST.as_str()),
            fewer => Cow::from(placeholders(1, fewer)),
        };
        let params: Vec<_> = some.iter().map(ToParam::to_param).collect();
        found.extend(query(&list, &params)?);
    }
    Ok(found)
}
