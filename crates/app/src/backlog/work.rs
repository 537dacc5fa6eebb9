//! The tools that take an item, move it on and give it back.

use scrumline_api::backlog::{HandBack, ItemView, PickUp, PickedUp, UpdateProgress};
use scrumline_core::{Category, Change, Code, Error, Item, Key, Origin, Project, Result, text};
use scrumline_store::work::Work;

use super::claims::Taking;
use super::editor::Editor;
use super::input;
use super::ready::{self, Among};
use super::turns::{self, Holdings};
use crate::gate::{Admitted, Entry, Handler};

pub(super) const TOOLS: &[Entry] = &[
    Entry::of::<PickUp>(),
    Entry::of::<UpdateProgress>(),
    Entry::of::<HandBack>(),
];

impl Handler for PickUp {
    fn run(self, session: &mut Admitted) -> Result<PickedUp> {
        let taking = if self.take_over {
            Taking::Over
        } else {
            Taking::IfFree
        };
        if let Some(key) = &self.key {
            let item = session
                .change_item_in_project(key, |editor, draft| editor.pick_up(draft, taking))?;
            return Ok(PickedUp {
                item,
                resumed: false,
            });
        }
        let team = session.named_team()?;
        let mut projects = session.projects_of(team.as_ref())?;
        let among = Among {
            item_type: self.item_type.as_deref(),
            parent: self.parent.as_ref(),
            team: team.as_ref(),
        };
        // A team may work in a mirror too, where nothing can be picked up.
        let is_ours = |project: &Project| project.origin != Origin::Mirror;
        if projects.iter().any(is_ours) {
            projects.retain(is_ours);
        }
        // Finding and taking share a transaction, so two callers never get the same item.
        session.change_in(&projects[0].key, team.as_ref(), |editor| {
            editor.own(&projects[0])?;
            let (key, resumed) =
                editor
                    .tx
                    .in_rounds(|| match own_next(editor, &projects, among)? {
                        Some(own) => Ok((own.key.clone(), own.category() == Category::InProgress)),
                        None => Ok((free_next(editor, &projects, among)?, false)),
                    })?;
            let history = editor.update(&key, |draft| editor.pick_up(draft, taking))?;
            Ok(PickedUp {
                item: editor.view(&history)?,
                resumed,
            })
        })
    }
}

/// An agent may have forgotten what it started, so it gets a second item only by naming one.
fn own_next(editor: &Editor, projects: &[Project], among: Among) -> Result<Option<Item>> {
    let settings = &editor.workspace.settings;
    let works = Work::in_each(projects, among.team);
    let holdings = Holdings::of(editor.tx, &works, editor.actor, settings, editor.now)?;
    let mut started = holdings.sent_back;
    if editor.is_agent() {
        started.extend(holdings.started);
    }
    let unfinished = started.first().filter(|_| editor.is_agent());
    let assigned = holdings.assigned.iter().filter(|_| unfinished.is_none());
    for item in started.iter().chain(assigned) {
        if among.includes(editor.tx, item)? {
            return Ok(Some(item.clone()));
        }
    }
    match unfinished {
        Some(Item { key, .. }) => Err(Error::refused(
            Code::UnderWay,
            format!("You have started {key}, and it is not finished"),
        )
        .hint(format!(
            "Go on with `scrumline brief {key}`, or take a second item by its key"
        ))),
        None => Ok(None),
    }
}

fn free_next(editor: &Editor, projects: &[Project], among: Among) -> Result<Key> {
    let tx = editor.tx;
    let settings = &editor.workspace.settings;
    if let Some(ready) = ready::find(tx, projects, among, settings, editor.now, 1)?.pop() {
        return Ok(ready.key);
    }
    let works = Work::in_each(projects, among.team);
    let hint = match turns::reviews(tx, &works, editor.actor, settings)?.as_slice() {
        [] => "All open work is held, blocked, deferred or outside the running sprint; `scrumline list` shows it".to_owned(),
        keys => format!("You could review {}", text::list(keys)),
    };
    Err(Error::refused(Code::NothingReady, "Nothing is ready to pick up").hint(hint))
}

impl Handler for UpdateProgress {
    fn run(self, session: &mut Admitted) -> Result<ItemView> {
        if self.state.is_none()
            && self.note.is_none()
            && self.link.is_none()
            && self.points.is_none()
        {
            return Err(
                Error::invalid(Code::NothingToUpdate, "There is nothing to update")
                    .hint("Give a state, a note, a link or points"),
            );
        }
        let url = self.link.as_deref().map(input::web_address).transpose()?;
        session.change_item_in_project(&self.key, |editor, draft| {
            editor.check_claim(draft)?;
            editor.check_revision(draft, self.revision)?;
            if let Some(state) = &self.state {
                let state = editor.workflow(&draft.item).state(state)?;
                editor.move_and_take(draft, state)?;
            }
            draft.item.points = self.points.or(draft.item.points);
            if let Some(url) = url
                .clone()
                .filter(|url| draft.stored().references().all(|known| known != url))
            {
                draft.note(Change::Referenced { url });
            }
            draft.remark(self.note.as_deref())
        })
    }
}

impl Handler for HandBack {
    fn run(self, session: &mut Admitted) -> Result<ItemView> {
        session.change_item_in_project(&self.key, |editor, draft| {
            editor.hand_back(draft)?;
            draft.remark(self.note.as_deref())
        })
    }
}
