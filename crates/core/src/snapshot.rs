use std::collections::{BTreeSet, HashMap};
use std::sync::OnceLock;

use jiff::Timestamp;

use crate::absence::{Absence, Absences};
use crate::pull_request::{self, PullRequest, Standing};
use crate::team::{Team, Unseen};
use crate::waiting::BlockerSummary;
use crate::{
    Actor, Calendar, History, Item, Key, Level, ShortHistory, Sprint, SprintId, SprintState,
    Visibility,
};

/// Parents may form a cycle, so what lies under an item is followed only this deep.
const DEEPEST: usize = 10;

/// Some of a team's record, as it was known at one instant. Rules read nothing else.
#[derive(Debug, Clone)]
pub struct Snapshot {
    pub at: Timestamp,
    pub sprints: Vec<Sprint>,
    /// The team's name, unless it is the whole project and there is no other to tell it from.
    pub team: Option<String>,
    pub unseen: Unseen,
    /// Closed sprints of which only what they finished is known, since their source keeps no history.
    pub unknown_plans: BTreeSet<SprintId>,
    pub absences: Absences,
    /// The other teams that an Epic, a release or a backlog waits for.
    pub neighbours: Vec<Neighbour>,
    /// Those of the team's items, and of the outsiders.
    histories: Vec<History>,
    outsiders: HashMap<Key, Outsider>,
    places: HashMap<Key, usize>,
    /// The places of each item's children.
    children: HashMap<Key, Vec<usize>>,
    short_histories: OnceLock<Vec<ShortHistory>>,
    /// Items that links lead to and that have no history here, such as those created later.
    linked: HashMap<Key, Item>,
    /// As they are now. What happened to them after `at` is passed over.
    pull_requests: HashMap<Key, Vec<PullRequest>>,
}

/// An item that is not the team's, and is here because it blocks, waits on or lies under work that matters.
/// It counts in none of the team's figures.
#[derive(Debug, Clone, Default)]
pub struct Outsider {
    /// `None` if it is no team's.
    pub team: Option<String>,
    /// The board's filter leaves it out, but the project has no other team to do it.
    pub is_of_same_team: bool,
    pub is_in_running_sprint: bool,
    /// It was read as a part of an Epic or a release.
    pub is_in_scope: bool,
}

#[derive(Debug, Clone)]
pub struct Neighbour {
    pub team: Team,
    /// The short histories of its open work, and of what it finished lately.
    pub record: Snapshot,
}

impl Snapshot {
    /// The record as it stands. An item given twice is kept once.
    pub fn new(at: Timestamp, sprints: Vec<Sprint>, mut histories: Vec<History>) -> Self {
        histories.sort_by(|a, b| a.item.place().cmp(&b.item.place()));
        histories.dedup_by(|a, b| a.item.key == b.item.key);
        let mut places = HashMap::with_capacity(histories.len());
        let mut children: HashMap<Key, Vec<usize>> = HashMap::new();
        for (place, History { item, .. }) in histories.iter().enumerate() {
            places.insert(item.key.clone(), place);
            if let Some(parent) = &item.parent {
                children.entry(parent.clone()).or_default().push(place);
            }
        }
        Self {
            at,
            sprints,
            team: None,
            unseen: Unseen::default(),
            unknown_plans: BTreeSet::new(),
            absences: Absences::default(),
            neighbours: Vec::new(),
            histories,
            outsiders: HashMap::new(),
            places,
            children,
            short_histories: OnceLock::new(),
            linked: HashMap::new(),
            pull_requests: HashMap::new(),
        }
    }

    /// Adds items that matter only as blockers. One that is given neither here nor as a history counts as unseen.
    #[must_use]
    pub fn with_linked(mut self, items: impl IntoIterator<Item = Item>) -> Self {
        self.linked
            .extend(items.into_iter().map(|item| (item.key.clone(), item)));
        self
    }

