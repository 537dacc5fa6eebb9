//! What is different now from an earlier moment. Work that went and came back is no change.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use jiff::Timestamp;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ledger::Holding;
use super::{Call, Forecast, Forecaster, ItemSummary, Marks};
use crate::team::Norms;
use crate::text::{self, Words};
use crate::{AGENT_TAG, ActorKind, Category, Comment, History, Key, Snapshot, Sprint, SprintState};

const LONGEST_COMMENT: usize = 240;
const TELLING_WORDS: [&str; 20] = [
    "blocked",
    "blocker",
    "blocking",
    "stuck",
    "waiting",
    "risk",
    "delay",
    "delayed",
    "slip",
    "late",
    "deadline",
    "urgent",
    "escalate",
    "escalated",
    "outage",
    "rollback",
    "regression",
    "decided",
    "decision",
    "descope",
];

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Changes {
    #[schemars(with = "crate::schema::Time")]
    pub since: Timestamp,
    pub forecasts: Vec<ForecastMove>,
    pub sprints_started: Vec<String>,
    pub sprints_closed: Vec<String>,
    pub finished: Vec<ItemSummary>,
    /// Resolved as won't do or a duplicate.
    pub dropped: Vec<ItemSummary>,
    pub started: Vec<ItemSummary>,
    pub reopened: Vec<ItemSummary>,
    pub newly_blocked: Vec<NewlyBlocked>,
    pub unblocked: Vec<ItemSummary>,
    pub scope_in: Vec<ScopeChange>,
    pub scope_out: Vec<ScopeChange>,
    pub dates_moved: Vec<DateMove>,
    /// Newest first.
    pub comments: Vec<Remark>,
    /// How many items were created.
    pub created: usize,
    /// How many rows were cut from each list.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub left_out: BTreeMap<String, usize>,
}

/// A running sprint's forecast, then and now.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ForecastMove {
    pub name: String,
    /// Whose it is, in an answer about several teams.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub team: Option<String>,
    /// At the sprint's start, if that came later. `None` if it held nothing.
    pub before: Option<Standing>,
    pub now: Standing,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "ForecastStanding")]
