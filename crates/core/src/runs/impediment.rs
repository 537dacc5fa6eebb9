//! Questions that stop work on an item, and the rulings on them.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ObjectId, Paths, Story};
use crate::work::ImpedimentClass;
use crate::{Actor, Key};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Impediment {
    #[schemars(with = "crate::schema::Time")]
    pub at: Timestamp,
    /// Empty outside a run, as is the sprint.
    pub team: String,
    pub sprint: String,
    /// None when the team is out of work.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<Key>,
    #[serde(flatten)]
    pub question: Question,
    pub meanwhile: String,
    pub is_open: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Question {
    pub class: ImpedimentClass,
    pub question: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub evidence: String,
    /// The files that the story would have to be widened by.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
    /// No agent may rule on it, as when a person stopped the story.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_for_a_person: bool,
}

/// One entry of a log that is only ever added to.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Ruling {
    #[schemars(with = "crate::schema::Time")]
    pub at: Timestamp,
    pub by: Actor,
    /// Empty outside a run, as is the sprint.
    pub team: String,
    pub sprint: String,
    pub key: Key,
    /// The impediments that it answers.
    pub answers: Vec<i64>,
    pub verdict: RulingKind,
    pub note: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RulingKind {
    /// Widens the story's scope. It changes no merge class.
    Allow(Paths),
    /// Sends the story back to the team with the note.
    Answer,
    /// Takes the story out of the sprint. Its branch stays.
    Drop,
    /// Ends its agent, and holds it for another ruling.
    Stop,
    /// Lets it go on as it is.
    Retry,
    /// A developer is to change this commit, as the note says.
    SendBack { commit: ObjectId },
    /// Counts as one review of this commit.
    Approve { commit: ObjectId },
    Add {
        story: Box<Story>,
        title: String,
        #[serde(default)]
        is_bug: bool,
        displaces: Option<Key>,
    },
}

impl Impediment {
    pub fn outside_a_run(key: Key, question: Question, at: Timestamp) -> Self {
        Self {
            at,
            team: String::new(),
            sprint: String::new(),
            key: Some(key),
            question,
            meanwhile: String::new(),
            is_open: true,
        }
    }

    pub fn is_of_a_run(&self) -> bool {
        !self.sprint.is_empty()
    }
}

impl Question {
    pub fn new(class: ImpedimentClass, question: impl Into<String>) -> Self {
        Self {
            class,
            question: question.into(),
            evidence: String::new(),
            paths: Vec::new(),
            is_for_a_person: false,
        }
    }

    #[must_use]
    pub fn evidence(self, evidence: impl Into<String>) -> Self {
        Self {
            evidence: evidence.into(),
            ..self
        }
    }
}

impl std::fmt::Display for RulingKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Allow(paths) => write!(f, "may also change {paths}"),
            Self::Stop => f.write_str("stopped"),
            Self::Retry => f.write_str("given another try"),
            Self::SendBack { commit } => write!(f, "sent back at {}", commit.short()),
            Self::Approve { commit } => write!(f, "approved at {}", commit.short()),
            Self::Answer => f.write_str("answered"),
            Self::Drop => f.write_str("dropped from the sprint"),
            Self::Add {
                displaces: Some(displaced),
                ..
            } => write!(f, "added in place of {displaced}"),
            Self::Add { .. } => f.write_str("added to the sprint"),
        }
    }
}
