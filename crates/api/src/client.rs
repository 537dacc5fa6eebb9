//! The one way in which the command line, MCP and the runner reach the record, wherever it is kept.

use std::any::Any;
use std::fs::File;
use std::ops::RangeInclusive;
use std::str::FromStr;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use scrumline_core::{Code, Error, Result, text};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::metadata::Metadata;
use crate::progress::Progress;
use crate::random::random_bytes;
use crate::tool::Tool;
use crate::version::{self, Version};

/// Carries calls to the gate, as one caller. Inputs and answers cross it as JSON even within a process,
/// so that a command cannot come to depend on being beside the store.
pub trait Client: Send + Sync {
    fn send(&self, call: &Call) -> Result<Box<RawValue>>;

    /// The version of the program that last answered, if it is not this one's.
    fn other_version(&self) -> Option<Version> {
        None
    }
}

#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub tool: &'a Metadata,
    pub input: &'a Value,
    /// A write that is sent again with the same id is answered again, but not made again.
    pub id: Option<&'a RequestId>,
    pub extras: Extras<'a>,
}

/// What a few tools need beside their input.
#[derive(Clone, Copy, Default)]
pub struct Extras<'a> {
    /// For a tool whose [`FILE`](Tool::FILE) says that it has one.
    pub file: Option<&'a File>,
    /// What the caller has already read of that file, which saves a handler in the same process from reading it again.
    pub checked_file: Option<&'a dyn Any>,
    pub progress: Option<&'a dyn Fn(Progress)>,
}

/// Names one write. It must be hard to guess, since the write's stored answer is encrypted under it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RequestId(String);

impl dyn Client + '_ {
    pub fn call<T: Tool>(&self, input: T) -> Result<T::Output> {
        self.call_with(input, Extras::default())
    }

    pub fn call_with<T: Tool>(&self, input: T, extras: Extras) -> Result<T::Output> {
        let input = serde_json::to_value(input).expect("inputs have only text keys");
        let call = Call {
            tool: &Metadata::of::<T>(),
            input: &input,
            id: None,
            extras,
        };
        let answer = self.send(&call)?;
        serde_json::from_str(answer.get())
            .map_err(|error| version::blame(call.unreadable_answer(&error), self.other_version()))
    }
}

impl<'a> Call<'a> {
    pub fn new(tool: &'a Metadata, input: &'a Value) -> Self {
        Self {
            tool,
            input,
            id: None,
            extras: Extras::default(),
        }
    }

    pub fn unreadable_answer(&self, error: &serde_json::Error) -> Error {
        let problem = text::shorten(&error.to_string(), 200);
        Error::failed(
            Code::BadAnswer,
            format!(
                "{} was carried out, but its answer cannot be read: {problem}",
                self.tool.name
            ),
        )
        .hint("Run `scrumline doctor`")
    }
}

impl Extras<'_> {
    pub fn tell(&self, progress: Progress) {
        if let Some(listener) = self.progress {
            listener(progress);
        }
    }
}

impl RequestId {
    /// In bytes.
    pub const LENGTH: RangeInclusive<usize> = 16..=200;

    pub fn random() -> Result<Self> {
        Ok(Self(BASE64_URL_SAFE_NO_PAD.encode(random_bytes::<18>()?)))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for RequestId {
    type Err = Error;

    fn from_str(given: &str) -> Result<Self> {
        if Self::LENGTH.contains(&given.len()) {
            return Ok(Self(given.to_owned()));
        }
        Err(Error::invalid(
            Code::BadRequestId,
            "An Idempotency-Key has 16 to 200 characters",
        )
        .hint("Use a new random UUID for each write"))
    }
}