    /// Each with the key of an item that it names.
    #[must_use]
    pub fn with_pull_requests(mut self, requests: Vec<(Key, PullRequest)>) -> Self {
        for (key, request) in requests {
            self.pull_requests.entry(key).or_default().push(request);
        }
        self
    }

    /// Says which of its histories are not the team's.
    #[must_use]
    pub fn with_outsiders(self, outsiders: HashMap<Key, Outsider>) -> Self {
        Self { outsiders, ..self }
    }

    /// Has sprint and flow figures go by these, so that most items' histories need not be read.
    #[must_use]
    pub fn with_short_histories(self, short_histories: Vec<ShortHistory>) -> Self {
        Self {
            short_histories: short_histories.into(),
            ..self
        }
    }

    /// The record as it was at an earlier time, with nothing that happened later.
    pub fn rewound(self, time: Timestamp) -> Self {
        let sprints = self
            .sprints
            .into_iter()
            .map(|sprint| sprint.rewound(time))
            .collect();
        let (created, to_come): (Vec<_>, Vec<_>) = self
            .histories
            .into_iter()
            .partition(|history| history.item.created <= time);
        let histories = created
            .into_iter()
            .filter_map(|history| history.rewound(time))
            .collect();
        let then = Self {
            team: self.team,
            unseen: self.unseen,
            unknown_plans: self.unknown_plans,
            absences: self.absences,
            outsiders: self.outsiders,
            linked: self.linked,
            pull_requests: self.pull_requests,
            ..Self::new(time, sprints, histories)
        }
        .with_linked(to_come.into_iter().map(|history| history.item));
        match self.short_histories.into_inner() {
            Some(all) => then.with_short_histories(
                all.into_iter()
                    .filter_map(|short_history| short_history.rewound(time))
                    .collect(),
            ),
            None => then,
        }
    }

    /// As if these items had never been, for the pace and the backlog of whichever team has them.
    #[must_use]
    pub fn without(mut self, keys: &[Key]) -> Self {
        for key in keys {
            if let Some(place) = self.places.get(key) {
                self.histories[*place].item.visibility = Visibility::Gone;
            }
        }
        if let Some(all) = self.short_histories.get_mut() {
            all.retain(|short_history| !keys.contains(&short_history.key));
        }
        let neighbours = self.neighbours.drain(..).map(|neighbour| Neighbour {
            record: neighbour.record.without(keys),
            ..neighbour
        });
        self.neighbours = neighbours.collect();
        self
    }

    /// In no order. Those of its histories, unless it was given others.
    pub fn short_histories(&self) -> &[ShortHistory] {
        self.short_histories
            .get_or_init(|| self.histories().map(ShortHistory::of).collect())
    }

    /// Finds items that are gone from their source too.
    pub fn get(&self, key: &Key) -> Option<&History> {
        self.places.get(key).map(|place| &self.histories[*place])
    }

    /// The item at the other end of a link. It may have been created after this instant.
    pub(crate) fn linked(&self, key: &Key) -> Option<&Item> {
        self.get(key)
            .map(|history| &history.item)
            .or_else(|| self.linked.get(key))
    }

    /// The team's own, in rank order, without items that are gone from their source.
    pub fn histories(&self) -> impl Iterator<Item = &History> + Clone {
        self.everyones()
            .filter(|history| self.outsider(&history.item.key).is_none())
    }

    /// Those that an Epic or a release could hold, whoever's they are.
    pub fn in_scope(&self) -> impl Iterator<Item = &History> + Clone {
        self.everyones().filter(|history| {
            self.outsider(&history.item.key)
                .is_none_or(|outsider| outsider.is_in_scope)
        })
    }

    /// `None` for the team's own.
    pub fn outsider(&self, key: &Key) -> Option<&Outsider> {
        self.outsiders.get(key)
    }

    /// Whose an item is. `None` if it is no team's, or the only team's of this project.
    pub fn team_of(&self, key: &Key) -> Option<&str> {
        match self.outsider(key).filter(|it| !it.is_of_same_team) {
            Some(outsider) => outsider.team.as_deref(),
            None => self.team.as_deref(),
        }
    }

