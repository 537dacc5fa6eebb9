//! The cheap lists that show what may have changed.

use std::collections::{BTreeSet, HashMap};
use std::thread;

use jiff::Timestamp;
use scrumline_net::parallel::{self, join};
use serde_json::json;

use super::memory::{Comments, Memory};
use crate::client::{AT_ONCE, Client, Faulty, Listing};
use crate::failure::Failure;
use crate::operations::{
    ALL_ISSUES, ALL_RELATIONS, ALL_WATCHED, CHANGED_ISSUES, COMMENT_STAMPS, WATCHED_ISSUES,
};
use crate::wire::{Glance, Relation};

/// Linear lists relations only for the whole workspace, and a sync must stay cheap in a large one.
const MOST_RELATION_PAGES: usize = 12;
const MOST_COMMENT_PAGES: usize = 20;

#[derive(Default)]
pub(super) struct Sweep {
    /// By id.
    pub glances: HashMap<String, Glance>,
    /// The ids of the issues whose glances had holes.
    pub faulty: BTreeSet<String>,
    /// The ids of the held issues that should have been listed, and were not.
    pub missing: BTreeSet<String>,
    pub comments: Comments,
    /// Of the changes to issues and comments that were listed.
    pub stamps: Vec<Timestamp>,
}

pub(super) struct Sweeper<'a> {
    pub client: &'a Client,
    pub team: &'a str,
    pub memory: &'a Memory,
}

impl Sweep {
    pub fn is_empty(&self) -> bool {
        self.glances.is_empty() && self.faulty.is_empty()
    }

    /// Those of `expected` that are not in the listing are missing.
    fn add<'a>(
        &mut self,
        listing: Listing<Glance>,
        expected: impl IntoIterator<Item = &'a String>,
    ) {
        self.faulty
            .extend(listing.faulty.into_iter().map(|it| it.id));
        for glance in listing.entries {
            let known = self.glances.get(&glance.id);
            if known.is_none_or(|known| known.updated_at <= glance.updated_at) {
                self.glances.insert(glance.id.clone(), glance);
            }
        }
        let is_listed = |id: &String| self.glances.contains_key(id) || self.faulty.contains(id);
        let missing = Vec::from_iter(expected.into_iter().filter(|id| !is_listed(id)).cloned());
        self.missing.extend(missing);
    }

    fn of(issues: &Listing<Glance>, comments: Comments) -> Self {
        let of_issues = issues
            .entries
            .iter()
            .map(|it| it.updated_at.max(it.archived_at.unwrap_or(it.updated_at)));
        Self {
            stamps: of_issues
                .chain(comments.stamps.iter().map(|it| it.changed()))
                .collect(),
            comments,
            ..Self::default()
        }
    }
}

impl Sweeper<'_> {
    /// A glance at every issue.
    pub fn whole<'a>(&self, held: impl IntoIterator<Item = &'a String>) -> Result<Sweep, Failure> {
        thread::scope(|threads| {
            let comments = threads.spawn(|| self.comments(MOST_COMMENT_PAGES));
            let issues = self
                .client
                .pages(ALL_ISSUES, json!({ "team": self.team }), usize::MAX)?;
            let mut sweep = Sweep::of(&issues, join(comments)?);
            sweep.add(issues, held);
            Ok(sweep)
        })
    }

    /// A glance at the issues that were stamped `since`, and at the `watched` ones.
    pub fn recent(&self, since: Timestamp, watched: &[String]) -> Result<Sweep, Failure> {
        thread::scope(|threads| {
            let comments = threads.spawn(|| self.comments(1));
            let looks = threads.spawn(|| self.look_at(watched));
            let variables = json!({ "team": self.team, "since": stamp(since) });
            let changed = self.client.pages(CHANGED_ISSUES, variables, usize::MAX)?;
            let mut sweep = Sweep::of(&changed, join(comments)?);
            sweep.add(changed, []);
            sweep.add(join(looks)?, watched);
            Ok(sweep)
        })
    }

    /// Adds a glance at these issues, with their relations.
    pub fn watch(&self, sweep: &mut Sweep, ids: &[String]) -> Result<(), Failure> {
        sweep.add(self.look_at(ids)?, ids);
        Ok(())
    }

    /// An issue on which Linear fails takes its whole page along. Those count as faulty, and a full read sorts them out.
    fn look_at(&self, ids: &[String]) -> Result<Listing<Glance>, Failure> {
        let shares = Vec::from_iter(ids.chunks(WATCHED_ISSUES.page_size));
        let listings = parallel::map(AT_ONCE, &shares, |ids| {
            let variables = json!({ "team": self.team, "ids": ids });
            match self.client.pages(WATCHED_ISSUES, variables, ids.len() + 1) {
                Err(Failure::Erred(why)) => Ok(Listing {
                    faulty: ids
                        .iter()
                        .map(|id| Faulty {
                            id: id.clone(),
                            identifier: None,
                            why: why.clone(),
                        })
                        .collect(),
                    ..Listing::default()
                }),
                listing => listing,
            }
        });
        let listings = match listings {
            Err(Failure::Unfiltered) => {
                let variables = json!({ "team": self.team });
                return self.client.pages(ALL_WATCHED, variables, usize::MAX);
            }
            listings => listings?,
        };
        let mut all = Listing::default();
        for listing in listings {
            all.entries.extend(listing.entries);
            all.faulty.extend(listing.faulty);
        }
        Ok(all)
    }

    /// All the recent ones if they fit in `most_pages`, or else those since the last sync.
    fn comments(&self, most_pages: usize) -> Result<Comments, Failure> {
        let Some((recent, since)) = self.memory.recent().zip(self.memory.since) else {
            return Ok(Comments::default());
        };
        let from = |time| json!({ "team": self.team, "since": stamp(time) });
        let listing = self
            .client
            .pages(COMMENT_STAMPS, from(recent), most_pages)?
            .sound()?;
        Ok(Comments {
            has_all_recent: listing.is_whole,
            stamps: if listing.is_whole {
                listing.entries
            } else {
                self.client.all(COMMENT_STAMPS, from(since))?
            },
        })
    }
}

/// The workspace's, or as many as a sync can afford.
pub(super) fn relations(client: &Client) -> Result<Listing<Relation>, Failure> {
    match client.pages(ALL_RELATIONS, json!({}), MOST_RELATION_PAGES) {
        Err(failure) if failure.is_of_this_request() => Ok(Listing::default()),
        listing => listing,
    }
}

/// Linear keeps milliseconds.
fn stamp(time: Timestamp) -> String {
    format!("{time:.3}")
}
