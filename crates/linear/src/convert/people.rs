//! Linear's users as actors, and which of them are agents or bots.

use std::collections::HashMap;

use scrumline_core::text::same_name;
use scrumline_core::{Actor, ActorKind};
use scrumline_source::account;

use crate::wire::{Bot, ExternalUser, Glance, Issue, User};

/// The key under `[people]`.
const SERVICE: &str = "linear";
const UNKNOWN: &str = "Unknown user";

pub(crate) struct People<'a> {
    users: HashMap<&'a str, &'a User>,
    /// The names and addresses that `[people]` gives for each user, by id.
    listed: HashMap<&'a str, Vec<&'a str>>,
}

impl<'a> People<'a> {
    pub fn new(users: impl IntoIterator<Item = &'a User>, listed: &'a [String]) -> Self {
        let mut people = Self {
            users: users
                .into_iter()
                .map(|user| (user.id.as_str(), user))
                .collect(),
            listed: HashMap::new(),
        };
        for given in listed {
            if let Some(user) = people.meant_by(given) {
                people.listed.entry(&user.id).or_default().push(given);
            }
        }
        people
    }

    /// By id, display name or address, or else by a full name that nobody else has.
    pub fn meant_by(&self, given: &str) -> Option<&'a User> {
        let given = given.trim().trim_start_matches('@');
        let is_theirs = |user: &&User| {
            let mut ids = [&user.id]
                .into_iter()
                .chain(&user.display_name)
                .chain(&user.email);
            ids.any(|id| same_name(id, given))
        };
        let mut namesakes = self
            .users
            .values()
            .copied()
            .filter(|user| same_name(&user.name, given));
        let only_one = namesakes.next().filter(|_| namesakes.next().is_none());
        self.users.values().copied().find(is_theirs).or(only_one)
    }

    pub fn account(id: &str) -> String {
        account(SERVICE, id)
    }

    /// An assignee or a delegate. An address is kept only if the settings already hold it.
    pub fn holder(&self, user: &User) -> Actor {
        let user = self.users.get(user.id.as_str()).copied().unwrap_or(user);
        let listed = self
            .listed
            .get(user.id.as_str())
            .into_iter()
            .flatten()
            .copied();
        let mut others = Vec::from_iter(
            listed
                .chain(user.display_name.as_deref())
                .map(Self::account),
        );
        others.sort_unstable();
        others.dedup();
        Actor {
            kind: if user.app {
                ActorKind::Agent
            } else {
                ActorKind::Person
            },
            account: Some(Self::account(&user.id)),
            other_accounts: others.into(),
            ..Actor::person(&user.name)
        }
    }

    /// Someone whom the workspace's list lacks may be named on the issue itself.
    pub(super) fn holder_with_id(&self, issue: &Issue, id: &str) -> Actor {
        let commenters = issue
            .comments
            .entries
            .iter()
            .filter_map(|it| it.user.as_ref());
        let holders = issue.glance.assignee.iter().chain(&issue.glance.delegate);
        let mut named = holders.chain(&issue.creator).chain(commenters);
        let listed = self.users.get(id).copied();
        match listed.or_else(|| named.find(|user| user.id == id)) {
            Some(user) => self.holder(user),
            None => Actor {
                account: Some(Self::account(id)),
                ..Actor::person(UNKNOWN)
            },
        }
    }

    /// Who did something on `issue`. An app is at work only on an issue that it was given; elsewhere it is a bot.
    pub(super) fn author(&self, issue: &Glance, user: Option<Actor>, bot: Option<&Bot>) -> Actor {
        let mut actor = user.unwrap_or_else(|| {
            let name = bot.and_then(|bot| bot.name.as_deref());
            Actor::agent(name.unwrap_or("Linear"))
        });
        let mut holders = issue.assignee.iter().chain(&issue.delegate);
        if actor.kind == ActorKind::Agent
            && !holders.any(|it| actor.has_account(&Self::account(&it.id)))
        {
            actor.kind = ActorKind::System;
        }
        actor
    }

    /// Whoever is not shown to be a member of the workspace is an outsider, since an integration may pass on anyone's words.
    pub(super) fn writer(
        &self,
        issue: &Glance,
        member: Option<&User>,
        external: Option<&ExternalUser>,
        bot: Option<&Bot>,
    ) -> Actor {
        let outsider = external.map(|it| Actor {
            account: Some(Self::account(&it.id)),
            ..Actor::person(it.name.as_deref().unwrap_or(UNKNOWN))
        });
        let user = outsider.or_else(|| Some(self.holder(member?)));
        Actor {
            is_outsider: external.is_some() || member.is_none(),
            ..self.author(issue, user, bot)
        }
    }
}
