//! What every tool of insight does around its own figures.

use jiff::Timestamp;
use scrumline_api::insight::{Insight, TeamZone};
use scrumline_core::Result;
use scrumline_core::team::Norms;

use super::context::{Context, require_past};
use super::load::Loader;
use super::source::freshness;
use crate::session::Session;

impl Session {
    /// Works out an answer from the record as it was at `past`, or as it is now.
    pub(super) fn insight<T>(
        &mut self,
        past: Option<Timestamp>,
        answer: impl FnOnce(Loader, &Context) -> Result<T>,
    ) -> Result<Insight<T>> {
        let project = self.project()?;
        let now = self.now();
        let at = past.unwrap_or(now);
        require_past(at, now)?;
        let calendar = self.workspace.calendar(&project);
        let norms = Norms {
            calendar: &calendar,
            rules: &self.workspace.settings.blockers,
        };
        let context = Context {
            project: &project,
            at,
            norms,
        };
        self.store.read(|tx| {
            let mut loader = Loader::new(tx, &context)?;
            if let Some(at) = past {
                loader.rewind_to(at);
            }
            Ok(Insight {
                project: project.key.clone(),
                at,
                mirror: freshness(tx, &project.key)?,
                answer: answer(loader, &context)?,
                origin: project.origin,
                time_zone: TeamZone::of(calendar.zone(), at),
            })
        })
    }
}
