//! How agents, set-up and checks are kept from the rest of the machine.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What the settings ask for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SandboxChoice {
    #[default]
    Confined,
    Bubblewrap,
    Landlock,
    Off,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Network {
    #[default]
    Shared,
    Private,
    None,
}

/// From the weakest to the strongest.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Mechanism {
    Off,
    Seatbelt,
    Landlock,
    Bubblewrap,
}

/// What a machine gives.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
pub struct Confinement {
    pub mechanism: Mechanism,
    /// The kernel is too old to close the sockets of this machine's other programs.
    pub partial: bool,
}

impl Network {
    /// What agents and set-up get, since they must reach a model or a registry.
    #[must_use]
    pub fn online(self) -> Self {
        match self {
            Self::None => Self::Shared,
            other => other,
        }
    }
}

impl Confinement {
    /// What would make it whole, if it is partial.
    pub fn remedy(self) -> Option<&'static str> {
        match (self.mechanism, self.partial) {
            (Mechanism::Landlock, true) => Some("Install bubblewrap, or let it run"),
            (Mechanism::Bubblewrap, true) => Some("Linux 6.12 with Landlock closes them"),
            _ => None,
        }
    }
}

impl fmt::Display for Confinement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match (self.mechanism, self.partial) {
            (Mechanism::Off, _) => "off, so agents and checks are not confined",
            (Mechanism::Seatbelt, _) => "Seatbelt, untested",
            (Mechanism::Landlock, false) => "Landlock",
            (Mechanism::Landlock, true) => "Landlock, partial: local sockets reachable",
            (Mechanism::Bubblewrap, false) => "bubblewrap",
            (Mechanism::Bubblewrap, true) => "bubblewrap, partial: abstract sockets reachable",
        })
    }
}
