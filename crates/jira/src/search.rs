//! Listing issues, page after page.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use jiff::Timestamp;
use scrumline_core::{Key, ProjectKey};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::filter::Selector;
use crate::http::{CONNECTIONS, Lookup};
use crate::query::{Place, Query, Search};
use crate::wire::{self, Id};
use crate::{Account, Client, Failure, parallel};

const MOST_PAGES: usize = 20_000;
/// A site may be set up to give fewer.
const DATA_CENTER_PAGE: usize = 1000;
const SAME_PAGE: Failure = Failure::Incomplete("Jira keeps sending the same page of issues");

/// An issue as a search lists it. Cloud lists quickly only if it is asked for ids or keys alone.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Listed {
    pub id: Id,
    pub key: Option<Key>,
    pub updated: Option<Timestamp>,
}

impl Client {
    /// One list of the project's issues for each query, in order of id.
    pub fn list(&self, queries: &[Query]) -> Result<Vec<Vec<Listed>>, Failure> {
        self.list_on(None, queries)
    }

    /// The same, of those on a board if one is given.
    pub fn list_on(
        &self,
        board: Option<&Selector>,
        queries: &[Query],
    ) -> Result<Vec<Vec<Listed>>, Failure> {
        let field = if self.is_cloud() { "id" } else { "updated" };
        parallel::map(queries, |query| {
            self.account.list(self.search(board, *query), field)
        })
    }

    pub(crate) fn search<'a>(
        &'a self,
        board: Option<&'a Selector>,
        query: Query<'a>,
    ) -> Search<'a> {
        Search {
            place: Place::In(std::slice::from_ref(&self.project)),
            board,
            query,
        }
    }
}

impl Account {
    /// The issues of several projects that were updated since `time`, each with its key and time.
    pub fn updates(
        &self,
        projects: &[ProjectKey],
        time: Timestamp,
    ) -> Result<Vec<Listed>, Failure> {
        let search = Search {
            place: Place::In(projects),
            board: None,
            query: Query::UpdatedSince(time),
        };
        self.list(search, "updated")
    }

    /// How many issues the account sees in these projects. Cloud's own count is an estimate, so there they are listed.
    pub fn count(&self, projects: &[ProjectKey]) -> Result<usize, Failure> {
        let search = Search {
            place: Place::In(projects),
            board: None,
            query: Query::Everything,
        };
        if !self.is_cloud() {
            let body = json!({"jql": self.jql(search), "fields": ["id"], "maxResults": 1});
            if let Some(total) = self.search_page::<wire::Hit>(&body, 0)?.total {
                return Ok(total);
            }
        }
        Ok(self.list(search, "id")?.len())
    }

    /// `expected` is about how many there are, or 0 if that is not known.
    pub(crate) fn keys(&self, search: Search, expected: usize) -> Result<BTreeSet<Key>, Failure> {
        let found = self.find_about(expected, search, &["key"], |hit: &wire::Hit| hit.id)?;
        Ok(each_once(&found).filter_map(|issue| issue.key).collect())
    }

    pub(crate) fn list(&self, search: Search, field: &str) -> Result<Vec<Listed>, Failure> {
        let found = self.find(search, &[field], |hit: &wire::Hit| hit.id)?;
        Ok(each_once(&found).collect())
    }

    pub(crate) fn find<T: DeserializeOwned + Send>(
        &self,
        search: Search,
        fields: &[&str],
        id: fn(&T) -> Id,
    ) -> Result<Vec<T>, Failure> {
        self.find_about(0, search, fields, id)
    }

    fn find_about<T: DeserializeOwned + Send>(
        &self,
        expected: usize,
        search: Search,
        fields: &[&str],
        id: fn(&T) -> Id,
    ) -> Result<Vec<T>, Failure> {
        let mut body = json!({"jql": self.jql(search), "fields": fields});
        if self.is_cloud() {
            body["maxResults"] = 5000.into();
            return self.find_on_cloud(body);
        }
        body["maxResults"] = DATA_CENTER_PAGE.into();
        if matches!(
            search.query,
            Query::Keys(_) | Query::Ids(_) | Query::Under { .. }
        ) {
            // Else one issue that no longer exists spoils the query.
            body["validateQuery"] = false.into();
        }
        self.find_on_data_center(&body, expected, id)
    }

    pub(crate) fn jql(&self, search: Search) -> String {
        search.jql(self.zone())
    }

    fn find_on_cloud<T: DeserializeOwned>(&self, body: Value) -> Result<Vec<T>, Failure> {
        let mut found = Vec::new();
        self.follow_tokens(Lookup::CloudSearch, body, |page: wire::Issues<T>| {
            found.extend(page.issues);
            match (page.is_last, page.next_page_token) {
                (Some(true), _) => Ok(None),
                (Some(false), None) => Err(Failure::Incomplete(
                    "Jira has more issues, but gave no way to the next page",
                )),
                (_, token) => Ok(token),
            }
        })?;
        Ok(found)
    }

