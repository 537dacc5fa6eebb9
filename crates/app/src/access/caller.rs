//! Who is calling, and what they may do. Every way of gaining a scope is in this file.

use scrumline_api::access::Token;
use scrumline_core::{Actor, ActorKind, Code, Error, Result, Scope, Sight};

use crate::workspace::Workspace;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Caller {
    pub(crate) actor: Actor,
    scope: Scope,
    sight: Sight,
    /// `None` for someone on this machine, who could open the store anyway.
    token_hash: Option<String>,
}

impl Caller {
    /// Someone on this machine who gave a name. A name is attribution, not authority.
    pub fn named(workspace: &Workspace, name: &str) -> Result<Self> {
        Ok(Self::on_this_machine(
            workspace.actor_named(name)?,
            Scope::Write,
        ))
    }

    /// The person logged in to this machine.
    pub fn logged_in(workspace: &Workspace) -> Self {
        let login = ["USER", "LOGNAME", "USERNAME"]
            .into_iter()
            .find_map(|name| workspace.environment.get(name));
        let login = login
            .map(str::to_owned)
            .or_else(|| whoami::username().ok())
            .unwrap_or_else(|| "me".to_owned());
        Self::on_this_machine(
            workspace
                .person(&login)
                .unwrap_or_else(|| Actor::person(login)),
            Scope::Write,
        )
    }

    /// An agent on this machine, even if `[people]` lists the name.
    pub fn agent(name: &str) -> Self {
        Self::on_this_machine(Actor::agent(name), Scope::Write)
    }

    /// Scrumline itself, as when a server looks a token up.
    pub fn system() -> Self {
        Self::on_this_machine(Actor::system(), Scope::Read)
    }

    /// Scrumline doing what a server was set up to do: its schedule, and its webhooks.
    pub(crate) fn server() -> Self {
        Self::on_this_machine(Actor::system(), Scope::Write)
    }

    pub(crate) fn bearing(token: Token, token_hash: String) -> Self {
        let actor = Actor {
            kind: token.kind,
            ..Actor::person(token.name)
        };
        Self {
            actor,
            scope: token.scope,
            sight: token.only,
            token_hash: Some(token_hash),
        }
    }

    /// A person on this machine may approve once they have said yes at its terminal. A token's scope never grows.
    pub fn confirmed(self, says_yes: impl FnOnce() -> Result<()>) -> Result<Self> {
        if self.actor.kind != ActorKind::Person || self.token_hash.is_some() {
            return Err(needs_person("This"));
        }
        says_yes().map(|()| Self {
            scope: Scope::Approve,
            ..self
        })
    }

    /// Nothing in the demo is real, so its visitor may approve without being asked.
    #[must_use]
    pub fn visiting(self, workspace: &Workspace) -> Self {
        if workspace.is_demo() {
            Self {
                scope: Scope::Approve,
                ..self
            }
        } else {
            self
        }
    }

    /// An agent that works for this person, and is known by both their names. An agent stays itself, or it could
    /// review its own work under another name.
    pub fn delegate(&self, workspace: &Workspace, agent: &str) -> Result<Self> {
        if self.actor.kind != ActorKind::Person {
            return Ok(self.clone());
        }
        let name = format!("{}/{}", self.actor.name, workspace.actor_named(agent)?.name);
        Ok(self.acting_as(Actor::agent(name), Scope::Write))
    }

    /// For what Scrumline does on a caller's behalf, with no more than `most` of their scope.
    pub(crate) fn acting_as(&self, actor: Actor, most: Scope) -> Self {
        Self {
            actor,
            scope: self.scope.min(most),
            ..self.clone()
        }
    }

    pub fn actor(&self) -> &Actor {
        &self.actor
    }

    pub fn scope(&self) -> Scope {
        self.scope
    }

    /// The projects that they may see. Whoever acts for them sees no more.
    pub fn sight(&self) -> &Sight {
        &self.sight
    }

    pub(crate) fn token_hash(&self) -> Option<&str> {
        self.token_hash.as_deref()
    }

    /// Refuses `what` unless this caller holds the scope that it needs.
    pub fn require(&self, needed: Scope, what: &str) -> Result<()> {
        if needed == Scope::Approve && !self.may_approve() {
            Err(needs_person(what))
        } else if self.scope < needed {
            Err(Error::refused(
                Code::ReadOnly,
                format!("{what} needs the right to write, and this caller may only read"),
            )
            .hint("Ask someone who may write to do it, or for a token with --scope write"))
        } else {
            Ok(())
        }
    }

    /// Whether they came through a server.
    pub fn is_remote(&self) -> bool {
        self.token_hash.is_some()
    }

    /// For what decides who else gets in. A token that could do that would outlive its own revocation.
    pub fn require_keyholder(&self, what: &str) -> Result<()> {
        if self.token_hash.is_none() || self.may_approve() {
            return Ok(());
        }
        Err(Error::refused(
            Code::NeedsPerson,
            format!("Through a server, {what} needs a person who may approve"),
        )
        .hint("Run it on the server's machine, or with an approve token"))
    }

    fn may_approve(&self) -> bool {
        self.scope == Scope::Approve && self.actor.kind == ActorKind::Person
    }

    fn on_this_machine(actor: Actor, scope: Scope) -> Self {
        Self {
            actor,
            scope,
            sight: Sight::ALL,
            token_hash: None,
        }
    }
}

fn needs_person(what: &str) -> Error {
    Error::refused(
        Code::NeedsPerson,
        format!("{what} needs a person who may approve"),
    )
    .hint("A person does this at a terminal, or with their approve token")
}
