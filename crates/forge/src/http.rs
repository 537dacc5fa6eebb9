//! One request to a forge: its token, its time, rate limits and retries.

use std::io::Read;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use reqwest::Method;
use reqwest::blocking::{Client, RequestBuilder, Response};
use reqwest::header::HeaderMap;
use scrumline_core::text;
use scrumline_net::{Insecure, Unread};
use secrecy::ExposeSecret;
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use crate::access::Access;
use crate::failure::{Cause, Failure};

const MOST_BYTES: u64 = 30_000_000;
/// Of a longer log, the end is kept.
const LOG_BYTES: usize = 1_000_000;
const LONGEST_REQUEST: Duration = Duration::from_secs(30);
/// What GitHub asks for when it names no time.
const USUAL_PAUSE: Duration = Duration::from_secs(60);

/// No limit lasts longer, whatever a header says.
const LONGEST_PAUSE: Duration = Duration::from_secs(3600);

/// How long a client may take, with its retries and waits.
#[derive(Debug, Clone, Copy)]
pub enum Patience {
    /// For all that it is ever asked.
    Until(Instant),
    EachRequest(Duration),
}

pub(crate) struct Http {
    pub access: Access,
    client: Client,
    patience: Patience,
    /// Until when the forge has asked for no requests. It holds for every thread.
    paused_until: Mutex<Instant>,
}

pub(crate) struct Answer {
    headers: HeaderMap,
    body: Vec<u8>,
}

impl Http {
    pub fn new(access: &Access, patience: Patience) -> scrumline_core::Result<Self> {
        let client = scrumline_net::http_client(&access.rest)?.build();
        let client = client.map_err(|error| Failure {
            forge: access.forge,
            cause: Cause::Unavailable(scrumline_net::cause(error)),
        })?;
        Ok(Self {
            access: access.clone(),
            client,
            patience,
            paused_until: Mutex::new(Instant::now()),
        })
    }

    pub fn failure(&self, cause: Cause) -> Failure {
        Failure {
            forge: self.access.forge,
            cause,
        }
    }

