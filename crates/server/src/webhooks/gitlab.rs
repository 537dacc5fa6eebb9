use axum::http::HeaderMap;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use hmac::Mac;
use jiff::Timestamp;
use scrumline_core::pull_request::PullRequest;
use scrumline_core::{Code, Error, Result};

use super::forge::{Forge, is_same, signed};
use crate::http::body::header;

/// Begins a signing token. Any other secret is the plain token of GitLab before 19.0.
const SIGNING: &str = "whsec_";
const OLDEST_SIGNATURE_SECONDS: u64 = 5 * 60;

pub(super) struct GitLab;

pub(super) fn check_secret(secret: &str) -> Result<()> {
    if secret.starts_with(SIGNING) && signing_key(secret).is_none() {
        return Err(Error::invalid(
            Code::BadWebhookSecret,
            format!("{} is not a whole signing token", GitLab::SECRET),
        )
        .hint("Copy it again from GitLab"));
    }
    Ok(())
}

fn signing_key(secret: &str) -> Option<Vec<u8>> {
    BASE64_STANDARD
        .decode(secret.strip_prefix(SIGNING)?)
        .ok()
        .filter(|key| !key.is_empty())
}

impl Forge for GitLab {
    const KIND: scrumline_forge::Forge = scrumline_forge::Forge::GitLab;
    const SECRET: &'static str = "SCRUMLINE_GITLAB_WEBHOOK_SECRET";

    fn is_genuine(secret: &str, headers: &HeaderMap, body: &[u8], now: Timestamp) -> bool {
        let Some(key) = signing_key(secret) else {
            return header(headers, "x-gitlab-token").is_some_and(|token| is_same(secret, token));
        };
        let [id, time, signatures] = ["webhook-id", "webhook-timestamp", "webhook-signature"]
            .map(|name| header(headers, name).unwrap_or_default());
        let digest = signed(&key, &[id.as_bytes(), b".", time.as_bytes(), b".", body])
            .finalize()
            .into_bytes();
        let ours = format!("v1,{}", BASE64_STANDARD.encode(digest));
        time.parse()
            .is_ok_and(|time| now.as_second().abs_diff(time) <= OLDEST_SIGNATURE_SECONDS)
            && signatures.split(' ').any(|theirs| is_same(&ours, theirs))
    }

    fn read(body: &[u8]) -> serde_json::Result<Option<PullRequest>> {
        scrumline_forge::read_gitlab_delivery(body)
    }
}
