//! The keys and states of issues in projects that nobody named. Nothing else of them is asked for.

use jiff::Timestamp;
use scrumline_core::team::Glimpse;
use scrumline_core::{Key, ProjectKey, SprintId};

use crate::convert::Converter;
use crate::failure::optional;
use crate::filter::Selector;
use crate::query::{Place, Query, Search};
use crate::{Account, Failure, parallel, wire};

/// Cloud puts no more issues on a page that shows their states.
const KEYS_AT_ONCE: usize = 100;
const PARENTS_AT_ONCE: usize = 250;

/// A look beyond the projects that are read.
pub struct Lookout<'a> {
    pub account: &'a Account,
    /// That of any project of the site.
    pub converter: &'a Converter,
    /// The projects that are read, and so are left out.
    pub read: &'a [ProjectKey],
}

impl Lookout<'_> {
    pub fn at(&self, keys: &[Key]) -> Result<Vec<Glimpse>, Failure> {
        let some = Vec::from_iter(keys.chunks(KEYS_AT_ONCE));
        let found = parallel::map(&some, |keys| {
            optional(self.find(Search {
                place: Place::Anywhere,
                board: None,
                query: Query::Keys(keys),
            }))
        })?;
        Ok(found.into_iter().flatten().flatten().collect())
    }

    pub fn updated_on(&self, board: &Selector, since: Timestamp) -> Result<Vec<Glimpse>, Failure> {
        let found = self.outside(Some(board), Query::UpdatedSince(since));
        Ok(optional(found)?.unwrap_or_default())
    }

    pub fn in_sprints(&self, sprints: &[SprintId]) -> Result<Vec<Glimpse>, Failure> {
        if sprints.is_empty() {
            return Ok(Vec::new());
        }
        let found = self.outside(None, Query::InSprints(sprints));
        Ok(optional(found)?.unwrap_or_default())
    }

    /// `None` if Jira will not say.
    pub fn under(&self, epics: &[Key]) -> Result<Option<Vec<Glimpse>>, Failure> {
        let some = Vec::from_iter(epics.chunks(PARENTS_AT_ONCE));
        let lookout = Lookout {
            account: &self.account.giving_up_after(3),
            converter: self.converter,
            read: self.read,
        };
        for field in self.epic_fields() {
            let found = parallel::map(&some, |parents| {
                lookout.outside(
                    None,
                    Query::Under {
                        field: &field,
                        parents,
                    },
                )
            });
            match found {
                Err(failure) if failure.is_refusal() => {}
                Err(failure) if failure.may_be_particular() => break,
                found => return Ok(Some(found?.concat())),
            }
        }
        Ok(None)
    }

    /// What JQL may call the field that names an issue's Epic. On Data Center `parent` is only a sub-task's.
    fn epic_fields(&self) -> Vec<String> {
        let links = &self.converter.rules().fields.epic_link;
        if self.account.is_cloud() || links.is_empty() {
            return vec!["parent".to_owned()];
        }
        let by_number = links
            .iter()
            .filter_map(|field| field.id.strip_prefix("customfield_")?.parse::<u64>().ok());
        let by_number = by_number.map(|number| format!("cf[{number}]"));
        by_number.chain(["\"Epic Link\"".to_owned()]).collect()
    }

    fn outside(&self, board: Option<&Selector>, query: Query) -> Result<Vec<Glimpse>, Failure> {
        let find_in = |place| {
            self.find(Search {
                place,
                board,
                query,
            })
        };
        match find_in(Place::Outside(self.read)) {
            // Jira need not leave our projects out, since `find` does too.
            Err(failure) if failure.is_bad_query() => find_in(Place::Anywhere),
            found => found,
        }
    }

    pub(crate) fn find(&self, search: Search) -> Result<Vec<Glimpse>, Failure> {
        let custom = &self.converter.rules().fields;
        let mut fields = vec!["status", "parent"];
        fields.extend(
            custom
                .sprint
                .iter()
                .chain(&custom.epic_link)
                .map(|field| field.id.as_str()),
        );
        let found = self
            .account
            .find(search, &fields, |issue: &wire::Outline| issue.id)?;
        let glimpses = found
            .iter()
            .filter_map(|issue| self.converter.glimpse(issue));
        Ok(glimpses
            .filter(|glimpse| !self.read.iter().any(|project| glimpse.key.is_in(project)))
            .collect())
    }
}
