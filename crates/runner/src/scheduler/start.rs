//! A sprint's start: its cards, and what it inherits from the sprint before.

use jiff::Timestamp;
use scrumline_core::runs::settings::RunnerSettings;
use scrumline_core::runs::{Hold, Phase, Run, Spent, Stage, StoryCard, StoryOrigin};

use super::{Pace, Scheduler};

impl Scheduler {
    /// Begins a committed sprint, whose cards are laid out in the order of their origins.
    pub fn begin(
        mut run: Run,
        previous: Option<&Run>,
        settings: RunnerSettings,
        pace: Pace,
        now: Timestamp,
    ) -> Self {
        (run.phase, run.started) = (Phase::Working, Some(now));
        let mut recommitted = Vec::new();
        if let Some(previous) = previous {
            (run.allowance, run.ruled_up_to) = (previous.allowance.clone(), previous.ruled_up_to);
            for (name, queue) in &previous.queues {
                let mut queue = queue.clone();
                queue
                    .checked
                    .retain(|_, checked| Some(checked.ended) >= previous.started);
                queue.forget_failures();
                run.queues.insert(name.clone(), queue);
            }
            for old in previous.unfinished() {
                let mut card = StoryCard {
                    tokens: None,
                    setbacks: Vec::new(),
                    spent: Spent::default(),
                    ..old.clone()
                };
                card.origin = StoryOrigin::Spillover;
                if let Some(place) = run
                    .cards
                    .iter()
                    .position(|listed| listed.key() == old.key())
                {
                    let listed = run.cards.remove(place);
                    if listed.origin == StoryOrigin::Committed
                        && listed.story.repository == old.story.repository
                    {
                        (card.story, card.origin) = (listed.story, StoryOrigin::Committed);
                        recommitted.push(old.key().clone());
                    }
                }
                run.cards.push(card);
            }
        }
        let mut scheduler = Self::resume(run, settings, pace, now);
        // Committing a story again is a decision to try it again, on its new terms. It lifts no stop, since agents commit too.
        for key in recommitted {
            let Some(card) = scheduler.run.card(&key) else {
                continue;
            };
            match card.stage {
                Stage::Held(Hold::Scope) if !card.strays().is_empty() => {}
                // As when it was begun as Overflow: whoever committed it had not seen its question.
                Stage::Held(Hold::Build(_) | Hold::Review(_))
                    if scheduler.run.committed < card.since => {}
                Stage::Held(Hold::Scope | Hold::Build(_) | Hold::Review(_)) => {
                    scheduler.release(&key)
                }
                Stage::Held(Hold::Approval) if card.needs_a_yes() => {}
                Stage::Held(Hold::Approval) | Stage::Review | Stage::Merging => {
                    scheduler.submit(&key)
                }
                _ => {}
            }
        }
        scheduler
    }
}