pub struct Standing {
    pub call: Call,
    pub probability: f64,
    pub expected_share: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct NewlyBlocked {
    #[serde(flatten)]
    pub item: ItemSummary,
    pub why: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ScopeChange {
    #[serde(flatten)]
    pub item: ItemSummary,
    pub sprint: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DateMove {
    #[serde(flatten)]
    pub item: ItemSummary,
    #[schemars(with = "Option<crate::schema::Day>")]
    pub from: Option<Date>,
    #[schemars(with = "Option<crate::schema::Day>")]
    pub to: Option<Date>,
}

/// A comment that speaks of trouble or a decision, or is on blocked or high-priority open work.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Remark {
    pub key: Key,
    #[schemars(with = "crate::schema::Time")]
    pub at: Timestamp,
    pub author: String,
    pub text: String,
    /// Whose item it is on, in an answer about several teams.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub team: Option<String>,
}

impl Changes {
    pub fn of(
        snapshot: &Snapshot,
        comments: &[(Key, Comment)],
        since: Timestamp,
        norms: Norms,
    ) -> Self {
        let mut changes = Self {
            since,
            ..Self::default()
        };
        let marks = Marks::new(norms.rules);
        let earlier = earlier(snapshot, since, norms);
        for history in snapshot
            .histories()
            .filter(|history| could_have_changed(history, since))
        {
            let then = earlier.get(&history.item.key);
            changes.compare(then, history, snapshot);
            if history.item.category().is_open() {
                let was_blocked = then
                    .is_some_and(|then| marks.declared_blocker(then, &earlier, norms).is_some());
                let item = || ItemSummary::of(&history.item, snapshot);
                match (
                    was_blocked,
                    marks.declared_blocker(history, snapshot, norms),
                ) {
                    (false, Some(it)) => changes.newly_blocked.push(NewlyBlocked {
                        item: item(),
                        why: it.why().to_string(),
                    }),
                    (true, None) => changes.unblocked.push(item()),
                    _ => {}
                }
            }
        }
        let forecaster = Forecaster::new(snapshot, norms.calendar);
        snapshot
            .sprints
            .iter()
            .for_each(|sprint| changes.follow(sprint, &forecaster, snapshot));
        changes.comments = notable(comments, snapshot, &marks, norms);
        changes
    }

    /// Several teams' changes as one, since the earliest of their times. What two of them share is there once.
    pub fn of_teams(each: impl IntoIterator<Item = (Option<String>, Self)>) -> Self {
        let mut all = Self {
            since: Timestamp::MAX,
            ..Self::default()
        };
        for (team, changes) in each {
            macro_rules! add {
                ($($list:ident $(.$item:ident)?),*) => {$(
                    let known = HashSet::<Key>::from_iter(all.$list.iter().map(|row| row$(.$item)?.key.clone()));
                    for mut row in changes.$list {
                        if !known.contains(&row$(.$item)?.key) {
                            row$(.$item)?.team.clone_from(&team);
                            all.$list.push(row);
                        }
                    }
                )*};
            }
            add!(finished, dropped, started, reopened, unblocked, comments);
            add!(
                newly_blocked.item,
                dates_moved.item,
                scope_in.item,
                scope_out.item
            );
            for mut moved in changes.forecasts {
                moved.team.clone_from(&team);
                all.forecasts.push(moved);
            }
            let add_sprints = |known: &mut Vec<String>, mut names: Vec<String>| {
                names.retain(|name| !known.contains(name));
                known.extend(names);
            };
            add_sprints(&mut all.sprints_started, changes.sprints_started);
            add_sprints(&mut all.sprints_closed, changes.sprints_closed);
            all.created += changes.created;
            all.since = all.since.min(changes.since);
        }
        all.comments.sort_by_key(|remark| Reverse(remark.at));

        all
    }

    /// Cuts each list of items to `most` rows.
    pub fn limit(&mut self, most: usize) {
        macro_rules! cut {
            ($($list:ident),*) => {$(
                if self.$list.len() > most {
                    self.left_out.insert(stringify!($list).to_owned(), self.$list.drain(most..).count());
                }
            )*};
        }
        cut!(
            finished,
            dropped,
            started,
            reopened,
            newly_blocked,
            unblocked,
            scope_in,
            scope_out,
            dates_moved,
            comments
        );
    }

    fn compare(&mut self, then: Option<&History>, now: &History, snapshot: &Snapshot) {
        let card = || ItemSummary::of(&now.item, snapshot);
        let was = then.map_or(Category::Proposed, |then| then.item.category());
        match (was, now.item.category()) {
            (was, is) if was == is => {}
            (_, Category::Done) => self.finished.push(card()),
            (_, Category::Removed) => self.dropped.push(card()),
            (Category::Done | Category::Removed, _) => self.reopened.push(card()),
            (_, Category::InProgress) => self.started.push(card()),
            _ => {}
        }
        match then {
            Some(then) if then.item.due != now.item.due => {
                self.dates_moved.push(DateMove {
                    item: card(),
                    from: then.item.due,
                    to: now.item.due,
                });
            }
            Some(_) => {}
            None => self.created += 1,
        }
    }

    fn follow(&mut self, sprint: &Sprint, forecaster: &Forecaster, snapshot: &Snapshot) {
        let Some(start) = sprint.start.filter(|_| sprint.state != SprintState::Future) else {
            return;
        };
        let from = start.max(self.since);
        let to = sprint.finished().unwrap_or(snapshot.at);
        if to < from || sprint.finished() == Some(self.since) {
            return;
        }
        let name = || sprint.name.clone();
        let change = |(history, _): (&History, _)| ScopeChange {
            item: ItemSummary::of(&history.item, snapshot),
            sprint: name(),
        };
        let joined = forecaster.ledger.joined(sprint, from, to);
        let left = forecaster.ledger.left(sprint, from, to);
        self.scope_in
            .extend(Holding::ranked(joined, snapshot).into_iter().map(change));
        self.scope_out
            .extend(Holding::ranked(left, snapshot).into_iter().map(change));
        self.sprints_started.extend((start > self.since).then(name));
        if sprint.finished().is_some() {
            self.sprints_closed.push(name());
        } else if let Some(now) = forecaster.forecast(sprint, to) {
            let before = forecaster.forecast(sprint, from).map(Standing::from);
            self.forecasts.push(ForecastMove {
                name: name(),
                team: None,
                before,
                now: now.into(),
            });
        }
    }
}

/// Started work can be unblocked by a change to another item.
fn could_have_changed(history: &History, since: Timestamp) -> bool {
    history.item.created > since
        || !history.split_at(since).1.is_empty()
        || history.item.category() == Category::InProgress
}

/// The items that could have changed, and their blockers, as they were.
fn earlier(snapshot: &Snapshot, since: Timestamp, norms: Norms) -> Snapshot {
    let rewind = |history: &History| history.clone().rewound(since);
    let changed = snapshot
        .histories()
        .filter(|history| could_have_changed(history, since));
    let mut histories: Vec<History> = changed.filter_map(rewind).collect();
    let blockers = histories
        .iter()
        .flat_map(|history| norms.rules.blocking_links(&history.item));
    let blockers: HashSet<&Key> = blockers.map(|link| &link.key).collect();
    let mut rewound = Vec::new();
    let mut others = Vec::new();
    for key in blockers {
        match snapshot.get(key).and_then(rewind) {
            Some(history) => rewound.push(history),
            None => others.extend(snapshot.linked(key).cloned()),
        }
    }
    histories.extend(rewound);
    Snapshot::new(since, Vec::new(), histories).with_linked(others)
}

fn notable(
    comments: &[(Key, Comment)],
    snapshot: &Snapshot,
    marks: &Marks,
    norms: Norms,
) -> Vec<Remark> {
    let is_notable = |(key, comment): &&(Key, Comment)| {
        let Some(history) = snapshot.get(key) else {
            return false;
        };
        let is_watched = || {
            history.item.category().is_open()
                && (history.item.urgency().is_high()
                    || marks.declared_blocker(history, snapshot, norms).is_some())
        };
        let is_telling = || {
            let words = Words::of(&comment.text);
            TELLING_WORDS.iter().any(|word| words.contain(word))
        };
        comment.author.kind != ActorKind::System
            && !comment.text.starts_with(AGENT_TAG)
            && (is_watched() || is_telling())
    };
    let mut newest_first: Vec<_> = comments.iter().collect();
    newest_first.sort_by_key(|(key, comment)| (Reverse(comment.at), key));
    let remark = |(key, comment): &(Key, Comment)| Remark {
        key: key.clone(),
        at: comment.at,
        author: comment.author.name.clone(),
        text: text::shorten(&comment.text, LONGEST_COMMENT),
        team: None,
    };
    newest_first
        .into_iter()
        .filter(is_notable)
        .map(remark)
        .collect()
}

impl From<Forecast> for Standing {
    fn from(forecast: Forecast) -> Self {
        Self {
            call: forecast.call,
            probability: forecast.probability,
            expected_share: forecast.expected_share,
        }
    }
}
