//! Deciding whether a caller may make a call.

use std::fs::File;
use std::ops::{Deref, DerefMut};

use scrumline_api::{Extras, Tool};
use scrumline_core::{Code, Error, Result, Scope};

use super::sight;
use crate::session::Session;

/// The code that answers a tool.
pub trait Handler: Tool {
    fn run(self, session: &mut Admitted) -> Result<Self::Output>;
}

/// A session that the gate has let through. Only the gate makes one, so no tool can be run past it.
pub struct Admitted<'a> {
    session: &'a mut Session,
    pub(crate) extras: Extras<'a>,
}

impl Session {
    pub fn call<T: Handler>(&mut self, input: T) -> Result<T::Output> {
        self.call_with(input, Extras::default())
    }

    /// The gate. It decides from the caller and the operation asked for, never from any text.
    pub fn call_with<T: Handler>(&mut self, input: T, extras: Extras) -> Result<T::Output> {
        let only_reads = T::ONLY_READS.is_some_and(|only_reads| only_reads(&input));
        self.caller.require(
            if only_reads { Scope::Read } else { T::SCOPE },
            "This request",
        )?;
        if T::FOR_KEYHOLDERS {
            self.caller.require_keyholder("this request")?;
        }
        sight::require(self, &input)?;
        self.enter_team::<T>()?;
        self.seeing_all(Session::keep_claims)?;
        input.run(&mut Admitted {
            session: self,
            extras,
        })
    }
}

impl<'a> Admitted<'a> {
    /// The file that goes with the call, for a tool that has one.
    pub(crate) fn file(&self) -> Result<&'a File> {
        self.extras.file.ok_or_else(|| {
            Error::invalid(
                Code::BadArguments,
                "This tool needs a file, and the call has none",
            )
            .hint("Call it from the command line or through the HTTP API")
        })
    }
}

impl Deref for Admitted<'_> {
    type Target = Session;

    fn deref(&self) -> &Session {
        self.session
    }
}

impl DerefMut for Admitted<'_> {
    fn deref_mut(&mut self) -> &mut Session {
        self.session
    }
}
