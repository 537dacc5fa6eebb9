//! What the record shows of the pull request of a runner's story.

use scrumline_api::runs::live::PullRequestLink;
use scrumline_core::pull_request::PullRequest;
use scrumline_core::runs::StoryCard;
use scrumline_core::{Change, Result, text};
use scrumline_store::{Reader, pull_requests};

use crate::backlog::{Draft, input};

/// A forge gave the address, so one that is not a web address is left out.
pub(super) fn link(card: &StoryCard) -> Option<PullRequestLink> {
    let pull = &card.request.as_ref()?.pull;
    Some(PullRequestLink {
        name: text::shorten(&pull.name, 200),
        url: input::web_address(&pull.url).ok()?,
    })
}

/// What webhooks and readings of the forge have told of its request.
pub(super) fn heard_of(tx: &Reader, card: &StoryCard) -> Result<Vec<PullRequest>> {
    let mut requests = pull_requests::of_item(tx, card.key())?;
    // An earlier attempt's request says nothing of this one. Forges count whole seconds.
    let is_since = |request: &PullRequest| {
        card.proposed
            .is_some_and(|proposed| request.updated.as_second() >= proposed.as_second())
    };
    requests.retain(|request| request.branch == card.branch() && is_since(request));
    Ok(requests)
}

pub(super) fn tell_of_opening(draft: &mut Draft, card: &StoryCard) -> Result<()> {
    let Some(PullRequestLink { name, url }) = link(card) else {
        return draft.comment(&format!("A pull request is open for {}.", card.branch()));
    };
    draft.comment(&format!("Its pull request is {name}: <{url}>"))?;
    if draft.stored().references().all(|known| *known != url) {
        draft.note(Change::Referenced { url });
    }
    Ok(())
}

pub(super) fn tell_of_push(draft: &mut Draft, card: &StoryCard) -> Result<()> {
    let head = card.request.as_ref().and_then(|it| it.head.as_ref());
    draft.comment(&format!(
        "Someone pushed {} to its pull request. The team builds on that, and reviews the change again.",
        head.map_or("a commit", |head| head.short())
    ))
}

pub(super) fn tell_of_early_merge(draft: &mut Draft, card: &StoryCard) -> Result<()> {
    draft.comment(&format!(
        "Its pull request was merged while the story was back with the team. \
         Whatever had not been pushed stays on {} in the runner's clone.",
        card.branch()
    ))
}
