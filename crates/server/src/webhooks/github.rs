use axum::http::HeaderMap;
use hmac::Mac;
use jiff::Timestamp;
use scrumline_core::pull_request::PullRequest;

use super::forge::{Forge, is_same, signed};
use crate::http::body::header;

pub(super) struct GitHub;

impl Forge for GitHub {
    const KIND: scrumline_forge::Forge = scrumline_forge::Forge::GitHub;
    const SECRET: &'static str = "SCRUMLINE_GITHUB_WEBHOOK_SECRET";

    fn is_genuine(secret: &str, headers: &HeaderMap, body: &[u8], _: Timestamp) -> bool {
        let digest = signed(secret.as_bytes(), &[body]).finalize().into_bytes();
        let ours: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
        let theirs =
            header(headers, "x-hub-signature-256").and_then(|value| value.strip_prefix("sha256="));
        theirs.is_some_and(|theirs| is_same(&ours, theirs))
    }

    fn read(body: &[u8]) -> serde_json::Result<Option<PullRequest>> {
        scrumline_forge::read_github_delivery(body)
    }
}
