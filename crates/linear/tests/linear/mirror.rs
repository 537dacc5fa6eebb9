//! A mirror in memory, and the stand-in that it is read from.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use scrumline_core::{Change, FullItem, Held, History, Item, Key, Result, Sprint, SprintId};
use scrumline_linear::{Access, LinearReader, Scope};
use scrumline_source::{Batch, Ending, Extent, Mirror, Notes, Reader, Survey};
use scrumline_standins::linear::{KEY, Linear, Workspace};

pub const NOW: i64 = 1_000;
pub const REPORT: Extent = Extent::Report {
    since: Timestamp::MAX,
};

/// Hours after a Monday morning.
pub fn hour(hours: i64) -> Timestamp {
    "2026-11-02T09:00:00Z".parse::<Timestamp>().unwrap() + SignedDuration::from_hours(hours)
}

pub fn key(text: &str) -> Key {
    text.parse().unwrap()
}

/// The team ENG, mirrored as the project APP.
pub struct Bench {
    pub linear: Linear,
    pub token: &'static str,
    pub scope: Scope,
    pub replica: Replica,
}

#[derive(Default)]
pub struct Replica {
    pub issues: BTreeMap<Key, FullItem>,
    pub survey: Option<Survey>,
    pub ending: Ending,
    notes: Notes,
}

impl Bench {
    pub fn new(workspace: Workspace) -> Self {
        Self {
            linear: workspace.start(),
            token: KEY,
            scope: Scope {
                teams: [("APP".parse().unwrap(), "eng".to_owned())].into(),
                ..Scope::default()
            },
            replica: Replica::default(),
        }
    }

    pub fn synced(workspace: Workspace) -> Self {
        let mut bench = Self::new(workspace);
        bench.sync();
        bench
    }

    pub fn access(&self) -> Access {
        let url = self.linear.url();
        Access::from_variables(|name| {
            Some(if name == "LINEAR_API_URL" {
                url.as_str()
            } else {
                self.token
            })
        })
        .unwrap()
    }

    pub fn reader(&self) -> LinearReader {
        LinearReader::new(self.access(), self.scope.clone()).unwrap()
    }

    /// Returns the identifiers of the issues that were read in full.
    pub fn try_sync(&mut self, extent: Extent) -> Result<Vec<String>> {
        self.linear.take_issues_read();
        self.reader()
            .sync(&"APP".parse().unwrap(), extent, &mut self.replica)?;
        Ok(self.linear.take_issues_read())
    }

    pub fn sync(&mut self) -> Vec<String> {
        self.try_sync(Extent::Whole).unwrap()
    }

    /// Neither kind of sync finds anything left to read.
    pub fn assert_settled(&mut self) {
        for extent in [REPORT, Extent::Whole] {
            assert_eq!(self.try_sync(extent).unwrap(), [""; 0], "{extent:?}");
        }
    }

    pub fn history(&self, number: u32) -> &History {
        &self.full_item(number).history
    }

    pub fn full_item(&self, number: u32) -> &FullItem {
        &self.replica.issues[&key(&format!("APP-{number}"))]
    }

    pub fn item(&self, number: u32) -> &Item {
        &self.history(number).item
    }

    pub fn keys(&self) -> Vec<&str> {
        self.replica.issues.keys().map(Key::as_str).collect()
    }

    /// Like `is blocked by APP-1`.
    pub fn links(&self, number: u32) -> Vec<String> {
        let links = self.item(number).links.iter();
        links
            .map(|link| format!("{} {}", link.relation, link.key))
            .collect()
    }

    /// Like `To Do > Done`.
    pub fn moves(&self, number: u32) -> Vec<String> {
        let moves = self
            .history(number)
            .events
            .iter()
            .filter_map(|event| match &event.change {
                Change::State { from, to } => Some(format!("{} > {}", from.name, to.name)),
                _ => None,
            });
        moves.collect()
    }

    pub fn sprints_at(&self, number: u32, time: Timestamp) -> Vec<&str> {
        let all = self
            .replica
            .survey
            .as_ref()
            .unwrap()
            .sprints
            .as_ref()
            .unwrap();
        let name = |id: &SprintId| all.iter().find(|it| it.id == *id).unwrap().name.as_str();
        self.history(number)
            .item_at(time)
            .unwrap()
            .sprints
            .iter()
            .map(name)
            .collect()
    }
}

fn held(full_item: &FullItem) -> Held {
    Held {
        source_id: full_item.source_id.clone().unwrap(),
        key: full_item.history.item.key.clone(),
        updated: full_item.history.item.updated,
    }
}

impl Mirror for Replica {
    fn now(&self) -> Timestamp {
        hour(NOW)
    }

    fn held(&mut self) -> Result<Vec<Held>> {
        Ok(self.issues.values().map(held).collect())
    }

    fn current(&mut self, since: Timestamp) -> Result<Vec<(Held, Item)>> {
        let current = self.issues.values().filter(|it| {
            it.history
                .milestones()
                .finished
                .is_none_or(|at| at >= since)
        });
        Ok(current
            .map(|it| (held(it), it.history.item.clone()))
            .collect())
    }

    fn issues(&mut self, keys: &[Key]) -> Result<Vec<FullItem>> {
        Ok(keys
            .iter()
            .filter_map(|key| self.issues.get(key).cloned())
            .collect())
    }

    fn sprints(&mut self) -> Result<Vec<Sprint>> {
        Ok(self
            .survey
            .as_ref()
            .and_then(|it| it.sprints.clone())
            .unwrap_or_default())
    }

    fn notes(&mut self) -> Result<Notes> {
        Ok(self.notes.clone())
    }

    fn put_survey(&mut self, survey: Survey) -> Result<()> {
        self.survey = Some(survey);
        Ok(())
    }

    fn put_batch(&mut self, batch: Batch) -> Result<()> {
        for gone in batch.gone {
            self.issues.remove(&gone.key);
        }
        self.issues.extend(
            batch
                .issues
                .into_iter()
                .map(|it| (it.history.item.key.clone(), it)),
        );
        if let Some(notes) = batch.notes {
            self.notes = notes;
        }
        Ok(())
    }

    fn put_ending(&mut self, mut ending: Ending) -> Result<()> {
        if let Some(notes) = ending.notes.take() {
            self.notes = notes;
        }
        self.ending = ending;
        Ok(())
    }

    fn tell_progress(&self, _: usize, _: usize) {}
}
