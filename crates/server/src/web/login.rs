//! Logging in and out.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::Uri;
use axum::http::request::Parts;
use axum::response::{Html, IntoResponse, Redirect};
use jiff::SignedDuration;
use maud::html;
use scrumline_app::access::login::{self, LOGIN_LASTS, Offer};
use scrumline_core::{Code, Error};
use serde::Deserialize;

use super::visit::Visit;
use super::{forms, layout, parts};
use crate::app::App;
use crate::http::access::{self, LOGIN_COOKIE};
use crate::http::body;
use crate::http::pool::WorkQueue;
use crate::http::problem::Answer;

const HOW_TO_LOG_IN: &str = "Ask a person who may approve to invite you, \
    or run `scrumline login` where the server runs and open the link that it prints. Or paste a token.";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Fields {
    code: String,
    page_secret: Option<String>,
    token: String,
    /// The page that was asked for.
    then: Option<String>,
}

/// Opening a link only shows a button, on a page with no script: previews and scanners open links, and press nothing.
pub(super) async fn open(State(app): State<Arc<App>>, parts: Parts) -> Answer {
    let Fields { code, .. } = body::query(&parts.uri)?;
    if code.is_empty() {
        return Ok(page(None, None).into_response());
    }
    let look = app.pool.run(WorkQueue::Read, None, move |session| {
        login::offer(session, &code).map(|offer| link_page(&code, &offer))
    });
    let page = look
        .await
        .map_err(|error| app.count_failure(&parts, error))?;
    Ok(page.into_response())
}

/// By a link's button, or by a pasted token.
pub(super) async fn enter(State(app): State<Arc<App>>, request: Request) -> Answer {
    let (parts, form) = request.into_parts();
    access::require_own_page(&parts.headers)?;
    let Fields {
        code,
        page_secret,
        token,
        then,
    } = serde_urlencoded::from_bytes(&body::read(form, body::LARGEST).await?).unwrap_or_default();
    let log_in = app.pool.run(WorkQueue::Write, None, move |session| {
        if code.is_empty() {
            login::with_token(session, &token)
        } else {
            login::with_link(session, &code, page_secret)
        }
    });
    let cookie = log_in
        .await
        .map_err(|error| app.count_failure(&parts, error))?;
    Ok((
        app.set_cookie(LOGIN_COOKIE, &cookie, LOGIN_LASTS),
        forms::back_to(then.as_deref()),
    )
        .into_response())
}

pub(super) async fn leave(Visit { app, headers, .. }: Visit) -> Answer {
    let cookie = app
        .cookie(&headers, LOGIN_COOKIE)
        .unwrap_or_default()
        .to_owned();
    app.pool
        .run(WorkQueue::Write, None, move |session| {
            login::end(session, &cookie)
        })
        .await?;
    Ok((
        app.set_cookie(LOGIN_COOKIE, "", SignedDuration::ZERO),
        Redirect::to("/login"),
    )
        .into_response())
}

fn link_page(code: &str, Offer { link, page_secret }: &Offer) -> Html<String> {
    let content = html! {
        h1 { "Log in" }
        p.muted {
            "This link logs one browser in as "
            strong { (link.name) }
            ", who may "
            (link.scope.as_str())
            "."
        }
        form.stack method="post" action="/login" {
            input type="hidden" name="code" value=(code);
            input type="hidden" name="page_secret" value=(page_secret);
            button.primary autofocus { "Log in" }
        }
    };
    layout::alone("Log in · Scrumline", content)
}

pub(super) fn page(error: Option<&Error>, wanted: Option<&Uri>) -> Html<String> {
    let content = html! {
        h1 { "Log in" }
        @if let Some(error) = error.filter(|error| error.code != Code::NoToken) {
            p.callout.bad role="alert" { (error.message) "." }
        }
        p.muted { (parts::with_code(HOW_TO_LOG_IN)) }
        form.stack method="post" action="/login" {
            @if let Some(wanted) = wanted.filter(|wanted| wanted.path() != "/login") {
                input type="hidden" name="then" value=(wanted);
            }
            label {
                "Token"
                input
                    type="password"
                    name="token"
                    required
                    autocomplete="current-password"
                    placeholder="scrumline_…";
            }
            button.primary { "Log in" }
        }
    };
    layout::alone("Log in · Scrumline", content)
}
