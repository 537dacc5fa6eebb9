//! Local items that stand for mirrored ones.

use scrumline_api::backlog::{Adopt, ItemView};
use scrumline_core::{
    ActorKind, Code, Error, FullItem, History, Item, Link, Origin, Project, Relation, Result,
    Visibility, text,
};
use scrumline_store::{Reader, backlog, projects};

use super::editor::Editor;
use super::find::{find_full_item, history};
use crate::Session;
use crate::gate::{Admitted, Entry, Handler};

pub(super) const TOOLS: &[Entry] = &[Entry::of::<Adopt>()];

const LONGEST_TITLE: usize = 500;

impl Handler for Adopt {
    fn run(self, session: &mut Admitted) -> Result<ItemView> {
        let key = &self.key;
        let chosen = session.chosen_local_project();
        session.change(|editor| {
            let issue = find_full_item(editor.tx, key)?;
            let Some(source) = projects::get(editor.tx, &key.project())?.and_then(|it| it.source) else {
                return Err(
                    Error::refused(Code::NotMirrored, format!("{key} is local already"))
                        .hint(format!("Work on it as it is: `scrumline pick-up {key}`")),
                );
            };
            if let Some(adopted) = backlog::stand_in_for(editor.tx, key)? {
                editor.tx.sight().require(&adopted.project()).map_err(|refusal| Error {
                    message: format!("{key} was adopted already, into a project that you may not see"),
                    ..refusal
                })?;
                return editor.view(&history(editor.tx, &adopted)?);
            }
            if issue.history.item.visibility == Visibility::Gone {
                let message = format!("{key} is no longer visible in {source}");
                return Err(Error::refused(Code::Gone, message)
                    .hint("If it has moved, sync its new project and adopt its new key"));
            }
            if issue.history.is_by_an_outsider() && editor.actor.kind != ActorKind::Person {
                let message = format!(
                    "{key} was written by someone with no write access in {source}, so only a person can adopt it"
                );
                return Err(Error::refused(Code::NeedsPerson, message).hint(format!(
                    "Ask a person to read it and run `scrumline adopt {key}`"
                )));
            }
            let project = chosen.map_or_else(|| only_local_project(editor.tx), Ok)?;
            editor.view(&editor.adopt(&issue, &project)?)
        })
    }
}

impl Session {
    /// The project to work on, unless that is a mirror.
    pub(super) fn chosen_local_project(&mut self) -> Option<Project> {
        let chosen = self.project().ok();
        chosen.filter(|project| project.origin != Origin::Mirror)
    }
}

impl Editor<'_> {
    pub(super) fn adopt(&self, issue: &FullItem, project: &Project) -> Result<History> {
        let original = &issue.history.item;
        let known_type = self
            .workspace
            .settings
            .states
            .item_type(&original.item_type.name);
        let known_type = known_type.map_or("Story".to_owned(), |known| known.name);
        let mut item = self.new_item(project, &known_type, original.key.as_str())?;
        item.links = vec![Link::new(Relation::adopts(), original.key.clone())];
        copy_fields(original, &mut item);
        self.store(
            item,
            &issue.description,
            None,
            Some(backlog::adopted_id(&original.key)),
        )
    }
}

pub(super) fn copy_fields(issue: &Item, stand_in: &mut Item) {
    if !issue.title.trim().is_empty() {
        stand_in.title = text::shorten(&issue.title, LONGEST_TITLE);
    }
    stand_in.priority.clone_from(&issue.priority);
    stand_in.points = issue.points;
    stand_in.due = issue.due;
}

pub(crate) fn only_local_project(tx: &Reader) -> Result<Project> {
    let mut local = projects::all(tx)?;
    local.retain(|project| project.origin != Origin::Mirror);
    match local.as_slice() {
        [only] => Ok(only.clone()),
        [] => Err(Error::invalid(
            Code::NoLocalProject,
            "There is no local project to adopt it into",
        )
        .hint("Start one with `scrumline init KEY`, under a key of its own")),
        several => Err(Error::invalid(
            Code::WhichProject,
            format!(
                "There are several local projects: {}",
                text::list(several.iter().map(|project| &project.key))
            ),
        )
        .hint("Add --project KEY")),
    }
}
