//! What every tool says of itself.

use schemars::JsonSchema;
use scrumline_core::Scope;
use scrumline_core::runs::Role;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::set::Set;

/// A tool is its input. The doc comments of the type and its fields are what agents read,
/// and they pay for every byte.
pub trait Tool: Serialize + DeserializeOwned + JsonSchema {
    const NAME: &str;
    const EFFECT: Effect;
    /// What a caller needs. Less than the effect does only for a tool that can leave its change as a proposal.
    const SCOPE: Scope = Self::EFFECT.scope();
    /// For a tool that also has a form which changes nothing: whether a call is of that form, and so is a read.
    const ONLY_READS: Option<fn(&Self) -> bool> = None;
    /// It decides who else gets in, so through a server only a person who may approve can call it.
    const FOR_KEYHOLDERS: bool = false;
    /// It works on the store as a whole, so a caller who may see only some projects cannot call it.
    const FOR_ALL_PROJECTS: bool = false;
    /// The caller may name a team that is not known yet: a board's before it has been read, or a runner's before its
    /// first commitment. For any other tool the gate refuses that.
    const TAKES_A_NEW_TEAM: bool = false;
    /// Those that offer it over MCP. Every tool is in the HTTP API.
    const SETS: &[Set] = &[];
    /// Arguments that models are not told of, to keep their list of tools short. They work all the same.
    const UNLISTED: &[&str] = &[];
    /// The commands that do the same, such as `sprint add`. A hint that names one also names this tool.
    const COMMANDS: &[&str] = &[];
    const LOAD: Load = Load::Light;
    const IN_A_RUN: InARun = InARun::Nobody;
    const FILE: FileUse = FileUse::None;
    /// In bytes of JSON.
    const LARGEST_INPUT: usize = 4 << 20;

    /// The OpenAPI document shows its doc comments, and names its types, so no two may share a name.
    type Output: Serialize + DeserializeOwned + JsonSchema;
}

/// What a call does to the record.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Reads,
    /// Repeating the call changes nothing more.
    Sets,
    /// Repeating the call adds again.
    Adds,
    /// As `Sets`, but it replaces what was there.
    Overwrites,
    /// Decides a proposal, which only a person may.
    Decides,
}

/// What a call costs. A server queues each kind apart, so that none waits behind a slower kind.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Load {
    Light,
    /// Reads much of a project into memory.
    Analysis,
    /// An analysis that a page waits for beside another.
    SideAnalysis,
    /// Takes long, or waits for a source, chat or git.
    Outside,
    /// Waits for a model, which costs money, so callers are also limited in how often they call it.
    Model,
}

/// Which of the runner's agents may pass a call on to the record.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum InARun {
    Nobody,
    ProductOwner,
    /// For its own story only, as is true of a reviewer.
    Developer,
    Reviewer,
    DeveloperOrReviewer,
    Everyone,
}

/// A file that goes with a call, because it is too large to be part of the JSON.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileUse {
    None,
    /// The tool reads the caller's file.
    Upload,
    /// The tool fills the caller's empty file.
    Download,
}

impl Effect {
    /// What a caller needs.
    pub const fn scope(self) -> Scope {
        match self {
            Self::Reads => Scope::Read,
            Self::Sets | Self::Adds | Self::Overwrites => Scope::Write,
            Self::Decides => Scope::Approve,
        }
    }
}

impl InARun {
    pub fn allows(self, role: Role) -> bool {
        match self {
            Self::Nobody => false,
            Self::ProductOwner => role == Role::ProductOwner,
            Self::Developer => role == Role::Developer,
            Self::Reviewer => role == Role::Reviewer,
            Self::DeveloperOrReviewer => role != Role::ProductOwner,
            Self::Everyone => true,
        }
    }
}
