//! How fresh and how whole the record is, from a few small reads, since every page says so.

use std::collections::BTreeSet;

use scrumline_api::insight::{GetRecordStatus, RecordStatus};
use scrumline_core::team::{Topic, Unseen};
use scrumline_core::{Origin, Result};

use super::source::freshness_of_all;
use crate::gate::{Admitted, Entry, Handler};
use crate::sync;

pub(super) const TOOLS: &[Entry] = &[Entry::of::<GetRecordStatus>()];

impl Handler for GetRecordStatus {
    fn run(self, session: &mut Admitted) -> Result<RecordStatus> {
        let mut teams = Vec::new();
        let mut projects = BTreeSet::new();
        if session.project.is_some() {
            projects.insert(session.project_key()?);
            // A project has no teams until it has been read.
            teams = session.teams().unwrap_or_default();
            projects.extend(teams.iter().flat_map(|team| team.projects.clone()));
        } else {
            projects.extend(sync::every_mirror(session)?);
            projects.retain(|key| session.caller.sight().sees(key));
        }
        let directory = session.directory()?;
        let may_be_mirror = |origin: Option<Origin>| origin.is_none_or(|it| it == Origin::Mirror);
        projects.retain(|key| may_be_mirror(directory.project(key).map(|it| it.origin)));
        session.store.read(|tx| {
            let mut unseen = Unseen::default();
            if let [team] = &teams[..] {
                unseen = directory.unseen(tx, team)?;
                // Most records have no gap, and then need not have their sprints read.
                if !unseen.gaps().is_empty() {
                    unseen = unseen.bearing_on(Topic::Present, &directory.sprints(tx, team)?);
                }
            }
            let unread = projects.iter().filter(|it| directory.project(it).is_none());
            Ok(RecordStatus {
                mirror: freshness_of_all(tx, &projects)?,
                unread: unread.cloned().collect(),
                failing_syncs: sync::failing(tx, &projects)?,
                unseen,
            })
        })
    }
}
