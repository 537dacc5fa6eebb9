//! A conversation between two calls. It is in the store, so that it outlasts a restart and holds no thread while a
//! person thinks. It is sealed under its id, which only the caller has.

use scrumline_api::RequestId;
use scrumline_api::ask::{ConversationId, ModelChoice};
use scrumline_core::{Code, Error, Result};
use scrumline_store::receipts::{self, Receipt};
use serde::{Deserialize, Serialize};

use super::inquiry::Work;
use super::memory::Memory;
use crate::gate::Seal;
use crate::session::Session;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Conversation {
    pub model: ModelChoice,
    pub memory: Memory,
    /// The question that has stopped at a proposal.
    pub paused: Option<Box<Work>>,
}

impl Conversation {
    pub fn keep(&self, session: &mut Session) -> Result<ConversationId> {
        let id = ConversationId(RequestId::random()?.as_str().to_owned());
        let seal = seal(session, &id);
        let sealed = seal.close(self)?;
        let now = session.now();
        session.store.write(|tx| {
            receipts::remove_before(tx, now - Seal::KEPT_FOR)?;
            receipts::add(tx, &seal.name, Some(&sealed), now)
        })?;
        Ok(id)
    }

    /// Removes it from the store, so that no question is resumed twice.
    pub fn take(session: &mut Session, id: &ConversationId) -> Result<Self> {
        let seal = seal(session, id);
        let kept = session.store.write(|tx| {
            let kept = receipts::get(tx, &seal.name)?;
            receipts::remove(tx, &seal.name).map(|()| kept)
        })?;
        let conversation = match kept {
            Some(Receipt::Answered(sealed)) => seal.open(&sealed),
            _ => None,
        };
        conversation.ok_or_else(|| {
            Error::invalid(Code::NotFound, "This conversation is over: one is kept for an hour after its last turn")
                .hint("Start another with `scrumline ask`. Any proposal that it left is in `scrumline approvals`")
        })
    }
}

fn seal(session: &Session, id: &ConversationId) -> Seal {
    Seal::of((
        "conversation",
        id,
        &session.caller.actor,
        session.caller.sight(),
        &session.project,
    ))
}
