//! Lists that are paged by offset: boards, sprints, and one issue's history and comments.

use crate::{Failure, wire};

/// The most boards or sprints that Jira puts on a page.
pub(crate) const AGILE_PAGE: usize = 50;
const MOST_PAGES: usize = 400;

/// `page` asks for the page at an offset, and `identify` tells its values apart.
pub(crate) fn all<T, K: PartialEq>(
    page: impl Fn(&str) -> Result<wire::Page<T>, Failure>,
    identify: impl Fn(&T) -> K,
) -> Result<Vec<T>, Failure> {
    let mut all: Vec<T> = Vec::new();
    for _ in 0..MOST_PAGES {
        let wire::Page {
            values,
            is_last,
            total,
        } = page(&all.len().to_string())?;
        let Some(first) = values.first() else {
            return Ok(all);
        };
        let is_last = is_last.or(total.map(|total| all.len() + values.len() >= total));
        // The offset was ignored. Unless the answer promises more, it was the whole list.
        if all.first().map(&identify) == Some(identify(first)) {
            match is_last {
                None => return Ok(all),
                Some(_) => break,
            }
        }
        all.extend(values);
        if is_last == Some(true) {
            return Ok(all);
        }
    }
    Err(Failure::Incomplete("one of Jira's lists does not end"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_that_comes_back_is_the_whole_list_only_if_no_more_is_promised() {
        let read = |is_last, total| {
            all(
                |_| {
                    Ok(wire::Page {
                        values: vec![1, 2],
                        is_last,
                        total,
                    })
                },
                |id| *id,
            )
            .ok()
        };
        assert_eq!(read(None, None), Some(vec![1, 2]));
        assert_eq!(read(Some(false), None), None);
        assert_eq!(read(None, Some(4)), None);
    }
}
