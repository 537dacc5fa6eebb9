//! Changing an item's state by hand, and the rules that keep that from bypassing claims, waves and reviews.

use jiff::Timestamp;
use scrumline_core::blocker::BlockerRules;
use scrumline_core::{
    Actor, ActorKind, Category, Change, Code, Error, Event, History, Item, Key, Level, Result,
    State, text,
};
use scrumline_store::items::{self, Selection};

use super::claims::{awaits_review, ends_by_report};
use super::{Draft, Editor, Taking, children, open_descendants, parent_of, ready, turns};
use crate::runs::unmerged::refuse_unmerged;
use crate::teams;

impl Editor<'_> {
    pub fn move_to(&self, draft: &mut Draft, to: State) -> Result<()> {
        if to.category == Category::Done && draft.item.category().is_open() {
            refuse_unmerged(self.tx, &draft.item)?;
        }
        self.move_whatever_is_unmerged(draft, to)
    }

    /// As [`move_to`](Self::move_to). A person who starts work that is nobody's takes it, so that no agent does.
    pub fn move_and_take(&self, draft: &mut Draft, to: State) -> Result<()> {
        let starts =
            to.category == Category::InProgress && draft.item.category() != Category::InProgress;
        self.move_to(draft, to)?;
        // An Epic's work happens in its children.
        let is_free = draft.item.assignee.is_none() && draft.item.item_type.level != Level::Epic;
        if starts && is_free && self.actor.kind == ActorKind::Person {
            draft.item.assignee = Some(self.actor.clone());
        }
        Ok(())
    }

    /// Those of the item's team.
    pub(super) fn blocker_rules(&self, key: &Key) -> Result<BlockerRules> {
        teams::rules_for(self.tx, self.workspace, self.team.map(|team| &**team), key)
    }

    /// For a forge's news of a merge, which may be ahead of what the runner knows.
    pub fn move_whatever_is_unmerged(&self, draft: &mut Draft, to: State) -> Result<()> {
        let from = draft.item.state.clone();
        if from == to {
            // An agent that starts something takes it, even if its parts have started it already.
            let takes_it = self.is_agent() && draft.stored().is_left_to_its_parts();
            return if takes_it {
                self.pick_up(draft, Taking::IfFree)
            } else {
                Ok(())
            };
        }
        let is_plan_task = self.is_plan_task(&draft.item)?;
        let is_plan_parent = is_plan_parent(draft.stored());
        // A person may overrule blockers and reviews, but not a plan's.
        let is_bound = self.is_agent() || is_plan_task || is_plan_parent;
        let key = draft.item.key.clone();

        if to.category != Category::Removed {
            if is_bound && draft.stored().awaits_review() {
                return Err(awaits_review(&key));
            }
            if is_bound && to.category == Category::Done && draft.stored().owes_a_fix() {
                return Err(Error::refused(
                    Code::NeedsReview,
                    format!("{key} was sent back, so it needs another review"),
                )
                .hint(format!("Run `scrumline report {key} --status done`")));
            }
            let gives_up = from.category == Category::InProgress
                && to.category == Category::Proposed
                && self.is_agent();
            if is_plan_task
                && (gives_up
                    || to.category == Category::Done
                    || to == self.workflow(&draft.item).review())
            {
                return Err(ends_by_report(&key));
            }
        }
        if from.category.is_finished() && to.category.is_open() {
            parent_of(self.tx, &draft.item)?
                .map_or(Ok(()), |parent| self.refuse_closed_plan(&parent))?;
        }
        let starts =
            to.category == Category::InProgress || (to.category == Category::Done && is_bound);
        let was_taken_up =
            from.category == Category::InProgress && !draft.stored().is_left_to_its_parts();
        if starts && !was_taken_up && from.category != to.category {
            let rules = self.blocker_rules(&key)?;
            let obstacle = if self.is_agent() {
                ready::obstacle(self.tx, &draft.item, &rules, self.now)?
            } else {
                ready::waiting(self.tx, &draft.item, &rules)?
            };
            obstacle.map_or(Ok(()), Err)?;
        }
        let is_held_by_agent = draft
            .item
            .assignee
            .as_ref()
            .is_some_and(|holder| holder.kind == ActorKind::Agent);
        match to.category {
            Category::InProgress if self.is_agent() => {
                draft.item.assignee = Some(self.actor.clone())
            }
            // Back in the pool: an agent that kept unstarted work would hold it for ever.
            Category::Proposed
                if from.category != Category::Proposed
                    && (from.category.is_finished() || is_held_by_agent) =>
            {
                draft.item.assignee = None
            }
            Category::Done => self.refuse_open_parts(draft.stored())?,
            Category::Removed if is_plan_parent => self.remove_parts(&key)?,
            _ => {}
        }
        if is_plan_parent && from.category == Category::Removed && to.category.is_open() {
            self.restore_parts(draft.stored())?;
        }
        draft.item.state = to;
        Ok(())
    }

    /// Refuses what is not a Feature or an Epic, or is another's.
    pub fn check_feature(&self, draft: &Draft) -> Result<()> {
        let Item { key, item_type, .. } = &draft.item;
        if item_type.level != Level::Epic {
            return Err(Error::invalid(
                Code::NotAFeature,
                format!("{key} is of type {}, not a Feature", item_type.name),
            )
            .hint("Give the Feature's key; plan_status shows it"));
        }
        self.check_holder(draft)
    }

    pub(super) fn is_plan_task(&self, item: &Item) -> Result<bool> {
        Ok(parent_of(self.tx, item)?.is_some_and(|parent| parent.wave().is_some()))
    }

    /// Reported as done, or put in the review state by hand.
    pub(super) fn is_in_review(&self, history: &History) -> bool {
        turns::is_in_review(history, &self.workspace.settings)
    }

    /// A plan's Story or Feature closes only when all that it holds is finished.
    pub(super) fn refuse_open_parts(&self, whole: &History) -> Result<()> {
        if is_plan_parent(whole) {
            self.refuse_open_children(&whole.item.key)
        } else {
            Ok(())
        }
    }

    pub fn refuse_open_children(&self, key: &Key) -> Result<()> {
        let open: Vec<Key> = children(self.tx, key)?
            .into_iter()
            .filter(|part| part.category().is_open())
            .map(|part| part.key)
            .collect();
        if open.is_empty() {
            return Ok(());
        }
        Err(Error::refused(Code::OpenParts, format!("{key} cannot close while these are open: {}", text::list(&open)))
            .hint(format!(
                "Finish each, or remove it with the reason; `scrumline plan status {key}` shows where they stand"
            )))
    }

    /// A closed Story or Feature of a plan takes no open work, or later waves would run ahead of it.
    pub(super) fn refuse_closed_plan(&self, parent: &History) -> Result<()> {
        let key = &parent.item.key;
        if is_plan_parent(parent) && parent.item.category().is_finished() {
            return Err(Error::refused(
                Code::Finished,
                format!("{key} is closed, so it can hold no open work"),
            )
            .hint(format!(
                "Reopen it first: `scrumline progress {key} --state proposed`"
            )));
        }
        Ok(())
    }

    fn remove_parts(&self, whole: &Key) -> Result<()> {
        open_descendants(self.tx, whole)?
            .iter()
            .try_for_each(|key| {
                self.update(key, |part| {
                    part.item.state = self.workflow(&part.item).first(Category::Removed);
                    self.check_holder(part)
                })
                .map(drop)
            })
    }

    /// Brings back what was removed along with `whole`. What had been removed before it stays so.
    fn restore_parts(&self, whole: &History) -> Result<()> {
        let parts = items::histories(
            self.tx,
            Selection::ChildrenOf(std::slice::from_ref(&whole.item.key)),
        )?;
        for part in parts
            .iter()
            .filter(|part| removal(part).is_some() && removal(part) == removal(whole))
        {
            self.update(&part.item.key, |draft| {
                self.return_to_pool(&mut draft.item);
                self.restore_parts(part)
            })?;
        }
        Ok(())
    }
}

/// When and by whom it was removed, if it still is.
fn removal(history: &History) -> Option<(Timestamp, &Actor)> {
    let changes_category = |event: &&Event| matches!(&event.change, Change::State { from, to } if from.category != to.category);
    let last = history.events.iter().rfind(changes_category)?;
    (history.item.category() == Category::Removed).then_some((last.at, &last.actor))
}

fn is_plan_parent(history: &History) -> bool {
    history.wave().is_some() || history.common_brief().is_some()
}
