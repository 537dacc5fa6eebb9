//! The two writes: a comment and a move. Neither is ever repeated.

use scrumline_core::{Code, Error, FullItem, Result, text};
use scrumline_net::graphql::Mutation;
use scrumline_source::{Edit, Prepared, Sent, WriteId, Writer, as_markdown_text};
use serde_json::{Value, json};

use crate::access::Access;
use crate::background::Contact;
use crate::client::Client;
use crate::failure::Failure;
use crate::operations::{COMMENT, COMMENT_STAMPS, MOVE, POSTED};
use crate::scope::Scope;
use crate::wire::{Id, Team};

pub struct LinearWriter {
    client: Client,
    scope: Scope,
}

impl LinearWriter {
    pub fn new(access: Access, scope: Scope) -> Result<Self> {
        Ok(Self {
            client: Client::new(access)?,
            scope,
        })
    }

    fn comment(&self, team: &Team, issue: &str, id: &str, body: &str) -> Sent {
        match self.mutate(
            COMMENT,
            "commentCreate",
            json!({ "id": id, "issue": issue, "body": body }),
        ) {
            Ok(_) => Sent::Written,
            // Linear refuses an id that it already has, as it does after an attempt whose answer was lost.
            Err(failure) if failure.is_denial() && self.is_posted(team, id) => Sent::Written,
            Err(failure) => outcome(failure),
        }
    }

    /// A server that does not find a comment by its id may still list it among the team's newest.
    fn is_posted(&self, team: &Team, id: &str) -> bool {
        let found = self.client.query::<Value>(POSTED, &json!({ "id": id }));
        let is_listed = || {
            let variables = json!({ "team": team.id, "since": "1970-01-01T00:00:00.000Z" });
            let newest = self.client.pages::<Id>(COMMENT_STAMPS, variables, 1);
            newest.is_ok_and(|newest| newest.entries.iter().any(|it| it.id == id))
        };
        found.is_ok_and(|it| it["comment"]["id"] == id) || is_listed()
    }

    fn transition(&self, issue: &str, state: &str) -> Sent {
        match self.mutate(
            MOVE,
            "issueUpdate",
            json!({ "issue": issue, "state": state }),
        ) {
            Ok(answer) if answer["issue"]["state"]["id"] == state => Sent::Written,
            Ok(_) => Sent::Unknown(Error::failed(
                Code::SourceRefused,
                "Linear took the move, but shows the issue in another state",
            )),
            Err(failure) => outcome(failure),
        }
    }

    /// The mutation's `field`, if it says that it succeeded.
    fn mutate(&self, mutation: Mutation, field: &str, variables: Value) -> Result<Value, Failure> {
        let transport = &self.client.transport;
        let reply = transport.send(mutation.name, mutation.document, &variables)?;
        let answer = &reply.data[field];
        match answer["success"].as_bool() {
            Some(true) => Ok(answer.clone()),
            Some(false) => Err(Failure::Refused("it gave no reason".to_owned())),
            None => Err(transport.failure(reply.errors.unwrap_or_default().first())),
        }
    }
}

impl Writer for LinearWriter {
    fn prepare(&self, issue: &FullItem, edit: Edit, id: WriteId) -> Result<Prepared<'_>> {
        let key = &issue.history.item.key;
        let Contact { team, .. } = Contact::make(&self.client, &self.scope, &key.project())?;
        let issue = issue.source_id.clone();
        let issue = issue.ok_or_else(|| {
            Error::invalid(Code::NotAMirror, format!("{key} is not an issue in Linear"))
        })?;
        Ok(match edit {
            Edit::Comment(text) => {
                let body = as_markdown_text(text);
                Box::new(move || self.comment(&team, &issue, &uuid(id), &body))
            }
            Edit::Transition(name) => {
                let state = state_id(&team, name)?;
                Box::new(move || self.transition(&issue, &state))
            }
        })
    }
}

fn state_id(team: &Team, name: &str) -> Result<String> {
    let states = team.usable_states();
    let state = states
        .iter()
        .find(|state| text::same_name(&state.named.name, name));
    state.map(|state| state.id.clone()).ok_or_else(|| {
        let names = text::list(states.iter().map(|state| text::quoted(&state.named.name)));
        let message = format!(
            "{} has no state named {} in Linear",
            team.key,
            text::quoted(name)
        );
        Error::invalid(Code::UnknownState, message).hint(format!("Its states are {names}"))
    })
}

fn outcome(failure: Failure) -> Sent {
    match failure {
        Failure::Unreachable(_)
        | Failure::Insecure(_)
        | Failure::Redirected
        | Failure::Unauthorized
        | Failure::RateLimited { .. }
        | Failure::TooComplex(_)
        | Failure::Refused(_) => Sent::Refused(failure.into()),
        Failure::Down
        | Failure::Strained(_)
        | Failure::Erred(_)
        | Failure::Unfiltered
        | Failure::Unreadable(_) => Sent::Unknown(failure.into()),
    }
}

/// Linear takes only version 4.
fn uuid(WriteId(mut bytes): WriteId) -> String {
    bytes[6] = bytes[6] & 0x0f | 0x40;
    bytes[8] = bytes[8] & 0x3f | 0x80;
    let mut text = format!("{:032x}", u128::from_be_bytes(bytes));
    for place in [20, 16, 12, 8] {
        text.insert(place, '-');
    }
    text
}
