//! Why a model's service would not work for an agent.

/// These are matched in a program's own account of its failure, which often has no code.
const UNPAID: &[&str] = &[
    "out of credits",
    "spend cap",
    "credit balance is too low",
    "insufficient_quota",
    "insufficient credits",
    "insufficient balance",
    "payment required",
    "exceeded your current quota",
    "billing_error",
];
const SIGNED_OUT: &[&str] = &[
    "could not be refreshed",
    "token refresh failed",
    "401 unauthorized",
    "missing environment variable",
    "not logged in",
    "please run /login",
    "incorrect api key",
    "invalid api key",
    "invalid x-api-key",
    "api key not valid",
    "api key is missing",
    "authentication required",
    "authentication_failed",
    "authentication_error",
    "providerautherror",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Refusal {
    /// It passes with time.
    RateLimit,
    SignedOut,
    Unpaid,
}

impl Refusal {
    /// From an HTTP status and the words of a failure. Some services answer 429 when the money has run out.
    pub fn of(status: Option<u16>, said: &str) -> Option<Self> {
        match status {
            _ if says(said, UNPAID) => Some(Self::Unpaid),
            Some(402) => Some(Self::Unpaid),
            Some(429) => Some(Self::RateLimit),
            Some(401 | 403) => Some(Self::SignedOut),
            _ => says(said, SIGNED_OUT).then_some(Self::SignedOut),
        }
    }
}

/// The phrases are in lower case.
pub(super) fn says(said: &str, phrases: &[&str]) -> bool {
    let said = said.to_lowercase();
    phrases.iter().any(|phrase| said.contains(phrase))
}
