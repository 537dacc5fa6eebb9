//! When a body of work will be finished, by Monte Carlo on the daily throughput of each team that has some of it.

mod dates;

use std::cmp::Reverse;
use std::collections::HashSet;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::dates::Futures;
use super::flow;
use crate::calendar::days_late;
use crate::{Calendar, Category, History, Item, Key, Level, ProjectKey, Snapshot};

pub use self::dates::{FinishDates, Fit};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Finish {
    pub name: String,
    /// `None` for the backlog, which has no beginning to count from.
    pub done: Option<usize>,
    pub remaining: usize,
    #[schemars(with = "Option<crate::schema::Day>")]
    pub due: Option<Date>,
    /// For a release that has no date of its own: of the items that name it, the one whose due date is latest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub due_from: Option<Key>,
    /// For a release whose projects give it different dates, each one's.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub project_dates: Vec<ProjectDate>,
    /// Calendar days since it was due, if that has passed and work remains.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub days_late: Option<usize>,
    /// If all of the team's throughput goes to this. `None` with nothing left, or too little finished to go by.
    pub dates: Option<FinishDates>,
    /// If it gets only as much as it has been getting. `None` also when that is the same.
    pub dates_at_own_pace: Option<FinishDates>,
    /// The slower of the two, whose `p85` is the date to quote.
    pub quote: Option<FinishDates>,
    /// Why there are no dates, though work is or may be left.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undated: Option<Undated>,
    /// Where other teams have some of the work, each team's part. The slowest comes first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub teams: Vec<TeamFinish>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Undated {
    /// More may be left than can be seen.
    UnseenWork,
    /// Some of what is left is no team's, so nobody's pace applies.
    NoTeam,
    /// A team has finished too little to go by.
    NoPace,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TeamFinish {
    pub team: String,
    pub remaining: usize,
    /// For its own part alone.
    pub quote: Option<FinishDates>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ProjectDate {
    pub project: ProjectKey,
    #[schemars(with = "crate::schema::Day")]
    pub date: Date,
}

/// What is to be finished.
struct Body<'a> {
    name: &'a str,
    due: Option<Date>,
    /// Its open items, each with the team that has it: a place among the neighbours, or none for the snapshot's own.
    open: Vec<Option<usize>>,
    /// How many more are open and no team's.
    ownerless: usize,
    /// All of its items, to tell its own pace by. `None` for a backlog, which is all that a team does.
    keys: Option<HashSet<&'a Key>>,
    has_unseen_children: bool,
}

/// One team's part.
struct Part<'a> {
    team: &'a str,
    remaining: usize,
    /// Its pace, or what it has left, cannot be told.
    is_unseen: bool,
    whole_team: Option<Futures<'a>>,
    own_pace: Option<Futures<'a>>,
}

impl Finish {
    /// For all open work of the team and its neighbours.
    pub fn of_backlog(
        name: &str,
        due: Option<Date>,
        snapshot: &Snapshot,
        calendar: &Calendar,
    ) -> Self {
        let neighbours = snapshot.neighbours.iter().enumerate();
        let neighbours = neighbours.map(|(place, neighbour)| (Some(place), &neighbour.record));
        let mut counted = HashSet::new();
        let mut open = Vec::new();
        for (team, record) in [(None, snapshot)].into_iter().chain(neighbours) {
            let work = flow::counted_short_histories(record);
            let left =
                work.filter(|it| it.position().category.is_open() && counted.insert(&it.key));
            open.extend(left.map(|_| team));
        }
        let body = Body {
            name,
            due,
            open,
            ownerless: 0,
            keys: None,
            has_unseen_children: false,
        };
        body.finish(snapshot, calendar)
    }

