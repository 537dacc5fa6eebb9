use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::prose::WITHHELD;
use crate::text;

const UNKNOWN: &str = "(unknown)";

/// Whoever made a change or holds an item.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Actor {
    pub name: String,
    pub kind: ActorKind,
    /// The Jira account id or user name, since display names are not unique.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub account: Option<String>,
}

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ActorKind {
    Person,
    Agent,
    /// Scrumline's own rules, and Jira's bots.
    System,
}

impl Actor {
    pub fn person(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            kind: ActorKind::Person,
            account: None,
        }
    }

    pub fn agent(name: impl Into<String>) -> Self {
        Self {
            kind: ActorKind::Agent,
            ..Self::person(name)
        }
    }

    /// Whether the two are the same person or agent. Names match in any letter case.
    pub fn is(&self, other: &Self) -> bool {
        self.kind == other.kind && text::same_name(&self.name, &other.name)
    }

    /// By their accounts where both have one, since strangers may share a name, and otherwise by name.
    pub fn is_same_person(&self, other: &Self) -> bool {
        match (&self.account, &other.account) {
            (Some(ours), Some(theirs)) => text::same_name(ours, theirs),
            _ => text::same_name(&self.name, &other.name),
        }
    }

    /// Who made a change that an imported file names no author for.
    pub fn unknown() -> Self {
        Self::person(UNKNOWN)
    }

    /// Stands for whoever changed an item that is restricted.
    pub fn withheld(kind: ActorKind) -> Self {
        Self {
            kind,
            ..Self::person(WITHHELD)
        }
    }

    /// Who replaces a text with a file's.
    pub fn import() -> Self {
        Self {
            kind: ActorKind::System,
            ..Self::person("an import")
        }
    }

    /// Who proposes to finish an item whose pull request is merged.
    pub fn merge() -> Self {
        Self {
            kind: ActorKind::System,
            ..Self::person("a merge")
        }
    }

    pub fn is_anonymous(&self) -> bool {
        self.name == UNKNOWN || self.name == WITHHELD
    }

    pub fn system() -> Self {
        Self {
            kind: ActorKind::System,
            ..Self::person("scrumline")
        }
    }
}

impl ActorKind {
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}
