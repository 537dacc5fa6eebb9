//! What is worked out once for all viewers.

use scrumline_api::backlog::{Board, ItemChoices};
use scrumline_api::insight::{CountedSprints, Dashboard, Insight, TeamOverview};
use scrumline_api::standup::Standups;
use scrumline_core::insight::Changes;

use super::page::Page;
use crate::http::cache::VersionedCache;

#[derive(Default)]
pub(crate) struct Caches {
    pub(super) pages: VersionedCache<Page>,
    pub(super) backlogs: VersionedCache<(Board, ItemChoices)>,
    pub(super) dashboards: VersionedCache<Insight<Dashboard>>,
    pub(super) changes: VersionedCache<Insight<Changes>>,
    pub(super) open_sprints: VersionedCache<Insight<CountedSprints>>,
    pub(super) teams: VersionedCache<TeamOverview>,
    pub(super) standups: VersionedCache<Standups>,
}
