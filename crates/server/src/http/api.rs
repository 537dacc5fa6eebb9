//! Every tool, at `POST /api/v1/NAME`. `scrumline_api::http` says how a call is laid out.

use std::fs::File;
use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::extract::{Path, Request, State};
use axum::http::{Uri, header};
use axum::response::{IntoResponse, Response};
use scrumline_api::backlog::GetOverview;
use scrumline_api::http::{FRAMES, REQUEST_ID_HEADER, VERSION_HEADER};
use scrumline_api::version::{self, Version};
use scrumline_api::{Call, Extras, FileUse, Progress, RequestId};
use scrumline_app::gate::Entry;
use scrumline_app::{hints, registry};
use scrumline_core::{Code, Error, Result, text};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tokio::sync::mpsc;

use super::identity::Identity;
use super::pool::WorkQueue;
use super::problem::{Answer, Problem};
use super::{body, files, frames};
use crate::app::App;

/// Whom an error's hint is worded for.
#[derive(Clone, Copy)]
enum Reader {
    CommandLine,
    CallerOfTools,
}

#[derive(Deserialize)]
struct Upload {
    input: Option<String>,
}

pub(super) async fn call(
    State(app): State<Arc<App>>,
    who: Identity,
    Path(name): Path<String>,
    request: Request,
) -> Answer {
    answer(app, who, &name, request, Reader::CallerOfTools).await
}

pub(super) async fn call_from_client(
    State(app): State<Arc<App>>,
    who: Identity,
    Path(name): Path<String>,
    request: Request,
) -> Answer {
    let theirs = body::header(request.headers(), VERSION_HEADER)
        .and_then(|said| said.parse::<Version>().ok());
    if let Some(theirs) = theirs.filter(|theirs| *theirs < version::OLDEST) {
        return Err(version::upgrade_needed(
            &theirs,
            &version::ours(),
            "which cannot work together",
        )
        .into());
    }
    answer(app, who, &name, request, Reader::CommandLine).await
}

async fn answer(
    app: Arc<App>,
    who: Identity,
    name: &str,
    request: Request,
    reader: Reader,
) -> Answer {
    let tool = permitted(&who, name)?;
    let (parts, body) = request.into_parts();
    let id = body::header(&parts.headers, REQUEST_ID_HEADER)
        .map(str::parse::<RequestId>)
        .transpose()?;
    let (input, file) = read_input(tool, &parts.uri, body).await?;
    let file = file.map(Arc::new);
    let work_queue = app.pool.work_queue(&who, tool)?;
    let download = file.clone().filter(|_| tool.file == FileUse::Download);

    let (progress, heard) = mpsc::unbounded_channel();
    let answering = async move {
        let outcome = app.pool.run(work_queue, Some(&who), move |session| {
            // Nobody may be listening.
            let tell = |news: Progress| drop(progress.send(news));
            let extras = Extras {
                file: file.as_deref(),
                progress: Some(&tell),
                ..Extras::default()
            };
            tool.answer(
                session,
                &Call {
                    tool,
                    input: &input,
                    id: id.as_ref(),
                    extras,
                },
            )
        });
        outcome.await.map_err(|error| match reader {
            Reader::CommandLine => error,
            Reader::CallerOfTools => hints::for_tool_caller(tool, error, |_| true),
        })
    };
    if let Some(file) = download {
        return Ok(files::download(&answering.await?, &file)?);
    }
    if body::header(&parts.headers, header::ACCEPT.as_str()) == Some(FRAMES) {
        return Ok(frames::stream(tool.name, heard, answering));
    }
    Ok(json_response(answering.await?.get()))
}

async fn read_input(tool: &Entry, uri: &Uri, body: Body) -> Result<(Value, Option<File>)> {
    if tool.file == FileUse::Upload {
        let input = body::query::<Upload>(uri)?.input.unwrap_or_default();
        return Ok((
            arguments(input.as_bytes())?,
            Some(files::upload(body).await?),
        ));
    }
    let input = arguments(&body::read(body, tool.largest_input).await?)?;
    Ok((
        input,
        (tool.file == FileUse::Download)
            .then(files::empty)
            .transpose()?,
    ))
}

fn arguments(json: &[u8]) -> Result<Value> {
    let json = if json.trim_ascii().is_empty() {
        b"{}"
    } else {
        json
    };
    serde_json::from_slice::<Map<_, _>>(json)
        .map(Value::Object)
        .map_err(|error| {
            let message = format!(
                "The body is not a JSON object: {}",
                text::shorten(&error.to_string(), 200)
            );
            Error::invalid(Code::BadJson, message)
                .hint("Send the tool's arguments, like {\"key\": \"APP-1\"}")
        })
}

fn json_response(json: &str) -> Response {
    (
        [(header::CONTENT_TYPE, "application/json")],
        json.to_owned(),
    )
        .into_response()
}

pub(super) async fn wrong_method() -> Problem {
    Problem(
        Error::invalid(
            Code::WrongMethod,
            "A tool is called with POST, even one that only reads",
        )
        .hint("Post its arguments as a JSON object"),
    )
}

/// Asks what the gate will ask, so that a caller who may not is told so before its body is read.
pub(crate) fn permitted(who: &Identity, name: &str) -> Result<&'static Entry> {
    let tool = registry::named(name).ok_or_else(|| {
        Error::invalid(
            Code::UnknownTool,
            format!("There is no tool named {}", text::quoted(name)),
        )
        .hint("/api/v1/openapi.json lists them")
    })?;
    // For a tool that also reads, only the body tells which form a call is of.
    if !tool.also_reads {
        who.caller.require(tool.scope, tool.name)?;
    }
    Ok(tool)
}

/// Open to anyone, so it says nothing but whether the store answers.
pub(super) async fn health(State(app): State<Arc<App>>) -> Answer<Json<Value>> {
    app.pool
        .run(WorkQueue::Read, None, |session| {
            session.call(GetOverview {})
        })
        .await
        .map_err(|error| {
            tracing::error!(error = error.message, "health check");
            Error::failed(Code::Unhealthy, "The store does not answer")
                .hint("Look in the server's log")
        })?;
    Ok(Json(json!({ "status": "ok" })))
}
