//! What every tool of insight does around its own figures.

use std::collections::BTreeSet;

use jiff::Timestamp;
use scrumline_api::insight::{Insight, TeamZone};
use scrumline_core::Result;
use scrumline_core::team::{Team, Unseen};

use super::context::{Context, require_past};
use super::load::Loader;
use super::source::freshness_of_all;
use crate::session::Session;

/// One team's part of an answer.
pub(super) struct Share<T> {
    /// `None` where the answer is about this team alone.
    pub team: Option<String>,
    pub answer: T,
}

impl Session {
    /// Works out an answer that can only be one team's, from the record as it was at `past`, or as it is now.
    pub(super) fn insight<T>(
        &mut self,
        past: Option<Timestamp>,
        answer: impl FnOnce(Loader, &Context) -> Result<T>,
    ) -> Result<Insight<T>> {
        let team = self.team()?;
        self.insight_of(&team, past, answer)
    }

    pub(super) fn insight_of<T>(
        &mut self,
        team: &Team,
        past: Option<Timestamp>,
        answer: impl FnOnce(Loader, &Context) -> Result<T>,
    ) -> Result<Insight<T>> {
        let mut answer = Some(answer);
        let once = |loader: Loader, context: &Context| {
            answer.take().expect("there is one team")(loader, context)
        };
        let insight = self.insight_of_each(std::slice::from_ref(team), past, once)?;
        Ok(insight.map(|mut shares| shares.remove(0).answer))
    }

    /// Works out each team's answer from its own record. Times are shown as the first team reads them.
    pub(super) fn insight_of_each<T>(
        &mut self,
        teams: &[Team],
        past: Option<Timestamp>,
        mut answer: impl FnMut(Loader, &Context) -> Result<T>,
    ) -> Result<Insight<Vec<Share<T>>>> {
        let now = self.now();
        let at = past.unwrap_or(now);
        require_past(at, now)?;
        let directory = self.directory()?;
        let projects = BTreeSet::from_iter(teams.iter().flat_map(|it| directory.projects_of(it)));
        if projects.is_empty() {
            // It says why there is none, and what to do.
            self.project()?;
        }
        let first = teams.first().expect("a call is about at least one team");
        let is_of_several = teams.len() > 1;
        self.store.read(|tx| {
            let mut unseen = Unseen::default();
            let mut shares = Vec::new();
            for team in teams {
                let context = Context::new(&directory, team, at);
                let mut loader = Loader::new(tx, &context)?;
                if let Some(at) = past {
                    loader.rewind_to(at);
                }
                shares.push(Share {
                    team: is_of_several.then(|| team.name.clone()),
                    answer: answer(loader, &context)?,
                });
                unseen.extend(context.unseen.take().gaps().iter().cloned());
            }
            if is_of_several && past.is_none() {
                for project in &projects {
                    unseen.extend(directory.left_out(tx, project)?);
                }
            }
            let name = first.shown_name().filter(|_| !is_of_several);
            Ok(Insight {
                project: first.project.key.clone(),
                team: name.map(str::to_owned),
                teams: shares.iter().filter_map(|it| it.team.clone()).collect(),
                at,
                mirror: freshness_of_all(tx, &projects)?,
                unseen,
                answer: shares,
                origin: first.project.origin,
                time_zone: TeamZone::of(first.calendar.zone(), at),
            })
        })
    }
}
