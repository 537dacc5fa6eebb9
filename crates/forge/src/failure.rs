//! Why a forge gave no answer, and what to do about it.

use std::time::Duration;

use scrumline_core::{Code, Error, text};
use scrumline_net::Insecure;

use crate::repository::Forge;

/// It never holds the token.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Failure {
    pub forge: Forge,
    pub cause: Cause,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Cause {
    /// No connection, or a server's error. A write may have been made all the same.
    Unavailable(String),
    /// It did not answer in the time that we had. A write may have been made all the same.
    TooSlow,
    RateLimited {
        wait: Duration,
    },
    Unauthorized,
    /// The token is good, but not for this. Holds the forge's words.
    Forbidden(String),
    /// It does not exist, or the token may not know that it does.
    NotFound(String),
    /// It understood and said no. Holds its words.
    Refused(String),
    Redirected,
    Insecure(Insecure),
    Unreadable(String),
}

impl Failure {
    /// Whether the same request may well succeed later, with nothing mended.
    pub fn is_passing(&self) -> bool {
        matches!(
            self.cause,
            Cause::Unavailable(_) | Cause::TooSlow | Cause::RateLimited { .. }
        )
    }

    /// Whether the server lacks what was asked for, or keeps it from this token.
    pub fn is_lack(&self) -> bool {
        matches!(
            self.cause,
            Cause::Forbidden(_) | Cause::NotFound(_) | Cause::Refused(_) | Cause::Unreadable(_)
        )
    }
}

/// For a request that not every server or token allows.
pub(crate) fn optional<T>(answer: Result<T, Failure>) -> Result<Option<T>, Failure> {
    match answer {
        Err(failure) if failure.is_lack() => Ok(None),
        answer => answer.map(Some),
    }
}

impl From<Failure> for Error {
    fn from(Failure { forge, cause }: Failure) -> Self {
        let token = forge.token_variable();
        let address = forge.address_variable();
        let later = || "Try again later".to_owned();
        let (code, message, hint) = match cause {
            Cause::Unavailable(why) => (
                Code::ForgeUnavailable,
                format!("{forge} is not answering: {why}"),
                format!("Try again later, or check {address}"),
            ),
            Cause::TooSlow => (
                Code::ForgeUnavailable,
                format!("{forge} did not answer in time"),
                later(),
            ),
            Cause::RateLimited { wait } => {
                let minutes = text::count(wait.as_secs().div_ceil(60).max(1) as usize, "minute");
                (
                    Code::ForgeRateLimited,
                    format!("{forge}'s rate limit is reached"),
                    format!("Try again in {minutes}"),
                )
            }
            Cause::Unauthorized => (
                Code::ForgeUnauthorized,
                format!("{forge} refused {token}"),
                "It may have expired; make a new one".to_owned(),
            ),
            Cause::Forbidden(said) => (
                Code::ForgeUnauthorized,
                format!("{forge} does not allow this to {token}: {said}"),
                "Give the token the permissions that docs/pull-requests.md lists".to_owned(),
            ),
            Cause::NotFound(what) => (
                Code::UnknownRepository,
                format!("{forge} did not find {what}"),
                format!(
                    "Check the repository's name in scrumline.toml, that {token} may read it, and {address}"
                ),
            ),
            Cause::Refused(said) => (
                Code::ForgeRefused,
                format!("{forge} refused: {said}"),
                "Run `scrumline doctor`".to_owned(),
            ),
            Cause::Redirected => (
                Code::ForgeRefused,
                format!("{forge} redirected the request, and the token is sent nowhere else"),
                format!("Check {address}, and whether the repository was renamed"),
            ),
            Cause::Insecure(Insecure { cause, hint }) => (
                Code::Tls,
                format!("No secure connection to {forge}: {cause}"),
                hint.to_owned(),
            ),
            Cause::Unreadable(why) => (
                Code::ForgeUnreadable,
                format!("{forge}'s answer is not understood: {why}"),
                format!("Check {address}"),
            ),
        };
        Error::failed(code, message).hint(hint)
    }
}
