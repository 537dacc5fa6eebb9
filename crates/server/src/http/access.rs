//! Who is calling. The answer comes from a token, or from a cookie that stands for one, and from nothing else.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::extract::{ConnectInfo, FromRequestParts};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, header};
use jiff::SignedDuration;
use scrumline_app::access::{login, tokens};
use scrumline_core::{Code, Error, ProjectKey, Result};
use serde::Deserialize;

use super::body;
use super::guard::LoggedActor;
use super::identity::Identity;
use super::pool::WorkQueue;
use super::problem::Problem;
use crate::app::App;

pub(crate) const LOGIN_COOKIE: &str = "login";

pub(crate) enum Credential {
    Bearer(String),
    Cookie(String),
}

#[derive(Deserialize)]
struct Named {
    /// An agent that works for the token's holder.
    agent: Option<String>,
    project: Option<ProjectKey>,
    team: Option<String>,
    default_project: Option<ProjectKey>,
}

/// Takes a bearer token only, which no other site can make a browser send.
impl FromRequestParts<Arc<App>> for Identity {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, Problem> {
        Ok(app.identify(parts, bearer(&parts.headers)).await?)
    }
}

pub(crate) fn bearer(headers: &HeaderMap) -> Option<Credential> {
    let (scheme, token) = headers
        .get(header::AUTHORIZATION)?
        .to_str()
        .ok()?
        .split_once(' ')?;
    scheme
        .eq_ignore_ascii_case("bearer")
        .then(|| Credential::Bearer(token.to_owned()))
}

impl App {
    /// The store is asked every time, so a revoked token stops at once on every server.
    pub async fn identify(
        &self,
        parts: &Parts,
        credential: Option<Credential>,
    ) -> Result<Identity> {
        let credential = credential.ok_or_else(|| {
            Error::refused(Code::NoToken, "This needs a token")
                .hint("Send `Authorization: Bearer TOKEN`; `scrumline token create NAME --scope read` makes one")
        })?;
        // Someone whose login has run out must be shown the way in, whoever else is behind the same proxy.
        let is_counted = matches!(credential, Credential::Bearer(_));
        let caller = self
            .pool
            .run(WorkQueue::Read, None, move |session| match credential {
                Credential::Bearer(token) => tokens::bearer(session, &token),
                Credential::Cookie(cookie) => login::caller(session, &cookie),
            });
        let caller = match caller.await {
            Err(error) if is_counted => return Err(self.count_failure(parts, error)),
            caller => caller?,
        };
        if let Some(logged) = parts.extensions.get::<LoggedActor>() {
            logged.0.get_or_init(|| caller.actor().name.clone());
        }
        self.limits.requests.admit(&caller.actor().name)?;
        let Named {
            project,
            team,
            default_project,
            agent,
        } = body::query(&parts.uri)?;
        let caller = match agent {
            Some(agent) => caller.delegate(&self.workspace, &agent)?,
            None => caller,
        };
        Ok(Identity {
            caller,
            project,
            team,
            default_project,
        })
    }

    /// Turns a refusal into "too many" for an address that keeps being refused.
    pub fn count_failure(&self, parts: &Parts, error: Error) -> Error {
        let peer = parts
            .extensions
            .get::<ConnectInfo<SocketAddr>>()
            .map(|peer| peer.ip().to_string());
        let is_wrong = matches!(error.code, Code::BadToken | Code::BadSignature);
        peer.filter(|_| is_wrong)
            .and_then(|peer| self.limits.failures.admit(&peer).err())
            .unwrap_or(error)
    }

    pub fn cookie<'a>(&self, headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
        let wanted = self.site.cookie_name(name);
        let all = headers
            .get_all(header::COOKIE)
            .iter()
            .filter_map(|line| line.to_str().ok());
        all.flat_map(|line| line.split(';'))
            .find_map(|pair| pair.trim().strip_prefix(&wanted)?.strip_prefix('='))
    }

    /// The value is not escaped, so it must never be a user's text.
    pub fn set_cookie(
        &self,
        name: &str,
        value: &str,
        lasts: SignedDuration,
    ) -> [(header::HeaderName, HeaderValue); 1] {
        let name = self.site.cookie_name(name);
        let seconds = lasts.as_secs();
        let secure = if self.site.is_https() { "; Secure" } else { "" };
        let line =
            format!("{name}={value}; Path=/; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}");
        [(header::SET_COOKIE, line.try_into().expect("plain ASCII"))]
    }
}

/// Browsers name the origin of every form and script that posts, and the guard has refused foreign ones.
/// What is left is to refuse a post that names none.
pub(crate) fn require_own_page(headers: &HeaderMap) -> Result<()> {
    if headers.contains_key(header::ORIGIN) {
        return Ok(());
    }
    Err(Error::refused(
        Code::BadOrigin,
        "This request does not say which page sent it",
    )
    .hint("Use this server's own pages, or send a bearer token"))
}
