//! Who holds an item: taking it, giving it back, and losing it through silence.

use jiff::{SignedDuration, Timestamp};
use scrumline_core::{Actor, ActorKind, Category, Code, Error, History, Item, Key, Result, text};
use scrumline_store::claims::{self, Claim};

use super::{Draft, Editor, clock, colleagues, ready};
use crate::Session;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Taking {
    IfFree,
    /// From whoever holds it. Only a person may.
    Over,
}

impl Editor<'_> {
    pub fn pick_up(&self, draft: &mut Draft, taking: Taking) -> Result<()> {
        let is_ours = draft
            .item
            .assignee
            .as_ref()
            .is_some_and(|holder| holder.is(self.actor));
        refuse_finished(&draft.item)?;
        if let Some(holder) = draft.item.assignee.as_ref().filter(|_| !is_ours) {
            let is_taken_over = taking == Taking::Over && !self.is_agent();
            if !is_taken_over && !self.is_abandoned(draft.stored())? {
                return Err(self.held(&draft.item, holder));
            }
        }
        let is_under_way = draft.item.category() == Category::InProgress;
        if is_under_way && is_ours {
            return Ok(());
        }
        // A blocked report flags the item to keep it out of the pool. Naming it is a deliberate new try.
        if draft.stored().is_flagged_by_report() {
            draft.item.flagged = false;
        }
        if !is_under_way || draft.item.assignee.is_none() {
            // The rules by which it was offered.
            let rules = self
                .team
                .map_or(&self.workspace.settings.blockers, |team| &team.rules);
            ready::obstacle(self.tx, &draft.item, rules, self.now)?.map_or(Ok(()), Err)?;
        }
        draft.item.assignee = Some(self.actor.clone());
        draft.item.state = self.workflow(&draft.item).first(Category::InProgress);
        Ok(())
    }

    pub fn hand_back(&self, draft: &mut Draft) -> Result<()> {
        refuse_finished(&draft.item)?;
        self.check_holder(draft)?;
        if self.is_plan_task(&draft.item)? {
            return Err(ends_by_report(&draft.item.key));
        }
        if self.is_agent() && draft.stored().awaits_review() {
            return Err(awaits_review(&draft.item.key));
        }
        self.return_to_pool(&mut draft.item);
        Ok(())
    }

    /// `me` is the caller, who may be a person that `[people]` does not list.
    pub fn assignee_named(&self, name: &str) -> Result<Actor> {
        if text::same_name(name, "me") || text::same_name(name, &self.actor.name) {
            return Ok(self.actor.clone());
        }
        // So is a colleague who has a token, or has been at work here as a person.
        let is_meant =
            |actor: &Actor| actor.kind == ActorKind::Person && text::same_name(&actor.name, name);
        match colleagues::known(self.tx, self.workspace, |_| true)?
            .into_iter()
            .find(is_meant)
        {
            Some(person) => Ok(Actor::person(person.name)),
            None => self.workspace.actor_named(name),
        }
    }

    /// Assigning is planning, so it starts nothing; and an agent lets go of started work only by the proper verbs.
    pub fn assign(&self, draft: &mut Draft, assignee: Option<Actor>) -> Result<()> {
        let key = &draft.item.key;
        let is_same = match (&draft.item.assignee, &assignee) {
            (Some(old), Some(new)) => old.is(new),
            (old, new) => old == new,
        };
        if is_same {
            return Ok(());
        }
        if draft.stored().awaits_review() {
            return Err(awaits_review(key));
        }
        if self.is_agent()
            && draft.item.category() == Category::InProgress
            && !draft.stored().is_left_to_its_parts()
        {
            return Err(Error::refused(
                Code::UnderWay,
                format!("{key} is under way, so an agent cannot reassign it"),
            )
            .hint("Use pick_up, hand_back or report_task"));
        }
        if assignee.is_none() && draft.item.category() == Category::InProgress {
            // Started work with no holder would never be offered again.
            self.return_to_pool(&mut draft.item);
        }
        draft.item.assignee = assignee;
        Ok(())
    }

    /// An agent may change only what is free or its own.
    pub fn check_holder(&self, draft: &Draft) -> Result<()> {
        match &draft.stored().item.assignee {
            Some(holder) if self.is_agent() && !holder.is(self.actor) => {
                Err(self.held(&draft.item, holder))
            }
            _ => Ok(()),
        }
    }

    /// Tells an agent that is still at work that the item is no longer its own.
    pub fn check_claim(&self, draft: &Draft) -> Result<()> {
        let key = &draft.item.key;
        if draft.item.category().is_open() && draft.stored().has_lapsed_for(self.actor) {
            return Err(Error::refused(
                Code::ClaimLapsed,
                format!("Your claim on {key} lapsed, and it is back in the pool"),
            )
            .hint(format!("Take it again with `scrumline pick-up {key}`")));
        }
        self.check_holder(draft)
    }

    pub fn return_to_pool(&self, item: &mut Item) {
        (item.assignee, item.state) = (None, self.workflow(item).first(Category::Proposed));
    }

    /// Keeps the table of claims in step with a saved item.
    pub(super) fn track_claim(&self, old: &History, new: &History) -> Result<()> {
        if self.claimant(old) == self.claimant(new) {
            return Ok(());
        }
        claims::set(self.tx, &new.item.key, self.claimant(new), self.now)
    }

    /// The agent whose silence would return the item to the pool. Work in review is not waiting for its author.
    fn claimant<'a>(&self, history: &'a History) -> Option<&'a Actor> {
        let is_being_worked_on =
            history.item.category() == Category::InProgress && !self.is_in_review(history);
        history
            .item
            .assignee
            .as_ref()
            .filter(|holder| holder.kind == ActorKind::Agent && is_being_worked_on)
    }

    /// Sent back to an agent whose process has ended. It stays theirs only until someone takes it.
    fn is_abandoned(&self, history: &History) -> Result<bool> {
        match self.claimant(history) {
            Some(holder) if history.owes_a_fix() => claims::is_gone(self.tx, holder, self.now),
            _ => Ok(false),
        }
    }

    fn held(&self, item: &Item, holder: &Actor) -> Error {
        let hint = if self.is_agent() {
            "Find other work with `scrumline ready`; you may still comment on it".to_owned()
        } else {
            format!(
                "To take it from them, run `scrumline pick-up {} --take-over`",
                item.key
            )
        };
        let namesake = if text::same_name(&holder.name, &self.actor.name) {
            format!(" the {}", holder.kind.as_str())
        } else {
            String::new()
        };
        Error::refused(
            Code::Held,
            format!("{} is held by {}{namesake}", item.key, holder.name),
        )
        .hint(hint)
    }

    fn lapse(&self, claim: &Claim, limit: SignedDuration) -> Result<()> {
        self.update(&claim.key, |draft| {
            let Some(holder) = self.claimant(draft.stored()) else {
                return Ok(());
            };
            let notice = format!(
                "The claim of {} lapsed after {limit:#} of silence.",
                holder.name
            );
            self.return_to_pool(&mut draft.item);
            draft.comment(&notice)
        })?;
        claims::set(self.tx, &claim.key, None, self.now)
    }
}

