//! Who waits on whom between teams.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ItemSummary;
use crate::blocker::BlockerRules;
use crate::waiting::BlockerSummary;
use crate::{Category, History, Key, ProjectKey, Snapshot, text};

/// All that one team's work under way waits for from another.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TeamWait {
    /// The team that is waited on. `None` for work that is no team's, or in a project that is not read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub team: Option<String>,
    /// Where the blockers are, if they are no known team's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<ProjectKey>,
    /// In rank order.
    pub items: Vec<WaitingItem>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct WaitingItem {
    #[serde(flatten)]
    pub item: ItemSummary,
    pub waits_on: Key,
    /// `None` where only its key is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blocker: Option<BlockerSummary>,
}

/// For work that is started or in a running sprint. In the backlog, waiting is only the order of the plan.
pub fn waits_on_others(snapshot: &Snapshot, rules: &BlockerRules) -> Vec<TeamWait> {
    let mut waits: BTreeMap<_, Vec<WaitingItem>> = BTreeMap::new();
    for History { item, .. } in snapshot.histories() {
        let whole = snapshot.whole_of(item).unwrap_or(item);
        let is_under_way = match item.category() {
            Category::InProgress => true,
            Category::Proposed => snapshot
                .running_sprints()
                .any(|sprint| whole.sprints.contains(&sprint.id)),
            Category::Done | Category::Removed => false,
        };
        for wait in rules.waiting_on(item, snapshot).filter(|_| is_under_way) {
            let team = match snapshot.outsider(&wait.key) {
                Some(outsider) if outsider.is_of_same_team => continue,
                Some(outsider) => outsider.team.clone(),
                None if snapshot.get(&wait.key).is_some() => continue,
                None => None,
            };
            let project = team.is_none().then(|| wait.key.project());
            waits.entry((project, team)).or_default().push(WaitingItem {
                item: ItemSummary::of(item, snapshot),
                blocker: snapshot.blocker_summary(&wait.key),
                waits_on: wait.key,
            });
        }
    }
    let wait = |((project, team), items)| TeamWait {
        team,
        project,
        items,
    };
    waits.into_iter().map(wait).collect()
}

/// Other teams' work under way that waits for this team's. Each item names its team.
pub fn others_waiting(snapshot: &Snapshot, rules: &BlockerRules) -> Vec<WaitingItem> {
    let mut waiting = Vec::new();
    for History { item, .. } in snapshot.everyones() {
        let Some(outsider) = snapshot.outsider(&item.key) else {
            continue;
        };
        let is_under_way = item.category() == Category::InProgress
            || (item.category() == Category::Proposed && outsider.is_in_running_sprint);
        if !is_under_way || outsider.is_of_same_team || outsider.team.is_none() {
            continue;
        }
        for wait in rules.waiting_on(item, snapshot) {
            if snapshot.get(&wait.key).is_some() && snapshot.outsider(&wait.key).is_none() {
                waiting.push(WaitingItem {
                    item: ItemSummary {
                        team: outsider.team.clone(),
                        ..ItemSummary::of(item, snapshot)
                    },
                    blocker: snapshot.blocker_summary(&wait.key),
                    waits_on: wait.key,
                });
            }
        }
    }
    waiting
}

impl TeamWait {
    /// The team, or else the project.
    pub fn on(&self) -> String {
        match &self.team {
            Some(team) => text::one_line(team),
            None => format!("project {}", text::list(&self.project)),
        }
    }
}

impl WaitingItem {
    /// `WEB-3 waits on API-5 Rate limits (In Review, Ben, team Owls)`.
    pub fn words(&self) -> String {
        match &self.blocker {
            Some(blocker) => format!("{} waits on {blocker}", self.item.key),
            None => format!("{} waits on {}", self.item.key, self.waits_on),
        }
    }
}
