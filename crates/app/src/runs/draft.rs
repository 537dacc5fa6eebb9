//! Fills backlogs from the ranked backlog.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use jiff::Timestamp;
use scrumline_api::runs::ready_work::WorkToTake;
use scrumline_core::runs::lint::{self, Standing};
use scrumline_core::runs::{
    Backlog, Hold, Paths, Run, SIZES, Stage, Story, Timer, USUAL_SIZE, Week,
};
use scrumline_core::{Item, Key, Level, Points, Result, text};
use scrumline_store::documents::{self, Document, Label};
use scrumline_store::sprints;
use scrumline_store::work::{ChosenTeam, Work};
use serde::{Deserialize, Serialize};

use super::backlog_file::MOST_STORIES;
use super::readiness::{Readiness, work_in};
use super::stored;
use crate::backlog::{Lookup, OpenWork, find_full_item, open_descendants, ready};
use crate::teams;

const STOP_RULE: &str = "Stop if the work needs a decision that the brief does not make";

/// A story as the product owner made it Ready.
#[derive(Serialize, Deserialize)]
pub(super) struct Shape(pub Story);

impl Document for Shape {
    const KIND: &'static str = "shape";

    fn label(&self) -> Label {
        Label {
            name: self.0.key.to_string(),
            team: String::new(),
            at: Timestamp::UNIX_EPOCH,
            is_open: false,
        }
    }
}

/// Enough of an item to choose by. Its brief is read only if it is drafted.
pub(super) struct Candidate {
    pub key: Key,
    pub title: String,
    pub is_shaped: bool,
    /// It is shaped, and its scope is a person's to allow.
    pub needs_decision: bool,
    points: Points,
    has_repository: bool,
    /// It was begun, and goes on by itself once a person, a forge or the branch lets it.
    is_held: bool,
    /// Its parent, and the items above that.
    above: Vec<Key>,
    /// As the last sprint had it, if that left it unfinished.
    spilled: Option<Box<Story>>,
    /// The uncommitted work in each of its blockers, which many candidates may share.
    waits_for: Vec<Rc<[Key]>>,
}

impl Candidate {
    pub fn is_sized(&self) -> bool {
        self.need().is_none()
    }

    /// Whether it is one of those items or below one. Every candidate is among none.
    pub fn is_among(&self, only: &[Key]) -> bool {
        only.is_empty()
            || self
                .above
                .iter()
                .chain([&self.key])
                .any(|key| only.contains(key))
    }

    /// Whether a sprint that nobody planned may have it.
    pub fn can_be_taken(&self, wanted: &WorkToTake) -> bool {
        let has_size = wanted.unsized_too || self.is_sized();
        has_size
            && !self.is_held
            && self.need_before_taking().is_none()
            && self.is_among(&wanted.only)
    }

    /// As [`need`](Self::need), where having no points is no lack.
    pub fn need_before_taking(&self) -> Option<&'static str> {
        if self.needs_decision {
            Some("a person's decision on its scope, in a backlog file")
        } else if self.points == Points::ZERO {
            (!self.has_repository).then_some("a repository")
        } else {
            self.need()
        }
    }

    fn size(&self) -> Points {
        if self.points == Points::ZERO {
            USUAL_SIZE
        } else {
            self.points
        }
    }

    /// What it must be given before it can be drafted.
    pub fn need(&self) -> Option<&'static str> {
        match (SIZES.contains(&self.points), self.has_repository) {
            (true, true) => None,
            (true, false) => Some("a repository"),
            (false, true) => Some("1, 2, 3, 5 or 8 points"),
            (false, false) => Some("1, 2, 3, 5 or 8 points and a repository"),
        }
    }
}

