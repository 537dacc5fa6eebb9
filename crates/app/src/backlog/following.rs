//! Adopting the ready issues that have a label, and keeping their local items in step until work on them begins.

use scrumline_api::backlog::Adoptions;
use scrumline_core::proposal::{Action, Status};
use scrumline_core::{
    Actor, Category, Change, ErrorKind, FullItem, History, Item, Level, Project, ProjectKey,
    Result, Visibility, text,
};
use scrumline_store::items::{self, Selection};
use scrumline_store::{backlog, full_items, proposals};

use super::adoption::{copy_fields, only_local_project};
use super::editor::Editor;
use super::find::history;
use super::lookup::open_descendants;
use super::ready;
use crate::Session;

/// The issues of one mirror that have one label.
pub(super) struct Labelled<'a> {
    pub editor: &'a Editor<'a>,
    pub mirror: &'a ProjectKey,
    pub label: &'a str,
}

/// For when some mirrors have just been synced. What keeps an issue from being adopted is a note, and no failure.
pub(crate) fn follow_sources(session: &mut Session, mirrors: &[ProjectKey]) -> Result<Adoptions> {
    let workspace = session.workspace.clone();
    let chosen = session.chosen_local_project();
    let mut adoptions = Adoptions::default();
    session.change(|editor| {
        let editor = &Editor {
            actor: &Actor::label(),
            ..*editor
        };
        withdraw_needless_moves(editor, mirrors)?;
        for mirror in mirrors {
            let entry = workspace.settings.projects.get(mirror);
            let Some(label) = entry.and_then(|entry| entry.adopt_label.as_deref()) else {
                continue;
            };
            match chosen
                .clone()
                .map_or_else(|| only_local_project(editor.tx), Ok)
            {
                Ok(local) => {
                    let labelled = Labelled {
                        editor,
                        mirror,
                        label,
                    };
                    labelled.keep_in_step(&local, &mut adoptions)?;
                    labelled.adopt_ready(&local, &mut adoptions)?;
                }
                Err(error) => adoptions
                    .notes
                    .push(format!("Nothing of {mirror} was adopted. {error}")),
            }
        }
        Ok(())
    })?;
    Ok(adoptions)
}

/// As when a merged pull request has closed its issue, and the story that it finished has proposed the same.
fn withdraw_needless_moves(editor: &Editor, mirrors: &[ProjectKey]) -> Result<()> {
    for proposal in proposals::with_status(editor.tx, Status::Waiting)? {
        let key = &proposal.key;
        let is_synced = mirrors.iter().any(|mirror| key.is_in(mirror));
        let Some(issue) = items::get(editor.tx, key)?.filter(|_| is_synced) else {
            continue;
        };
        let now = &issue.state.name;
        let leads_there = |action: &Action| matches!(action, Action::Transition { state, .. } if text::same_name(state, now));
        proposals::withdraw(
            editor.tx,
            key,
            leads_there,
            &format!("{key} is {now} already"),
        )?;
    }
    Ok(())
}

