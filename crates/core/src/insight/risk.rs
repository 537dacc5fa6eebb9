//! The open items most likely to hurt, with why, what they hold up, and what to do.

mod likelihood;
mod reasons;
mod survey;

use std::collections::{HashMap, HashSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use self::reasons::Reason;
use self::survey::{Case, Prospects, Survey};
use super::statistics::rounded;
use super::{ItemSummary, blocked, flow};
use crate::team::Norms;
use crate::waiting::{BlockerSummary, Wait};
use crate::{Actor, Category, History, Item, Key, Snapshot, Urgency, text};

pub use self::reasons::{RiskKind, could_be_pressing, is_bug, is_emergency, is_emergency_type};
pub(super) use self::reasons::{is_incident, is_reopening};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Risk {
    #[serde(flatten)]
    pub item: ItemSummary,
    /// The evidence of all its reasons, as one sentence.
    pub why: String,
    /// Most serious first.
    pub reasons: Vec<Reason>,
    /// That the item misses its sprint or its date.
    pub likelihood: f64,
    /// What it would cost, from 0 to 1.
    pub impact: f64,
    /// What it waits on, down to the root blocker.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub blocked_by: Vec<Key>,
    /// Those of them that are another team's or in another project.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub blockers: Vec<BlockerSummary>,
    /// Open items that wait on it, nearest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub holds_up: Vec<Key>,
    pub next_step: String,
}

/// Ranked by likelihood times impact.
pub fn risks(snapshot: &Snapshot, norms: Norms) -> Vec<Risk> {
    let survey = Survey::of(snapshot, norms);
    let open = snapshot
        .histories()
        .filter(|history| history.item.category().is_open());
    let mut risks: Vec<_> = open.filter_map(|history| survey.assess(history)).collect();
    rank(&mut risks);
    risks
}

/// Of the reasons for [`risks`], those that need nothing of the team's past: emergencies, due dates and blockers.
pub(crate) fn present_troubles(snapshot: &Snapshot, norms: Norms) -> HashMap<Key, Vec<Reason>> {
    let survey = Survey::with(Prospects::without_forecasts(snapshot), snapshot, norms);
    let open = snapshot
        .histories()
        .filter(|history| history.item.category().is_open());
    let troubles = open.map(|it| (&it.item.key, survey.present_troubles(&survey.case(it))));
    troubles
        .filter(|(_, reasons)| !reasons.is_empty())
        .map(|(key, reasons)| (key.clone(), reasons))
        .collect()
}

/// The risks among some open items, whoever's they are.
pub fn risks_among(keys: &[Key], snapshot: &Snapshot, norms: Norms) -> Vec<Risk> {
    let survey = Survey::of(snapshot, norms);
    let histories = keys.iter().filter_map(|key| snapshot.get(key));
    histories.filter_map(|it| survey.assess(it)).collect()
}

/// The incidents and top-priority bugs among some items that nobody has started.
pub fn unstarted_emergencies<'a>(
    items: impl IntoIterator<Item = &'a Item>,
    snapshot: &Snapshot,
) -> Vec<ItemSummary> {
    items
        .into_iter()
        .filter(|item| item.category() == Category::Proposed && is_emergency(item))
        .map(|item| ItemSummary::of(item, snapshot))
        .collect()
}

/// Several teams' risks as one list. An item that two of them have is there once, as the one sees it that rates it higher.
pub fn risks_of_teams(each: impl IntoIterator<Item = (Option<String>, Vec<Risk>)>) -> Vec<Risk> {
    let mut all = Vec::new();
    for (team, mut risks) in each {
        for risk in &mut risks {
            risk.item.team.clone_from(&team);
        }
        all.extend(risks);
    }
    rank(&mut all);
    let mut listed = HashSet::new();
    all.retain(|risk| listed.insert(risk.item.key.clone()));
    all
}

fn rank(risks: &mut [Risk]) {
    risks.sort_by(|a, b| (b.likelihood * b.impact).total_cmp(&(a.likelihood * a.impact)));
}