impl Readiness<'_> {
    /// As it was shaped, or else as much as its item says. The item's points win, since the board shows them.
    pub fn story(self, key: &Key) -> Result<(Story, bool)> {
        let full_item = find_full_item(self.tx, key)?;
        let item = full_item.history.item;
        let shape = documents::get::<Shape>(self.tx, self.project, key.as_str())?;
        let is_shaped = shape.is_some();
        let story = match shape {
            Some(Shape(story)) => story,
            None => Story {
                repository: self.only_repository().cloned().unwrap_or_default(),
                brief: if full_item.description.trim().is_empty() {
                    item.title
                } else {
                    full_item.description
                },
                scope: Paths::parse(["**"])?,
                stop_rule: STOP_RULE.to_owned(),
                ..Story::blank(key.clone())
            },
        };
        let checked_at = Timestamp::from_second(self.workspace.environment.now().as_second()).ok();
        Ok((
            Story {
                points: item.points.unwrap_or(story.points),
                checked_at,
                ..story
            },
            is_shaped,
        ))
    }

    fn only_repository(&self) -> Option<&String> {
        let repositories = &self.workspace.settings.repositories;
        repositories
            .keys()
            .next()
            .filter(|_| repositories.len() == 1)
    }

    fn stories(self, taken: &[&Candidate]) -> Result<Vec<Story>> {
        let story = |candidate: &&Candidate| {
            let (story, _) = self.story(&candidate.key)?;
            Ok(match &candidate.spilled {
                Some(spilled) => Story {
                    checked_at: story.checked_at,
                    ..Story::clone(spilled)
                },
                None => Story {
                    points: candidate.size(),
                    ..story
                },
            })
        };
        taken.iter().map(story).collect()
    }

    /// Work that no committed backlog has: spillover first, then what serves the week's goals, then by rank.
    pub fn candidates(self, week: &Week) -> Result<Vec<Candidate>> {
        let pending = stored::pending(self.tx, self.project)?;
        let running = pending
            .iter()
            .find(|run| run.is_running() && run.backlog.team == self.team)
            .cloned();
        let last = if running.is_some() {
            running
        } else {
            stored::last(self.tx, self.project, Some(self.team))?
        };
        let begun = |run: &'_ Run| {
            run.backlog
                .stories
                .iter()
                .map(|story| story.key.clone())
                .chain(run.unfinished().map(|card| card.key().clone()))
                .collect::<Vec<_>>()
        };
        let committed: BTreeSet<Key> = pending.iter().flat_map(begun).collect();
        let rules: BTreeMap<_, _> = self
            .workspace
            .settings
            .repositories
            .iter()
            .map(|(name, it)| (name, it.merge_rules()))
            .collect();
        let work = OpenWork::load(self.tx, self.project, &self.workspace.settings.blockers)?;
        let impeded = self.impeded()?;
        // A team with no entry in the settings draws on the whole backlog.
        let entry = teams::entry(self.tx, self.workspace, self.project, self.team)?;
        let team = entry
            .map(|team| ChosenTeam::load(self.tx, team))
            .transpose()?;
        let teams_work = Work {
            project: self.project,
            team: team.as_ref(),
        };
        let names: Vec<&str> = work.open().iter().map(|item| item.key.as_str()).collect();
        let shapes = documents::among::<Shape>(self.tx, self.project, &names)?;
        let shapes: HashMap<&Key, &Story> = shapes
            .iter()
            .map(|Shape(story)| (&story.key, story))
            .collect();
        let spillover: HashMap<_, _> = last
            .iter()
            .flat_map(Run::unfinished)
            .map(|card| (card.key(), card))
            .collect();
        let mut wholes = committed.clone();
        wholes.extend(spillover.keys().map(|&key| key.clone()));
        let is_sized = |item: &Item| {
            shapes.contains_key(&item.key) || item.points.is_some_and(|it| SIZES.contains(&it))
        };
        let sized_as_one = sized_as_one(&work, is_sized, &wholes)?;
        wholes.extend(sized_as_one);
        let goals = week.keys();
        let mut work_by_blocker = HashMap::<Key, Rc<[Key]>>::new();
        let mut candidates = Vec::new();
        for item in work.open() {
            if !teams_work.includes(self.tx, &item.key)? {
                continue;
            }
            let spilled = spillover.get(&item.key);
            let above = ready::ancestors(&work, item)?;
            let is_group = item.item_type.level == Level::Epic
                || !wholes.contains(&item.key)
                    && !work
                        .open_children(std::slice::from_ref(&item.key))?
                        .is_empty();
            let is_taken =
                committed.contains(&item.key) || above.iter().any(|it| wholes.contains(&it.key));
            // Planning it again would answer its question with "try again", and would lift no stop.
            let awaits_ruling = spilled.is_some_and(|card| match card.stage {
                Stage::Held(Hold::Stopped { .. }) => impeded.contains(&item.key),
                _ => card.is_held() && item.flagged,
            });
            if is_group || is_taken || awaits_ruling || week.reserve.contains(&item.key) {
                continue;
            }
            let blockers = match self.standing_among(&work, item, &impeded)? {
                Standing::Free => Vec::new(),
                Standing::Waits(keys) => keys,
                _ => continue,
            };
            for blocker in &blockers {
                if !work_by_blocker.contains_key(blocker) {
                    let left = work_in(&work, blocker, &wholes)?
                        .into_iter()
                        .filter(|key| !committed.contains(key));
                    work_by_blocker.insert(blocker.clone(), left.collect());
                }
            }
            let is_held = spilled
                .is_some_and(|card| matches!(card.stage, Stage::Held(_) | Stage::PullRequest));
            let spilled = spilled.map(|card| &card.story);
            let shape = spilled.or_else(|| shapes.get(&item.key).copied());
            let needs_decision = |story: &Story| {
                rules
                    .get(&story.repository)
                    .is_some_and(|rules| story.undecided_scope(rules).next().is_some())
            };
            let candidate = Candidate {
                key: item.key.clone(),
                title: item.title.clone(),
                is_shaped: shape.is_some(),
                needs_decision: shape.is_some_and(needs_decision),
                points: spilled
                    .map(|it| it.points)
                    .or(item.points)
                    .or(shape.map(|it| it.points))
                    .unwrap_or_default(),
                has_repository: shape
                    .map_or(rules.len() <= 1, |story| !story.repository.is_empty()),
                is_held,
                above: above.iter().map(|it| it.key.clone()).collect(),
                spilled: spilled.cloned().map(Box::new),
                waits_for: blockers
                    .iter()
                    .map(|blocker| work_by_blocker[blocker].clone())
                    .collect(),
            };
            let serves_goal = [item]
                .into_iter()
                .chain(&above)
                .any(|it| goals.contains(&it.key));
            candidates.push(((spilled.is_none(), !serves_goal), candidate));
        }
        candidates.sort_by_key(|(order, _)| *order);
        Ok(candidates
            .into_iter()
            .map(|(_, candidate)| candidate)
            .collect())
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
        let mut backlogs = Vec::new();
        let mut planned = HashSet::new();
        let mut start = first;
        while backlogs.len() < count {
            let stories = take(candidates, &mut planned, |taken, next| {
                taken + next <= capacity
            });
            let Some(lead) = stories.first() else { break };
            let wanted = lint::overflow_for(stories.iter().map(|story| story.size()).sum());
            let overflow = take(candidates, &mut planned.clone(), |taken, _| taken < wanted);
            let goal = if week.goals.is_empty() {
                text::shorten(&lead.title, 200)
            } else {
                week.goals.join("; ")
            };
            let end = length.after(start);
            backlogs.push(Backlog {
                name: self.free_name(start, length)?,
                team: self.team.to_owned(),
                goal,
                start,
                end,
                stories: self.stories(&stories)?,
                overflow: self.stories(&overflow)?,
            });
            start = end;
        }
        Ok(backlogs)
    }

    pub fn free_name(self, start: Timestamp, length: Timer) -> Result<String> {
        let form = if length < Timer::minutes(1) {
            "%Y-%m-%d-%H%M%S"
        } else {
            "%Y-%m-%d-%H%M"
        };
        let time = self
            .workspace
            .environment
            .time_zone()
            .to_datetime(start)
            .strftime(form)
            .to_string();
        let on_board = sprints::all(self.tx, self.project)?;
        let mut name = time.clone();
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

/// The items that stand for their parts, as a plan's Story does for its Tasks: they have a size, and no part
/// has one or is `planned` by itself.
fn sized_as_one(
    work: &OpenWork,
    is_sized: impl Fn(&Item) -> bool,
    planned: &BTreeSet<Key>,
) -> Result<Vec<Key>> {
    let stands_alone = |part: &Item| is_sized(part) || planned.contains(&part.key);
    let mut wholes = Vec::new();
    for item in work.open() {
        if item.item_type.level == Level::Epic || !is_sized(item) {
            continue;
        }
        let parts = work.items(&open_descendants(work, &item.key)?)?;
        if !parts.is_empty() && !parts.iter().any(stands_alone) {
            wholes.push(item.key.clone());
        }
    }
    Ok(wholes)
}

/// The first stories that `fit`, and wait for nothing but what is planned.
fn take<'a>(
    candidates: &[&'a Candidate],
    planned: &mut HashSet<&'a Key>,
    fits: impl Fn(Points, Points) -> bool,
) -> Vec<&'a Candidate> {
    let mut taken = Vec::new();
    let mut points = Points::ZERO;
    while taken.len() < MOST_STORIES
        && let Some(next) = candidates.iter().find(|it| {
            fits(points, it.size())
                && it
                    .waits_for
                    .iter()
                    .flat_map(|work| work.iter())
                    .all(|key| planned.contains(key))
                && !planned.contains(&it.key)
        })
    {
        planned.insert(&next.key);
        points = points + next.size();
        taken.push(*next);
    }
    taken
}