    /// `None` for a blocker of which only the key is known.
    pub fn blocker_summary(&self, key: &Key) -> Option<BlockerSummary> {
        Some(BlockerSummary::of(self.linked(key)?, self.team_of(key)))
    }

    /// The team's own and the outsiders, in rank order, without items that are gone from their source.
    pub fn everyones(&self) -> impl Iterator<Item = &History> + Clone {
        self.histories
            .iter()
            .filter(|history| history.item.visibility != Visibility::Gone)
    }

    pub fn running_sprints(&self) -> impl Iterator<Item = &Sprint> {
        self.sprints
            .iter()
            .filter(|sprint| sprint.state == SprintState::Active)
    }

    /// What a sprint holds, sub-tasks included, in rank order.
    pub fn in_sprint(&self, sprint: SprintId) -> impl Iterator<Item = &History> + Clone {
        // A source may record a move between sprints on the parent alone.
        self.histories().filter(move |history| {
            self.whole_of(&history.item)
                .unwrap_or(&history.item)
                .sprints
                .contains(&sprint)
        })
    }

    /// The item that `item` is a sub-task of, if we hold it.
    pub(crate) fn whole_of(&self, item: &Item) -> Option<&Item> {
        self.get(item.part_of()?).map(|history| &history.item)
    }

    /// The sub-tasks of `whole` that we hold.
    pub fn parts_of(&self, whole: &Item) -> impl Iterator<Item = &History> {
        self.children_of(whole)
            .filter(|history| history.item.part_of().is_some())
    }

    /// The last sign of work on an item or its sub-tasks or, for an Epic, on anything under it.
    pub fn last_activity(&self, history: &History) -> Timestamp {
        let own = |history: &History| {
            let requests = self.pull_requests_of(history).iter();
            let moments = requests.filter_map(|request| request.trail.last_activity(self.at));
            moments
                .map(|moment| moment.at)
                .fold(history.last_activity(), Timestamp::max)
        };
        self.work_under(&history.item)
            .into_iter()
            .map(own)
            .fold(own(history), Timestamp::max)
    }

    /// The one that keeps `person` from work on this day.
    pub fn absence(&self, person: Option<&Actor>, calendar: &Calendar) -> Option<&Absence> {
        self.absences.on(person?, calendar.date(self.at))
    }

    /// What an unfinished item's pull requests wait for.
    pub fn standing(&self, history: &History) -> Option<Standing> {
        pull_request::standing(history, self.pull_requests_of(history), self.at)
    }

    fn pull_requests_of(&self, history: &History) -> &[PullRequest] {
        self.pull_requests
            .get(&history.item.key)
            .map_or(&[], Vec::as_slice)
    }

    /// Whether open work that we do not hold lies anywhere under an item.
    pub fn has_unseen_work_under(&self, item: &Item) -> bool {
        let hides_under = |item: &Item| self.unseen.hides_work_under(&item.key);
        !self.unseen.is_empty()
            && (hides_under(item) || self.work_under(item).iter().any(|it| hides_under(&it.item)))
    }

    fn work_under(&self, item: &Item) -> Vec<&History> {
        if item.item_type.level != Level::Epic {
            return self.parts_of(item).collect();
        }
        let mut found = Vec::from_iter(self.children_of(item));
        let mut visited = 0;
        for _ in 1..DEEPEST {
            let parents = found[visited..].iter();
            let below = Vec::from_iter(parents.flat_map(|it| self.children_of(&it.item)));
            visited = found.len();
            found.extend(below);
        }
        found
    }

    fn children_of<'a>(&'a self, parent: &Item) -> impl Iterator<Item = &'a History> + use<'a> {
        let places = self.children.get(&parent.key).into_iter().flatten();
        let children = places.map(|place| &self.histories[*place]);
        children.filter(|history| history.item.visibility != Visibility::Gone)
    }
}
