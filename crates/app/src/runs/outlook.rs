//! Where a story stands, counting what people have decided since its runner last stored it.
//!
//! A runner that is off hears nothing, and a sprint that has wrapped is never stored again.

use scrumline_api::runs::rulings::StoryOffer;
use scrumline_core::proposal::{Action, Proposal, Status};
use scrumline_core::runs::{
    DropReason, Hold, Ruling, RulingKind, Run, Stage, StoryCard, StoryChange,
};
use scrumline_core::{ActorKind, Code, Error, Item, Key, ProjectKey, Result};
use scrumline_store::{Reader, documents, items, proposals};

use super::stored;

pub(super) struct Outlook {
    pub card: StoryCard,
    /// It was turned down, and nothing has let it back yet.
    is_shelved: bool,
    decided: Option<Decided>,
}

enum Decided {
    Ruling(Box<Ruling>),
    Proposal(Box<Proposal>),
}

impl Outlook {
    /// Of each story that is in the sprint.
    pub fn of_all(tx: &Reader, project: &ProjectKey, run: &Run) -> Result<Vec<Self>> {
        let unheard = unheard(tx, project, run)?;
        let cards = run.cards.iter().filter(|card| card.is_in_sprint());
        cards
            .map(|card| Self::new(tx, run, card, &unheard))
            .collect()
    }

    /// In the latest sprint that had the story.
    pub fn of_story(tx: &Reader, key: &Key) -> Result<Option<(Run, Self)>> {
        let Some(run) = stored::latest_with(tx, key)? else {
            return Ok(None);
        };
        let unheard = unheard(tx, &key.project(), &run)?;
        let outlook = run
            .card(key)
            .map(|card| Self::new(tx, &run, card, &unheard))
            .transpose()?;
        Ok(outlook.map(|outlook| (run, outlook)))
    }

    /// As [`of_story`](Self::of_story), and refused unless that can be done with it now.
    pub fn offering(tx: &Reader, key: &Key, offer: StoryOffer) -> Result<(Run, Self)> {
        let Some((run, outlook)) = Self::of_story(tx, key)? else {
            return Err(Error::refused(
                Code::NotInSprint,
                format!("{key} is no story of the runner's"),
            )
            .hint("`scrumline sprint watch` shows those that are"));
        };
        if outlook.offers().contains(&offer) {
            return Ok((run, outlook));
        }
        let (done, hint) = match offer {
            StoryOffer::ApproveChange => {
                ("approved", "Only a change that waits for a review can be")
            }
            StoryOffer::SendBack => (
                "sent back",
                "Only a change that is built, and not yet decided, can be. `scrumline sprint stop KEY` takes back a yes",
            ),
            StoryOffer::Stop => (
                "stopped",
                "Only a story that has begun and is going on can be",
            ),
            StoryOffer::Retry => (
                "retried",
                "Only a story that is stopped, stuck, rejected or dropped can be",
            ),
        };
        let message = format!("{key} cannot be {done} now ({})", outlook.standing());
        Err(Error::refused(Code::WrongStage, message).hint(hint))
    }

    fn new(tx: &Reader, run: &Run, card: &StoryCard, unheard: &[Ruling]) -> Result<Self> {
        let mut rulings = unheard.iter().filter(|ruling| ruling.key == *card.key());
        // Whatever follows a stop answers it.
        let is_stopped = rulings.clone().any(|it| it.verdict == RulingKind::Stop);
        let ruling = rulings.rfind(|ruling| is_stopped && card.is_open() || moves(ruling, card));
        let decided = match (ruling, card.change()) {
            (Some(ruling), _) => Some(Decided::Ruling(Box::new(ruling.clone()))),
            (None, Some(change)) if card.stage == Stage::Held(Hold::Approval) => {
                let proposal = proposal_for(tx, &change)?.filter(|it| it.status != Status::Waiting);
                proposal.map(|proposal| Decided::Proposal(Box::new(proposal)))
            }
            (None, _) => None,
        };
        let was_turned_down = matches!(
            card.stage,
            Stage::Dropped(
                DropReason::Ruling { .. }
                    | DropReason::MergeRejected
                    | DropReason::PullRequestClosed
            )
        );
        // Once its sprint is over, only its flag keeps it out of the next.
        let is_flagged = |item: Item| item.flagged && item.category().is_open();
        let is_shelved = was_turned_down
            && (run.is_running() || items::get(tx, card.key())?.is_some_and(is_flagged));
        Ok(Self {
            card: card.clone(),
            is_shelved,
            decided,
        })
    }

