//! Reading issues in full, with every list to its end.

use std::sync::atomic::{AtomicUsize, Ordering};

use scrumline_core::Error;
use scrumline_net::parallel;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::client::{AT_ONCE, Client, Faulty, Listing};
use crate::failure::Failure;
use crate::operations::{
    ISSUES, List, MORE_COMMENTS, MORE_HISTORY, MORE_INVERSE_RELATIONS, MORE_RELATIONS,
};
use crate::wire::{Issue, Page};

/// When Linear fails on more issues than this, each asked for alone, the fault is not theirs.
const MOST_FAILURES: usize = 20;

#[derive(Default)]
pub(super) struct Fetched {
    pub issues: Vec<Issue>,
    /// The ids of those that are not the team's, or no longer exist.
    pub absent: Vec<String>,
    pub faulty: Vec<Faulty>,
}

struct Fetcher<'a> {
    client: &'a Client,
    team: &'a str,
    failures: AtomicUsize,
}

/// Hands the issues to `take` a few at a time, as they arrive.
pub(super) fn fetch(
    client: &Client,
    team: &str,
    ids: &[String],
    take: impl FnMut(Fetched) -> Result<(), Error>,
) -> Result<(), Error> {
    let fetcher = Fetcher {
        client,
        team,
        failures: AtomicUsize::new(0),
    };
    // A few issues are spread over all threads, since each long history takes a request of its own.
    let size = ids.len().div_ceil(AT_ONCE).clamp(1, ISSUES.page_size);
    let shares = Vec::from_iter(ids.chunks(size));
    let read = |ids: &&[String]| -> Result<Fetched, Failure> {
        let mut fetched = Fetched::default();
        fetcher.read(ids, &mut fetched)?;
        Ok(fetched)
    };
    parallel::stream(AT_ONCE, &shares, read, take)
}

impl Fetcher<'_> {
    /// What fails is halved, until the issue that is to blame is found.
    fn read(&self, ids: &[String], fetched: &mut Fetched) -> Result<(), Failure> {
        let variables = json!({ "team": self.team, "ids": ids });
        let listing: Listing<Issue> =
            match (self.client.pages(ISSUES, variables, ids.len() + 1), ids) {
                (Ok(listing), _) => listing,
                (Err(failure), [id]) => return self.blame(id, failure, fetched),
                (Err(failure), _) if failure.is_of_this_request() => {
                    let (some, others) = ids.split_at(ids.len() / 2);
                    self.read(some, fetched)?;
                    return self.read(others, fetched);
                }
                (Err(failure), _) => return Err(failure),
            };
        let given = listing.entries.iter().map(|issue| &issue.glance.id);
        let given = Vec::from_iter(given.chain(listing.faulty.iter().map(|it| &it.id)));
        if !listing.is_whole || given.iter().any(|id| !ids.contains(id)) {
            return Err(Failure::Unreadable(
                "it has other issues than were asked for".to_owned(),
            ));
        }
        fetched
            .absent
            .extend(ids.iter().filter(|id| !given.contains(id)).cloned());
        fetched.faulty.extend(listing.faulty);
        for mut issue in listing.entries {
            if issue.glance.is_trashed() {
                fetched.absent.push(issue.glance.id);
                continue;
            }
            match self.complete(&mut issue) {
                Ok(()) => fetched.issues.push(issue),
                Err(failure) => self.blame(&issue.glance.id, failure, fetched)?,
            }
        }
        Ok(())
    }

    fn complete(&self, issue: &mut Issue) -> Result<(), Failure> {
        let glance = &mut issue.glance;
        self.finish(MORE_HISTORY, &glance.id, Some(&mut issue.history))?;
        self.finish(MORE_COMMENTS, &glance.id, Some(&mut issue.comments))?;
        self.finish(MORE_RELATIONS, &glance.id, glance.relations.as_mut())?;
        self.finish(
            MORE_INVERSE_RELATIONS,
            &glance.id,
            glance.inverse_relations.as_mut(),
        )
    }

    fn finish<T: DeserializeOwned>(
        &self,
        list: List,
        issue: &str,
        page: Option<&mut Page<T>>,
    ) -> Result<(), Failure> {
        let page =
            page.ok_or_else(|| Failure::Unreadable("it lacks an issue's relations".to_owned()))?;
        if let Some(after) = page.next.take() {
            let rest: Vec<T> = self
                .client
                .all(list, json!({ "issue": issue, "after": after }))?;
            page.entries.extend(rest);
        }
        Ok(())
    }

    fn blame(&self, id: &str, failure: Failure, fetched: &mut Fetched) -> Result<(), Failure> {
        if !failure.is_of_this_request()
            || self.failures.fetch_add(1, Ordering::Relaxed) >= MOST_FAILURES
        {
            return Err(failure);
        }
        fetched.faulty.push(Faulty {
            id: id.to_owned(),
            identifier: None,
            why: Error::from(failure).message,
        });
        Ok(())
    }
}
