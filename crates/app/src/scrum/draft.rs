//! Fills backlogs from the ranked backlog.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use scrumline_core::scrum::lint::{self, Standing};
use scrumline_core::scrum::{Backlog, Paths, SIZES, Story, Timer};
use scrumline_core::{Item, Key, Level, Points, Result, text};
use scrumline_store::documents::{self, Document, Label};
use scrumline_store::items::{self, Filter};
use scrumline_store::{dossiers, sprints};
use serde::{Deserialize, Serialize};

use super::planning::Week;
use super::readiness::Readiness;
use super::{Run, Stage, runs};
use crate::board::{children, not_found, ready};

/// How far down the ranked backlog a draft looks.
const CANDIDATES: usize = 500;
const STOP_RULE: &str = "Stop if the work needs a decision that the brief does not make";

/// A story as the product owner made it Ready.
#[derive(Serialize, Deserialize)]
pub(super) struct Shape(pub Story);

impl Document for Shape {
    const KIND: &'static str = "shape";

    fn label(&self) -> Label {
        Label { name: self.0.key.to_string(), team: String::new(), at: Timestamp::UNIX_EPOCH, is_open: false }
    }
}

pub(super) struct Candidate {
    pub item: Item,
    pub story: Story,
    pub is_shaped: bool,
    /// Its scope is a person's to allow.
    pub needs_decision: bool,
    waits_for: Vec<Key>,
}

impl Candidate {
    pub fn is_sized(&self) -> bool {
        self.need().is_none()
    }

    /// What it must be given before it can be drafted.
    pub fn need(&self) -> Option<&'static str> {
        match (SIZES.contains(&self.story.points), self.story.repository.is_empty()) {
            (true, false) => None,
            (true, true) => Some("a repository"),
            (false, false) => Some("1, 2, 3, 5 or 8 points"),
            (false, true) => Some("1, 2, 3, 5 or 8 points and a repository"),
        }
    }
}

