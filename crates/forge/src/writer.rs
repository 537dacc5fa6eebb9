use std::time::Duration;

use crate::access::Access;
use crate::failure::{Cause, Failure};
use crate::http::Patience;
use crate::landing::{Check, Merge, Mergeability, Merging, Opening, Phase, Pull, Remark, State};
use crate::repository::{Forge, RepositoryPath};
use crate::{github, gitlab};

const PATIENCE: Patience = Patience::EachRequest(Duration::from_secs(45));

/// Takes pull requests of one repository from their opening to their merge, by that repository's rules.
///
/// After a [passing](Failure::is_passing) failure, any call but [`comment`](Self::comment) is safe to make again.
pub struct Writer(Client);

enum Client {
    GitHub(github::Writer),
    GitLab(gitlab::Writer),
}

/// Both clients have the same methods.
macro_rules! on_forge {
    ($writer:ident.$method:ident($($argument:expr),*)) => {
        match &$writer.0 {
            Client::GitHub(client) => client.$method($($argument),*),
            Client::GitLab(client) => client.$method($($argument),*),
        }
    };
}

impl Writer {
    /// Sends nothing yet.
    pub fn new(access: &Access, path: &RepositoryPath) -> scrumline_core::Result<Self> {
        Ok(Self(match access.forge {
            Forge::GitHub => Client::GitHub(github::Writer::new(access, path, PATIENCE)?),
            Forge::GitLab => Client::GitLab(gitlab::Writer::new(access, path, PATIENCE)?),
        }))
    }

    /// Fails if the repository is not found, or the forge says that the token may not push to it.
    pub fn check(&self) -> Result<(), Failure> {
        on_forge!(self.check())
    }

    /// The open request from this branch of the repository, or else one that was merged or closed with `ended_at` as
    /// its head. A fork's branch of the same name is not it.
    pub fn find(
        &self,
        branch: &str,
        base: &str,
        ended_at: Option<&str>,
    ) -> Result<Option<Pull>, Failure> {
        let mut found = on_forge!(self.find(branch, base, ended_at.is_none()))?;
        found.retain(|it| it.is_open || ended_at.is_some() && it.head.as_deref() == ended_at);
        let best = found
            .into_iter()
            .max_by_key(|it| (it.is_open, it.pull.number));
        Ok(best.map(|it| it.pull))
    }

    /// Both forges refuse a second one from the same branch, and the first is then given.
    pub fn open(&self, opening: Opening) -> Result<Pull, Failure> {
        let find = || self.find(opening.branch, opening.base, None);
        // The answer may have been lost, or someone else was quicker.
        on_forge!(self.create(opening)).or_else(|failure| find().ok().flatten().ok_or(failure))
    }

    pub fn state(&self, pull: &Pull) -> Result<State, Failure> {
        on_forge!(self.state(pull))
    }

    /// The last megabyte of a failed check's log. `None` where another service ran it, or the log is not to be had.
    pub fn log(&self, head: &str, check: &Check) -> Result<Option<String>, Failure> {
        crate::failure::optional(on_forge!(self.log(head, check))).map(Option::flatten)
    }

    /// What was said, oldest first, without resolved threads and dismissed reviews.
    pub fn remarks(&self, pull: &Pull) -> Result<Vec<Remark>, Failure> {
        let mut remarks = on_forge!(self.remarks(pull))?;
        remarks.sort_by_key(|remark| remark.at);
        Ok(remarks)
    }

    /// Merges, or joins the queue where there is one, if the rules are met now. It never overrides a rule, even with an administrator's token.
    pub fn merge(&self, pull: &Pull, merge: Merge) -> Result<Merging, Failure> {
        let before = self.state(pull)?;
        if let Some(outcome) = settled(&before, merge) {
            return Ok(outcome);
        }
        if !is_ready(&before) {
            return Ok(Merging::NotNow);
        }
        let asked = on_forge!(self.merge(pull, merge));
        // The state tells what came of it better than the answer does, which may even have been lost.
        let after = self.state(pull)?;
        if let Some(outcome) = settled(&after, merge) {
            return Ok(outcome);
        }
        match asked {
            Err(Failure {
                cause: Cause::Refused(said),
                ..
            }) if is_ready(&after) => Ok(Merging::Refused(said)),
            Ok(())
            | Err(Failure {
                cause: Cause::Refused(_),
                ..
            }) => Ok(Merging::NotNow),
            Err(failure) => Err(failure),
        }
    }

    /// Turns off auto-merge or leaves the queue, whichever `phase` calls for.
    pub fn withdraw(&self, pull: &Pull, phase: &Phase) -> Result<(), Failure> {
        match phase {
            Phase::AutoMerge | Phase::Queued => on_forge!(self.withdraw(pull, phase)),
            _ => Ok(()),
        }
    }

    pub fn comment(&self, pull: &Pull, text: &str) -> Result<(), Failure> {
        on_forge!(self.comment(pull, text))
    }

    /// Closes an open one, unmerged.
    pub fn close(&self, pull: &Pull) -> Result<(), Failure> {
        on_forge!(self.close(pull))
    }
}

fn is_ready(state: &State) -> bool {
    state.mergeability == Mergeability::Ready && !state.changes_requested
}

/// What there is to say, if asking for the merge would add nothing.
fn settled(state: &State, merge: Merge) -> Option<Merging> {
    match &state.phase {
        Phase::Merged { commit } => Some(Merging::Merged {
            commit: commit.clone(),
        }),
        Phase::Closed => Some(Merging::NotNow),
        _ if state.head != merge.head => Some(Merging::NotNow),
        Phase::Queued | Phase::AutoMerge => Some(Merging::Queued),
        Phase::Open => None,
    }
}