impl Survey<'_> {
    fn case<'a>(&'a self, history: &'a History) -> Case<'a> {
        let item = &history.item;
        let is_urgent =
            is_emergency(item) || (item.urgency().is_high() && !self.is_planned_for_later(item));
        let is_pressing = self.is_under_way(item) || is_urgent || item.due.is_some();
        Case {
            history,
            prospect: self.prospects.get(&item.key),
            blocker: self.marks.blocker(history, self.snapshot, self.norms),
            // In the backlog, waiting on other work is only the order of the plan.
            chain: if is_pressing {
                blocked::chain(item, self.snapshot, self.norms.rules)
            } else {
                Vec::new()
            },
            holds_up: self.held_up_by(item),
            carried_over: item
                .sprints
                .iter()
                .filter(|sprint| self.closed_sprints.contains(sprint))
                .count(),
        }
    }

    fn assess(&self, history: &History) -> Option<Risk> {
        let item = &history.item;
        let case = self.case(history);
        let mut reasons = self.reasons(&case);
        if reasons.is_empty() && case.prospect.is_none() {
            return None;
        }
        let likelihood = self.likelihood(&case, &reasons);
        if reasons.is_empty() {
            reasons.push(self.unlikely_to_finish(&case, likelihood)?);
        }
        Some(Risk {
            item: ItemSummary::of(item, self.snapshot),
            why: reasons
                .iter()
                .map(|reason| reason.evidence.as_str())
                .collect::<Vec<_>>()
                .join("; "),
            likelihood: rounded(likelihood, 3),
            impact: rounded(self.impact(&case, &reasons), 2),
            next_step: self.next_step(&case, reasons[0].kind),
            holds_up: case.holds_up.iter().map(|item| item.key.clone()).collect(),
            blockers: case
                .chain
                .iter()
                .filter_map(|wait| self.far_blocker(item, wait))
                .collect(),
            blocked_by: case.chain.into_iter().map(|wait| wait.key).collect(),
            reasons,
        })
    }

    /// A blocker whose key alone would tell the reader nothing.
    fn far_blocker(&self, item: &Item, wait: &Wait) -> Option<BlockerSummary> {
        let is_far =
            self.snapshot.outsider(&wait.key).is_some() || !wait.key.is_in(&item.key.project());
        is_far.then(|| self.snapshot.blocker_summary(&wait.key))?
    }

    /// Another team sets its own order of work, so it can only be asked.
    fn about_root_blocker(&self, root: &Wait) -> String {
        let outsider = self.snapshot.outsider(&root.key);
        let other_team = outsider
            .filter(|it| !it.is_of_same_team)
            .and_then(|it| it.team.as_deref());
        match other_team {
            Some(team) => format!(
                "Ask the team {} when {root} will be finished: it is the root blocker",
                text::shorten(team, 40)
            ),
            None => format!("Get {root} finished first: it is the root blocker"),
        }
    }

    /// A rule of thumb, unlike the likelihood: no record says what a miss cost.
    fn impact(&self, case: &Case, reasons: &[Reason]) -> f64 {
        let item = &case.history.item;
        let has = |kind| reasons.iter().any(|reason| reason.kind == kind);
        let priority = match item.urgency() {
            Urgency::Highest => 0.6,
            Urgency::High => 0.45,
            Urgency::Medium => 0.3,
            Urgency::Low => 0.25,
            Urgency::Lowest => 0.2,
        };
        // A date that passed months ago on work that nobody began is a leftover.
        let is_recent = |due| {
            self.norms.calendar.start_of(due)
                >= flow::window_start(self.norms.calendar, self.snapshot.at)
        };
        let is_promised = (has(RiskKind::Overdue) || has(RiskKind::DueSoon))
            && (self.is_under_way(item) || item.due.is_some_and(is_recent));
        let holds_up_work = has(RiskKind::HoldsUp);
        let impact = priority
            + 0.1 * case.holds_up.len().min(3) as f64
            + if is_promised { 0.2 } else { 0.0 };
        match () {
            _ if is_emergency(item) => 1.0,
            // Probably only needs closing.
            _ if reasons[0].kind == RiskKind::ChildrenDone => impact / 3.0,
            _ if self.is_under_way(item) || is_promised || holds_up_work => impact.min(1.0),
            // Its turn has not come, and the running sprint's troubles go first.
            _ if self.is_planned_for_later(item) => impact / 4.0,
            _ => impact / 2.0,
        }
    }

    fn next_step(&self, case: &Case, kind: RiskKind) -> String {
        let owner = case
            .history
            .item
            .assignee
            .as_ref()
            .map(|actor| actor.name.as_str());
        let ask = |question: &str| match owner {
            Some(name) if Actor::names_a_runner(name) => {
                format!("Ask whoever supervises the runner {question}")
            }
            Some(name) => format!("Ask {} {question}", text::shorten(name, 40)),
            None if case.history.is_left_to_its_parts() => {
                format!("Ask those who work on its parts {question}")
            }
            None => format!("Find it an owner, then ask {question}"),
        };
        match (kind, case.chain.last()) {
            (RiskKind::Blocked | RiskKind::Overdue | RiskKind::DueSoon, Some(root))
                if root.is_unseen =>
            {
                format!("Find out whether {} is finished", root.key)
            }
            (RiskKind::Blocked | RiskKind::Overdue | RiskKind::DueSoon, Some(root)) => {
                self.about_root_blocker(root)
            }
            (RiskKind::Incident | RiskKind::TopPriorityBug, _) => {
                ask("when a fix is expected and what would speed it")
            }
            (RiskKind::Overdue, _) => {
                "Agree a new date, and tell whoever is waiting for it".to_owned()
            }
            (RiskKind::DueSoon, _) => ask("whether the date still holds"),
            (RiskKind::Blocked, _) => ask("what would unblock it"),
            (RiskKind::HoldsUp, _)
                if case.history.is_left_to_its_parts() && self.children_done(case).is_some() =>
            {
                "Close it, so that the work behind it can start".to_owned()
            }
            (RiskKind::HoldsUp, _) if case.history.item.category() == Category::Proposed => {
                "Start it before other new work".to_owned()
            }
            (RiskKind::HoldsUp, _) => ask("when it will be done, and tell those who wait"),
            (RiskKind::Silent, _) => {
                match case.blocker.as_ref().and_then(|it| it.standing.as_ref()) {
                    Some(standing) => standing.next_step(),
                    None => ask("whether it is still active"),
                }
            }
            (RiskKind::Unassigned, _) => "Find it an owner, or lower its priority".to_owned(),
            (RiskKind::Unstarted, _) => "Start it next, or lower its priority".to_owned(),
            (RiskKind::Ageing, _) => {
                ask("what is left, and whether pairing or splitting would help")
            }
            (RiskKind::CarriedOver, _) => {
                "Split it, or decide whether it is still wanted".to_owned()
            }
            (RiskKind::Reopened, _) => ask("what was missed, and agree what done means"),
            (RiskKind::ChildrenDone, _) => "Close it, or add the work that remains".to_owned(),
            (RiskKind::UnlikelyToFinish, _) => "Decide whether it stays in the sprint".to_owned(),
        }
    }
}
