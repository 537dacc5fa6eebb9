//! One request to Jira: credentials, retries, and telling a real answer from a look-alike.
//!
//! Only a [`Writer`] can write. All else sends reads: any `GET`, and the `POST`s that [`Lookup`] lists.
//! Those are safe to repeat.

mod line;
mod writer;

use std::sync::Arc;
use std::time::{Duration, Instant};

use backon::{BackoffBuilder, ExponentialBuilder};
use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use reqwest::blocking::RequestBuilder;
use reqwest::header::HeaderMap;
use scrumline_core::text;
use scrumline_net::{Insecure, Unread};
use secrecy::ExposeSecret;
use serde::de::DeserializeOwned;
use serde_json::Value;

use self::line::Line;
use crate::failure::{Failure, MOST_MEGABYTES};
use crate::{Access, wire};

pub(crate) use self::line::CONNECTIONS;
pub use self::writer::Writer;

const MOST_ATTEMPTS: usize = 5;
const MOST_THROTTLED_ATTEMPTS: usize = 10;
const LONGEST_THROTTLE: Duration = Duration::from_secs(90);

/// The operations that read, though they are sent as `POST`.
#[derive(Clone, Copy)]
pub(crate) enum Lookup {
    CloudSearch,
    CloudIssues,
    CloudChangelogs,
    DataCenterSearch,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scheme {
    Anonymous,
    Basic,
    Bearer,
}

#[derive(Clone)]
pub(crate) struct Http {
    pub base: String,
    pub scheme: Scheme,
    /// How many attempts a request gets that may itself be too much for Jira.
    pub most_on_strain: usize,
    access: Access,
    line: Arc<Line>,
    timeout: Duration,
}

pub(crate) struct Answer {
    path: String,
    headers: HeaderMap,
    body: Vec<u8>,
}

enum Setback {
    Final(Failure),
    Passing {
        cause: String,
        kind: Passing,
        asked_wait: Duration,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Passing {
    Throttle,
    /// Jira cannot be reached, or says that it is down.
    Outage,
    /// It failed or took too long, perhaps because of what was asked.
    Strain,
}

impl Http {
    pub fn new(access: &Access, timeout: Duration) -> Result<Http, Failure> {
        Ok(Http {
            base: access.base().to_owned(),
            scheme: if access.email.is_some() {
                Scheme::Basic
            } else {
                Scheme::Bearer
            },
            access: access.clone(),
            line: Line::to(access)?,
            timeout,
            most_on_strain: MOST_ATTEMPTS,
        })
    }

    pub fn get(&self, path: &str, query: &[(&str, &str)]) -> Result<Answer, Failure> {
        self.send(path, || {
            self.line
                .client
                .get(format!("{}{path}", self.base))
                .query(query)
        })
    }

    pub fn look_up(&self, lookup: Lookup, body: &Value) -> Result<Answer, Failure> {
        let path = match lookup {
            Lookup::CloudSearch => "/rest/api/3/search/jql",
            Lookup::CloudIssues => "/rest/api/3/issue/bulkfetch",
            Lookup::CloudChangelogs => "/rest/api/3/changelog/bulkfetch",
            Lookup::DataCenterSearch => "/rest/api/2/search",
        };
        self.send(path, || {
            self.line
                .client
                .post(format!("{}{path}", self.base))
                .json(body)
        })
    }

    fn send(&self, path: &str, request: impl Fn() -> RequestBuilder) -> Result<Answer, Failure> {
        let mut backoff = ExponentialBuilder::new()
            .with_min_delay(Duration::from_millis(250))
            .with_max_delay(Duration::from_secs(4))
            .with_jitter()
            .without_max_times()
            .build();
        // Time spent on failed attempts, and time spent waiting between them.
        let mut spent = Duration::ZERO;
        let mut waited = Duration::ZERO;
        let mut attempts = 0;
        loop {
            attempts += 1;
            let pass = self.line.enter();
            let began = Instant::now();
            let (cause, kind, asked_wait) = match self.attempt(path, request()) {
                Ok(answer) => return Ok(answer),
                Err(Setback::Final(failure)) => return Err(failure),
                Err(Setback::Passing {
                    cause,
                    kind,
                    asked_wait,
                }) => (cause, kind, asked_wait),
            };
            let wait = backoff.next().unwrap_or_default().max(asked_wait);
            (spent, waited) = (spent + began.elapsed(), waited.saturating_add(wait));
            let most = match kind {
                Passing::Throttle => MOST_THROTTLED_ATTEMPTS,
                Passing::Outage => MOST_ATTEMPTS,
                Passing::Strain => self.most_on_strain,
            };
            if attempts >= most || spent >= self.timeout * 3 || waited > LONGEST_THROTTLE {
                return Err(match kind {
                    Passing::Throttle => Failure::Throttled { wait },
                    Passing::Outage => Failure::Unavailable { cause, attempts },
                    Passing::Strain => Failure::Strained { cause, attempts },
                });
            }
            if kind == Passing::Throttle {
                self.line.close_for(wait);
            }
            drop(pass);
            std::thread::sleep(wait);
        }
    }

    fn attempt(&self, path: &str, request: RequestBuilder) -> Result<Answer, Setback> {
        let token = self.access.token.expose_secret();
        let request = match self.scheme {
            Scheme::Anonymous => request,
            Scheme::Basic => {
                request.basic_auth(self.access.email.as_deref().unwrap_or(""), Some(token))
            }
            Scheme::Bearer => request.bearer_auth(token),
        };
        let request = request
            .header("accept", "application/json")
            .timeout(self.timeout);
        let response = request.send().map_err(|error| match Insecure::of(&error) {
            Some(insecure) => Setback::Final(Failure::Insecure(insecure)),
            None if error.is_timeout() && !error.is_connect() => {
                broken(Passing::Strain, scrumline_net::cause(error))
            }
            None => broken(Passing::Outage, scrumline_net::cause(error)),
        })?;
        let status = response.status().as_u16();
        let headers = response.headers().clone();
        let body =
            scrumline_net::body(response, MOST_MEGABYTES * 1_000_000).map_err(
                |unread| match unread {
                    Unread::TooLarge => Setback::Final(Failure::TooLarge {
                        path: path.to_owned(),
                    }),
                    Unread::BrokeOff => broken(Passing::Strain, "its answer broke off".to_owned()),
                },
            )?;
        let answer = Answer {
            path: path.to_owned(),
            headers,
            body,
        };

        // A refused token can come with a 200 and an empty list.
        let signed_out = self.scheme != Scheme::Anonymous
            && (answer
                .header("x-seraph-loginreason")
                .is_some_and(|reason| reason.split(',').any(|r| r.trim() != "OK"))
                || answer.header("x-ausername") == Some("anonymous"));
        let path = path.to_owned();
        Err(Setback::Final(match status {
            408 | 429 | 500 | 502.. => {
                let cause = format!("it answered {status}");
                return Err(Setback::Passing {
                    cause,
                    kind: match status {
                        429 => Passing::Throttle,
                        503 => Passing::Outage,
                        _ => Passing::Strain,
                    },
                    asked_wait: answer.asked_wait(),
                });
            }
            _ if status == 401 || signed_out => Failure::Unauthorized { path },
            200..300 => return Ok(answer),
            300..400 => Failure::Redirected,
            _ => {
                let said = serde_json::from_slice(&answer.body).map(wire::Errors::into_text);
                Failure::Refused {
                    path,
                    status,
                    said: self.fit_to_show(&said.unwrap_or_default()),
                }
            }
        }))
    }

    /// A server's words may repeat the request's credentials, or hold terminal escapes.
    fn fit_to_show(&self, said: &str) -> String {
        let token = self.access.token.expose_secret();
        let email = self.access.email.as_deref().unwrap_or("");
        let basic = BASE64_STANDARD_NO_PAD.encode(format!("{email}:{token}"));
        text::shorten(
            &text::one_line(said)
                .replace(&basic, "…")
                .replace(token, "…"),
            300,
        )
    }
}

impl Answer {
    pub fn json<T: DeserializeOwned>(&self) -> Result<T, Failure> {
        wire::parse(&self.body).map_err(|error| {
            let path = self.path.clone();
            if self.is_web_page() {
                return Failure::WebPage { path };
            }
            // The parser's own message would quote the answer, which may be restricted text.
            let cause = format!(
                "it is not the JSON expected, at line {}, column {}",
                error.line(),
                error.column()
            );
            Failure::Unreadable { path, cause }
        })
    }

    /// The server's clock.
    pub fn date(&self) -> Option<Timestamp> {
        DateTimeParser::new()
            .parse_timestamp(self.header("date")?)
            .ok()
    }

    fn is_web_page(&self) -> bool {
        self.body.trim_ascii_start().starts_with(b"<")
    }

    fn asked_wait(&self) -> Duration {
        let Some(after) = self.header("retry-after") else {
            return Duration::ZERO;
        };
        let in_seconds = after
            .trim()
            .parse()
            .ok()
            .and_then(|s| Duration::try_from_secs_f64(s).ok());
        let until = || {
            let at = DateTimeParser::new().parse_timestamp(after).ok()?;
            at.duration_since(self.date()?).try_into().ok()
        };
        in_seconds.or_else(until).unwrap_or_default()
    }

    fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }
}

fn broken(kind: Passing, cause: String) -> Setback {
    Setback::Passing {
        cause,
        kind,
        asked_wait: Duration::ZERO,
    }
}
