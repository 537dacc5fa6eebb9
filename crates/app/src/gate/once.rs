//! Making a write at most once, however often it is sent.
//!
//! Its answer is kept as a receipt. An answer may hold a new token, or text that is later restricted, so it is
//! encrypted under the request's id, which only the caller has.

use scrumline_api::{Call, Effect, Load, RequestId};
use scrumline_core::{Code, Error, Result};
use scrumline_store::receipts::{self, Receipt};
use serde_json::value::RawValue;

use super::seal::Seal;
use crate::session::Session;

type Answer = Box<RawValue>;

/// One caller's one call.
struct Request {
    seal: Seal,
}

pub(super) fn answer(
    session: &mut Session,
    call: &Call,
    run: impl FnOnce(&mut Session) -> Result<Answer>,
) -> Result<Answer> {
    let calls_outside = matches!(call.tool.load, Load::Outside | Load::Model);
    let needs_receipt = match call.tool.effect {
        Effect::Reads => false,
        Effect::Sets | Effect::Overwrites => !calls_outside,
        Effect::Adds | Effect::Decides => true,
    };
    let Some(id) = call.id.filter(|_| needs_receipt) else {
        return run(session);
    };
    let request = Request::of(session, call, id);
    if let Some(earlier) = request.earlier_answer(session)? {
        return Ok(earlier);
    }
    let outcome = if calls_outside {
        request.announced(session, run)
    } else {
        request.atomically(session, run)
    };
    // Another server may have been making the same write, and have got there first.
    outcome.or_else(|error| request.earlier_answer(session).ok().flatten().ok_or(error))
}

impl Request {
    fn of(session: &Session, call: &Call, id: &RequestId) -> Self {
        let whole = (
            id.as_str(),
            &session.caller.actor,
            session.caller.sight(),
            &session.project,
            &session.team,
            call.tool.name,
            call.input,
        );
        Self {
            seal: Seal::of(whole),
        }
    }

    /// The write and its receipt are one transaction.
    fn atomically(
        &self,
        session: &mut Session,
        run: impl FnOnce(&mut Session) -> Result<Answer>,
    ) -> Result<Answer> {
        session.store.hold_commits();
        let outcome = run(session);
        if let Ok(answer) = &outcome
            && session.store.holds_writes()
            && let Err(error) = self.keep(session, Some(answer))
        {
            session.store.undo_held();
            return Err(error);
        }
        // A call that is refused may still have had something to record, such as a claim that lapsed.
        session.store.commit_held().and(outcome)
    }

    /// No transaction may stay open while another service is called, so the write is announced beforehand.
    fn announced(
        &self,
        session: &mut Session,
        run: impl FnOnce(&mut Session) -> Result<Answer>,
    ) -> Result<Answer> {
        self.keep(session, None)?;
        let outcome = run(session);
        let sealed = outcome
            .as_ref()
            .ok()
            .map(|answer| self.seal.close(answer))
            .transpose()?;
        let now = session.now();
        // If this fails, the receipt stays pending, which is safe. The outcome matters more.
        let _ = session.store.write(|tx| {
            receipts::remove(tx, &self.seal.name)?;
            sealed.map_or(Ok(()), |sealed| {
                receipts::add(tx, &self.seal.name, Some(&sealed), now)
            })
        });
        outcome
    }

    fn keep(&self, session: &mut Session, answer: Option<&RawValue>) -> Result<()> {
        let sealed = answer.map(|answer| self.seal.close(answer)).transpose()?;
        let now = session.now();
        session.store.write_receipt(|tx| {
            receipts::remove_before(tx, now - Seal::KEPT_FOR)?;
            receipts::add(tx, &self.seal.name, sealed.as_deref(), now)
        })
    }

    fn earlier_answer(&self, session: &mut Session) -> Result<Option<Answer>> {
        let unknown = || {
            Error::failed(
                Code::OutcomeUnknown,
                "This call was sent before, and is still going on or was cut short",
            )
            .hint("The change may have been made. Look before you repeat it")
        };
        match session
            .store
            .glance(|tx| receipts::get(tx, &self.seal.name))?
        {
            None => Ok(None),
            Some(Receipt::Pending) => Err(unknown()),
            Some(Receipt::Answered(sealed)) => {
                self.seal.open(&sealed).map(Some).ok_or_else(unknown)
            }
        }
    }
}
