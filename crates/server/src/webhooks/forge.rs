//! What the webhooks of all forges have in common.

use axum::http::HeaderMap;
use hmac::{Hmac, KeyInit, Mac};
use jiff::Timestamp;
use scrumline_core::pull_request::PullRequest;
use sha2::Sha256;

/// How one forge proves itself, and what its payloads mean.
pub(super) trait Forge {
    const KIND: scrumline_forge::Forge;
    /// The variable that holds the secret.
    const SECRET: &'static str;

    fn is_genuine(secret: &str, headers: &HeaderMap, body: &[u8], now: Timestamp) -> bool;

    /// `None` for an event that is not about a pull request.
    fn read(body: &[u8]) -> serde_json::Result<Option<PullRequest>>;
}

pub(super) fn signed(key: &[u8], parts: &[&[u8]]) -> Hmac<Sha256> {
    parts.iter().fold(
        Hmac::new_from_slice(key).expect("any length will do"),
        Mac::chain_update,
    )
}

/// Compares in constant time, so that timing gives away nothing of a secret.
pub(super) fn is_same(ours: &str, theirs: &str) -> bool {
    let digest = |text: &str| signed(b"comparison", &[text.as_bytes()]);
    digest(ours)
        .verify(&digest(theirs).finalize().into_bytes())
        .is_ok()
}