    /// For all that is under an Epic, through any Features between.
    pub fn of_epic(epic: &Item, snapshot: &Snapshot, calendar: &Calendar) -> Self {
        let within = |History { item, .. }: &History| {
            (item.key == epic.key && item.item_type.level == Level::Epic)
                || (item.part_of().is_none() && is_under(&epic.key, item, snapshot))
        };
        Self::of(
            &format!("{} {}", epic.key, epic.shown_title()),
            within,
            epic.due,
            snapshot,
            calendar,
        )
    }

    /// For the items that are `within` an Epic or a release, whoever's they are.
    pub fn of(
        name: &str,
        within: impl Fn(&History) -> bool,
        due: Option<Date>,
        snapshot: &Snapshot,
        calendar: &Calendar,
    ) -> Self {
        let held = snapshot.in_scope().filter(|history| within(history));
        let mut work = Vec::from_iter(held.map(|history| &history.item));
        let hides_children = |item: &&Item| snapshot.unseen.hides_work_under(&item.key);
        let has_unseen_children = work.iter().any(hides_children);
        let is_within = |item: &Item| snapshot.get(&item.key).is_some_and(&within);
        work.retain(|item| is_counted(item, snapshot, is_within));
        let mut body = Body {
            name,
            due,
            open: Vec::new(),
            ownerless: 0,
            keys: Some(work.iter().map(|item| &item.key).collect()),
            has_unseen_children,
        };
        for item in work.iter().filter(|item| item.category().is_open()) {
            let outsider = snapshot.outsider(&item.key);
            match snapshot.neighbour_of(&item.key) {
                None if outsider.is_some_and(|it| !it.is_of_same_team) => body.ownerless += 1,
                team => body.open.push(team),
            }
        }
        let done = work.iter().filter(|item| item.category() == Category::Done);
        Self {
            done: Some(done.count()),
            ..body.finish(snapshot, calendar)
        }
    }
}

impl Body<'_> {
    fn finish(&self, snapshot: &Snapshot, calendar: &Calendar) -> Finish {
        let teams = [None]
            .into_iter()
            .chain((0..snapshot.neighbours.len()).map(Some));
        let mut parts =
            Vec::from_iter(teams.filter_map(|team| self.part(team, snapshot, calendar)));
        parts.sort_by_key(|part| {
            let date = part.slower().and_then(|futures| futures.dates.p85);
            (Reverse(date.unwrap_or(Date::MAX)), part.team)
        });
        let undated = self.why_undated(&parts, snapshot);
        let dated = || parts.iter().filter(|_| undated.is_none());
        let has_own_pace = parts.iter().any(|part| part.own_pace.is_some());
        let own_paces = dated().filter_map(|it| it.own_pace.as_ref().or(it.whole_team.as_ref()));
        let is_shared = self.open.iter().any(Option::is_some);
        let remaining = self.open.len() + self.ownerless;
        let late = self.due.filter(|_| remaining > 0);
        Finish {
            name: self.name.to_owned(),
            done: None,
            remaining,
            due: self.due,
            due_from: None,
            project_dates: Vec::new(),
            days_late: late.and_then(|due| days_late(due, calendar.date(snapshot.at))),
            dates: FinishDates::of_all(dated().filter_map(|part| part.whole_team.as_ref())),
            dates_at_own_pace: FinishDates::of_all(own_paces.filter(|_| has_own_pace)),
            quote: FinishDates::of_all(dated().filter_map(Part::slower)),
            undated,
            teams: parts.iter().filter(|_| is_shared).map(Part::view).collect(),
        }
    }

    /// `None` for a team that has none of it left.
    fn part<'a>(
        &self,
        team: Option<usize>,
        snapshot: &'a Snapshot,
        calendar: &'a Calendar,
    ) -> Option<Part<'a>> {
        let remaining = self.open.iter().filter(|it| **it == team).count();
        if remaining == 0 {
            return None;
        }
        let neighbour = team.map(|place| &snapshot.neighbours[place]);
        let record = neighbour.map_or(snapshot, |it| &it.record);
        let calendar = neighbour.map_or(calendar, |it| &it.team.calendar);
        let name = neighbour.map(|it| &it.team.name).or(snapshot.team.as_ref());
        let all = flow::deliveries(record, calendar);
        let mut own = all.clone();
        if let Some(keys) = &self.keys {
            own.retain(|delivery| keys.contains(&delivery.short_history.key));
        }
        let futures = |deliveries| Futures::of(deliveries, remaining, self.due, record, calendar);
        Some(Part {
            team: name.map_or("", String::as_str),
            remaining,
            is_unseen: record.unseen.hides_flow(),
            whole_team: futures(&all),
            own_pace: (own.len() < all.len()).then(|| futures(&own)).flatten(),
        })
    }

    fn why_undated(&self, parts: &[Part], snapshot: &Snapshot) -> Option<Undated> {
        let neighbours = snapshot.neighbours.iter().map(|it| &it.record);
        let mut records = [snapshot].into_iter().chain(neighbours);
        if self.has_unseen_children
            || records.any(|record| record.unseen.hides_open_work())
            || parts.iter().any(|part| part.is_unseen)
            || (self.ownerless > 0 && snapshot.unseen.hides_a_team())
        {
            Some(Undated::UnseenWork)
        } else if self.ownerless > 0 {
            Some(Undated::NoTeam)
        } else {
            let lacks_pace = parts.iter().any(|part| part.whole_team.is_none());
            lacks_pace.then_some(Undated::NoPace)
        }
    }
}

