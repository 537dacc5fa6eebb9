//! Puts a standup into words, and notes what those words told.

mod fit;
mod heading;
mod rows;

use std::collections::BTreeMap;

use self::fit::List;
use super::actions::Action;
use super::memory::{Gravity, Memory, Turn};
use super::question::named;
use super::report::Standup;
use super::turns;
use crate::message::{Line, Message, Section};
use crate::team::Team;
use crate::{Calendar, Key};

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
            item_url_prefix: team.project.item_url_prefix(),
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
        let count = |label: &str, count: usize| {
            (count > 0).then(|| Line::new().words(format!("{label}: {count}.")))
        };
        lists
            .in_progress
            .notes
            .extend(count("Not started", self.work.not_started.len()));
        lists
            .done
            .notes
            .extend(count("Dropped, not delivered", self.work.removed.len()));
        lists
            .done
            .notes
            .extend(self.closed.iter().map(heading::result));
        let resting = self
            .actions
            .iter()
            .filter(|action| action.turn == Turn::Resting);
        let mut resting: Vec<&Key> = resting.map(|action| &action.key).collect();
        resting.dedup();
        if !resting.is_empty() {
            lists.actions.if_empty = None;
            lists.actions.notes.push(
                Line::new()
                    .words("Already asked about ")
                    .then(named(&resting))
                    .words("."),
            );
        }
    }

    /// One list for each who gets a line, in the order of their gravest asks.
    fn asks_by_addressee(&self) -> Vec<Vec<&Action>> {
        let mut lists: Vec<Vec<&Action>> = Vec::new();
        for action in self.actions.iter().filter(|it| it.turn != Turn::Resting) {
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
        Memory {
            call: Some(self.health.call),
            troubles,
            asked: turns::after(
                &self.actions,
                was_put,
                &self.memory,
                calendar.date(self.at),
                calendar,
            ),
        }
    }
}
