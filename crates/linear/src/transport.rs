//! One request to Linear: its token, the rate limit, and what an answer means. The status alone does not say.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use reqwest::blocking::{Client, Response};
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue};
use scrumline_core::text;
use scrumline_net::{Insecure, Unread};
use secrecy::ExposeSecret;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::access::{Access, TokenKind};
use crate::failure::Failure;

const MOST_BYTES: u64 = 30_000_000;
const LONGEST_REQUEST: Duration = Duration::from_secs(20);
/// A rate limit that ends later is not waited out.
pub(crate) const LONGEST_WAIT: Duration = Duration::from_secs(90);
/// For a rate limit that names no time.
const USUAL_WAIT: Duration = Duration::from_secs(5);
/// As their headers name them.
const LIMITS: [&str; 3] = ["endpoint-requests", "requests", "complexity"];
const REFUSALS: [&str; 5] = [
    "FEATURE_NOT_ACCESSIBLE",
    "FORBIDDEN",
    "GRAPHQL_VALIDATION_FAILED",
    "INPUT_ERROR",
    "INVALID_INPUT",
];

pub(crate) struct Transport {
    access: Access,
    client: Client,
    is_bearer: AtomicBool,
    /// Until then, no thread sends anything.
    paused_until: Mutex<Instant>,
}

/// `data` may be null, or have holes where `errors` say.
#[derive(Deserialize)]
pub(crate) struct Reply {
    #[serde(default)]
    pub data: Value,
    pub errors: Option<Vec<FieldError>>,
}

#[derive(Deserialize)]
pub(crate) struct FieldError {
    #[serde(default)]
    message: String,
    /// Names of fields and places in lists, from the top of the data.
    path: Option<Vec<Value>>,
    extensions: Option<Extensions>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Extensions {
    code: Option<String>,
    #[serde(rename = "type")]
    kind: Option<String>,
    user_presentable_message: Option<String>,
}

impl Transport {
    pub fn new(access: Access) -> scrumline_core::Result<Self> {
        let client = scrumline_net::http_client(&access.url)?.timeout(LONGEST_REQUEST);
        let client = client
            .build()
            .map_err(|error| Failure::Unreachable(scrumline_net::cause(error)))?;
        Ok(Self {
            is_bearer: AtomicBool::new(access.kind == TokenKind::OAuth),
            access,
            client,
            paused_until: Mutex::new(Instant::now()),
        })
    }

    /// Linear acts on it at most once.
    pub fn send(&self, name: &str, document: &str, variables: &Value) -> Result<Reply, Failure> {
        let body = json!({ "operationName": name, "query": document, "variables": variables });
        let is_bearer = self.is_bearer.load(Ordering::Relaxed);
        match self.attempt(&body, is_bearer) {
            // A token with no prefix may be an older OAuth token.
            Err(Failure::Unauthorized) if self.access.kind == TokenKind::Unknown && !is_bearer => {
                let reply = self.attempt(&body, true).map_err(|failure| match failure {
                    Failure::TooComplex(_) => Failure::Unauthorized,
                    other => other,
                })?;
                self.is_bearer.store(true, Ordering::Relaxed);
                Ok(reply)
            }
            outcome => outcome,
        }
    }

    /// Why something that was asked for is missing.
    pub fn failure(&self, error: Option<&FieldError>) -> Failure {
        let Some(error) = error else {
            return Failure::Unreadable("it lacks what was asked for".to_owned());
        };
        let said = self.words(error);
        if error.is("INTERNAL_SERVER_ERROR", "internal error")
            || error.is("LOCK_TIMEOUT", "lock timeout")
        {
            Failure::Strained(said)
        } else if error.path().len() <= 1 && REFUSALS.contains(&error.code()) {
            Failure::Refused(said)
        } else {
            Failure::Erred(said)
        }
    }

    /// A server's words may repeat the token, or hold terminal escapes.
    pub fn words(&self, error: &FieldError) -> String {
        let for_people = error
            .extensions
            .as_ref()
            .and_then(|it| it.user_presentable_message.as_ref());
        let said = text::one_line(for_people.unwrap_or(&error.message));
        let said = said.replace(self.access.token.expose_secret(), "…");
        text::shorten(said.trim_end_matches('.'), 300)
    }

    fn attempt(&self, body: &Value, is_bearer: bool) -> Result<Reply, Failure> {
        self.wait_out_pause()?;
        let scheme = if is_bearer { "Bearer " } else { "" };
        let authorization = format!("{scheme}{}", self.access.token.expose_secret());
        let mut authorization =
            HeaderValue::try_from(authorization).expect("the token was checked");
        authorization.set_sensitive(true);
        let request = self.client.post(self.access.url.clone());
        let response = request
            .header(AUTHORIZATION, authorization)
            .json(body)
            .send();
        self.read(response.map_err(|error| match Insecure::of(&error) {
            Some(insecure) => Failure::Insecure(insecure),
            None if error.is_connect() => Failure::Unreachable(scrumline_net::cause(error)),
            None => Failure::Strained(scrumline_net::cause(error)),
        })?)
    }

