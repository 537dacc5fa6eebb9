//! Access tokens: who a caller is when it is not simply whoever is logged in to this machine.

use std::collections::BTreeSet;

use jiff::Timestamp;
use scrumline_api::access::{
    Access, CreateToken, CreatedToken, ListTokens, RevokeToken, WhoAmI, You,
};
use scrumline_api::version::VERSION;
use scrumline_core::{Code, Error, Result, Scope, Sight, text};
use scrumline_store::{Reader, logins, tokens};

use super::caller::Caller;
use super::secret::{hash, new_secret};
use crate::gate::{Admitted, Entry, Handler};
use crate::session::{Session, unknown_project};

pub(super) const TOOLS: &[Entry] = &[
    Entry::of::<WhoAmI>(),
    Entry::of::<CreateToken>(),
    Entry::of::<ListTokens>(),
    Entry::of::<RevokeToken>(),
];

/// The bearer of a token. Actor and scope come from the token alone.
pub fn bearer(session: &mut Session, presented: &str) -> Result<Caller> {
    let token_hash = hash(presented.trim());
    let token = session
        .store
        .glance(|tx| tokens::with_hash(tx, &token_hash))?
        .ok_or_else(|| {
            Error::refused(
                Code::BadToken,
                "The token is unknown here, or has been revoked",
            )
            .hint("Make a new one with `scrumline token create NAME --scope read|write|approve`")
        })?;
    Ok(Caller::bearing(token, token_hash))
}

/// Nobody can grant more than they hold.
pub(super) fn require_grantable(caller: &Caller, scope: Scope, what: &str) -> Result<()> {
    let grantable: Scope = scope.as_str().parse()?;
    caller.require(grantable.max(Scope::Write), what)
}

/// What a new token or link may see: the projects that were `wanted`, or with none named all that the caller may.
pub(super) fn grantable_sight(session: &mut Session, wanted: Sight) -> Result<Sight> {
    let own = session.caller.sight().clone();
    let Some(projects) = wanted.projects() else {
        return Ok(own);
    };
    if projects.is_empty() {
        return Err(
            Error::invalid(Code::BadArguments, "`only` names no project")
                .hint("Name one, or leave it out"),
        );
    }
    // The settings may name a mirror that is yet to be fetched.
    let mut known = BTreeSet::from_iter(
        session
            .all_teams()?
            .into_iter()
            .flat_map(|team| team.projects),
    );
    known.extend(session.default_project().cloned());
    for project in projects {
        own.require(project)?;
        if !known.contains(project) {
            return Err(session.store.read(|tx| unknown_project(tx, project))?);
        }
    }
    Ok(wanted)
}

impl Handler for WhoAmI {
    fn run(self, session: &mut Admitted) -> Result<You> {
        let actor = session.caller.actor.clone();
        let scope = session.caller.scope();
        Ok(You {
            name: actor.name,
            kind: actor.kind,
            scope,
            only: session.caller.sight().clone(),
            version: VERSION.to_owned(),
        })
    }
}

impl Handler for CreateToken {
    fn run(self, session: &mut Admitted) -> Result<CreatedToken> {
        let kind = self.holder()?;
        require_grantable(&session.caller, self.scope, "Creating this token")?;
        let name = session.workspace.actor_named(&self.name)?.name;
        let only = grantable_sight(session, self.only)?;
        let token = new_secret()?;
        let now = session.now();
        let record = session
            .store
            .write(|tx| tokens::add(tx, &hash(&token), &name, kind, self.scope, &only, now))?;
        Ok(CreatedToken { token, record })
    }
}

impl Handler for ListTokens {
    fn run(self, session: &mut Admitted) -> Result<Access> {
        let now = session.now();
        session.store.read(|tx| those(tx, now, |_, _| true))
    }
}

impl Handler for RevokeToken {
    fn run(self, session: &mut Admitted) -> Result<Access> {
        let which = self.which.trim();
        let now = session.now();
        session.store.write(|tx| {
            let mut chosen = those(tx, now, |id, _| id == which)?;
            if chosen.is_empty() {
                chosen = those(tx, now, |_, name| text::same_name(name, which))?;
            }
            if chosen.is_empty() {
                return Err(Error::invalid(
                    Code::NotFound,
                    format!("There is no token or link {}", text::quoted(which)),
                )
                .hint("See their ids and names with `scrumline token list`"));
            }
            for token in &chosen.tokens {
                tokens::revoke(tx, token.id, now)?;
            }
            for stored in logins::links(tx, now)?
                .iter()
                .filter(|stored| chosen.links.contains(&stored.link))
            {
                logins::remove_link(tx, &stored.hash, now)?;
            }
            Ok(chosen)
        })
    }
}

/// The tokens and links whose id and name pass the test, and which see no more than the caller does.
fn those(tx: &Reader, now: Timestamp, is_meant: impl Fn(&str, &str) -> bool) -> Result<Access> {
    let sight = tx.sight();
    let mut tokens = tokens::live(tx)?;
    tokens
        .retain(|token| sight.covers(&token.only) && is_meant(&token.id.to_string(), &token.name));
    let links = logins::links(tx, now)?
        .into_iter()
        .map(|stored| stored.link);
    Ok(Access {
        tokens,
        links: links
            .filter(|link| sight.covers(&link.only) && is_meant(&link.id, &link.name))
            .collect(),
    })
}
