//! The tool that takes the ready issues with a label straight from their source.

use scrumline_api::backlog::{AdoptLabelled, Adoptions};
use scrumline_core::{Code, Error, Result};

use super::adoption::only_local_project;
use super::following::Labelled;
use super::input;
use crate::gate::{Admitted, Entry, Handler};
use crate::sync;

pub(super) const TOOLS: &[Entry] = &[Entry::of::<AdoptLabelled>()];

impl Handler for AdoptLabelled {
    fn run(self, session: &mut Admitted) -> Result<Adoptions> {
        let label = self
            .label
            .map(|it| input::name("A label", &it))
            .transpose()?;
        let mut mirrors = sync::every_mirror(session)?;
        mirrors.retain(|key| session.caller.sight().sees(key));
        if let Some(named) = session.project.clone().filter(|key| mirrors.contains(key)) {
            mirrors = vec![named];
        }
        if label.is_none() {
            let entries = &session.workspace.settings.projects;
            mirrors.retain(|key| entries.get(key).is_some_and(|it| it.adopt_label.is_some()));
        } else if mirrors.is_empty() {
            return Err(
                Error::invalid(Code::NotMirrored, "There is no mirror to adopt from").hint(
                    "Name a source under [projects] in scrumline.toml; docs/sources.md shows how",
                ),
            );
        }
        if mirrors.is_empty() {
            return Ok(Adoptions::default());
        }
        let round = sync::round(session, &mirrors, &|_| {})?;
        if let Some(failure) = round.failures.into_iter().next() {
            return Err(failure.error);
        }
        let mut adoptions = round.adoptions;
        let Some(label) = &label else {
            return Ok(adoptions);
        };
        let chosen = session.chosen_local_project();
        session.change(|editor| {
            let local = chosen.map_or_else(|| only_local_project(editor.tx), Ok)?;
            for mirror in &mirrors {
                let labelled = Labelled {
                    editor,
                    mirror,
                    label,
                };
                labelled.adopt_ready(&local, &mut adoptions)?;
            }
            Ok(())
        })?;
        Ok(adoptions)
    }
}
