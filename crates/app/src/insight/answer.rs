//! What every tool of insight does around its own figures.

use std::collections::BTreeSet;

use jiff::Timestamp;
use scrumline_api::insight::{Insight, TeamZone};
use scrumline_core::team::{Team, Unseen};
use scrumline_core::{ProjectKey, Result, Sprint};
use scrumline_store::Reader;

use super::context::{Context, require_past};
use super::load::Loader;
use super::source::freshness_of_all;
use crate::session::Session;
use crate::teams::Directory;

/// One team's part of an answer.
pub(super) struct Share<T> {
    /// `None` where the answer is about this team alone.
    pub team: Option<String>,
    pub answer: T,
}

impl<T> Share<T> {
    pub fn into_pair(self) -> (Option<String>, T) {
        (self.team, self.answer)
    }
}

impl Session {
    /// Works out an answer that can only be one team's, from the record as it was at `past`, or as it is now.
    pub(super) fn insight<T>(
        &mut self,
        past: Option<Timestamp>,
        answer: impl FnOnce(Loader, &Context) -> Result<T>,
    ) -> Result<Insight<T>> {
        let team = self.team()?;
        self.insight_across(&[team], past, answer)
    }

    /// Works out one answer for all of some teams. It is the first one's record that is loaded, with the others beside it.
    pub(super) fn insight_across<T>(
        &mut self,
        teams: &[Team],
        past: Option<Timestamp>,
        answer: impl FnOnce(Loader, &Context) -> Result<T>,
    ) -> Result<Insight<T>> {
        self.insight_from(teams, past, |reading| reading.ask(&teams[0], teams, answer))
    }

    /// Works out each team's answer from its own record. Times are shown as the first team reads them.
    pub(super) fn insight_of_each<T>(
        &mut self,
        teams: &[Team],
        past: Option<Timestamp>,
        mut answer: impl FnMut(Loader, &Context) -> Result<T>,
    ) -> Result<Insight<Vec<Share<T>>>> {
        // Other teams than the usual ones were chosen by an argument, so nobody takes them for all.
        let is_usual = |usual: Vec<Team>| usual.iter().map(Team::id).eq(teams.iter().map(Team::id));
        let others = self.other_teams(teams)?;
        let others = others.filter(|_| self.teams().is_ok_and(is_usual));
        self.insight_from(teams, past, |reading| {
            reading.unseen.extend(others);
            let share = |team: &Team| {
                Ok(Share {
                    team: (teams.len() > 1).then(|| team.name.clone()),
                    answer: reading.ask(team, std::slice::from_ref(team), &mut answer)?,
                })
            };
            teams.iter().map(share).collect()
        })
    }

    /// Of several teams, those for which `keep` holds, or all of them if it holds for none.
    pub(super) fn teams_that(
        &mut self,
        teams: Vec<Team>,
        mut keep: impl FnMut(&Reader, &Directory, &Team) -> Result<bool>,
    ) -> Result<Vec<Team>> {
        if teams.len() < 2 {
            return Ok(teams);
        }
        let directory = self.directory()?;
        self.store.read(|tx| {
            let mut kept = Vec::new();
            for team in &teams {
                kept.extend(keep(tx, &directory, team)?.then(|| team.clone()));
            }
            Ok(if kept.is_empty() { teams } else { kept })
        })
    }

    /// The one of some teams that has a sprint of this name, or without a name the only one.
    pub(super) fn team_with_sprint(
        &mut self,
        teams: Vec<Team>,
        name: Option<&str>,
    ) -> Result<Team> {
        let Some(name) = name else {
            return self.only_team(teams);
        };
        let teams = self.teams_that(teams, |tx, directory, team| {
            Ok(Sprint::find(&directory.sprints(tx, team)?, name).is_some())
        })?;
        self.only_team(teams)
    }

    fn insight_from<T>(
        &mut self,
        teams: &[Team],
        past: Option<Timestamp>,
        answer: impl FnOnce(&mut Reading) -> Result<T>,
    ) -> Result<Insight<T>> {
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
        let named_project = self.project.clone().filter(|_| self.team.is_none());
        self.store.read(|tx| {
            let mut reading = Reading {
                tx,
                directory: &directory,
                at,
                is_past: past.is_some(),
                named_project: named_project.as_ref(),
                unseen: Unseen::default(),
                drawn_on: BTreeSet::new(),
            };
            let answer = answer(&mut reading)?;
            for project in projects.iter().filter(|_| is_of_several && past.is_none()) {
                reading.unseen.extend(directory.left_out(tx, project)?);
            }
            // The answer is as old as the oldest work in it. What those mirrors lack is among the unseen.
            let mut mirror = freshness_of_all(tx, &projects)?;
            if let Some(own) = &mut mirror
                && let Some(others) = freshness_of_all(tx, &reading.drawn_on)?
            {
                own.synced = own.synced.min(others.synced);
            }
            let name = first.heading_name().filter(|_| !is_of_several);
            let names = teams.iter().map(|team| team.name.clone());
            Ok(Insight {
                project: first.project.key.clone(),
                team: name.map(str::to_owned),
                teams: names.filter(|_| is_of_several).collect(),
                at,
                mirror,
                unseen: reading.unseen,
                answer,
                origin: first.project.origin,
                time_zone: TeamZone::of(first.calendar.zone(), at),
            })
        })
    }
}

/// One moment of the record, and all that has been found unseen in it.
struct Reading<'a> {
    tx: &'a Reader,
    directory: &'a Directory,
    at: Timestamp,
    is_past: bool,
    named_project: Option<&'a ProjectKey>,
    unseen: Unseen,
    drawn_on: BTreeSet<ProjectKey>,
}

impl Reading<'_> {
    fn ask<T>(
        &mut self,
        team: &Team,
        teams: &[Team],
        answer: impl FnOnce(Loader, &Context) -> Result<T>,
    ) -> Result<T> {
        let mut context = Context::new(self.directory, team, self.at);
        context.teams = teams;
        context.named_project = self.named_project;
        let mut loader = Loader::new(self.tx, &context)?;
        if self.is_past {
            loader.rewind_to(self.at);
        }
        let sprints = loader.sprints.clone();
        let answer = answer(loader, &context)?;
        let unseen = context
            .unseen
            .take()
            .bearing_on(context.topic.get(), &sprints);
        self.unseen.extend(unseen.gaps().iter().cloned());
        self.drawn_on.extend(context.drawn_on.take());
        Ok(answer)
    }
}