impl<'a> Part<'a> {
    fn slower(&self) -> Option<&Futures<'a>> {
        let both = self.whole_team.iter().chain(&self.own_pace);
        both.min_by(|a, b| a.dates.items_per_day.total_cmp(&b.dates.items_per_day))
    }

    fn view(&self) -> TeamFinish {
        TeamFinish {
            team: self.team.to_owned(),
            remaining: self.remaining,
            quote: self.slower().filter(|_| !self.is_unseen).map(|it| it.dates),
        }
    }
}

impl Undated {
    /// A sentence.
    pub fn words(self) -> &'static str {
        match self {
            Self::UnseenWork => "No dates: more may be left than can be seen.",
            Self::NoTeam => "No dates: some of what is left is on no team's board.",
            Self::NoPace => "No dates yet: they need five items finished in the last twelve weeks.",
        }
    }
}

impl Snapshot {
    /// The place among the neighbours of the team that has an item.
    pub(super) fn neighbour_of(&self, key: &Key) -> Option<usize> {
        let team = self.outsider(key)?.team.as_ref()?;
        self.neighbours.iter().position(|it| it.team.name == *team)
    }
}

/// Whether an item that `is_within` an Epic or a release counts as one piece of its work.
/// A sub-task does only where its parent does not stand for it.
pub(super) fn is_counted(
    item: &Item,
    snapshot: &Snapshot,
    is_within: impl Fn(&Item) -> bool,
) -> bool {
    let stands_for_it = |whole: &Item| {
        is_within(whole) && (whole.category().is_open() || item.category().is_finished())
    };
    match item.item_type.level {
        Level::Standard => true,
        Level::Subtask => !snapshot.whole_of(item).is_some_and(stands_for_it),
        Level::Epic | Level::Record => false,
    }
}

pub(super) fn is_under(epic: &Key, item: &Item, snapshot: &Snapshot) -> bool {
    ancestors(item, snapshot).any(|above| above.key == *epic)
}

/// An item's parent, that one's parent, and so on. Bounded, because imported parents may form a cycle.
pub(super) fn ancestors<'a>(item: &Item, snapshot: &'a Snapshot) -> impl Iterator<Item = &'a Item> {
    let parent_of = |item: &Item| {
        snapshot
            .get(item.parent.as_ref()?)
            .map(|history| &history.item)
    };
    std::iter::successors(parent_of(item), move |item| parent_of(item)).take(10)
}