impl Labelled<'_> {
    pub fn adopt_ready(&self, local: &Project, adoptions: &mut Adoptions) -> Result<()> {
        let editor = self.editor;
        let mut open = items::load(editor.tx, Selection::Open(self.mirror))?;
        open.retain(|issue| self.has_label(issue));
        for key in open.iter().map(|issue| &issue.key) {
            let Some(issue) = full_items::get(editor.tx, key)? else {
                continue;
            };
            let stand_in = backlog::stand_in_for(editor.tx, key)?;
            let is_hidden = |item| !editor.tx.sight().sees_item(item);
            if stand_in.as_ref().is_some_and(is_hidden) {
                continue;
            }
            let stand_in = stand_in.map(|key| history(editor.tx, &key)).transpose()?;
            if stand_in.as_ref().is_some_and(|it| !was_withdrawn(it)) {
                continue;
            }
            if let Some(why) = self.why_not_ready(&issue)? {
                adoptions
                    .notes
                    .push(format!("{key} was not adopted: {why}."));
                continue;
            }
            let adopted = match stand_in {
                Some(withdrawn) => self.move_to(
                    &withdrawn.item,
                    Category::Proposed,
                    &format!("{key} is ready again."),
                ),
                None => editor.adopt(&issue, local),
            };
            match adopted {
                Ok(adopted) => adoptions.items.push(editor.view(&adopted)?),
                // One issue's text may be too long for an item, which is no reason to leave the rest.
                Err(error) if error.kind != ErrorKind::Failed => {
                    adoptions
                        .notes
                        .push(format!("{key} was not adopted: {}.", error.message));
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// What nobody has begun goes when its issue is no longer offered. What nobody has edited follows its issue's text.
    fn keep_in_step(&self, local: &Project, adoptions: &mut Adoptions) -> Result<()> {
        let editor = self.editor;
        for item in items::load(editor.tx, Selection::Open(&local.key))? {
            let is_unbegun = item.category() == Category::Proposed && item.assignee.is_none();
            let Some(key) = item
                .adopted_from()
                .filter(|key| is_unbegun && key.is_in(self.mirror))
            else {
                continue;
            };
            let events = history(editor.tx, &item.key)?.events;
            let was_begun = events.iter().any(|event| {
                matches!(&event.change, Change::State { to, .. } if to.category == Category::InProgress)
            });
            let Some(issue) = full_items::get(editor.tx, key)? else {
                continue;
            };
            if was_begun
                || events
                    .first()
                    .is_none_or(|first| first.actor != Actor::label())
            {
                continue;
            }
            if let Some(why) = self.why_not_ready(&issue)? {
                let words = format!(
                    "{} is withdrawn, since {key} is no longer ready: {why}.",
                    item.key
                );
                match self.move_to(&item, Category::Removed, &words) {
                    // Someone has given it work of its own.
                    Err(error) if error.kind == ErrorKind::Refused => {}
                    moved => moved.map(|_| adoptions.notes.push(words))?,
                }
            } else if events.iter().all(|event| event.actor == Actor::label()) {
                editor.update(&item.key, |draft| {
                    copy_fields(&issue.history.item, &mut draft.item);
                    draft.description.clone_from(&issue.description);
                    Ok(())
                })?;
            }
        }
        Ok(())
    }

    /// In words that follow a colon.
    fn why_not_ready(&self, issue: &FullItem) -> Result<Option<String>> {
        let editor = self.editor;
        let item = &issue.history.item;
        let why = if item.visibility != Visibility::Visible {
            "its text cannot be read".to_owned()
        } else if item.category() != Category::Proposed {
            format!("it is {}", text::one_line(&item.state.name))
        } else if !self.has_label(item) {
            format!("it has no label {}", text::quoted(self.label))
        } else if issue.history.is_by_an_outsider() {
            let key = &item.key;
            format!(
                "its author has no write access, so a person must read it and run `scrumline adopt {key}`"
            )
        } else if let Some(assignee) = &item.assignee {
            format!("it is assigned to {}", text::one_line(&assignee.name))
        } else if item.item_type.level == Level::Epic
            || !open_descendants(editor.tx, &item.key)?.is_empty()
        {
            "it groups other work, so give the label to its parts".to_owned()
        } else {
            let rules = &editor.workspace.settings.blockers;
            let obstacle = ready::obstacle(editor.tx, item, rules, editor.now)?;
            return Ok(obstacle.map(|refusal| refusal.message));
        };
        Ok(Some(why))
    }

    fn has_label(&self, issue: &Item) -> bool {
        let mut labels = issue.labels.iter();
        labels.any(|label| text::same_name(label, self.label))
    }

    fn move_to(&self, item: &Item, category: Category, why: &str) -> Result<History> {
        let editor = self.editor;
        editor.update(&item.key, |draft| {
            editor.move_to(draft, editor.workflow(item).first(category))?;
            draft.comment(why)
        })
    }
}

/// One that a person removed stays removed.
fn was_withdrawn(stand_in: &History) -> bool {
    let mut events = stand_in.events.iter().rev();
    let last_move = events.find(|event| matches!(event.change, Change::State { .. }));
    stand_in.item.category() == Category::Removed
        && last_move.is_some_and(|event| event.actor == Actor::label())
}
