//! The client for a store that a server holds.

use std::fmt::Display;
use std::io::Seek;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use reqwest::StatusCode;
use reqwest::blocking::{RequestBuilder, Response};
use reqwest::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, HeaderValue};
use scrumline_api::http::{CLIENT_PATH, FRAMES, INPUT, REQUEST_ID_HEADER, VERSION_HEADER};
use scrumline_api::version::{self, VERSION, Version};
use scrumline_api::{Call, Client, Effect, FileUse, Load, patient};
use scrumline_core::{Code, Error, ProjectKey, Result, text};
use secrecy::{ExposeSecret, SecretString};
use serde_json::value::RawValue;

use crate::address::Address;
use crate::answer::{self, Unanswered};

/// How long to go on asking after a connection has broken. It covers a restart of the server.
const PATIENCE: Duration = Duration::from_secs(10);
/// A write may wait a minute for its turn, and a longer call says every few seconds that it is still at work.
const LONGEST_SILENCE: Duration = Duration::from_secs(90);
const LONGEST_TRANSFER: Duration = Duration::from_mins(30);

pub struct RemoteClient {
    http: reqwest::blocking::Client,
    server: Address,
    authorization: HeaderValue,
    project: Option<ProjectKey>,
    default_project: Option<ProjectKey>,
    team: Option<String>,
    agent: Option<String>,
    /// As it last said.
    server_version: Mutex<Option<Version>>,
}

impl RemoteClient {
    pub fn new(server: Address, token: &SecretString, project: Option<ProjectKey>) -> Result<Self> {
        let http = scrumline_net::http_client(server.url())?
            .timeout(LONGEST_SILENCE)
            .build()
            .map_err(|error| {
                Error::failed(
                    Code::ServerUnreachable,
                    format!("Cannot call {server}: {}", scrumline_net::cause(error)),
                )
                .hint("Check this machine's proxy variables")
            })?;
        let mut authorization = HeaderValue::try_from(format!("Bearer {}", token.expose_secret()))
            .map_err(|_| {
                Error::refused(Code::BadToken, "The token has characters that no token has")
                    .hint("Copy it again")
            })?;
        authorization.set_sensitive(true);
        Ok(Self {
            http,
            server,
            authorization,
            project,
            default_project: None,
            team: None,
            agent: None,
            server_version: Mutex::default(),
        })
    }

    /// The project in this machine's settings, for calls that need one and name none.
    #[must_use]
    pub fn with_default_project(self, default_project: Option<ProjectKey>) -> Self {
        Self {
            default_project,
            ..self
        }
    }

    #[must_use]
    pub fn for_team(self, team: Option<String>) -> Self {
        Self { team, ..self }
    }

    /// Calls as an agent that works for the token's holder, and is known by both their names.
    #[must_use]
    pub fn for_agent(self, name: String) -> Self {
        Self {
            agent: Some(name),
            ..self
        }
    }

    fn send_once(&self, call: &Call) -> Result<Box<RawValue>> {
        let response = self.request(call)?.send().map_err(|error| {
            if error.is_connect() {
                self.unreachable(scrumline_net::cause(error))
            } else {
                self.broke_off(call, scrumline_net::cause(error))
            }
        })?;
        self.note_version(call, &response)?;
        answer::read(call, response).map_err(|unanswered| match unanswered {
            Unanswered::Refused(error) => self.explain(error),
            Unanswered::BrokeOff(error) => self.broke_off(call, error),
            Unanswered::Unreadable(error) => self.explain(call.unreadable_answer(&error)),
        })
    }