    /// `take` keeps what it wants of each page, and returns the token of the next.
    pub(crate) fn follow_tokens<T: DeserializeOwned>(
        &self,
        lookup: Lookup,
        mut body: Value,
        mut take: impl FnMut(T) -> Result<Option<String>, Failure>,
    ) -> Result<(), Failure> {
        let mut seen = HashSet::new();
        while let Some(token) = take(self.http.look_up(lookup, &body)?.json()?)? {
            if !seen.insert(token.clone()) || seen.len() > MOST_PAGES {
                return Err(Failure::Incomplete(
                    "Jira keeps sending the same page of a list",
                ));
            }
            body["nextPageToken"] = token.into();
        }
        Ok(())
    }

    /// The first page tells the total and the page size, so the others can be read together.
    /// Those that are `expected` are asked for along with it, and count as far as each follows on the last.
    fn find_on_data_center<T: DeserializeOwned + Send>(
        &self,
        body: &Value,
        expected: usize,
        id: fn(&T) -> Id,
    ) -> Result<Vec<T>, Failure> {
        let read = |start, end| self.search_range(body, start, end, id);
        let guesses = (0..expected.max(1)).step_by(DATA_CENTER_PAGE);
        let guesses = Vec::from_iter(guesses.take(CONNECTIONS));
        let pages = parallel::map(&guesses, |&start| self.search_page::<T>(body, start))?;
        let step = pages[0].issues.len();
        let mut found: Vec<T> = Vec::new();
        let mut size = None;
        for (start, page) in guesses.into_iter().zip(pages) {
            let is_repeat = start > 0 && page.issues.first().map(id) == found.first().map(id);
            if start != found.len() || is_repeat {
                break;
            }
            found.extend(page.issues);
            size = page.total;
        }
        let (Some(total), 1..) = (size, step) else {
            let rest = if found.is_empty() {
                Vec::new()
            } else {
                read(found.len(), usize::MAX)?
            };
            found.extend(rest);
            return Ok(found);
        };
        let starts: Vec<usize> = (found.len()..total)
            .step_by(step)
            .take(MOST_PAGES)
            .collect();
        let pages = parallel::map(&starts, |&start| {
            // The last page runs on, because the total can move.
            let end = if Some(&start) == starts.last() {
                usize::MAX
            } else {
                start + step
            };
            read(start, end)
        })?;
        if pages
            .iter()
            .filter_map(|page| page.first())
            .any(|hit| id(hit) == id(&found[0]))
        {
            return Err(SAME_PAGE);
        }
        found.extend(pages.into_iter().flatten());
        Ok(found)
    }

    /// Data Center's results from `start` to at least `end`, however short the server makes its pages.
    pub(crate) fn search_range<T: DeserializeOwned>(
        &self,
        body: &Value,
        start: usize,
        end: usize,
        id: fn(&T) -> Id,
    ) -> Result<Vec<T>, Failure> {
        let mut found = Vec::new();
        for _ in 0..MOST_PAGES {
            let page = self.search_page(body, start + found.len())?;
            let is_empty = page.issues.is_empty();
            // The offset was ignored. Unless the answer promises more, it was the whole list.
            if !is_empty && page.issues.first().map(id) == found.first().map(id) {
                return if page.total.is_none() {
                    Ok(found)
                } else {
                    Err(SAME_PAGE)
                };
            }
            found.extend(page.issues);
            if is_empty || start + found.len() >= end.min(page.total.unwrap_or(usize::MAX)) {
                return Ok(found);
            }
        }
        Err(Failure::Incomplete("Jira's list of issues does not end"))
    }

    fn search_page<T: DeserializeOwned>(
        &self,
        body: &Value,
        start: usize,
    ) -> Result<wire::Issues<T>, Failure> {
        let mut body = body.clone();
        body["startAt"] = start.into();
        self.http.look_up(Lookup::DataCenterSearch, &body)?.json()
    }
}

/// In order of id. Paging is no snapshot, and can repeat an issue.
fn each_once(hits: &[wire::Hit]) -> impl Iterator<Item = Listed> {
    let by_id = hits.iter().map(|hit| (hit.id, Listed::from(hit)));
    BTreeMap::from_iter(by_id).into_values()
}

impl From<&wire::Hit> for Listed {
    fn from(wire::Hit { id, issue }: &wire::Hit) -> Listed {
        let key = issue.key.as_ref().and_then(|key| key.parse().ok());
        Listed {
            id: *id,
            key,
            updated: issue.fields.updated.map(|time| time.0),
        }
    }
}
