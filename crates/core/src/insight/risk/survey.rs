//! The facts that reasons, likelihood and impact are worked out from.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use crate::blocker::Blocker;
use crate::insight::blocked::Marks;
use crate::insight::flow::{self, UsualStays};
use crate::insight::forecast::{Forecaster, Obstacle};
use crate::insight::ledger::Ledger;
use crate::team::Norms;
use crate::waiting::Wait;
use crate::{
    Calendar, Category, History, Item, Key, ShortHistory, Snapshot, Sprint, SprintId, SprintState,
    WorkingTime,
};

/// At most this many held-up items are named.
const MOST_HELD_UP: usize = 20;

/// What is worked out once for all items.
pub(super) struct Survey<'a> {
    pub snapshot: &'a Snapshot,
    pub norms: Norms<'a>,
    pub marks: Marks<'a>,
    pub prospects: Prospects<'a>,
    usual_stays: OnceCell<UsualStays<'a>>,
    pub closed_sprints: HashSet<SprintId>,
    future_sprints: HashSet<SprintId>,
    /// For each parent, how many of its children are done and how many are open.
    pub children: HashMap<&'a Key, (usize, usize)>,
    /// For each item, the open items that wait on it.
    pub waiting: HashMap<&'a Key, Vec<&'a Item>>,
}

/// What the reasons and the likelihood both go by, for one open item.
pub(super) struct Case<'a> {
    pub history: &'a History,
    /// `None` outside the running sprints.
    pub prospect: Option<&'a Prospect>,
    pub blocker: Option<Blocker>,
    pub chain: Vec<Wait>,
    pub holds_up: Vec<&'a Item>,
    /// The closed sprints that it was in.
    pub carried_over: usize,
}

/// How an item's sprint is going.
pub(super) struct Prospect {
    /// The part of the sprint that is gone, and the part of its open work that should get finished.
    pub outlook: Option<(f64, f64)>,
}

pub(super) struct Prospects<'a>(HashMap<&'a Key, Prospect>);

impl<'a> Prospects<'a> {
    pub(super) fn of(snapshot: &'a Snapshot, calendar: &'a Calendar) -> Self {
        let forecaster = Forecaster::new(snapshot, calendar);
        Self::with_outlooks(snapshot, &forecaster.ledger, |sprint| {
            match forecaster.try_forecast(sprint, snapshot.at) {
                Ok(forecast) => Some((forecast.elapsed, forecast.open_finished)),
                Err(none) => (none.obstacle == Obstacle::Ended).then_some((1.0, 0.0)),
            }
        })
    }

    /// They say only which items are in a running sprint.
    pub(super) fn without_forecasts(snapshot: &'a Snapshot) -> Self {
        Self::with_outlooks(snapshot, &Ledger::new(snapshot), |_| None)
    }

    fn with_outlooks(
        snapshot: &Snapshot,
        ledger: &Ledger<'a>,
        outlook_of: impl Fn(&Sprint) -> Option<(f64, f64)>,
    ) -> Self {
        let mut prospects = HashMap::new();
        for sprint in snapshot.running_sprints() {
            let outlook = outlook_of(sprint);
            for holding in ledger.holdings(sprint, snapshot.at) {
                prospects.insert(&holding.short_history.key, Prospect { outlook });
            }
        }
        Self(prospects)
    }

    pub(super) fn get(&self, key: &Key) -> Option<&Prospect> {
        self.0.get(key)
    }
}

impl<'a> Survey<'a> {
    pub fn of(snapshot: &'a Snapshot, norms: Norms<'a>) -> Self {
        Self::with(Prospects::of(snapshot, norms.calendar), snapshot, norms)
    }

    pub fn with(prospects: Prospects<'a>, snapshot: &'a Snapshot, norms: Norms<'a>) -> Self {
        let mut children: HashMap<&Key, (usize, usize)> = HashMap::new();
        let mut waiting: HashMap<&Key, Vec<&Item>> = HashMap::new();
        let own = snapshot
            .short_histories()
            .iter()
            .map(ShortHistory::position);
        let others = snapshot.everyones().map(|history| &history.item);
        let others = others.filter(|item| snapshot.outsider(&item.key).is_some());
        let standings = own
            .map(|position| (position.parent, position.category))
            .chain(others.map(|item| (item.parent.as_ref(), item.category())));
        for (parent, category) in standings {
            if let Some(parent) = parent {
                let (done, open) = children.entry(parent).or_default();
                *done += usize::from(category == Category::Done);
                *open += usize::from(category.is_open());
            }
        }
        for History { item, .. } in snapshot.everyones() {
            for link in norms
                .rules
                .blocking_links(item)
                .filter(|_| item.category().is_open())
            {
                waiting.entry(&link.key).or_default().push(item);
            }
        }
        let sprints = |state| {
            let found = snapshot.sprints.iter().filter(|it| it.state == state);
            found.map(|it| it.id).collect::<HashSet<_>>()
        };
        Self {
            snapshot,
            norms,
            marks: Marks::new(norms.rules),
            prospects,
            usual_stays: OnceCell::new(),
            closed_sprints: sprints(SprintState::Closed),
            future_sprints: sprints(SprintState::Future),
            children,
            waiting,
        }
    }

    pub fn usual_stays(&self) -> &UsualStays<'a> {
        let calendar = self.norms.calendar;
        self.usual_stays
            .get_or_init(|| UsualStays::of(&flow::deliveries(self.snapshot, calendar), calendar))
    }

    /// Started, or in a running sprint: work that someone is counting on.
    pub fn is_under_way(&self, item: &Item) -> bool {
        let outsider = self.snapshot.outsider(&item.key);
        item.category() == Category::InProgress
            || self.prospects.get(&item.key).is_some()
            || outsider.is_some_and(|it| it.is_in_running_sprint)
    }

    /// It is in a sprint that has not begun, so nobody should have started it or been given it yet.
    pub fn is_planned_for_later(&self, item: &Item) -> bool {
        let mut sprints = item.sprints.iter();
        sprints.any(|id| self.future_sprints.contains(id)) && !self.is_under_way(item)
    }

    pub fn held_up_by(&self, root: &Item) -> Vec<&'a Item> {
        let mut held: Vec<&Item> = Vec::new();
        let mut blocker = &root.key;
        let mut visited = 0;
        loop {
            for item in self.waiting.get(blocker).into_iter().flatten() {
                if held.len() < MOST_HELD_UP
                    && !held
                        .iter()
                        .chain([&root])
                        .any(|it| std::ptr::eq(*it, *item))
                {
                    held.push(item);
                }
            }
            let Some(next) = held.get(visited).filter(|_| held.len() < MOST_HELD_UP) else {
                return held;
            };
            (blocker, visited) = (&next.key, visited + 1);
        }
    }

    pub fn time_in_state(&self, case: &Case) -> WorkingTime {
        self.norms
            .calendar
            .working_time(case.history.milestones().state_since, self.snapshot.at)
    }
}
