//! A repository's merge queue, as it is stored.

use std::collections::BTreeMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{JobId, ObjectId, Outage};
use crate::Key;

/// A story at one commit.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct StoryChange {
    pub key: Key,
    pub commit: ObjectId,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Queue {
    /// The changes that are in review or approved, in the order that they would merge.
    pub line: Vec<StoryChange>,
    /// The branch's tip that `cars` were stacked on. `None` once it may have moved.
    pub base: Option<ObjectId>,
    /// That tip's tree.
    pub base_tree: Option<ObjectId>,
    /// The line as it was last stacked.
    pub cars: Vec<Car>,
    /// When the remote was last asked.
    #[schemars(with = "Option<crate::schema::Time>")]
    pub fetched: Option<Timestamp>,
    /// The command that gave the results in `checked`.
    pub check: Vec<String>,
    /// By tree.
    pub checked: BTreeMap<ObjectId, Checked>,
    /// Failures to fetch or push since the last merge.
    pub failures: u32,
    #[schemars(with = "Option<crate::schema::Time>")]
    pub retry_at: Option<Timestamp>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outage: Option<Outage>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Car {
    pub change: StoryChange,
    pub fit: Fit,
}

/// What came of merging a change onto the branch and the cars ahead of it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "MergeFit")]
pub enum Fit {
    /// `trial` is a commit of that tree, for the check.
    Fits { tree: ObjectId, trial: ObjectId },
    /// It conflicts only with a car ahead, which may yet drop out.
    Waits,
    /// With the branch itself.
    Conflicts(Conflict),
    /// It is only in the clone of a runner on another machine.
    Elsewhere,
    /// The branch has it already, since this commit.
    Merged(ObjectId),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(from = "StoredConflict")]
#[schemars(rename = "MergeConflict")]
pub struct Conflict {
    /// In git's words.
    pub account: String,
    pub paths: Vec<String>,
}

/// Version 0.2.0 stored only the account.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
enum StoredConflict {
    Whole { account: String, paths: Vec<String> },
    Account(String),
}

/// A car that fits.
#[derive(Debug, Clone, Copy)]
pub struct Fitting<'a> {
    pub change: &'a StoryChange,
    pub tree: &'a ObjectId,
    /// The commit to check that tree by.
    pub trial: &'a ObjectId,
}

/// A check that failed, and then passed on the very same files.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Flake {
    pub repository: String,
    /// The run that failed.
    pub job: Option<JobId>,
    /// The first line of its error.
    pub error: String,
}

/// The latest result for a tree.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Checked {
    pub job: Option<JobId>,
    /// How often the tree had failed before this.
    #[serde(default)]
    pub earlier_failures: u32,
    #[schemars(with = "crate::schema::Time")]
    pub started: Timestamp,
    #[schemars(with = "crate::schema::Time")]
    pub ended: Timestamp,
    /// An excerpt of its output, if it failed.
    pub failure: Option<String>,
}

impl Queue {
    /// The result for the branch with no change on it.
    pub fn base_checked(&self) -> Option<&Checked> {
        self.checked.get(self.base_tree.as_ref()?)
    }

    /// Whether `cars` still tells of the line and the branch as they are.
    pub fn is_stacked(&self) -> bool {
        self.base.is_some() && self.cars.iter().map(|car| &car.change).eq(&self.line)
    }

    pub fn fitting(&self) -> Vec<Fitting<'_>> {
        let fits = self.cars.iter().filter_map(|car| match &car.fit {
            Fit::Fits { tree, trial } => Some(Fitting {
                change: &car.change,
                tree,
                trial,
            }),
            _ => None,
        });
        fits.collect()
    }

    /// A pass says something of the files. A failure may have been the machine's, or the hour's.
    pub fn forget_failures(&mut self) {
        self.checked.retain(|_, checked| checked.failure.is_none());
    }
}

impl Conflict {
    /// One that is about no file in particular.
    pub fn told(account: impl Into<String>) -> Self {
        Self {
            account: account.into(),
            paths: Vec::new(),
        }
    }
}

impl From<StoredConflict> for Conflict {
    fn from(stored: StoredConflict) -> Self {
        match stored {
            StoredConflict::Whole { account, paths } => Self { account, paths },
            StoredConflict::Account(account) => Self::told(account),
        }
    }
}
