//! Which issues the repository has, and which of them are not as they were read.

use std::collections::HashSet;
use std::thread;

use scrumline_forge::{Failure, RepositoryPath};
use scrumline_net::parallel;
use serde_json::Value;

use crate::client::{Client, Listing, Node, parse};
use crate::documents::{ALL_ISSUES, LATEST_ISSUES, Part, Parts, TIES};
use crate::notes::{Issues, Marks};
use crate::survey::variables_for;
use crate::wire::Stamp;

const PATH: &str = "/repository/issues";

/// Issues that are asked about one by one, since a new blocker or pull request need not move any stamp.
#[derive(Default)]
pub(crate) struct Ties<'a> {
    pub blockers: Vec<&'a str>,
    pub pulls: Vec<&'a str>,
    pub both: Vec<&'a str>,
}

pub(crate) struct Looked {
    /// How many issues GitHub says that there are.
    pub total: usize,
    /// Some could not be listed, and are not in the notes.
    pub is_short: bool,
    /// Every issue was listed.
    pub was_whole: bool,
}

/// Lists every issue.
pub(crate) fn at_all(
    client: &Client,
    path: &RepositoryPath,
    issues: &mut Issues,
    ties: &Ties,
) -> Result<Looked, Failure> {
    let (listing, tied) = beside_ties(client, ties, || {
        client.list(ALL_ISSUES, variables_for(path), PATH, |_| true)
    })?;
    let listed = note_listed(issues, &listing)?;
    // Pages shift when an issue is deleted meanwhile, so a listing alone does not prove that another is gone.
    let unlisted = Vec::from_iter(issues.keys().filter(|id| !listed.contains(*id)).cloned());
    let unlisted = Vec::from_iter(unlisted.iter().map(String::as_str));
    let found = client.many_nodes(TIES, &Parts::from([Part::Blockers, Part::Pulls]), &unlisted)?;
    note_tied(issues, &name_in(&listing)?, tied)?;
    note_tied(
        issues,
        &name_in(&listing)?,
        unlisted.into_iter().zip(found).collect(),
    )?;
    let total = listing.total.unwrap_or(issues.len());
    Ok(Looked {
        total,
        is_short: listing.has_holes && total > issues.len(),
        was_whole: true,
    })
}

/// Lists those that were updated last. If that does not account for how many there are, it lists them all.
/// `unlisted` is how many the last such listing left unaccounted for.
pub(crate) fn at_latest(
    client: &Client,
    path: &RepositoryPath,
    issues: &mut Issues,
    unlisted: usize,
    ties: &Ties,
) -> Result<Looked, Failure> {
    let is_unchanged = |entry: &Value| {
        let marks = entry["id"].as_str().and_then(|id| issues.get(id)?.marks);
        marks.is_some_and(|marks| marks.agree_with(Marks::of(entry)))
    };
    let goes_on = |page: &[Value]| !page.last().is_some_and(is_unchanged);
    let (listing, tied) = beside_ties(client, ties, || {
        client.list(LATEST_ISSUES, variables_for(path), PATH, goes_on)
    })?;
    note_listed(issues, &listing)?;
    note_tied(issues, &name_in(&listing)?, tied)?;
    let stamps = listing
        .entries
        .iter()
        .map(parse)
        .collect::<Result<Vec<Stamp>, _>>()?;
    let is_in_order = listing.is_at_end || stamps.is_sorted_by(|a, b| a.updated_at >= b.updated_at);
    let total = issues.len() + unlisted;
    if listing.total == Some(total) && is_in_order && !listing.has_holes {
        return Ok(Looked {
            total,
            is_short: false,
            was_whole: false,
        });
    }
    at_all(client, path, issues, &Ties::default())
}

/// Adds issues that a board has, and that the repository called `own` did not list.
pub(crate) fn at_ids(
    client: &Client,
    own: &str,
    issues: &mut Issues,
    ids: &[&str],
) -> Result<(), Failure> {
    let found = client.many_nodes(TIES, &Parts::from([Part::Blockers, Part::Pulls]), ids)?;
    note_tied(issues, own, ids.iter().copied().zip(found).collect())
}

type Tied<'a> = Vec<(&'a str, Node)>;

fn beside_ties<'a>(
    client: &Client,
    ties: &Ties<'a>,
    list: impl FnOnce() -> Result<Listing, Failure>,
) -> Result<(Listing, Tied<'a>), Failure> {
    let groups = [
        (&ties.blockers, Parts::from([Part::Pulls])),
        (&ties.pulls, Parts::from([Part::Blockers])),
        (&ties.both, Parts::new()),
    ];
    thread::scope(|scope| {
        let asking = scope.spawn(|| {
            let mut tied = Vec::new();
            for (ids, without) in &groups {
                tied.extend(
                    ids.iter()
                        .copied()
                        .zip(client.many_nodes(TIES, without, ids)?),
                );
            }
            Ok::<_, Failure>(tied)
        });
        let listing = list();
        let tied = parallel::join(asking);
        Ok((listing?, tied?))
    })
}

/// Gives their ids.
fn note_listed(issues: &mut Issues, listing: &Listing) -> Result<HashSet<String>, Failure> {
    listing
        .entries
        .iter()
        .map(|entry| note(issues, entry))
        .collect()
}

fn name_in(listing: &Listing) -> Result<String, Failure> {
    parse(&listing.owner["nameWithOwner"])
}

fn note_tied(issues: &mut Issues, own: &str, tied: Tied) -> Result<(), Failure> {
    for (id, node) in tied {
        match node {
            Node::Found { value, .. }
                if parse::<Stamp>(&value)?
                    .repository
                    .is_some_and(|it| it.name_with_owner == own) =>
            {
                note(issues, &value)?;
            }
            Node::Found { .. } | Node::Missing => _ = issues.remove(id),
            Node::Failed(_) => {
                _ = issues
                    .entry(id.to_owned())
                    .and_modify(|issue| issue.marks = None)
            }
        }
    }
    Ok(())
}

fn note(issues: &mut Issues, entry: &Value) -> Result<String, Failure> {
    let Stamp {
        id, number, parent, ..
    } = parse(entry)?;
    let issue = issues.entry(id.clone()).or_default();
    let is_renumbered = issue.number != number;
    issue
        .marks
        .take_if(|marks| is_renumbered || !marks.agree_with(Marks::of(entry)));
    issue.number = number;
    // It is not asked for where GitHub fails on it.
    if entry.get("parent").is_some() {
        issue.parent = parent.and_then(|it| it.id);
    }
    Ok(id)
}
