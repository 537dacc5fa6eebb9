//! Why Linear gave no answer, and what to do about it.

use std::time::Duration;

use scrumline_core::{Code, Error, text};
use scrumline_net::Insecure;

use crate::access::{ADDRESS_VARIABLE, TOKEN_VARIABLE};

/// It never holds the token.
#[derive(Debug, Clone)]
pub(crate) enum Failure {
    /// No connection was made, so nothing was sent.
    Unreachable(String),
    /// It says that it is out of service.
    Down,
    /// It failed or took too long, perhaps because of what was asked.
    Strained(String),
    RateLimited {
        wait: Duration,
    },
    Unauthorized,
    /// Linear gives this the code of any bad input, so it may be something else. Holds its words.
    TooComplex(String),
    /// It said no before it did anything. Holds its words.
    Refused(String),
    /// It gave an error part of the way through. Holds its words.
    Erred(String),
    /// It does not pick issues by their ids, so they must be asked for in another way.
    Unfiltered,
    Redirected,
    Insecure(Insecure),
    Unreadable(String),
}

impl Failure {
    /// How long to wait before asking the same again, if that could help.
    pub fn least_wait(&self) -> Option<Duration> {
        match self {
            Self::RateLimited { wait } => Some(*wait),
            Self::Unreachable(_) | Self::Down | Self::Strained(_) => Some(Duration::ZERO),
            _ => None,
        }
    }

    /// Whether other requests may well succeed.
    pub fn is_of_this_request(&self) -> bool {
        self.is_denial() || matches!(self, Self::Strained(_))
    }

    /// Whether Linear works, and will not give what was asked for.
    pub fn is_denial(&self) -> bool {
        matches!(
            self,
            Self::TooComplex(_) | Self::Refused(_) | Self::Erred(_)
        )
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        let later = || format!("Try again later, or check {ADDRESS_VARIABLE}");
        let (code, message, hint) = match failure {
            Failure::Unreachable(why) | Failure::Strained(why) => (
                Code::SourceUnavailable,
                format!("Linear is not answering: {why}"),
                later(),
            ),
            Failure::Down => (
                Code::SourceUnavailable,
                "Linear is out of service".to_owned(),
                later(),
            ),
            Failure::RateLimited { wait } => {
                let minutes = text::count(wait.as_secs().div_ceil(60).max(1) as usize, "minute");
                (
                    Code::SourceRateLimited,
                    "Linear's rate limit is reached".to_owned(),
                    format!("Try again in {minutes}. A sync goes on from where it stopped"),
                )
            }
            Failure::Unauthorized => (
                Code::SourceUnauthorized,
                format!("Linear refused {TOKEN_VARIABLE}"),
                "It may have expired or been revoked; make a new one".to_owned(),
            ),
            Failure::TooComplex(said) | Failure::Refused(said) | Failure::Erred(said) => (
                Code::SourceRefused,
                format!("Linear refused: {said}"),
                format!("Check what {TOKEN_VARIABLE} is allowed to do, and run `scrumline doctor`"),
            ),
            Failure::Unfiltered => {
                let why = "it has other issues than were asked for".to_owned();
                return Failure::Unreadable(why).into();
            }
            Failure::Redirected => (
                Code::SourceRefused,
                "Linear redirected the request, and the key is sent nowhere else".to_owned(),
                format!("Check {ADDRESS_VARIABLE}"),
            ),
            Failure::Insecure(Insecure { cause, hint }) => (
                Code::Tls,
                format!("No secure connection to Linear: {cause}"),
                hint.to_owned(),
            ),
            Failure::Unreadable(why) => (
                Code::SourceUnreadable,
                format!("Linear's answer is not understood: {why}"),
                format!("Check that {ADDRESS_VARIABLE} is the whole GraphQL address, or unset it"),
            ),
        };
        Error::failed(code, message).hint(hint)
    }
}