impl Readiness<'_> {
    /// As it was shaped, or else as much as its item says. The item's points win, since the board shows them.
    pub fn story(self, key: &Key) -> Result<(Story, bool)> {
        let dossier = dossiers::get(self.tx, key)?.ok_or_else(|| not_found(key))?;
        let (item, repositories) = (dossier.history.item, &self.workspace.settings.repositories);
        let shape = documents::get::<Shape>(self.tx, self.project, key.as_str())?;
        let is_shaped = shape.is_some();
        let story = match shape {
            Some(Shape(story)) => story,
            None => Story {
                repository: repositories.keys().next().filter(|_| repositories.len() == 1).cloned().unwrap_or_default(),
                brief: if dossier.description.trim().is_empty() { item.title } else { dossier.description },
                scope: Paths::parse(["**"])?,
                stop_rule: STOP_RULE.to_owned(),
                ..Story::blank(key.clone())
            },
        };
        let checked_at = Timestamp::from_second(self.workspace.environment.now().as_second()).ok();
        Ok((Story { points: item.points.unwrap_or(story.points), checked_at, ..story }, is_shaped))
    }

    /// Work that no committed backlog has: spillover first, then what serves the week's goals, then by rank.
    pub fn candidates(self, week: &Week) -> Result<Vec<Candidate>> {
        let pending = runs::pending(self.tx, self.project)?;
        let running = pending.iter().find(|run| run.is_running() && run.backlog.team == self.team).cloned();
        let last = running.map_or_else(
            || runs::wrapped(self.tx, self.project, Some(self.team)).map(|mut runs| runs.pop()),
            |run| Ok(Some(run)),
        )?;
        let begun = |run: &'_ Run| {
            run.backlog
                .stories
                .iter()
                .map(|story| story.key.clone())
                .chain(run.unfinished().map(|card| card.key().clone()))
                .collect::<Vec<_>>()
        };
        let committed: BTreeSet<Key> = pending.iter().flat_map(begun).collect();
        let rules: BTreeMap<_, _> =
            self.workspace.settings.repositories.iter().map(|(name, it)| (name, it.merge_rules())).collect();
        let mut candidates = Vec::new();
        for item in items::list(self.tx, self.project, &Filter::default(), CANDIDATES + committed.len())? {
            let spilled = last.as_ref().and_then(|last| last.unfinished().find(|card| *card.key() == item.key));
            let above = ready::ancestors(self.tx, &item)?;
            let is_group = item.item_type.level == Level::Epic
                || spilled.is_none() && children(self.tx, &item.key)?.iter().any(|child| child.category().is_open());
            let is_taken = [&item].into_iter().chain(&above).any(|it| committed.contains(&it.key));
            // Planning it again would answer its question with "try again".
            let awaits_ruling = spilled.is_some_and(|card| matches!(card.stage, Stage::Held(_))) && item.flagged;
            if is_group || is_taken || awaits_ruling || week.reserve.contains(&item.key) {
                continue;
            }
            let waits_for = match self.standing(&item)? {
                Standing::Free => Vec::new(),
                Standing::Waits(keys) => {
                    keys.iter().map(|key| self.work_in(key, &[])).collect::<Result<Vec<_>>>()?.concat()
                }
                _ => continue,
            };
            let (mut story, mut is_shaped) = self.story(&item.key)?;
            if let Some(card) = spilled {
                (story, is_shaped) = (Story { checked_at: story.checked_at, ..card.story.clone() }, true);
            }
            let serves_goal = [&item].into_iter().chain(&above).any(|it| week.names(&it.key));
            let waits_for = waits_for.into_iter().filter(|key| !committed.contains(key)).collect();
            let needs_decision =
                rules.get(&story.repository).is_some_and(|rules| story.undecided_scope(rules).next().is_some());
            candidates.push((
                (spilled.is_none(), !serves_goal),
                Candidate { item, story, is_shaped, needs_decision, waits_for },
            ));
        }
        candidates.sort_by_key(|(order, _)| *order);
        Ok(candidates.into_iter().map(|(_, candidate)| candidate).collect())
    }

    /// Up to `count` backlogs in boxes that follow one another; fewer if the work runs out.
    pub fn fill(
        self,
        candidates: &[&Candidate],
        week: &Week,
        capacity: Points,
        first: Timestamp,
        count: usize,
    ) -> Result<Vec<Backlog>> {
        let length = self.workspace.settings.runner.sprint_length;
        let (mut backlogs, mut planned, mut start) = (Vec::new(), BTreeSet::new(), first);
        while backlogs.len() < count {
            let stories = take(candidates, &mut planned, |taken, next| taken + next <= capacity);
            let Some(lead) = candidates.iter().find(|it| stories.first().is_some_and(|first| first.key == it.item.key))
            else {
                break;
            };
            let wanted = lint::overflow_for(stories.iter().map(|story| story.points).sum());
            let overflow = take(candidates, &mut planned.clone(), |taken, _| taken < wanted);
            let goal = if week.goals.is_empty() { text::shorten(&lead.item.title, 200) } else { week.goals.join("; ") };
            let end = length.after(start);
            backlogs.push(Backlog {
                name: self.free_name(start, length)?,
                team: self.team.to_owned(),
                goal,
                start,
                end,
                stories,
                overflow,
            });
            start = end;
        }
        Ok(backlogs)
    }

    pub fn free_name(self, start: Timestamp, length: Timer) -> Result<String> {
        let form = if length < Timer::minutes(1) { "%Y-%m-%d-%H%M%S" } else { "%Y-%m-%d-%H%M" };
        let time = self.workspace.environment.time_zone().to_datetime(start).strftime(form).to_string();
        let (on_board, mut name) = (sprints::all(self.tx, self.project)?, time.clone());
        for number in 2.. {
            if documents::get::<Run>(self.tx, self.project, &name)?.is_none()
                && on_board.iter().all(|sprint| sprint.name != name)
            {
                break;
            }
            name = format!("{time}-{number}");
        }
        Ok(name)
    }
}

/// The first stories that `fit`, and wait for nothing but what is planned.
fn take(candidates: &[&Candidate], planned: &mut BTreeSet<Key>, fits: impl Fn(Points, Points) -> bool) -> Vec<Story> {
    let (mut stories, mut points) = (Vec::new(), Points::ZERO);
    while let Some(next) = candidates.iter().find(|it| {
        !planned.contains(&it.item.key)
            && it.waits_for.iter().all(|key| planned.contains(key))
            && fits(points, it.story.points)
    }) {
        planned.insert(next.item.key.clone());
        points = points + next.story.points;
        stories.push(next.story.clone());
    }
    stories
}
