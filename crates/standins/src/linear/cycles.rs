//! Cycles, and the rolling over of unfinished work.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::AUTOMATION;
use super::workspace::{Workspace, stamp, text};

impl Workspace {
    /// Adds a cycle to [`Workspace::team`], turns its cycles on, and returns the id. The name may be empty.
    pub fn cycle(&mut self, name: &str, start: Timestamp, end: Timestamp) -> String {
        let team = self.team_id(&self.team);
        self.set(&team, "cyclesEnabled", true);
        let earlier = self.all("Cycle").filter(|it| it["teamId"] == team).count();
        let name = Some(name).filter(|name| !name.is_empty());
        let cycle = json!({
            "name": name, "number": earlier + 1, "teamId": team, "startsAt": stamp(start), "endsAt": stamp(end),
        });
        self.insert("Cycle", cycle)
    }

    /// Unfinished issues roll over to the team's next cycle, if it has one. Without
    /// [`logs_rollovers`](Workspace::logs_rollovers), they get no history and no new stamp.
    pub fn close_cycle(&mut self, id: &str, at: Timestamp) {
        let cycle = self.records[id].clone();
        let now = stamp(at);
        if text(&now) < text(&cycle["endsAt"]) {
            self.set(id, "endsAt", now.clone());
        }
        self.set(id, "completedAt", now.clone());
        let follows = |it: &&Value| {
            it["teamId"] == cycle["teamId"] && it["number"].as_u64() > cycle["number"].as_u64()
        };
        let next = self.all("Cycle").find(follows);
        let next = next.map(|it| text(&it["id"]).to_owned());
        let is_left = |it: &&Value| {
            it["cycleId"] == id && it["completedAt"].is_null() && it["canceledAt"].is_null()
        };
        let left = self.all("Issue").filter(is_left);
        for issue in Vec::from_iter(left.map(|it| text(&it["id"]).to_owned())) {
            self.append(id, "uncompletedIssuesUponClose", &issue);
            if self.logs_rollovers {
                let mut editor = self.issue(&issue);
                editor.at(at).by(AUTOMATION);
                match &next {
                    Some(next) => editor.cycle(next),
                    None => editor.no_cycle(),
                };
            } else {
                self.set(&issue, "cycleId", next.clone());
                self.set(&issue, "addedToCycleAt", next.as_ref().map(|_| now.clone()));
            }
        }
    }
}
