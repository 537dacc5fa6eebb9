//! Every operation that a caller can ask for, each defined once, and the gate in front of them.

pub mod approvals;
pub mod get_issue;
pub mod list_items;
mod registry;
mod schema;

use std::ops::{Deref, DerefMut};

use schemars::JsonSchema;
use scrumline_core::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::registry::{Entry, Set, all, in_sets, named};
use crate::{Scope, Session};

/// A tool is its input. The doc comments of the type and its fields are what agents read,
/// and they pay for every byte.
pub trait Tool: DeserializeOwned + JsonSchema {
    const NAME: &'static str;
    const EFFECT: Effect;
    type Output: Serialize;

    fn run(self, session: &mut Admitted) -> Result<Self::Output>;
}

/// What a call does to the record.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Reads,
    /// Repeating the call changes nothing more.
    Sets,
    /// Repeating the call adds again.
    Adds,
    /// Decides a proposal, which only a person may.
    Decides,
}

/// A session that the gate has let through. Only the gate makes one, so no tool can be run past it.
pub struct Admitted<'a>(&'a mut Session);

impl Session {
    /// The gate. It decides from the caller alone, never from the input.
    pub fn call<T: Tool>(&mut self, input: T) -> Result<T::Output> {
        self.caller.require(T::EFFECT.scope(), T::NAME)?;
        input.run(&mut Admitted(self))
    }
}

impl Effect {
    /// What a caller needs.
    pub fn scope(self) -> Scope {
        match self {
            Self::Reads => Scope::Read,
            Self::Sets | Self::Adds => Scope::Write,
            Self::Decides => Scope::Approve,
        }
    }
}

impl Deref for Admitted<'_> {
    type Target = Session;

    fn deref(&self) -> &Session {
        self.0
    }
}

impl DerefMut for Admitted<'_> {
    fn deref_mut(&mut self) -> &mut Session {
        self.0
    }
}
