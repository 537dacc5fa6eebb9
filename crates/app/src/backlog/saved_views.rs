//! The tools that keep each person's saved views.

use scrumline_api::backlog::{ListViews, RemoveView, SaveView, SavedView, SavedViews};
use scrumline_core::{Code, Error, Result, text};
use scrumline_store::views;

use super::input;
use crate::gate::{Admitted, Entry, Handler};

pub(super) const TOOLS: &[Entry] = &[
    Entry::of::<SaveView>(),
    Entry::of::<ListViews>(),
    Entry::of::<RemoveView>(),
];

/// For one person in one project.
const MOST_VIEWS: usize = 50;
/// In bytes of JSON. Its address must pass through proxies.
const LARGEST_VIEW: usize = 4000;

impl Handler for SaveView {
    fn run(self, session: &mut Admitted) -> Result<SavedView> {
        let project = session.project()?.key;
        let owner = session.caller.actor.clone();
        let team = session.team.is_some().then(|| session.team()).transpose()?;
        let view = SavedView {
            name: input::name("A view's name", &self.name)?,
            layout: self.layout,
            group: self.group,
            team: team.map(|team| team.name),
            query: self.query,
        };
        if serde_json::to_vec(&view).is_ok_and(|json| json.len() > LARGEST_VIEW) {
            let message = format!("A view's filters can take {LARGEST_VIEW} bytes");
            return Err(Error::invalid(Code::TooLong, message)
                .hint("Give the items a label, and filter by that"));
        }
        session.store.write(|tx| {
            views::put(tx, &project, &owner, &view.name, &view)?;
            if views::of::<SavedView>(tx, &project, &owner)?.len() > MOST_VIEWS {
                let message =
                    format!("You have {MOST_VIEWS} views of {project}, which is the limit");
                return Err(Error::refused(Code::TooMany, message).hint("Remove one first"));
            }
            Ok(())
        })?;
        Ok(view)
    }
}

impl Handler for ListViews {
    fn run(self, session: &mut Admitted) -> Result<SavedViews> {
        let project = session.project()?.key;
        let owner = session.caller.actor.clone();
        let views = session.store.read(|tx| views::of(tx, &project, &owner))?;
        Ok(SavedViews { views })
    }
}

impl Handler for RemoveView {
    fn run(self, session: &mut Admitted) -> Result<SavedViews> {
        let project = session.project()?.key;
        let owner = session.caller.actor.clone();
        session.store.write(|tx| {
            views::remove(tx, &project, &owner, &text::one_line(&self.name))?;
            Ok(SavedViews {
                views: views::of(tx, &project, &owner)?,
            })
        })
    }
}
