//! Giving a local project's release a date of its own.

use scrumline_api::backlog::Day;
use scrumline_api::insight::{DatedRelease, SetReleaseDate};
use scrumline_core::{Origin, Result};
use scrumline_store::facts;

use super::releases::{Catalogue, ReleaseDates};
use crate::gate::{Admitted, Entry, Handler};

pub(super) const TOOLS: &[Entry] = &[Entry::of::<SetReleaseDate>()];

impl Handler for SetReleaseDate {
    fn run(self, session: &mut Admitted) -> Result<DatedRelease> {
        let team = session.named_team()?;
        let mut projects = session.projects_of(team.as_ref())?;
        let due = self.due.0.map(|Day(date)| date);
        session.change(|editor| {
            editor.own(&projects[0])?;
            projects.retain(|project| project.origin != Origin::Mirror);
            let catalogue = Catalogue::load(editor.tx, &projects)?;
            let release = catalogue.named(&self.release)?;
            for project in release.projects() {
                let mut dates = facts::get::<ReleaseDates>(editor.tx, project)?.unwrap_or_default();
                match due {
                    Some(due) => dates.0.insert(release.name.clone(), due),
                    None => dates.0.remove(&release.name),
                };
                facts::put(editor.tx, project, &dates)?;
            }
            Ok(DatedRelease {
                name: release.name.clone(),
                due,
            })
        })
    }
}
