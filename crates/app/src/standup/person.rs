//! Finding the person that a caller means by a name.

use std::collections::BTreeSet;

use scrumline_core::text::{self, Words};
use scrumline_core::{Actor, Code, Error, Result};
use scrumline_store::people;

use crate::Session;
use crate::backlog::input;

/// An error lists no more people than this.
const MOST_LISTED: usize = 10;

/// By an entry of `[people]`, an account id, an assignee's name, or words of that name which nobody else's has.
pub(super) fn named(session: &mut Session, given: &str) -> Result<Actor> {
    let given = input::name("A name", given)?;
    let hidden = out_of_sight(session)?;
    let entries = session.workspace.settings.people.iter();
    let mut listed = Vec::from_iter(entries.map(|(name, ids)| ids.actor(name)));
    listed.retain(|entry| !hidden.iter().any(|it| it.is_same_person(entry)));
    let is_exactly =
        |actor: &&Actor| text::same_name(&actor.name, &given) || actor.has_account(&given);
    let entry = listed.iter().find(is_exactly);
    if let Some(entry) = entry.filter(|entry| entry.account.is_some()) {
        return Ok(entry.clone());
    }

    let assignees = assignees(session)?;
    let mut found = Vec::from_iter(assignees.iter().filter(is_exactly));
    if found.is_empty() {
        // An entry's name may well be the first name of a stranger.
        if let Some(entry) = entry {
            return Ok(entry.clone());
        }
        found.extend(
            assignees
                .iter()
                .filter(|actor| Words::of(&actor.name).contain(&given)),
        );
    }
    let quoted = text::quoted(&given);
    match found[..] {
        [only] => {
            // Under their entry's name, they are also known on a local backlog.
            let entry = listed
                .iter()
                .find(|entry| entry.account.is_some() && entry.is_same_person(only));
            Ok(entry.unwrap_or(only).clone())
        }
        [] => {
            let known = match &assignees[..] {
                [] => String::new(),
                known => format!("Assignees include {}. ", names(known)),
            };
            Err(Error::invalid(Code::UnknownPerson, format!("Nobody is called {quoted}"))
                .hint(format!("{known}Give an assignee's name or an entry of [people]; one in a mirror may need `scrumline sync` first")))
        }
        _ => Err(Error::invalid(
            Code::WhichPerson,
            format!("Several people are called {quoted}: {}", names(found)),
        )
        .hint("Give the whole name, or the account id")),
    }
}

/// Those who have work only in projects that the caller may not see.
pub(super) fn out_of_sight(session: &mut Session) -> Result<Vec<Actor>> {
    if session.caller.sight().is_all() {
        return Ok(Vec::new());
    }
    let mut seen = assignees(session)?;
    seen.push(session.caller.actor().clone());
    let mut all = session.seeing_all(assignees)?;
    all.retain(|actor| !seen.iter().any(|it| it.is_same_person(actor)));
    Ok(all)
}

/// Each once, of all the teams' projects.
fn assignees(session: &mut Session) -> Result<Vec<Actor>> {
    let projects = BTreeSet::from_iter(
        session
            .all_teams()?
            .into_iter()
            .flat_map(|team| team.projects),
    );
    let mut all = Vec::new();
    for project in &projects {
        all.extend(session.store.read(|tx| people::assignees(tx, project))?);
    }
    all.sort_by_cached_key(|actor| (actor.account.is_none(), text::folded(&actor.name)));
    let mut distinct: Vec<Actor> = Vec::new();
    for actor in all.into_iter().filter(|actor| !actor.is_anonymous()) {
        if !distinct.iter().any(|known| known.is_same_person(&actor)) {
            distinct.push(actor);
        }
    }
    Ok(distinct)
}

fn names<'a>(people: impl IntoIterator<Item = &'a Actor>) -> String {
    text::list(
        people
            .into_iter()
            .take(MOST_LISTED)
            .map(|actor| match &actor.account {
                Some(id) => format!("{} ({})", text::quoted(&actor.name), text::one_line(id)),
                None => text::quoted(&actor.name),
            }),
    )
}
