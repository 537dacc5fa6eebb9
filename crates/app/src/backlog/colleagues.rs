//! Who is known here by name, and telling them when they are mentioned.

use scrumline_core::mention::{self, Mention};
use scrumline_core::token::Token;
use scrumline_core::{Actor, ActorKind, Key, Result};
use scrumline_store::{Reader, mentions, people, tokens};

use super::editor::Editor;
use crate::Workspace;

/// Those whom the settings list, who have one of the tokens that count, who hold open work, or who acted lately.
pub(crate) fn known(
    tx: &Reader,
    workspace: &Workspace,
    counts: impl Fn(&Token) -> bool,
) -> Result<Vec<Actor>> {
    let listed = workspace.settings.people.keys().map(Actor::person);
    let admitted = tokens::live(tx)?
        .into_iter()
        .filter(counts)
        .map(|token| Actor {
            kind: token.kind,
            ..Actor::person(token.name)
        });
    let mut all: Vec<Actor> = Vec::new();
    for actor in listed.chain(admitted).chain(people::at_work(tx)?) {
        let is_somebody =
            actor.kind != ActorKind::System && !actor.is_anonymous() && !actor.is_outsider;
        if is_somebody && !all.iter().any(|other| other.is(&actor)) {
            all.push(actor);
        }
    }
    Ok(all)
}

impl Editor<'_> {
    /// Tells those whom a comment, or else the description, mentions now and did not before.
    pub(super) fn tell_mentioned(
        &self,
        key: &Key,
        comment: Option<usize>,
        old: &str,
        new: &str,
    ) -> Result<()> {
        if old == new || !new.contains('@') {
            return Ok(());
        }
        let mention = Mention {
            key: key.clone(),
            comment,
            by: self.actor.clone(),
            at: self.now,
        };
        let known = known(self.tx, self.workspace, |_| true)?;
        let mut recipients = mention::added(old, new, &known);
        recipients.retain(|whom| !whom.is(self.actor));
        recipients
            .iter()
            .try_for_each(|whom| mentions::add(self.tx, &mention, whom))
    }
}
