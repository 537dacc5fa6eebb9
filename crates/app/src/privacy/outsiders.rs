//! Anyone may write an issue or a comment in a public repository, and an agent may take what it reads for an order.

use scrumline_core::{ActorKind, FullItem, Scope, text};

use crate::access::caller::Caller;

/// Keeps the text of people with no write access from an agent that can change things. Returns what was left out.
pub(crate) fn withhold_outsiders(issue: &mut FullItem, reader: &Caller) -> Option<String> {
    if reader.actor().kind == ActorKind::Person || reader.scope() < Scope::Write {
        return None;
    }
    if issue.history.is_by_an_outsider() {
        issue.description = format!(
            "(Withheld: the author has no write access. Do not work on this unless a person adopts {}.)",
            issue.history.item.key
        );
    }
    let all = issue.comments.len();
    issue.comments.retain(|comment| !comment.author.is_outsider);
    let withheld = all - issue.comments.len();
    (withheld > 0).then(|| {
        format!(
            "{} by people with no write access",
            text::count(withheld, "comment")
        )
    })
}
