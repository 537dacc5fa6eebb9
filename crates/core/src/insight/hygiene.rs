//! What in a backlog should be put right before refinement.

mod duplicates;

use std::collections::{HashMap, HashSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::flow::{FEWEST_TO_LEARN_FROM, counted, deliveries};
use super::statistics::percentile;
use super::{ItemSummary, wording};
use crate::{Calendar, Category, Item, Key, Level, Points, Snapshot, SprintState, Visibility};

/// How many of the items that are in no sprint count as near the top.
const TOP_OF_BACKLOG: usize = 20;
/// In calendar days.
const LONG_UNTOUCHED: i64 = 90;
/// For a team that has finished too little to have a usual size.
const LARGEST_WITH_NO_HISTORY: Points = Points::whole(13);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "HygieneFinding")]
pub struct Finding {
    #[serde(flatten)]
    pub item: ItemSummary,
    pub kind: FindingKind,
    pub evidence: String,
    pub next_step: String,
    /// The item that it seems to repeat, or its finished parent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub other: Option<Key>,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "HygieneKind")]
pub enum FindingKind {
    Unestimated,
    Oversized,
    NoDescription,
    Duplicate,
    FinishedParent,
    Untouched,
}

/// A team's open work. The snapshot also holds its parents, and the short histories of what was finished lately.
pub struct Hygiene<'a> {
    snapshot: &'a Snapshot,
    calendar: &'a Calendar,
    /// Unstarted work in a sprint that has not closed, and the first of the rest, each with where it lies.
    near_top: Vec<(&'a Item, String)>,
}

impl FindingKind {
    pub fn heading(self) -> &'static str {
        match self {
            Self::Unestimated => "No estimate",
            Self::Oversized => "Too large",
            Self::NoDescription => "No description",
            Self::Duplicate => "Likely duplicates",
            Self::FinishedParent => "Under a finished parent",
            Self::Untouched => "Long untouched",
        }
    }
}

/// Each of the `items` that seems to repeat an earlier one.
pub fn likely_duplicates(items: &[ItemSummary]) -> Vec<Finding> {
    let twins = duplicates::earlier_twins(items.iter().map(|item| item.title.as_str()));
    let finding = |(item, twin): (&ItemSummary, Option<usize>)| {
        let twin = &items[twin?];
        let other_team = twin.team.as_ref().filter(|_| twin.team != item.team);
        let whose = other_team.map(|team| format!(" (team {team})"));
        Some(Finding {
            item: item.clone(),
            kind: FindingKind::Duplicate,
            evidence: format!(
                "Its title says much the same as that of {}{}: {}",
                twin.key,
                whose.unwrap_or_default(),
                twin.title
            ),
            next_step: "Keep one of the two, or give them titles that tell them apart.".to_owned(),
            other: Some(twin.key.clone()),
        })
    };
    items.iter().zip(twins).filter_map(finding).collect()
}

impl<'a> Hygiene<'a> {
    pub fn new(snapshot: &'a Snapshot, calendar: &'a Calendar) -> Self {
        let unclosed = Vec::from_iter(
            snapshot
                .sprints
                .iter()
                .filter(|it| it.state != SprintState::Closed),
        );
        let mut near_top = Vec::new();
        let mut place = 0;
        for item in counted(snapshot)
            .map(|history| &history.item)
            .filter(|item| item.category() == Category::Proposed)
        {
            if let Some(sprint) = unclosed
                .iter()
                .find(|sprint| item.sprints.contains(&sprint.id))
            {
                near_top.push((item, format!("planned for {}", sprint.name)));
            } else if place < TOP_OF_BACKLOG {
                place += 1;
                near_top.push((item, format!("number {place} in the backlog")));
            }
        }
        Self {
            snapshot,
            calendar,
            near_top,
        }
    }

    /// The items whose descriptions matter.
    pub fn near_top(&self) -> Vec<Key> {
        self.near_top
            .iter()
            .map(|(item, _)| item.key.clone())
            .collect()
    }

    /// By kind, and then in rank order. `undescribed` are those near the top that have no description.
    pub fn findings(&self, undescribed: &HashSet<Key>) -> Vec<Finding> {
        let mut findings = self.sizes();
        // A restricted item's text is not kept.
        let bare = self.near_top.iter().filter(|(item, _)| {
            undescribed.contains(&item.key) && item.visibility == Visibility::Visible
        });
        findings.extend(bare.map(|(item, place)| {
            let evidence = format!("It is {place}, and has only a title.");
            self.finding(
                item,
                FindingKind::NoDescription,
                evidence,
                "Write down what is wanted, and how to tell that it is done.",
            )
        }));
        findings.extend(likely_duplicates(&self.comparable()));
        findings.extend(self.open().filter_map(|item| self.finished_parent(item)));
        findings.extend(self.untouched());
        findings.sort_by_key(|finding| finding.kind);
        findings
    }

    fn open(&self) -> impl Iterator<Item = &'a Item> + use<'a> {
        let items = self.snapshot.histories().map(|history| &history.item);
        items.filter(|item| item.category().is_open() && !item.is_record())
    }

