use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{MergeClass, MergeRules, Paths, Pattern, Timer};
use crate::{Key, Points};

/// The sizes that a story may have.
pub const SIZES: [Points; 5] = [
    Points::whole(1),
    Points::whole(2),
    Points::whole(3),
    Points::whole(5),
    Points::whole(8),
];

/// What `sprint go` counts an item with no points as.
pub const USUAL_SIZE: Points = Points::whole(3);

/// What a team commits to for one time box.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Backlog {
    pub name: String,
    #[serde(default = "Backlog::default_team")]
    pub team: String,
    #[serde(default)]
    pub goal: String,
    #[schemars(with = "crate::schema::Time")]
    pub start: Timestamp,
    #[schemars(with = "crate::schema::Time")]
    pub end: Timestamp,
    #[serde(default, rename = "story")]
    pub stories: Vec<Story>,
    /// Ready work for when the team runs dry.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub overflow: Vec<Story>,
}

/// Fields that are left out are empty here, so that the lint can name them all.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Story {
    pub key: Key,
    #[serde(default)]
    pub repository: String,
    #[serde(default)]
    pub points: Points,
    #[serde(default)]
    pub brief: String,
    #[serde(default)]
    pub scope: Paths,
    #[serde(default)]
    pub stop_rule: String,
    /// When the four reads were made.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<crate::schema::Time>")]
    pub checked_at: Option<Timestamp>,
    #[serde(default)]
    pub done_when: DoneWhen,
    #[serde(default = "one")]
    pub reviewers: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decision: Option<Decision>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DoneWhen {
    #[default]
    Merged,
    /// No code is expected.
    Closed,
}

/// A person's yes, collected at planning.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Decision {
    pub quote: String,
    pub by: String,
    /// Where or when it was said.
    pub at: String,
    pub paths: Paths,
}

impl Backlog {
    pub fn default_team() -> String {
        "team".to_owned()
    }

    pub fn committed_points(&self) -> Points {
        self.stories.iter().map(|story| story.points).sum()
    }

    pub fn length(&self) -> Timer {
        Timer::between(self.start, self.end)
    }

    pub fn all_stories(&self) -> impl Iterator<Item = &Story> {
        self.stories.iter().chain(&self.overflow)
    }
}

impl Story {
    /// With nothing filled in.
    pub fn blank(key: Key) -> Self {
        Self {
            key,
            repository: String::new(),
            points: Points::ZERO,
            brief: String::new(),
            scope: Paths::default(),
            stop_rule: String::new(),
            checked_at: None,
            done_when: DoneWhen::Merged,
            reviewers: one(),
            decision: None,
        }
    }

    /// The parts of its scope that are of the human class, and that no quoted decision covers.
    pub fn undecided_scope<'a>(
        &'a self,
        rules: &'a MergeRules,
    ) -> impl Iterator<Item = &'a Pattern> {
        let is_undecided =
            |path: &str| rules.class_of(path) == MergeClass::Human && !self.decision_covers(path);
        self.scope
            .0
            .iter()
            .filter(move |pattern| is_undecided(&pattern.example()))
    }

    pub fn decision_covers(&self, path: &str) -> bool {
        self.decision
            .as_ref()
            .is_some_and(|decision| decision.paths.cover(path))
    }
}

fn one() -> usize {
    1
}
