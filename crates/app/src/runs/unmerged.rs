//! Keeps a story from being called done while its work has yet to reach the branch.

use scrumline_core::pull_request::Status;
use scrumline_core::runs::{Stage, StoryCard};
use scrumline_core::{Code, Error, Item, Result};
use scrumline_store::Reader;

use super::readiness::team_actor;
use super::{pull_request, stored};

/// The runner abandons a story that is finished on the board. Whoever has taken it over has been told.
pub(crate) fn refuse_unmerged(tx: &Reader, item: &Item) -> Result<()> {
    let key = &item.key;
    let Some(run) = stored::latest_with(tx, key)? else {
        return Ok(());
    };
    let team = team_actor(&run.backlog.team);
    let is_taken_over = item.assignee.as_ref().is_some_and(|it| !it.is(&team));
    match run.card(key) {
        Some(card) if !is_taken_over && has_unmerged_work(card) && !is_known_merged(tx, card)? => {
            Err(refusal(card))
        }
        _ => Ok(()),
    }
}

fn has_unmerged_work(card: &StoryCard) -> bool {
    match card.stage {
        Stage::Done | Stage::Dropped(_) => false,
        Stage::Build | Stage::PullRequest => true,
        Stage::Ready | Stage::Review | Stage::Held(_) | Stage::Merging => card.has_code(),
    }
}

/// A webhook or a reading of the forge may be ahead of the runner.
fn is_known_merged(tx: &Reader, card: &StoryCard) -> Result<bool> {
    let requests = pull_request::heard_of(tx, card)?;
    Ok(requests.iter().any(|it| it.status == Status::Merged))
}

fn refusal(card: &StoryCard) -> Error {
    let key = card.key();
    let message = format!(
        "{key} is not merged ({}). If it is marked done, the runner abandons its work on {}",
        card.standing(),
        card.branch()
    );
    Error::refused(Code::Unmerged, message).hint(format!(
        "The runner marks it done when it merges. To finish it anyway, assign it to yourself: \
         `scrumline edit {key} --assignee me --state done`"
    ))
}