    fn sizes(&self) -> Vec<Finding> {
        let finished = deliveries(self.snapshot, self.calendar);
        let mut by_type: HashMap<&str, Vec<Option<Points>>> = HashMap::new();
        for position in finished
            .iter()
            .map(|delivery| delivery.short_history.position())
        {
            by_type
                .entry(position.type_name)
                .or_default()
                .push(position.points);
        }
        let are_never_estimated = |sizes: &[Option<Points>]| {
            sizes.len() >= FEWEST_TO_LEARN_FROM && sizes.iter().all(Option::is_none)
        };
        let all_sizes = Vec::from_iter(by_type.values().flatten().copied());
        let mut estimates = Vec::from_iter(all_sizes.iter().flatten().copied());
        estimates.sort_unstable();
        let usual = percentile(&estimates, 85)
            .filter(|size| estimates.len() >= FEWEST_TO_LEARN_FROM && *size > Points::ZERO);
        let largest = usual.map_or(LARGEST_WITH_NO_HISTORY, |usual| usual + usual);
        let split = HashSet::<&Key>::from_iter(self.open().filter_map(|item| item.parent.as_ref()));

        let finding = |(item, place): &(&Item, String)| match item.points {
            None => {
                let of_its_type = by_type.get(item.item_type.name.as_str());
                let is_usual = are_never_estimated(&all_sizes)
                    || of_its_type.is_some_and(|sizes| are_never_estimated(sizes));
                let evidence = format!("It is {place}, and has no estimate.");
                (!is_usual).then(|| {
                    self.finding(
                        item,
                        FindingKind::Unestimated,
                        evidence,
                        "Estimate it, or rank it lower.",
                    )
                })
            }
            Some(points) if points > largest && !split.contains(&item.key) => {
                let measure = match usual {
                    Some(usual) => {
                        format!("85% of what the team finished lately had at most {usual}")
                    }
                    None => format!("more than {LARGEST_WITH_NO_HISTORY} seldom fit a sprint"),
                };
                let evidence = format!("It is {place} with {}; {measure}.", points.with_unit());
                Some(self.finding(
                    item,
                    FindingKind::Oversized,
                    evidence,
                    "Split it into parts that can each be finished alone.",
                ))
            }
            Some(_) => None,
        };
        self.near_top.iter().filter_map(finding).collect()
    }

    /// What could be a duplicate. Tasks such as "Write tests" repeat under every story, so only whole pieces of work.
    pub fn comparable(&self) -> Vec<ItemSummary> {
        let is_whole = |item: &Item| {
            item.item_type.level == Level::Standard
                && self
                    .parent(item)
                    .is_none_or(|it| it.item_type.level == Level::Epic)
        };
        self.open()
            .filter(|item| item.visibility == Visibility::Visible && is_whole(item))
            .map(|item| ItemSummary::of(item, self.snapshot))
            .collect()
    }

    fn finished_parent(&self, item: &Item) -> Option<Finding> {
        let parent = self
            .parent(item)
            .filter(|parent| parent.category().is_finished())?;
        let evidence = format!(
            "It is open, but its parent {} is {}.",
            parent.key, parent.state.name
        );
        let finding = self.finding(
            item,
            FindingKind::FinishedParent,
            evidence,
            "Close it, give it another parent, or reopen the parent.",
        );
        Some(Finding {
            other: Some(parent.key.clone()),
            ..finding
        })
    }

    /// A parent is touched through its children, and a sub-task is judged with its parent.
    fn untouched(&self) -> Vec<Finding> {
        let parents =
            HashSet::<&Key>::from_iter(self.open().filter_map(|item| item.parent.as_ref()));
        let now = self.snapshot.at;
        let finding = |item: &Item| {
            let days = now.duration_since(item.updated).as_hours() / 24;
            let is_put_off = item.deferred_until.is_some_and(|until| until > now);
            if days < LONG_UNTOUCHED || is_put_off || parents.contains(&item.key) {
                return None;
            }
            let day = wording::date(self.calendar.date(item.updated));
            let evidence = format!("Nothing about it has changed for {days} days, since {day}.");
            Some(self.finding(
                item,
                FindingKind::Untouched,
                evidence,
                "Close it, or say in a comment why it is still wanted.",
            ))
        };
        self.open()
            .filter(|item| item.part_of().is_none())
            .filter_map(finding)
            .collect()
    }

    fn parent(&self, item: &Item) -> Option<&'a Item> {
        let parent = self.snapshot.get(item.parent.as_ref()?)?;
        Some(&parent.item).filter(|parent| parent.visibility != Visibility::Gone)
    }

    fn finding(
        &self,
        item: &Item,
        kind: FindingKind,
        evidence: String,
        next_step: &str,
    ) -> Finding {
        Finding {
            item: ItemSummary::of(item, self.snapshot),
            kind,
            evidence,
            next_step: next_step.to_owned(),
            other: None,
        }
    }
}
