//! How a browser comes to speak for a person: a one-time link, or a token pasted once.
//!
//! Either way its cookie stands for a token, so `token list` shows it and `token revoke` ends it.

use jiff::{SignedDuration, Timestamp};
use scrumline_api::access::{CreateLogin, CreatedLogin};
use scrumline_core::token::LoginLink;
use scrumline_core::{ActorKind, Code, Error, Result, text};
use scrumline_store::logins::{self, StoredLink};
use scrumline_store::{Reader, Writer, tokens};

use super::caller::Caller;
use super::secret::{hash, new_secret};
use super::tokens::{bearer, grantable_sight, require_grantable};
use crate::gate::{Admitted, Entry, Handler};
use crate::session::Session;

pub(super) const TOOLS: &[Entry] = &[Entry::of::<CreateLogin>()];

const LINK_LASTS: SignedDuration = SignedDuration::from_hours(24);
pub const LOGIN_LASTS: SignedDuration = SignedDuration::from_hours(30 * 24);
/// Begins the stored hash of a token that was made for one browser. No secret hashes to this.
const BROWSERS_OWN: &str = "browser:";

/// What the page of an unused link holds.
pub struct Offer {
    pub link: LoginLink,
    /// A secret of this one showing of the page, which its button sends to [`with_link`].
    pub page_secret: String,
}

impl Handler for CreateLogin {
    fn run(self, session: &mut Admitted) -> Result<CreatedLogin> {
        let only = grantable_sight(session, self.only)?;
        let caller = &session.caller;
        if caller.actor.kind != ActorKind::Person {
            return Err(Error::refused(
                Code::NeedsPerson,
                "A login link is for a person, and made by one",
            )
            .hint("An agent uses a token: `scrumline token create NAME --scope write --agent`"));
        }
        require_grantable(caller, self.scope, "Creating this link")?;
        let name = session
            .workspace
            .actor_named(self.name.as_ref().unwrap_or(&caller.actor.name))?
            .name;
        // Lending a token to its holder's own browser lets nobody new in.
        let is_own = text::same_name(&name, &caller.actor.name)
            && self.scope == caller.scope()
            && only == *caller.sight();
        let lent = caller.token_hash().filter(|_| is_own).map(str::to_owned);
        if lent.is_none() {
            caller.require_keyholder("a link for another name, scope or set of projects")?;
        }
        let secret = new_secret()?;
        let stored = StoredLink::new(
            hash(&secret),
            name,
            self.scope,
            only,
            session.now() + LINK_LASTS,
            lent,
        );
        session.store.write(|tx| logins::add_link(tx, &stored))?;
        Ok(CreatedLogin {
            path: format!("/login?code={secret}"),
            id: stored.link.id,
            expires_at: stored.link.expires_at,
        })
    }
}

/// Looks at a link and leaves it unused, since chats and mail scanners open links too.
pub fn offer(session: &mut Session, secret: &str) -> Result<Offer> {
    let now = session.now();
    Ok(Offer {
        link: session.store.read(|tx| unused_link(tx, secret, now))?.link,
        page_secret: new_secret()?,
    })
}

/// Uses up a link, and returns the secret for the browser's cookie.
///
/// On a double click a browser drops the first answer. So the same page gets the same cookie again.
pub fn with_link(
    session: &mut Session,
    secret: &str,
    page_secret: Option<String>,
) -> Result<String> {
    let page_secret = page_secret
        .filter(|it| !it.is_empty())
        .map_or_else(new_secret, Ok)?;
    let cookie = hash(&format!("{secret} {page_secret}"));
    let now = session.now();
    session.store.write(|tx| {
        if holder_of(tx, &cookie, now)?.is_some() {
            return Ok(());
        }
        let StoredLink {
            link,
            hash: link_hash,
            token_hash: lent,
        } = unused_link(tx, secret, now)?;
        logins::remove_link(tx, &link_hash, now)?;
        if let Some(token) = lent {
            return begin(tx, &cookie, &token, now);
        }
        let token = format!("{BROWSERS_OWN}{}", hash(&cookie));
        tokens::add(
            tx,
            &token,
            &link.name,
            ActorKind::Person,
            link.scope,
            &link.only,
            now,
        )?;
        begin(tx, &cookie, &token, now)
    })?;
    Ok(cookie)
}

/// Returns the secret for the browser's cookie.
pub fn with_token(session: &mut Session, token: &str) -> Result<String> {
    bearer(session, token)?;
    let cookie = new_secret()?;
    let now = session.now();
    session
        .store
        .write(|tx| begin(tx, &cookie, &hash(token.trim()), now))?;
    Ok(cookie)
}

pub fn end(session: &mut Session, cookie: &str) -> Result<()> {
    let now = session.now();
    session.store.write(|tx| forget(tx, cookie, now))
}

pub fn is_anyone_logged_in(session: &mut Session) -> Result<bool> {
    let now = session.now();
    session.store.read(|tx| logins::any(tx, now))
}

/// Whose browser holds this cookie.
pub fn caller(session: &mut Session, cookie: &str) -> Result<Caller> {
    let now = session.now();
    let holder = session.store.read(|tx| holder_of(tx, cookie, now))?;
    holder.ok_or_else(|| {
        Error::refused(Code::BadToken, "This browser's login has ended")
            .hint("Get a new link with `scrumline login`")
    })
}

fn unused_link(tx: &Reader, secret: &str, now: Timestamp) -> Result<StoredLink> {
    logins::link(tx, &hash(secret), now)?.ok_or_else(|| {
        Error::refused(
            Code::BadToken,
            "This link has been used or withdrawn, or has expired",
        )
        .hint("Make a new one with `scrumline login`")
    })
}

fn holder_of(tx: &Reader, cookie: &str, now: Timestamp) -> Result<Option<Caller>> {
    let Some(token_hash) = logins::token_hash(tx, &hash(cookie), now)? else {
        return Ok(None);
    };
    Ok(tokens::with_hash(tx, &token_hash)?.map(|token| Caller::bearing(token, token_hash)))
}

fn begin(tx: &Writer, cookie: &str, token_hash: &str, now: Timestamp) -> Result<()> {
    forget(tx, cookie, now)?;
    logins::add(tx, &hash(cookie), token_hash, now + LOGIN_LASTS)
}

/// Ends this login and all expired ones, and revokes the tokens that were made for them.
fn forget(tx: &Writer, cookie: &str, now: Timestamp) -> Result<()> {
    for own in logins::remove(tx, &hash(cookie), now)?
        .iter()
        .filter(|token| token.starts_with(BROWSERS_OWN))
    {
        tokens::with_hash(tx, own)?.map_or(Ok(()), |token| tokens::revoke(tx, token.id, now))?;
    }
    Ok(())
}
