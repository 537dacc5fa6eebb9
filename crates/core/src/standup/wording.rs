//! Puts a standup into words, and notes what those words told.

mod fit;
mod heading;
mod rows;

use std::collections::{BTreeMap, BTreeSet};

use self::fit::List;
use super::actions::Action;
use super::memory::{Gravity, Memory, Turn};
use super::report::Standup;
use super::turns;
use crate::message::{Line, Message, Section};
use crate::team::Team;
use crate::{Calendar, Category, Key};

/// A report in words.
#[derive(Debug, Clone)]
pub struct Post {
    pub message: Message,
    /// What the next report goes by, if this one is posted.
    pub memory: Memory,
}

impl Standup {
    pub fn post(&self, team: &Team) -> Post {
        let calendar = &team.calendar;
        let health = Section {
            notes: heading::notes(self, team),
            ..Section::new(if self.sprint.is_some() {
                "Sprint health"
            } else {
                "Flow"
            })
        };
        let mut message = Message {
            title: heading::title(self, team),
            sections: vec![health],
            addresses: team.addresses.clone(),
        };
        let asks = self.asks_by_addressee();
        let mut lists = fit::Lists {
            in_progress: List::new("In progress", rows::in_progress(self), "None."),
            blockers: List::new("Blockers", rows::blockers(self, calendar), "None."),
            done: List::new("Done", rows::done(self), "Nothing new."),
            actions: List::new(
                "Action items",
                asks.iter().map(|actions| rows::asks(actions)).collect(),
                "None.",
            ),
        };
        self.add_notes(&mut lists);
        let shown = lists.fill(&mut message);
        Post {
            memory: self.remember(&asks[..shown].concat(), calendar),
            message,
        }
    }

    fn add_notes(&self, lists: &mut fit::Lists) {
        let work = &self.work;
        let stuck = work
            .blockers
            .iter()
            .filter(|it| it.item.category() == Category::InProgress);
        let stuck = Vec::from_iter(stuck.map(|it| &it.item.key));
        if lists.in_progress.is_empty() && !stuck.is_empty() {
            lists
                .in_progress
                .explain("Started, and listed under Blockers: ", &stuck);
        } else if self.unseen.hides_flow() {
            lists.in_progress.if_empty = Some("None that can be seen.");
        }
        if !work.not_started.is_empty() {
            let count = format!("Not started: {}.", work.not_started.len());
            lists.in_progress.notes.push(Line::new().words(count));
        }
        lists
            .done
            .notes
            .extend(self.closed.iter().map(heading::result));
        lists
            .actions
            .explain("Already asked about ", &self.keys_with(Turn::Resting));
        lists.actions.explain(
            "Until the pull requests can be read, nobody is asked how it stands with ",
            &self.keys_with(Turn::Held),
        );
    }

    /// Each once.
    fn keys_with(&self, turn: Turn) -> Vec<&Key> {
        let mut seen = BTreeSet::new();
        let actions = self.actions.iter().filter(|action| action.turn == turn);
        actions
            .map(|action| &action.key)
            .filter(|key| seen.insert(*key))
            .collect()
    }

    /// One list for each who gets a line, in the order of their gravest asks.
    fn asks_by_addressee(&self) -> Vec<Vec<&Action>> {
        let mut lists: Vec<Vec<&Action>> = Vec::new();
        for action in self.actions.iter().filter(|it| it.turn.is_shown()) {
            let place = lists
                .iter()
                .position(|list| list.iter().all(|other| other.has_addressee_of(action)));
            match place {
                Some(place) => lists[place].push(action),
                None => lists.push(vec![action]),
            }
        }
        lists
    }

    /// Whoever found no room in the report has not been asked, and comes first in the next.
    fn remember(&self, shown: &[&Action], calendar: &Calendar) -> Memory {
        let work = &self.work;
        let mut troubles = BTreeMap::new();
        troubles.extend(
            work.in_progress
                .iter()
                .filter(|it| it.is_quiet)
                .map(|it| (it.item.key.clone(), Gravity::Quiet)),
        );
        troubles.extend(
            work.blockers
                .iter()
                .map(|it| (it.item.key.clone(), it.gravity())),
        );
        troubles.extend(
            work.attention
                .iter()
                .map(|it| (it.item.key.clone(), it.gravity())),
        );
        let was_put = |action: &Action| {
            action.turn == Turn::Due && shown.iter().any(|it| it.whom() == action.whom())
        };
        let today = calendar.date(self.at);
        let unread_since = self.memory.forge_unread_since.unwrap_or(today);
        Memory {
            call: Some(self.health.call),
            troubles,
            sprint: self.sprint.as_ref().map(|sprint| sprint.id),
            overdue: work
                .overdue
                .iter()
                .map(|it| (it.item.key.clone(), it.due))
                .collect(),
            forge_unread_since: self.unseen.hides_pull_requests().then_some(unread_since),
            asked: turns::after(&self.actions, was_put, &self.memory, today, calendar),
        }
    }
}
