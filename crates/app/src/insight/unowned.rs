//! Incidents and top-priority bugs that no team has. They count in no team's figures, but somebody must hear of them.

use scrumline_api::insight::Insight;
use scrumline_core::insight::{self, Risk};
use scrumline_core::team::GapKind;
use scrumline_core::{Item, ProjectKey, Result};
use scrumline_store::Reader;
use scrumline_store::gather::{self, Part};
use scrumline_store::items::{self, Selection};

use super::context::Context;
use super::load::Loader;
use crate::session::Session;
use crate::teams::Directory;

/// The open ones, started or not.
pub(super) fn emergencies(
    tx: &Reader,
    directory: &Directory,
    project: &ProjectKey,
) -> Result<Vec<Item>> {
    let mut keys = gather::open_work(tx, project)?;
    let owners = directory.owners(tx, &keys)?;
    keys.retain(|key| !owners.contains_key(key));
    let mut unowned = items::load(tx, Selection::Keys(&keys))?;
    unowned.retain(insight::is_emergency);
    Ok(unowned)
}

/// Those in the projects where an answer found work that is no team's, judged by the norms of the first team there.
pub(super) fn risks<T>(session: &mut Session, answer: &Insight<T>) -> Result<Vec<Risk>> {
    let gaps = answer.unseen.gaps().iter();
    let gaps = gaps.filter(|gap| gap.kind == GapKind::NoTeam);
    let projects = Vec::from_iter(gaps.filter_map(|gap| gap.project.as_ref()));
    if projects.is_empty() {
        return Ok(Vec::new());
    }
    let directory = session.directory()?;
    session.store.read(|tx| {
        let mut risks = Vec::new();
        for project in projects {
            let found = emergencies(tx, &directory, project)?.into_iter();
            let keys = Vec::from_iter(found.map(|item| item.key));
            if keys.is_empty() {
                continue;
            }
            let context = Context::new(&directory, directory.first_team_in(project)?, answer.at);
            let mut loader = Loader::new(tx, &context)?;
            loader.read_outsiders(&[Part::Keys(&keys), Part::SubtasksOf(&keys)])?;
            let snapshot = loader.snapshot()?;
            risks.extend(insight::risks_among(&keys, &snapshot, context.norms));
        }
        Ok(risks)
    })
}