pub(super) fn refuse_finished(item: &Item) -> Result<()> {
    let Item { key, state, .. } = item;
    if state.category.is_finished() {
        return Err(
            Error::refused(Code::Finished, format!("{key} is already {}", state.name)).hint(
                format!("To reopen it, run `scrumline progress {key} --state proposed`"),
            ),
        );
    }
    Ok(())
}

impl Session {
    /// Returns silent agents' items to the pool, and notes that the caller is alive.
    /// Every call does this, so there is no daemon; it writes only when something is due.
    pub(crate) fn keep_claims(&mut self) -> Result<()> {
        let settings = &self.workspace.settings.board;
        let limit = settings.claim_lapses_after.signed();
        let interval = settings.renewal_interval();
        let now = self.now();
        let before = |span| now.saturating_sub(span).unwrap_or(now);
        let caller = self.caller.actor.clone();
        let (all, ahead, is_back) = self.store.glance(|tx| {
            let all = claims::silent_since(tx, Timestamp::MAX)?;
            let ahead = clock::claims_ahead(tx, &all, now)?;
            let is_back = caller.kind == ActorKind::Agent && claims::is_gone(tx, &caller, now)?;
            Ok((all, ahead, is_back))
        })?;
        let is_due = |claim: &Claim| {
            claim.heard <= before(limit)
                || (claim.heard <= before(interval) && claim.is_held_by(&caller))
        };
        let has_news = is_back || !ahead.is_empty() || all.iter().any(is_due);
        if !has_news {
            return Ok(());
        }
        self.change(|editor| {
            let system = Editor {
                actor: &Actor::system(),
                ..*editor
            };
            if is_back {
                claims::forget_heartbeat(editor.tx, &caller)?;
            }
            for key in &ahead {
                claims::restart(editor.tx, key, editor.now)?;
            }
            claims::silent_since(editor.tx, before(limit))?
                .iter()
                .try_for_each(|claim| system.lapse(claim, limit))?;
            claims::renew(editor.tx, &caller, editor.now)
        })
    }
}

pub(super) fn ends_by_report(key: &Key) -> Error {
    Error::refused(
        Code::NeedsReport,
        format!("{key} is a plan's Task, which ends through report_task"),
    )
    .hint(format!(
        "Run `scrumline report {key} --status done|partial|blocked`"
    ))
}

pub(super) fn awaits_review(key: &Key) -> Error {
    Error::refused(Code::InReview, format!("{key} is waiting for its review")).hint(format!(
        "Someone other than its implementer runs `scrumline review {key} --approve` or `--request-changes`"
    ))
}