    fn request(&self, call: &Call) -> Result<RequestBuilder> {
        let mut request = self
            .http
            .post(format!("{}{CLIENT_PATH}{}", self.server, call.tool.name))
            .query(&[
                ("project", self.project.as_ref().map(ProjectKey::as_str)),
                (
                    "default_project",
                    self.default_project.as_ref().map(ProjectKey::as_str),
                ),
                ("team", self.team.as_deref()),
                ("agent", self.agent.as_deref()),
            ])
            .header(AUTHORIZATION, self.authorization.clone())
            .header(VERSION_HEADER, VERSION);
        if let Some(id) = call.id {
            request = request.header(REQUEST_ID_HEADER, id.as_str());
        }
        if call.tool.load != Load::Light && call.tool.file != FileUse::Download {
            request = request.header(ACCEPT, FRAMES);
        }
        if call.tool.file != FileUse::None {
            request = request.timeout(LONGEST_TRANSFER);
        }
        let input = call.input.to_string();
        let Some(mut file) = call
            .extras
            .file
            .filter(|_| call.tool.file == FileUse::Upload)
        else {
            return Ok(request.header(CONTENT_TYPE, "application/json").body(input));
        };
        let file = file
            .rewind()
            .and_then(|()| file.try_clone())
            .map_err(|error| {
                Error::invalid(
                    Code::UnreadableFile,
                    format!("Cannot read the file: {error}"),
                )
                .hint("Name one file that you may read")
            })?;
        Ok(request.query(&[(INPUT, input)]).body(file))
    }

    /// A response that names no version is a proxy's, or an old server's, or nothing of ours.
    fn note_version(&self, call: &Call, response: &Response) -> Result<()> {
        let server = &self.server;
        let status = response.status();
        let said = response
            .headers()
            .get(VERSION_HEADER)
            .and_then(|said| said.to_str().ok()?.parse::<Version>().ok());
        match said {
            Some(theirs) if theirs < version::OLDEST => Err(version::upgrade_needed(
                &version::ours(),
                &theirs,
                "which cannot work together",
            )),
            Some(theirs) => {
                *self
                    .server_version
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner) = Some(theirs);
                Ok(())
            }
            None if status.is_server_error() => {
                Err(self.broke_off(call, format_args!("a proxy answered {status}")))
            }
            None if status == StatusCode::PAYLOAD_TOO_LARGE => Err(Error::invalid(
                Code::TooLarge,
                format!("A proxy in front of {server} refused the request as too large"),
            )
            .hint("Raise the proxy's limit, or run this on the server's machine")),
            None => {
                let message = format!(
                    "{server} answered {status}, and is not a server of Scrumline {} or later",
                    version::OLDEST
                );
                Err(Error::failed(Code::UpgradeServer, message).hint(format!(
                    "Check the address. If it is right, upgrade the server to {VERSION}"
                )))
            }
        }
    }

    /// Some refusals mean more to a client than the server can know.
    fn explain(&self, error: Error) -> Error {
        match error.code {
            Code::BadToken => error.hint(format!(
                "Have a new one made with `scrumline token create NAME --scope write`, then run `scrumline connect {}`",
                self.server
            )),
            Code::JiraEmailMissing | Code::JiraNotSetUp | Code::NoChat | Code::NoModelKey => {
                let hint = error.hint.clone().unwrap_or_default();
                error.hint(format!("{hint}. Do this for the server, and restart it: this machine's variables do not reach it"))
            }
            _ => version::blame(error, self.other_version()),
        }
    }

    fn unreachable(&self, cause: impl Display) -> Error {
        let cause = text::shorten(&cause.to_string(), 200);
        Error::failed(Code::ServerUnreachable, format!("Cannot reach {}: {cause}", self.server))
            .hint("Nothing was changed. Check that the server is running and that this machine can reach it")
    }

    fn broke_off(&self, call: &Call, cause: impl Display) -> Error {
        let message = format!(
            "The connection to {} broke before it had answered: {cause}",
            self.server
        );
        let hint = match call.tool.effect {
            Effect::Reads => "Try again when the server is back",
            _ => {
                "The change may have been made. When the server is back, look before you repeat it"
            }
        };
        Error::failed(Code::OutcomeUnknown, message).hint(hint)
    }
}

impl Client for RemoteClient {
    /// A server that was never reached is reported at once. One that was is asked again, since only it knows the outcome.
    fn send(&self, call: &Call) -> Result<Box<RawValue>> {
        let mut was_reached = false;
        let worth_repeating = |error: &Error| {
            was_reached |= error.code == Code::OutcomeUnknown;
            // A model's answer would be paid for twice.
            was_reached && patient::may_pass(error) && call.tool.load != Load::Model
        };
        patient::repeat(call, PATIENCE, worth_repeating, |call| self.send_once(call))
    }

    fn other_version(&self) -> Option<Version> {
        let theirs = self
            .server_version
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone();
        theirs.filter(|theirs| *theirs != version::ours())
    }
}