    /// An address in the REST API. Each part stays one part, whatever it holds.
    pub fn url<'a>(&self, parts: impl IntoIterator<Item = &'a str>) -> Url {
        let mut url = self.access.rest.clone();
        url.path_segments_mut()
            .expect("a web address")
            .pop_if_empty()
            .extend(parts);
        url
    }

    pub fn get(&self, url: &Url) -> Result<Answer, Failure> {
        self.repeating(|deadline| self.send(Method::GET, url, None, deadline))
    }

    /// Never repeated, since a lost answer does not mean that nothing was done.
    pub fn write(&self, method: Method, url: &Url, body: &Value) -> Result<Answer, Failure> {
        self.send(method, url, Some(body), self.deadline())
    }

    /// Tries again after a passing failure, as long as there is time.
    pub fn repeating<T>(
        &self,
        attempt: impl Fn(Instant) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let deadline = self.deadline();
        let least_wait = |failure: &Failure| match failure.cause {
            Cause::RateLimited { wait } => Some(wait),
            _ => failure.is_passing().then_some(Duration::ZERO),
        };
        let obeying = || {
            self.await_pause(deadline)?;
            attempt(deadline).inspect_err(|failure| self.note_pause(failure))
        };
        scrumline_net::retry::until(deadline, obeying, least_wait)
    }

    fn await_pause(&self, deadline: Instant) -> Result<(), Failure> {
        let until = *self.paused_until.lock().expect("no thread panics with it");
        let wait = until.saturating_duration_since(Instant::now());
        if !wait.is_zero() && until >= deadline {
            return Err(self.failure(Cause::RateLimited { wait }));
        }
        std::thread::sleep(wait);
        Ok(())
    }

    fn note_pause(&self, failure: &Failure) {
        if let Cause::RateLimited { wait } = failure.cause {
            let mut until = self.paused_until.lock().expect("no thread panics with it");
            *until = (*until).max(Instant::now() + wait.min(LONGEST_PAUSE));
        }
    }

    pub fn send(
        &self,
        method: Method,
        url: &Url,
        body: Option<&Value>,
        deadline: Instant,
    ) -> Result<Answer, Failure> {
        let mut request = self
            .signed(method, url)
            .header("accept", "application/json");
        if let Some(body) = body {
            request = request.json(body);
        }
        let response = self.accepted(self.start(request, deadline)?)?;
        let headers = response.headers().clone();
        let body = scrumline_net::body(response, MOST_BYTES).map_err(|unread| match unread {
            Unread::TooLarge => self.failure(Cause::Unreadable("it is too large".to_owned())),
            Unread::BrokeOff => self.broke_off(deadline),
        })?;
        Ok(Answer { headers, body })
    }

    /// The end of a job's log, without colours. The forge may send us elsewhere for it, and the token stays behind.
    pub fn log(&self, url: &Url) -> Result<String, Failure> {
        self.repeating(|deadline| {
            let mut response = self.start(self.signed(Method::GET, url), deadline)?;
            if response.status().is_redirection() {
                let elsewhere = self
                    .redirection(&response)
                    .ok_or_else(|| self.failure(Cause::Redirected))?;
                response = self.start(self.client.get(elsewhere), deadline)?;
            }
            let tail = tail(self.accepted(response)?).map_err(|_| self.broke_off(deadline))?;
            let plain = anstream::adapter::strip_str(&String::from_utf8_lossy(&tail)).to_string();
            Ok(self.without_token(&text::printable(&plain)))
        })
    }

    pub fn json<T: DeserializeOwned>(&self, answer: &Answer) -> Result<T, Failure> {
        serde_json::from_slice(&answer.body).map_err(|error| {
            // The parser's own message would quote the answer.
            self.failure(Cause::Unreadable(
                if answer.body.trim_ascii_start().starts_with(b"<") {
                    "it is a web page".to_owned()
                } else {
                    format!(
                        "it is not the JSON expected, at line {}, column {}",
                        error.line(),
                        error.column()
                    )
                },
            ))
        })
    }

    /// A server's words may repeat the request's token, or hold terminal escapes.
    pub fn fit_to_show(&self, said: &str) -> String {
        text::shorten(&self.without_token(&text::one_line(said)), 300)
    }

    pub fn deadline(&self) -> Instant {
        match self.patience {
            Patience::Until(deadline) => deadline,
            Patience::EachRequest(time) => Instant::now() + time,
        }
    }

    fn without_token(&self, text: &str) -> String {
        text.replace(self.access.token.expose_secret(), "…")
    }

    fn signed(&self, method: Method, url: &Url) -> RequestBuilder {
        self.client
            .request(method, url.clone())
            .bearer_auth(self.access.token.expose_secret())
    }

    fn start(&self, request: RequestBuilder, deadline: Instant) -> Result<Response, Failure> {
        let left = deadline
            .checked_duration_since(Instant::now())
            .ok_or_else(|| self.failure(Cause::TooSlow))?;
        request
            .timeout(left.min(LONGEST_REQUEST))
            .send()
            .map_err(|error| {
                self.failure(match Insecure::of(&error) {
                    Some(insecure) => Cause::Insecure(insecure),
                    None if error.is_timeout() => Cause::TooSlow,
                    None => Cause::Unavailable(scrumline_net::cause(error)),
                })
            })
    }

    fn accepted(&self, response: Response) -> Result<Response, Failure> {
        let status = response.status().as_u16();
        let pause = asked_pause(response.headers());
        Err(self.failure(match status {
            200..=299 => return Ok(response),
            300..=399 => Cause::Redirected,
            401 => Cause::Unauthorized,
            403 if pause.is_none() => match self.words(response) {
                // GitHub's secondary limits need not come with any header.
                said if said.contains("rate limit") => Cause::RateLimited { wait: USUAL_PAUSE },
                said => Cause::Forbidden(said),
            },
            403 | 429 => Cause::RateLimited {
                wait: pause.unwrap_or(USUAL_PAUSE),
            },
            404 | 410 => {
                Cause::NotFound(self.fit_to_show(&response.url().path().replace("%2F", "/")))
            }
            408 | 500 | 502.. => Cause::Unavailable(format!("it gave the status {status}")),
            _ => Cause::Refused(self.words(response)),
        }))
    }

    fn words(&self, response: Response) -> String {
        let status = response.status();
        let body: Option<Value> = scrumline_net::body(response, 100_000)
            .ok()
            .and_then(|body| serde_json::from_slice(&body).ok());
        let said = body.as_ref().and_then(|body| {
            ["message", "error_description", "error"]
                .iter()
                .find_map(|name| body.get(name))
        });
        self.fit_to_show(&match said {
            Some(Value::String(words)) => words.clone(),
            Some(list) => list.to_string(),
            None => status.to_string(),
        })
    }

    /// Only a forge on this machine may send us to this machine.
    fn redirection(&self, response: &Response) -> Option<Url> {
        let is_local = |url: &Url| url.host_str().is_some_and(scrumline_net::is_loopback);
        let url = response
            .url()
            .join(header(response.headers(), "location")?)
            .ok()?;
        let is_allowed = if is_local(&url) {
            is_local(&self.access.rest)
        } else {
            url.scheme() == "https"
        };
        is_allowed.then_some(url)
    }

    fn broke_off(&self, deadline: Instant) -> Failure {
        self.failure(if Instant::now() >= deadline {
            Cause::TooSlow
        } else {
            Cause::Unavailable("its answer broke off".to_owned())
        })
    }
}

impl Answer {
    pub fn header(&self, name: &str) -> Option<&str> {
        header(&self.headers, name)
    }

    /// How long to wait, if this answer turns out to be a refusal for the rate limit.
    pub fn pause(&self) -> Duration {
        asked_pause(&self.headers).unwrap_or(USUAL_PAUSE)
    }

    pub fn asks_for_pause(&self) -> bool {
        asked_pause(&self.headers).is_some()
    }
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

fn asked_pause(headers: &HeaderMap) -> Option<Duration> {
    let number = |name| header(headers, name)?.trim().parse::<u64>().ok();
    let until_reset = || {
        let reset = number("x-ratelimit-reset").or_else(|| number("ratelimit-reset"));
        reset.map_or(USUAL_PAUSE.as_secs(), |reset| {
            reset.saturating_sub(Timestamp::now().as_second().unsigned_abs())
        })
    };
    let is_spent =
        number("x-ratelimit-remaining").or_else(|| number("ratelimit-remaining")) == Some(0);
    number("retry-after")
        .or_else(|| is_spent.then(until_reset))
        .map(Duration::from_secs)
}

fn tail(mut log: impl Read) -> std::io::Result<Vec<u8>> {
    let mut tail = Vec::new();
    while log.by_ref().take(LOG_BYTES as u64).read_to_end(&mut tail)? > 0 {
        tail.drain(..tail.len().saturating_sub(LOG_BYTES));
    }
    Ok(tail)
}
