//! Does what the scheduler asks on a forge: opens a story's pull request, looks at it, and merges it.

mod settings;
mod wording;

use scrumline_api::runs::agents::StoryIssue;
use scrumline_core::runs::settings::MergeStyle;
use scrumline_core::runs::{Errand, ObjectId, Pull, Request, Stage, StoryCard, Timer};
use scrumline_core::{Error, Result};
use scrumline_forge::landing::{
    Merge, Mergeability, Merging, Method, Opening, Phase, Remark, State,
};
use scrumline_forge::{Cause, Failure, Writer};

use crate::git::{Repository, closing_nothing, refusal};
use crate::scheduler::{Landing, Outcome, Sighting, Tended};

/// Of more failing checks, only the names are told.
const MOST_LOGS: usize = 3;

/// A repository whose settings name its forge.
pub(crate) struct PullRequests<'a> {
    pub repository: &'a Repository,
    pub forge: Writer,
}

/// Why a step was not made.
pub(crate) enum Mishap {
    Forge(Failure),
    Other(Error),
}

impl PullRequests<'_> {
    /// Pushes an approved change, and opens its request unless it has one. Safe to do again at any point.
    pub fn propose(
        &self,
        card: &StoryCard,
        commit: &ObjectId,
        issue: Option<&StoryIssue>,
    ) -> Result<Landing, Mishap> {
        match self.push_and_open(card, commit, issue) {
            Err(Mishap::Other(error)) => Ok(Landing::Refused(refusal(error)?)),
            Err(Mishap::Forge(failure)) if is_a_no(&failure) => {
                Ok(Landing::Refused(Error::from(failure).to_string()))
            }
            landing => landing,
        }
    }

    pub fn look(&self, card: &StoryCard) -> Result<Sighting, Mishap> {
        let request = request_of(card);
        let mut sighting = Sighting::of(self.state(&request.pull)?);
        let state = &sighting.state;
        let is_ours = request.head.as_ref().is_some_and(|it| it.0 == state.head);
        if card.stage != Stage::PullRequest || state.has_ended() || !is_ours {
            return Ok(sighting);
        }
        let hidden = |text| self.repository.remote.hide_secrets(text);
        let remarks = self.forge.remarks(&request.pull)?.into_iter();
        let remarks = remarks.map(|remark| Remark {
            text: hidden(remark.text),
            ..remark
        });
        sighting.remarks = remarks.collect();
        let mut logs = Vec::new();
        for (place, check) in state.failures().enumerate() {
            let log = if place < MOST_LOGS {
                // Before it is cut, which could leave half a secret.
                self.forge.log(&state.head, check)?.map(hidden)
            } else {
                None
            };
            logs.push(wording::failure(check, log.as_deref()));
        }
        let may_be_acted_on = matches!(
            state.mergeability,
            Mergeability::Ready | Mergeability::Behind | Mergeability::Conflicts
        );
        if state.phase != Phase::Queued && (may_be_acted_on || !logs.is_empty()) {
            sighting.fit = self.repository.fit_of_request(card)?;
        }
        sighting.logs = hidden(logs.join("\n\n"));
        Ok(sighting)
    }

    pub fn tend(&self, card: &StoryCard, errand: Errand) -> Result<Tended, Mishap> {
        let request = request_of(card);
        let tended = match errand {
            Errand::Merge => self.merge(card, request),
            Errand::Withdraw | Errand::Close => self.let_go(card, &request.pull, errand),
            Errand::TakeIn => Ok(self.repository.take_in(card)?),
            Errand::Refresh => Ok(self.repository.refresh(card)?),
            Errand::Retry => Ok(self.repository.retry(card)?),
        };
        match tended {
            // GitLab answers so to a token that may push and not merge. One that has expired fails the next look.
            Err(Mishap::Forge(failure))
                if is_a_no(&failure) || failure.cause == Cause::Unauthorized =>
            {
                Ok(Tended::Refused(Error::from(failure).to_string()))
            }
            tended => tended,
        }
    }

    fn push_and_open(
        &self,
        card: &StoryCard,
        commit: &ObjectId,
        issue: Option<&StoryIssue>,
    ) -> Result<Landing, Mishap> {
        let repository = self.repository;
        let branch = card.branch();
        let base = &repository.settings.branch;
        let found = match &card.request {
            Some(request) => Some(request.pull.clone()),
            None => {
                // A runner that was killed may have opened one, which someone has since merged or closed.
                let ended_at = repository
                    .was_proposed(card.key(), commit)
                    .then_some(&*commit.0);
                self.forge.find(&branch, base, ended_at)?
            }
        };
        if let Some(pull) = found {
            let head = if self.state(&pull)?.has_ended() {
                None
            } else {
                repository.push_approved(card, commit, repository.pushed_tip(card)?)?
            };
            return Ok(Landing::Opened { pull, head });
        }
        repository.push_story(card, commit)?;
        repository.note_proposal(card.key(), commit)?;
        let pull = self.forge.open(Opening {
            branch: &branch,
            base,
            title: &closing_nothing(&repository.subject(card)?),
            body: &wording::body(card, issue, repository.settings.github.is_some()),
        })?;
        Ok(Landing::Opened {
            pull,
            head: Some(commit.clone()),
        })
    }

    /// Only for a request that is ready. Left to wait on auto-merge, it would take along whatever is pushed later.
    fn merge(&self, card: &StoryCard, request: &Request) -> Result<Tended, Mishap> {
        let Some(head) = &request.head else {
            return Ok(Tended::Nothing);
        };
        let method = match self.repository.style_for(card)? {
            MergeStyle::Squash => Method::Squash,
            MergeStyle::Merge => Method::Merge,
        };
        let merge = Merge {
            head: &head.0,
            method,
        };
        Ok(match self.forge.merge(&request.pull, merge)? {
            Merging::Merged { commit } => Tended::Merged(commit.map_or(head.clone(), ObjectId)),
            Merging::Queued => Tended::Queued,
            Merging::NotNow => Tended::Nothing,
            Merging::Refused(said) => {
                Tended::Refused(format!("{} was not merged: {said}", request.pull.name))
            }
        })
    }

    fn let_go(&self, card: &StoryCard, pull: &Pull, errand: Errand) -> Result<Tended, Mishap> {
        let state = self.state(pull)?;
        match state.phase {
            Phase::Merged { commit } => {
                return Ok(Tended::Merged(ObjectId(commit.unwrap_or(state.head))));
            }
            Phase::Closed => {}
            _ if errand == Errand::Close => {
                self.forge.close(pull)?;
                // It is closed, which matters more than saying why.
                let _ = self.forge.comment(pull, &wording::farewell(card));
            }
            phase => self.forge.withdraw(pull, &phase)?,
        }
        Ok(Tended::Withdrawn)
    }

    /// A request that was deleted is closed, and holds up no other.
    fn state(&self, pull: &Pull) -> Result<State, Failure> {
        let is_missing = |failure: &Failure| matches!(failure.cause, Cause::NotFound(_));
        match self.forge.state(pull) {
            Err(failure) if is_missing(&failure) => self.forge.check()?,
            state => return state,
        }
        // It may have been the forge that was missing, and has come back since.
        match self.forge.state(pull) {
            Err(failure) if is_missing(&failure) => Ok(State::closed()),
            state => state,
        }
    }
}

fn request_of(card: &StoryCard) -> &Request {
    let request = card.request.as_ref();
    request.expect("such tasks name only stories that have a request")
}

/// Whether the forge understood, and will not do it for this story.
fn is_a_no(failure: &Failure) -> bool {
    matches!(
        failure.cause,
        Cause::Refused(_) | Cause::Forbidden(_) | Cause::NotFound(_)
    )
}

impl Mishap {
    /// An outage is waited out.
    pub fn outcome(self) -> Result<Outcome> {
        match self {
            Self::Forge(failure) if failure.is_passing() => Ok(Outcome::ForgeAway {
                pause: match failure.cause {
                    Cause::RateLimited { wait } => Some(Timer(wait)),
                    _ => None,
                },
                cause: Error::from(failure).message,
            }),
            Self::Forge(failure) => Err(failure.into()),
            Self::Other(error) => Err(error),
        }
    }
}

impl From<Failure> for Mishap {
    fn from(failure: Failure) -> Self {
        Self::Forge(failure)
    }
}

impl From<Error> for Mishap {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}