    fn read(&self, response: Response) -> Result<Reply, Failure> {
        let status = response.status().as_u16();
        let headers = response.headers().clone();
        let body = scrumline_net::body(response, MOST_BYTES).map_err(|unread| match unread {
            Unread::TooLarge => Failure::Unreadable("it is too large".to_owned()),
            Unread::BrokeOff => Failure::Strained("its answer broke off".to_owned()),
        })?;
        let reply = serde_json::from_slice::<Reply>(&body).ok();
        let errors = reply
            .as_ref()
            .and_then(|it| it.errors.as_deref())
            .unwrap_or_default();
        let has = |code, kind| errors.iter().any(|error| error.is(code, kind));
        if status == 429 || has("RATELIMITED", "ratelimited") {
            let wait = asked_wait(&headers);
            self.pause(wait);
            return Err(Failure::RateLimited { wait });
        }
        self.pause(until_refilled(&headers).unwrap_or_default());
        let said = || match errors.first() {
            Some(error) => self.words(error),
            None => format!("it gave the status {status}"),
        };
        Err(match status {
            _ if status == 401 || has("AUTHENTICATION_ERROR", "authentication error") => {
                Failure::Unauthorized
            }
            503 => Failure::Down,
            408 | 500.. => Failure::Strained(said()),
            300..400 => Failure::Redirected,
            _ if reply
                .as_ref()
                .is_some_and(|it| status < 300 || !it.data.is_null()) =>
            {
                return Ok(reply.expect("it is there"));
            }
            400 if errors.iter().any(|error| error.code() == "INPUT_ERROR") => {
                Failure::TooComplex(said())
            }
            400.. => Failure::Refused(said()),
            _ if body.trim_ascii_start().starts_with(b"<") => {
                Failure::Unreadable("it is a web page".to_owned())
            }
            _ => Failure::Unreadable("it is not the JSON expected".to_owned()),
        })
    }

    fn pause(&self, wait: Duration) {
        let mut until = self.paused_until.lock().expect("not poisoned");
        *until = (*until).max(Instant::now() + wait);
    }

    fn wait_out_pause(&self) -> Result<(), Failure> {
        let until = *self.paused_until.lock().expect("not poisoned");
        let wait = until.saturating_duration_since(Instant::now());
        if wait > LONGEST_WAIT {
            return Err(Failure::RateLimited { wait });
        }
        std::thread::sleep(wait);
        Ok(())
    }
}

impl FieldError {
    pub fn path(&self) -> &[Value] {
        self.path.as_deref().unwrap_or_default()
    }

    fn code(&self) -> &str {
        let code = self.extensions.as_ref().and_then(|it| it.code.as_deref());
        code.unwrap_or_default()
    }

    /// Linear names an error by a code, a type or both.
    fn is(&self, code: &str, kind: &str) -> bool {
        self.code() == code
            || self
                .extensions
                .as_ref()
                .is_some_and(|it| it.kind.as_deref() == Some(kind))
    }
}

/// After a refusal. A query may cost more than is left, though some is left.
fn asked_wait(headers: &HeaderMap) -> Duration {
    let in_seconds = number(headers, "retry-after").and_then(|it| u32::try_from(it).ok());
    in_seconds
        .map(|seconds| Duration::from_secs(seconds.into()))
        .or_else(|| until_refilled(headers))
        .or_else(|| {
            LIMITS
                .iter()
                .rev()
                .find_map(|limit| until_reset(headers, limit))
        })
        .unwrap_or(USUAL_WAIT)
}

/// `None` unless an allowance is used up.
fn until_refilled(headers: &HeaderMap) -> Option<Duration> {
    let is_spent = |limit: &&str| {
        number(headers, &format!("x-ratelimit-{limit}-remaining")).is_some_and(|left| left <= 0)
    };
    let spent = LIMITS.into_iter().filter(is_spent);
    spent.filter_map(|limit| until_reset(headers, limit)).max()
}

fn until_reset(headers: &HeaderMap, limit: &str) -> Option<Duration> {
    let reset = number(headers, &format!("x-ratelimit-{limit}-reset"))?;
    let wait = Timestamp::now().duration_until(Timestamp::from_millisecond(reset).ok()?);
    Some(wait.try_into().unwrap_or_default())
}

fn number(headers: &HeaderMap, name: &str) -> Option<i64> {
    headers.get(name)?.to_str().ok()?.trim().parse().ok()
}
