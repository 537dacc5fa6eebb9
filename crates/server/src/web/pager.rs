//! A long list, a page at a time.

use maud::{Markup, html};
use scrumline_core::Result;
use serde::Deserialize;

use super::visit::{Visit, address};

/// No list is this long, and sums of it cannot overflow.
const FURTHEST: usize = 10_000_000;

#[derive(Clone, Copy)]
pub(super) struct Pager {
    /// How many rows come before this page.
    pub skip: usize,
    length: usize,
}

#[derive(Deserialize)]
struct InAddress {
    #[serde(default)]
    skip: usize,
}

impl Pager {
    pub fn of(visit: &Visit, length: usize) -> Result<Self> {
        let InAddress { skip } = visit.query()?;
        Ok(Self {
            skip: skip.min(FURTHEST),
            length,
        })
    }

    /// How many rows it takes to reach the end of this page.
    pub fn end(self) -> usize {
        self.skip + self.length
    }

    pub fn rows<T>(self, all: &[T]) -> &[T] {
        &all[self.skip.min(all.len())..self.end().min(all.len())]
    }

    /// They keep the rest of the address.
    pub fn links(self, visit: &Visit, total: usize) -> Markup {
        let query = visit.uri.query().unwrap_or_default();
        let given = Vec::from_iter(url::form_urlencoded::parse(query.as_bytes()));
        let from = |skip: usize| {
            let skip = skip.to_string();
            let kept = given.iter().map(|(name, value)| (&**name, &**value));
            let mut parameters = Vec::from_iter(kept.filter(|(name, _)| *name != "skip"));
            parameters.push(("skip", &skip));
            address(visit.uri.path(), &parameters)
        };
        html! {
            @if self.skip > 0 || total > self.end() {
                nav #pages .pages.after aria-label="Pages" {
                    @if self.skip > 0 {
                        a #previous-page .button href=(from(self.skip.saturating_sub(self.length))) { "Previous" }
                    }
                    @if total > self.end() {
                        a #next-page .button href=(from(self.end())) { "Next" }
                    }
                }
            }
        }
    }
}
