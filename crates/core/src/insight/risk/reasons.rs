//! The rules that make an open item a risk, each with its evidence.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::survey::{Case, Survey};
use crate::blocker::Cause;
use crate::calendar::days_late;
use crate::insight::flow;
use crate::insight::statistics::percent;
use crate::text::{self, Words};
use crate::{Category, Change, Item, Level, Priority, ShortHistory, Urgency, WorkingTime};

const DUE_SOON_DAYS: usize = 2;
const CARRIED_OVER_TOO_OFTEN: usize = 2;
/// With no other reason, an item is a risk only if it is this likely to miss its sprint.
const UNLIKELY_FROM: f64 = 0.5;
/// Before this much of a sprint has passed, every item is still to be done.
const UNLIKELY_AFTER: f64 = 0.25;
/// A team that moves cards as it finishes them has stays of seconds, which any real work outlasts.
const YOUNGEST_AGEING: WorkingTime = WorkingTime::from_hours(1);

#[rustfmt::skip]
const INCIDENT_NAMES: [&str; 13] = [
    "incident", "outage", "vorfall", "störung", "incidente", "incydent", "incidens", "инцидент", "інцидент",
    "インシデント", "인시던트", "hændelse", "häiriö",
];
#[rustfmt::skip]
const BUG_NAMES: [&str; 26] = [
    "bug", "defect", "fehler", "bogue", "error", "błąd", "chyba", "fejl", "feil", "bugg", "bugi", "virhe", "viga",
    "hiba", "eroare", "hata", "lỗi", "ошибка", "баг", "помилка", "バグ", "버그", "缺陷", "故障", "錯誤", "错误",
];

/// These count only as a whole name: Swedish `fel` also begins the Hungarian for a task.
const WHOLE_BUG_NAMES: [&str; 3] = ["fel", "villa", "บั๊ก"];

/// Most serious first.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum RiskKind {
    Incident,
    TopPriorityBug,
    Overdue,
    Blocked,
    DueSoon,
    HoldsUp,
    ChildrenDone,
    Unassigned,
    Silent,
    Unstarted,
    Ageing,
    CarriedOver,
    Reopened,
    UnlikelyToFinish,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Reason {
    pub kind: RiskKind,
    pub evidence: String,
}

pub fn is_incident(item: &Item) -> bool {
    is_of_type(&item.item_type.name, &INCIDENT_NAMES)
}

pub fn is_bug(item: &Item) -> bool {
    is_bug_type(&item.item_type.name)
}

/// Whether an item of this type is an emergency at some priority.
pub fn is_emergency_type(name: &str) -> bool {
    is_of_type(name, &INCIDENT_NAMES) || is_bug_type(name)
}

fn is_bug_type(name: &str) -> bool {
    is_of_type(name, &BUG_NAMES)
        || WHOLE_BUG_NAMES
            .iter()
            .any(|whole| text::same_name(whole, name))
}

/// An incident or a top-priority bug.
pub fn is_emergency(item: &Item) -> bool {
    // Critical is second in Jira's older scheme, but the top of many teams' own.
    let is_top =
        |it: &Priority| it.urgency == Urgency::Highest || Words::of(&it.name).contain("critical");
    is_incident(item)
        || (item.urgency().is_high() && is_bug(item) && item.priority.as_ref().is_some_and(is_top))
}

/// Whether an item's own fields could make it a risk before anyone has planned or started it.
pub fn could_be_pressing(short_history: &ShortHistory) -> bool {
    short_history.ever.due_date
        || short_history.ever.high_priority
        || is_of_type(short_history.position().type_name, &INCIDENT_NAMES)
}

fn is_of_type(type_name: &str, names: &[&str]) -> bool {
    let name = type_name.to_lowercase();
    name.split(|c: char| !c.is_alphanumeric())
        .any(|word| names.iter().any(|name| word.starts_with(name)))
}

fn reason(kind: RiskKind, evidence: String) -> Option<Reason> {
    Some(Reason { kind, evidence })
}

