//! GitHub's GraphQL as a transport, whatever it is asked about: errors in a 200, partial data, rate limits and paging.

use std::time::Instant;

use reqwest::Method;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::access::Access;
use crate::failure::{Cause, Failure};
use crate::http::{Http, Patience};

pub use scrumline_net::graphql::{Connection, Mutation, Query};

/// Sends queries, and repeats them after a passing failure.
pub struct Graphql {
    pub(crate) http: Http,
}

/// Sends each mutation once.
pub struct Mutator {
    pub graphql: Graphql,
}

/// Data that may have holes. A null under an error's path means "unknown", never "empty".
#[derive(Debug)]
pub struct Partial<T> {
    pub data: T,
    pub errors: Vec<FieldError>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct FieldError {
    #[serde(rename = "type")]
    pub kind: Option<ErrorKind>,
    /// Names of fields and places in lists, from the top of the data.
    pub path: Option<Vec<Value>>,
    #[serde(default)]
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum ErrorKind {
    NotFound,
    Forbidden,
    InsufficientScopes,
    #[serde(alias = "RATE_LIMIT")]
    RateLimited,
    /// A request for less may succeed.
    #[serde(rename = "RESOURCE_LIMITS_EXCEEDED", alias = "MAX_NODE_LIMIT_EXCEEDED")]
    TooCostly,
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct Envelope {
    #[serde(default)]
    data: Value,
    errors: Option<Vec<FieldError>>,
}

impl Graphql {
    pub fn new(access: &Access, patience: Patience) -> scrumline_core::Result<Self> {
        Ok(Self {
            http: Http::new(access, patience)?,
        })
    }

    /// Fails only if there is no data at all, or not of this shape.
    pub fn query<T: DeserializeOwned>(
        &self,
        query: Query,
        variables: Value,
    ) -> Result<Partial<T>, Failure> {
        self.query_text(query.name, query.document, &variables)
    }

    /// As [`query`](Self::query), for a document that was put together.
    pub fn query_text<T: DeserializeOwned>(
        &self,
        name: &str,
        document: &str,
        variables: &Value,
    ) -> Result<Partial<T>, Failure> {
        assert!(!document.starts_with("mutation"), "{name} is no query");
        let body = json!({ "operationName": name, "query": document, "variables": variables });
        self.http.repeating(|deadline| self.send(&body, deadline))
    }

    /// Reads up to `most` of a list whose query takes `$after`. `page_of` finds the list in an answer.
    /// A hole in the list is a failure.
    pub fn pages<D: DeserializeOwned, T>(
        &self,
        query: Query,
        mut variables: Value,
        most: usize,
        page_of: impl Fn(D) -> Option<Connection<T>>,
    ) -> Result<Vec<T>, Failure> {
        let mut all = Vec::new();
        loop {
            let Partial { data, errors } = self.query(query, variables.clone())?;
            let page = page_of(data)
                .filter(Connection::is_whole)
                .ok_or_else(|| self.failure(&errors))?;
            let next = page
                .next()
                .map(Value::from)
                .filter(|next| variables.get("after") != Some(next));
            all.extend(page.into_nodes());
            match next.filter(|_| all.len() < most) {
                Some(next) => variables["after"] = next,
                None => return Ok(all),
            }
        }
    }

    /// Why something that was asked for is null.
    pub fn failure(&self, errors: &[FieldError]) -> Failure {
        let Some(error) = errors.first() else {
            return self
                .http
                .failure(Cause::Unreadable("it lacks what was asked for".to_owned()));
        };
        let said = self.http.fit_to_show(&error.message);
        self.http.failure(match error.kind {
            Some(ErrorKind::NotFound) => {
                Cause::NotFound(format!("it: {}", said.trim_end_matches('.')))
            }
            Some(ErrorKind::Forbidden | ErrorKind::InsufficientScopes) => Cause::Forbidden(said),
            _ => Cause::Refused(said),
        })
    }

    fn send<T: DeserializeOwned>(
        &self,
        body: &Value,
        deadline: Instant,
    ) -> Result<Partial<T>, Failure> {
        let answer = self.http.send(
            Method::POST,
            &self.http.access.graphql,
            Some(body),
            deadline,
        );
        let answer = answer.map_err(|failure| match failure.cause {
            // GitHub says in a 200 that a thing is missing. A 404 is about the address, as from a proxy that has lost its way.
            Cause::NotFound(path) => self
                .http
                .failure(Cause::Unavailable(format!("it did not find {path}"))),
            _ => failure,
        })?;
        let Envelope { data, errors } = self.http.json(&answer)?;
        let errors = errors.unwrap_or_default();
        // The error of a secondary limit need not have a type.
        let is_limited = |error: &FieldError| {
            error.kind == Some(ErrorKind::RateLimited)
                || (error.path.is_none() && answer.asks_for_pause())
        };
        if errors.iter().any(is_limited) {
            return Err(self.http.failure(Cause::RateLimited {
                wait: answer.pause(),
            }));
        }
        let data = (!data.is_null())
            .then(|| T::deserialize(data).ok())
            .flatten();
        let data = data.ok_or_else(|| self.failure(&errors))?;
        Ok(Partial { data, errors })
    }
}

impl Mutator {
    /// Any error is a failure.
    pub fn mutate<T: DeserializeOwned>(
        &self,
        mutation: Mutation,
        variables: Value,
    ) -> Result<T, Failure> {
        let body = json!({ "operationName": mutation.name, "query": mutation.document, "variables": variables });
        let Partial { data, errors } = self.graphql.send(&body, self.graphql.http.deadline())?;
        if errors.is_empty() {
            Ok(data)
        } else {
            Err(self.graphql.failure(&errors))
        }
    }
}
