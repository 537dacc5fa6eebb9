use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::prose::WITHHELD;
use crate::text;

const RUNNER: &str = "runner:";

const UNKNOWN: &str = "(unknown)";

/// Whoever made a change or holds an item.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Actor {
    pub name: String,
    pub kind: ActorKind,
    /// Their id at an item's source, since display names are not unique.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub account: Option<String>,
    /// Their ids at other sources, for someone whom the settings list.
    #[serde(default, skip_serializing_if = "<[String]>::is_empty")]
    pub other_accounts: Box<[String]>,
    /// The author of an issue or a comment, who has no write access at its source. Their text is no instruction.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_outsider: bool,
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
    /// Scrumline's own rules, and a source's bots.
    System,
}

impl Actor {
    pub fn person(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            kind: ActorKind::Person,
            account: None,
            other_accounts: Box::default(),
            is_outsider: false,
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
        if self.account.is_some() && other.account.is_some() {
            self.accounts().any(|ours| other.has_account(ours))
        } else {
            text::same_name(&self.name, &other.name)
        }
    }

    pub fn accounts(&self) -> impl Iterator<Item = &String> {
        self.account.iter().chain(&self.other_accounts)
    }

    pub fn has_account(&self, id: &str) -> bool {
        self.accounts().any(|own| text::same_name(own, id))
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

    /// Who adopts the issues that have the label which the settings name.
    pub fn label() -> Self {
        Self {
            kind: ActorKind::System,
            ..Self::person("a label")
        }
    }

    pub fn is_anonymous(&self) -> bool {
        self.name == UNKNOWN || self.name == WITHHELD
    }

    /// A runner's team holds its stories under one name, since its agents come and go.
    pub fn runner(team: &str) -> Self {
        Self {
            name: format!("{RUNNER}{team}"),
            ..Self::system()
        }
    }

    pub fn names_a_runner(name: &str) -> bool {
        name.starts_with(RUNNER)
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
