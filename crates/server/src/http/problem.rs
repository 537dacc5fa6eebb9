//! An error as an HTTP answer.

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use scrumline_core::{Code, Error, ErrorKind};
use serde_json::json;

pub(crate) type Answer<T = Response> = Result<T, Problem>;

/// Answers in JSON. The error rides along on the response, for the log and for pages to word.
pub(crate) struct Problem(pub Error);

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let status = status(&self.0);
        let mut response = (status, Json(json!({ "error": self.0 }))).into_response();
        let advice = match status {
            StatusCode::UNAUTHORIZED => Some((header::WWW_AUTHENTICATE, "Bearer")),
            StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => {
                Some((header::RETRY_AFTER, "1"))
            }
            _ => None,
        };
        response
            .headers_mut()
            .extend(advice.map(|(name, value)| (name, HeaderValue::from_static(value))));
        response.extensions_mut().insert(self.0);
        response
    }
}

pub(crate) fn broken(cause: impl std::fmt::Display) -> Error {
    Error::failed(Code::ServerFailed, format!("The server failed: {cause}"))
        .hint("Try again, and look in the server's log")
}

fn status(error: &Error) -> StatusCode {
    match (error.kind, error.code) {
        (_, Code::NoToken | Code::BadToken | Code::BadSignature) => StatusCode::UNAUTHORIZED,
        (
            _,
            Code::ReadOnly
            | Code::NeedsPerson
            | Code::OutOfSight
            | Code::BadHost
            | Code::BadOrigin
            | Code::NoWebhookSecret,
        ) => StatusCode::FORBIDDEN,
        (_, Code::NotFound | Code::UnknownTool | Code::UnknownProject | Code::UnknownRelease) => {
            StatusCode::NOT_FOUND
        }
        (_, Code::WrongMethod) => StatusCode::METHOD_NOT_ALLOWED,
        (_, Code::UpgradeClient) => StatusCode::UPGRADE_REQUIRED,
        (_, Code::TooSlow) => StatusCode::REQUEST_TIMEOUT,
        (_, Code::TooLarge) => StatusCode::PAYLOAD_TOO_LARGE,
        (_, Code::TooManyRequests) => StatusCode::TOO_MANY_REQUESTS,
        (ErrorKind::Invalid, _) => StatusCode::BAD_REQUEST,
        (ErrorKind::Refused, _) => StatusCode::CONFLICT,
        (ErrorKind::Failed, Code::ServerFailed) => StatusCode::INTERNAL_SERVER_ERROR,
        // The store, a source or a model, any of which may be back soon.
        (ErrorKind::Failed, _) => StatusCode::SERVICE_UNAVAILABLE,
    }
}
