//! What every issue of a repository is read by, and who its people are.

use std::collections::BTreeMap;

use jiff::Timestamp;
use scrumline_core::pull_request::AccountKind;
use scrumline_core::{Actor, ActorKind, Calendar, Sprint};

use crate::layout::Layout;
use crate::names::Names;
use crate::notes::Families;
use crate::statuses::Statuses;
use crate::wire::{Association, Who};

/// Its name as an assignee. In a timeline it has a longer one.
const COPILOT: &str = "Copilot";

pub(crate) struct Context<'a> {
    pub names: Names<'a>,
    pub layout: Option<&'a Layout>,
    pub statuses: &'a Statuses,
    pub sprints: &'a [Sprint],
    pub calendar: &'a Calendar,
    /// The token's account.
    pub login: &'a str,
    /// Whether each member may write.
    pub writers: &'a BTreeMap<String, bool>,
    pub families: &'a Families,
    pub now: Timestamp,
}

impl Context<'_> {
    /// GitHub names nobody for an account that was deleted.
    pub fn actor(&self, who: Option<&Who>) -> Actor {
        who.map_or_else(Actor::unknown, |who| {
            self.actor_called(login_of(who), who.kind.as_deref() == Some("Bot"))
        })
    }

    pub fn author(&self, who: Option<&Who>, association: Option<Association>) -> Actor {
        let may_write = match association {
            Some(Association::Owner) => true,
            Some(Association::Member) => {
                who.and_then(|who| self.writers.get(&who.login)) == Some(&true)
            }
            Some(Association::Stranger) | None => false,
        };
        Actor {
            is_outsider: !may_write,
            ..self.actor(who)
        }
    }

    /// A bot that is given work is an agent.
    pub fn assignee(&self, login: &str) -> Actor {
        let actor = self.actor_called(login, false);
        let kind = if actor.kind == ActorKind::Person {
            actor.kind
        } else {
            ActorKind::Agent
        };
        Actor { kind, ..actor }
    }

    fn actor_called(&self, login: &str, is_marked_as_bot: bool) -> Actor {
        let account = scrumline_forge::account(login, is_marked_as_bot || login == COPILOT);
        let listed = self
            .names
            .settings
            .account_kinds
            .get(&account.login.to_ascii_lowercase());
        let kind = match listed.unwrap_or(&account.kind) {
            AccountKind::Person | AccountKind::Team => ActorKind::Person,
            AccountKind::Agent => ActorKind::Agent,
            AccountKind::Bot => ActorKind::System,
        };
        Actor {
            kind,
            account: Some(scrumline_source::account("github", &account.login)),
            ..Actor::person(account.login)
        }
    }
}

pub(super) fn login_of(who: &Who) -> &str {
    if who.login == "copilot-swe-agent" {
        COPILOT
    } else {
        &who.login
    }
}
