//! Reading issues in full, with every list to its end.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};

use scrumline_core::Error;
use scrumline_net::parallel;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::client::{AT_ONCE, Client, Faulty, Listing};
use crate::failure::Failure;
use crate::operations::{
    ALL_IN_FULL, ISSUE_IDS, ISSUES, List, MORE_COMMENTS, MORE_HISTORY, MORE_INVERSE_RELATIONS,
    MORE_RELATIONS, ONE_ISSUE,
};
use crate::wire::{Id, Issue, OfIssue, Page};

/// When Linear fails on more issues than this, each asked for alone, the fault is not theirs.
const MOST_FAILURES: usize = 20;

#[derive(Default)]
pub(super) struct Fetched {
    pub issues: Vec<Issue>,
    /// The ids of those that are not the team's, or no longer exist.
    pub absent: Vec<String>,
    pub faulty: Vec<Faulty>,
    /// The ids of those that asking by id did not bring. That alone does not show them to be absent.
    not_given: Vec<String>,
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
    mut take: impl FnMut(Fetched) -> Result<(), Error>,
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
    let mut not_given = BTreeSet::new();
    parallel::stream(AT_ONCE, &shares, read, |mut fetched: Fetched| {
        not_given.extend(fetched.not_given.drain(..));
        take(fetched)
    })?;
    if not_given.is_empty() {
        return Ok(());
    }
    fetcher.read_unfiltered(not_given, take)
}

impl Fetcher<'_> {
    /// With no filter but the team. An issue that is not on its list is not asked for, since it may be another team's.
    fn read_unfiltered(
        &self,
        ids: BTreeSet<String>,
        mut take: impl FnMut(Fetched) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut variables = json!({ "team": self.team });
        let listed = self.client.all::<Id>(ISSUE_IDS, variables.clone())?;
        let listed = BTreeSet::from_iter(listed.into_iter().map(|it| it.id));
        if listed.is_empty() {
            let why = "it suddenly lists none of the team's issues".to_owned();
            return Err(Failure::Unreadable(why).into());
        }
        take(Fetched {
            absent: ids.difference(&listed).cloned().collect(),
            ..Fetched::default()
        })?;
        let mut left = &ids & &listed;
        // Pages of the whole team are read while they take fewer requests than single issues would.
        let mut cursors = BTreeSet::new();
        while left.len() > listed.len().div_ceil(ALL_IN_FULL.page_size) {
            let page = match self
                .client
                .page::<Issue>(ALL_IN_FULL, &mut variables, &mut Vec::new())
            {
                Err(failure) if failure.is_of_this_request() => break,
                page => page?,
            };
            let mut fetched = Fetched::default();
            for issue in page.entries {
                if left.remove(&issue.glance.id) {
                    self.keep(issue, &mut fetched)?;
                }
            }
            take(fetched)?;
            match page.next {
                Some(next) if cursors.insert(next.clone()) => variables["after"] = next.into(),
                _ => break,
            }
        }
        let read = |id: &String| -> Result<Fetched, Failure> {
            let mut fetched = Fetched::default();
            match self
                .client
                .query::<OfIssue<Issue>>(ONE_ISSUE, &json!({ "issue": id }))
            {
                Ok(answer) => self.keep(answer.issue, &mut fetched)?,
                Err(failure) => self.blame(id, failure, &mut fetched)?,
            }
            Ok(fetched)
        };
        parallel::stream(AT_ONCE, &Vec::from_iter(left), read, take)
    }

    /// What fails is halved, until the issue that is to blame is found.
    fn read(&self, ids: &[String], fetched: &mut Fetched) -> Result<(), Failure> {
        let variables = json!({ "team": self.team, "ids": ids });
        let listing: Listing<Issue> =
            match (self.client.pages(ISSUES, variables, ids.len() + 1), ids) {
                (Ok(listing), _) => listing,
                (Err(Failure::Unfiltered), _) => Listing::default(),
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
        fetched
            .not_given
            .extend(ids.iter().filter(|id| !given.contains(id)).cloned());
        fetched.faulty.extend(listing.faulty);
        for issue in listing.entries {
            self.keep(issue, fetched)?;
        }
        Ok(())
    }

    fn keep(&self, mut issue: Issue, fetched: &mut Fetched) -> Result<(), Failure> {
        if issue.glance.is_trashed() {
            fetched.absent.push(issue.glance.id);
            return Ok(());
        }
        match self.complete(&mut issue) {
            Ok(()) => fetched.issues.push(issue),
            Err(failure) => self.blame(&issue.glance.id, failure, fetched)?,
        }
        Ok(())
    }

    fn complete(&self, issue: &mut Issue) -> Result<(), Failure> {
        let glance = &mut issue.glance;
        self.finish(MORE_HISTORY, &glance.id, Some(&mut issue.history))?;
        self.finish(MORE_COMMENTS, &glance.id, Some(&mut issue.comments))?;
        let relations = glance.relations.get_or_insert_with(|| Page::from(None));
        self.finish(MORE_RELATIONS, &glance.id, Some(relations))?;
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
