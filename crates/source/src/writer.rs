use scrumline_core::{Error, FullItem, Result};

/// Made only to carry out an approved proposal.
pub trait Writer {
    /// Asks the source whatever it takes, and changes nothing. `issue` has just been read.
    fn prepare(&self, issue: &FullItem, edit: Edit, id: WriteId) -> Result<Prepared<'_>>;
}

/// Sends a write once, with no retry.
pub type Prepared<'a> = Box<dyn FnOnce() -> Sent + 'a>;

#[derive(Debug, Clone, Copy)]
pub enum Edit<'a> {
    /// It must stay text: it may mention nobody and embed nothing.
    Comment(&'a str),
    /// To the state with this name.
    Transition(&'a str),
}

/// The same at every attempt at one proposal, for a source that can refuse a repeat.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct WriteId(pub [u8; 16]);

#[derive(Debug)]
pub enum Sent {
    Written,
    /// The source surely did not take it.
    Refused(Error),
    /// Only reading the issue can tell.
    Unknown(Error),
}