impl Survey<'_> {
    pub(super) fn present_troubles(&self, case: &Case) -> Vec<Reason> {
        let rules = [Self::emergency, Self::due, Self::blocked].into_iter();
        let mut reasons = Vec::from_iter(rules.filter_map(|rule| rule(self, case)));
        reasons.sort_by_key(|reason| reason.kind);
        reasons
    }

    pub(super) fn reasons(&self, case: &Case) -> Vec<Reason> {
        let rules = [
            Self::holds_up,
            Self::children_done,
            Self::neglected,
            Self::ageing,
            Self::carried_over,
            Self::reopened,
        ];
        let mut reasons = self.present_troubles(case);
        reasons.extend(rules.into_iter().filter_map(|rule| rule(self, case)));
        reasons.sort_by_key(|reason| reason.kind);
        reasons
    }

    pub(super) fn unlikely_to_finish(&self, case: &Case, likelihood: f64) -> Option<Reason> {
        let prospect = case.prospect.filter(|_| likelihood >= UNLIKELY_FROM)?;
        let (elapsed, open_finished) = prospect
            .outlook
            .filter(|(elapsed, _)| *elapsed >= UNLIKELY_AFTER)?;
        let item = &case.history.item;
        let stands = match item.category() {
            Category::Proposed => "not started".to_owned(),
            _ => format!(
                "{} for {}",
                text::shorten(&item.state.name, 30),
                self.time_in_state(case)
            ),
        };
        let gone = percent(elapsed);
        let finished = percent(open_finished);
        reason(
            RiskKind::UnlikelyToFinish,
            format!(
                "{stands} with {gone} of the sprint gone, and room for about {finished} of its open work"
            ),
        )
    }

    fn emergency(&self, case: &Case) -> Option<Reason> {
        let item = Some(&case.history.item).filter(|item| is_emergency(item))?;
        let age = self
            .norms
            .calendar
            .working_time(item.created, self.snapshot.at);
        match is_incident(item) {
            true => reason(RiskKind::Incident, format!("incident, open for {age}")),
            false => reason(
                RiskKind::TopPriorityBug,
                format!("top-priority bug, open for {age}"),
            ),
        }
    }

    fn due(&self, case: &Case) -> Option<Reason> {
        let due = case.history.item.due?;
        let calendar = self.norms.calendar;
        let today = calendar.date(self.snapshot.at);
        let date = due.strftime(if due.year() == today.year() {
            "%-d %b"
        } else {
            "%-d %b %Y"
        });
        if let Some(days) = days_late(due, today) {
            let late = text::count(days, "day");
            return reason(RiskKind::Overdue, format!("overdue by {late} (due {date})"));
        }
        match calendar.working_days_after(today, due) {
            _ if due == today => reason(RiskKind::DueSoon, "due today".to_owned()),
            ..=DUE_SOON_DAYS => reason(
                RiskKind::DueSoon,
                format!("due {} {date}", due.strftime("%a")),
            ),
            _ => None,
        }
    }

    fn blocked(&self, case: &Case) -> Option<Reason> {
        let waiting = || {
            case.chain
                .iter()
                .map(ToString::to_string)
                .collect::<Vec<_>>()
                .join(", which waits on ")
        };
        let waiting = || match case.chain.as_slice() {
            [first, _, _, .., root] => format!(
                "{first}, and down a chain of {} on {root}",
                case.chain.len()
            ),
            _ => waiting(),
        };
        let evidence = match (&case.blocker, case.chain.is_empty()) {
            (None, true) => return None,
            (Some(blocker), true) if blocker.cause == Cause::Silent => {
                // Work that we cannot see may well be going on.
                if self.snapshot.has_unseen_work_under(&case.history.item) {
                    return None;
                }
                return reason(RiskKind::Silent, blocker.why().to_string());
            }
            (Some(blocker), true) => format!("blocked: {}", blocker.why()),
            (Some(blocker), false) if blocker.cause != Cause::Silent => {
                format!("blocked for {}: waits on {}", blocker.lasted, waiting())
            }
            _ => format!("blocked: waits on {}", waiting()),
        };
        reason(RiskKind::Blocked, evidence)
    }

    fn holds_up(&self, case: &Case) -> Option<Reason> {
        let first = case.holds_up.iter().find(|item| self.is_under_way(item))?;
        let more = match case.holds_up.len() - 1 {
            0 => String::new(),
            more => format!(" and {more} more"),
        };
        reason(RiskKind::HoldsUp, format!("holds up {}{more}", first.key))
    }

    pub(super) fn children_done(&self, case: &Case) -> Option<Reason> {
        let key = &case.history.item.key;
        if self.snapshot.unseen.hides_work_under(key) {
            return None;
        }
        match *self.children.get(key)? {
            (1, 0) => reason(
                RiskKind::ChildrenDone,
                "still open though its only child is done".to_owned(),
            ),
            (done @ 2.., 0) => reason(
                RiskKind::ChildrenDone,
                format!("still open though all {done} children are done"),
            ),
            _ => None,
        }
    }

    /// Sub-tasks inherit their priority, and an Epic is nobody's to start.
    fn neglected(&self, case: &Case) -> Option<Reason> {
        let item = Some(&case.history.item).filter(|item| !self.is_planned_for_later(item))?;
        let priority = item
            .priority
            .as_ref()
            .filter(|it| it.urgency.is_high() && item.item_type.level == Level::Standard)?;
        let (kind, lacks) = match (
            item.assignee.is_none() && !case.history.is_left_to_its_parts(),
            item.category() == Category::Proposed,
        ) {
            (true, true) => (RiskKind::Unassigned, "unassigned and not started"),
            (true, false) => (RiskKind::Unassigned, "unassigned"),
            (false, true) => (RiskKind::Unstarted, "not started"),
            (false, false) => return None,
        };
        reason(
            kind,
            format!("{} priority, {lacks}", text::shorten(&priority.name, 30)),
        )
    }

    fn ageing(&self, case: &Case) -> Option<Reason> {
        let item = &case.history.item;
        let limit = self
            .usual_stays()
            .limit(&item.state)
            .filter(|_| item.item_type.level == Level::Standard)?;
        let age = Some(self.time_in_state(case)).filter(|age| *age > limit.max(YOUNGEST_AGEING))?;
        let state = text::shorten(&item.state.name, 30);
        let (age, limit) = match age.to_string() == limit.to_string() {
            true => (
                format!("{:.1}d", age.days()),
                format!("{:.1}d", limit.days()),
            ),
            false => (age.to_string(), limit.to_string()),
        };
        reason(
            RiskKind::Ageing,
            format!("{state} for {age}, longer than 85% of finished work ({limit})"),
        )
    }

    fn carried_over(&self, case: &Case) -> Option<Reason> {
        let item = &case.history.item;
        let is_risk = case.carried_over >= CARRIED_OVER_TOO_OFTEN
            && item.part_of().is_none()
            && self.is_under_way(item);
        is_risk.then(|| {
            reason(
                RiskKind::CarriedOver,
                format!("carried over {} times", case.carried_over),
            )
        })?
    }

    fn reopened(&self, case: &Case) -> Option<Reason> {
        let reopenings = case
            .history
            .events
            .iter()
            .filter(|event| is_reopening(&event.change));
        let last = reopenings.clone().next_back()?.at;
        let calendar = self.norms.calendar;
        if last < flow::window_start(calendar, self.snapshot.at)
            && !self.is_under_way(&case.history.item)
        {
            return None;
        }
        let date = calendar.date(last).strftime("%-d %b");
        match reopenings.count() {
            1 => reason(RiskKind::Reopened, format!("reopened on {date}")),
            times => reason(
                RiskKind::Reopened,
                format!("reopened {times} times, last on {date}"),
            ),
        }
    }
}

pub fn is_reopening(change: &Change) -> bool {
    matches!(change, Change::State { from, to } if from.category == Category::Done && to.category.is_open())
}
