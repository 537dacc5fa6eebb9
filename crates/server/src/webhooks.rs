//! News of pull requests from GitHub and GitLab. The bytes are verified before anything is read from them.

mod forge;
mod github;
mod gitlab;

use std::sync::Arc;

use axum::Json;
use axum::extract::{Request, State};
use scrumline_app::Environment;
use scrumline_app::forge::Received;
use scrumline_core::{Code, Error, Result, text};

use self::forge::Forge;
use crate::app::App;
use crate::http::body;
use crate::http::pool::WorkQueue;
use crate::http::problem::Answer;

pub(crate) async fn github(
    State(app): State<Arc<App>>,
    request: Request,
) -> Answer<Json<Received>> {
    Ok(Json(receive::<github::GitHub>(&app, request).await?))
}

pub(crate) async fn gitlab(
    State(app): State<Arc<App>>,
    request: Request,
) -> Answer<Json<Received>> {
    Ok(Json(receive::<gitlab::GitLab>(&app, request).await?))
}

/// Refuses a secret that no delivery could ever match.
pub(crate) fn check(environment: &Environment) -> Result<()> {
    environment
        .get(gitlab::GitLab::SECRET)
        .map_or(Ok(()), gitlab::check_secret)
}

async fn receive<F: Forge>(app: &App, request: Request) -> Result<Received> {
    let environment = &app.workspace.environment;
    let secret = environment.get(F::SECRET).ok_or_else(|| {
        Error::refused(Code::NoWebhookSecret, "This webhook is switched off").hint(format!(
            "Start the server with {} set to the webhook's secret",
            F::SECRET
        ))
    })?;
    let (parts, body) = request.into_parts();
    let body = body::read(body, body::LARGEST).await?;
    if !F::is_genuine(secret, &parts.headers, &body, environment.now()) {
        let error = Error::refused(
            Code::BadSignature,
            "The delivery's signature is missing, wrong or too old",
        )
        .hint(format!(
            "Give the webhook the secret that is in {}",
            F::SECRET
        ));
        return Err(app.count_failure(&parts, error));
    }
    let news = F::read(&body).map_err(|error| {
        Error::invalid(
            Code::BadPayload,
            format!(
                "The payload is not understood: {}",
                text::shorten(&error.to_string(), 200)
            ),
        )
        .hint("Send the forge's own payload, with no custom template")
    })?;
    // Forges switch off a webhook that keeps refusing, so what does not concern us is accepted.
    let Some(news) = news else {
        return Ok(Received::default());
    };
    app.pool
        .run(WorkQueue::Write, None, |session| {
            scrumline_app::forge::receive(session, F::KIND, news)
        })
        .await
}
