//! How far each repository has been read for a project, and what kept us from reading it all.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use scrumline_core::team::Gap;
use scrumline_core::{ProjectKey, Result};
use scrumline_forge::Forge;
use scrumline_store::Reader;
use scrumline_store::facts::{self, Fact};
use serde::{Deserialize, Serialize};

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Polls(pub Vec<Poll>);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Poll {
    pub forge: Forge,
    pub repository: String,
    pub reach: Option<Reach>,
    /// When it was last read with no trouble.
    pub read_at: Option<Timestamp>,
    /// That of the last attempt.
    pub trouble: Option<String>,
}

/// Closed requests have been read if they last changed between these times, by the forge's clock.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Reach {
    pub from: Timestamp,
    pub to: Timestamp,
}

impl Fact for Polls {
    const NAME: &'static str = "pull_requests";
}

/// What an answer about these projects at `at` must say that it could not see.
pub(crate) fn unread(tx: &Reader, projects: &[ProjectKey], at: Timestamp) -> Result<Vec<Gap>> {
    let mut by_trouble: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for project in projects {
        for poll in facts::get::<Polls>(tx, project)?.unwrap_or_default().0 {
            let reach = poll.reach.filter(|reach| reach.from > at);
            let too_early = reach.map(|reach| {
                format!(
                    "closed ones are known only from {}",
                    reach.from.strftime("%-d %b %Y")
                )
            });
            let was_read_since = poll.read_at > Some(at);
            if let Some(trouble) = poll.trouble.filter(|_| !was_read_since).or(too_early) {
                by_trouble
                    .entry(trouble)
                    .or_default()
                    .insert(poll.repository);
            }
        }
    }
    Ok(by_trouble
        .iter()
        .map(|(trouble, repositories)| Gap::of_repositories(repositories, trouble))
        .collect())
}