    /// For people.
    pub fn standing(&self) -> String {
        match &self.decided {
            None => self.card.standing(),
            Some(Decided::Ruling(ruling)) => {
                let by = &ruling.by.name;
                match ruling.verdict {
                    RulingKind::Drop => format!("dropped by {by}"),
                    RulingKind::Stop => format!("stopped by {by}"),
                    RulingKind::SendBack { .. } => format!("sent back by {by}"),
                    RulingKind::Approve { .. } => format!("reviewed by {by}, not merged yet"),
                    RulingKind::Retry => format!("given another try by {by}"),
                    _ => format!("answered by {by}"),
                }
            }
            Some(Decided::Proposal(proposal)) => {
                let by = proposal
                    .decided_by
                    .as_ref()
                    .map_or("a person", |by| &by.name);
                match proposal.status {
                    Status::Approved => format!("approved by {by}, not merged yet"),
                    Status::Done => format!("approved by {by}, and merged in a later sprint"),
                    Status::Rejected => format!("rejected by {by}"),
                    _ => "taken up again in a later sprint".to_owned(),
                }
            }
        }
    }

    /// Whether somebody has decided something about it that the stored sprint does not show.
    pub fn is_decided(&self) -> bool {
        self.decided.is_some()
    }

    /// Whether what was decided takes it out of this sprint.
    pub fn is_leaving(&self) -> bool {
        match &self.decided {
            Some(Decided::Ruling(ruling)) => ruling.verdict == RulingKind::Drop,
            Some(Decided::Proposal(proposal)) => proposal.status != Status::Approved,
            None => false,
        }
    }

    /// From the moment of the stop, whether or not a runner has heard of it.
    pub fn is_stopped_by_a_person(&self) -> bool {
        match (&self.decided, &self.card.stage) {
            (Some(Decided::Ruling(ruling)), _) => {
                ruling.verdict == RulingKind::Stop && ruling.by.kind == ActorKind::Person
            }
            (_, Stage::Held(Hold::Stopped { asked, .. })) => asked.is_for_a_person,
            _ => false,
        }
    }

    /// Whether it would go on, if a runner were at work.
    pub fn waits_for_runner(&self) -> bool {
        match &self.decided {
            Some(Decided::Ruling(ruling)) => {
                !matches!(ruling.verdict, RulingKind::Drop | RulingKind::Stop)
            }
            Some(Decided::Proposal(proposal)) => proposal.status == Status::Approved,
            None => self.card.is_open() && !self.card.is_held(),
        }
    }

    pub fn offers(&self) -> Vec<StoryOffer> {
        let card = &self.card;
        match &self.decided {
            Some(Decided::Ruling(ruling)) if ruling.verdict == RulingKind::Stop => {
                return vec![StoryOffer::Retry];
            }
            Some(Decided::Proposal(proposal)) if proposal.status == Status::Rejected => {
                return vec![StoryOffer::Retry];
            }
            Some(_) => return Vec::from_iter(self.waits_for_runner().then_some(StoryOffer::Stop)),
            None => {}
        }
        let is_built = card.is_open() && card.has_code() && card.stage != Stage::Build;
        let is_stuck = match &card.stage {
            Stage::Held(hold) => !matches!(hold, Hold::Scope | Hold::Approval),
            _ => self.is_shelved,
        };
        let offers = [
            (
                StoryOffer::ApproveChange,
                card.awaits_review() && card.has_code() && !card.is_approved(),
            ),
            (StoryOffer::SendBack, is_built),
            (StoryOffer::Stop, card.can_be_stopped()),
            (StoryOffer::Retry, is_stuck),
        ];
        offers
            .into_iter()
            .filter_map(|(offer, holds)| holds.then_some(offer))
            .collect()
    }
}

/// The latest proposal to merge this commit.
pub(super) fn proposal_for(tx: &Reader, change: &StoryChange) -> Result<Option<Proposal>> {
    let is_for_it = |proposal: &Proposal| matches!(&proposal.action, Action::Merge { commit, .. } if *commit == change.commit.0);
    Ok(proposals::about(tx, &change.key)?
        .into_iter()
        .rfind(is_for_it))
}

fn unheard(tx: &Reader, project: &ProjectKey, run: &Run) -> Result<Vec<Ruling>> {
    let rulings = documents::named::<Ruling>(tx, project, run.name())?.into_iter();
    Ok(rulings
        .filter(|it| it.id > run.ruled_up_to)
        .map(|it| it.value)
        .collect())
}

/// An answer to a story that is not built, and asked nothing, is only added to its prompts.
fn moves(ruling: &Ruling, card: &StoryCard) -> bool {
    match ruling.verdict {
        RulingKind::Add { .. } => false,
        RulingKind::Answer if card.is_sent_back_by(ruling) => true,
        RulingKind::Allow(_) | RulingKind::Answer => {
            matches!(&card.stage, Stage::Held(hold) if *hold != Hold::Approval)
        }
        _ => card.stage != Stage::Done,
    }
}
