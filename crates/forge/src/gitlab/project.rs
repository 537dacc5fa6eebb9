//! Requests about one project on GitLab.

use serde::de::DeserializeOwned;
use url::Url;

use super::wire::{Discussion, MergeRequest, Note, Reviewer, Settings};
use crate::access::Access;
use crate::failure::{Failure, optional};
use crate::http::{Http, Patience};
use crate::repository::RepositoryPath;

const PAGE: usize = 100;
const MOST_DISCUSSIONS: usize = 1000;

pub(super) struct Project {
    pub http: Http,
    pub path: RepositoryPath,
}

impl Project {
    pub fn new(
        access: &Access,
        path: &RepositoryPath,
        patience: Patience,
    ) -> scrumline_core::Result<Self> {
        Ok(Self {
            http: Http::new(access, patience)?,
            path: path.clone(),
        })
    }

    pub fn url(&self, parts: &[&str]) -> Url {
        self.http.url(
            ["projects", self.path.as_str()]
                .iter()
                .chain(parts)
                .copied(),
        )
    }

    pub fn get<T: DeserializeOwned>(&self, parts: &[&str]) -> Result<T, Failure> {
        self.http.json(&self.http.get(&self.url(parts))?)
    }

    /// Reads whole pages until it has `most`. The next page's address is ours, never one that the server gave.
    pub fn pages<T: DeserializeOwned>(
        &self,
        parts: &[&str],
        query: &[(&str, &str)],
        most: usize,
    ) -> Result<Vec<T>, Failure> {
        let mut all = Vec::new();
        for page in 1.. {
            let mut url = self.url(parts);
            url.query_pairs_mut()
                .extend_pairs(query)
                .append_pair("per_page", &PAGE.to_string())
                .append_pair("page", &page.to_string());
            let answer = self.http.get(&url)?;
            let entries: Vec<T> = self.http.json(&answer)?;
            let has_more = !entries.is_empty()
                && answer
                    .header("x-next-page")
                    .map_or(entries.len() >= PAGE, |next| !next.is_empty());
            all.extend(entries);
            if !has_more || all.len() >= most {
                break;
            }
        }
        Ok(all)
    }

    pub fn settings(&self) -> Result<Settings, Failure> {
        optional(self.get(&[])).map(Option::unwrap_or_default)
    }

    pub fn merge_request(&self, iid: &str) -> Result<MergeRequest, Failure> {
        self.get(&["merge_requests", iid])
    }

    pub fn reviewers(&self, iid: &str) -> Result<Option<Vec<Reviewer>>, Failure> {
        optional(self.get(&["merge_requests", iid, "reviewers"]))
    }

    /// Oldest first.
    pub fn notes(&self, iid: &str) -> Result<Vec<Note>, Failure> {
        let discussions: Vec<Discussion> = self.pages(
            &["merge_requests", iid, "discussions"],
            &[],
            MOST_DISCUSSIONS,
        )?;
        let mut notes: Vec<Note> = discussions
            .into_iter()
            .flat_map(|discussion| discussion.notes)
            .collect();
        notes.sort_by_key(|note| note.created_at);
        Ok(notes)
    }
}
