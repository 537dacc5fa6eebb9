//! Those of a team's releases that other teams have too, each judged over all of them, as `release` does.

use std::collections::{BTreeMap, BTreeSet};

use scrumline_core::Result;
use scrumline_core::insight::{Readiness, Undated};
use scrumline_core::team::Team;
use scrumline_store::Reader;

use super::context::Context;
use super::load::Loader;
use super::releases::{Catalogue, Release};

pub(super) struct Shared(Vec<Readiness>);

impl Shared {
    /// `context` is the team's, and `around` the teams that are looked among.
    pub fn read(
        tx: &Reader,
        context: &Context,
        releases: &[&Release],
        around: &[Team],
    ) -> Result<Self> {
        let mut shared = Self(Vec::new());
        if releases.is_empty() || around.len() < 2 {
            return Ok(shared);
        }
        let mut catalogues = BTreeMap::new();
        for key in BTreeSet::from_iter(around.iter().flat_map(|team| &team.projects)) {
            catalogues.insert(key, Catalogue::load(tx, context.directory.project(key))?);
        }
        // Releases that the same teams have, by their places, take one reading.
        let mut by_teams: BTreeMap<Vec<usize>, Vec<&str>> = BTreeMap::new();
        for Release { name, .. } in releases.iter().copied() {
            let has_it = |place: &usize| {
                let mut projects = around[*place].projects.iter();
                projects.any(|key| catalogues[key].find(name).is_some())
            };
            let places = Vec::from_iter((0..around.len()).filter(has_it));
            if places.len() > 1 {
                by_teams.entry(places).or_default().push(name);
            }
        }
        for (places, names) in by_teams {
            let teams = Vec::from_iter(places.into_iter().map(|place| around[place].clone()));
            shared.add(tx, context, &teams, &names)?;
        }
        Ok(shared)
    }

    pub fn get(&self, release: &Release) -> Option<&Readiness> {
        self.0.iter().find(|it| it.name == release.name)
    }

    fn add(&mut self, tx: &Reader, own: &Context, teams: &[Team], names: &[&str]) -> Result<()> {
        let mut context = Context::new(own.directory, &teams[0], own.at);
        context.teams = teams;
        let catalogue = Catalogue::load(tx, context.projects())?;
        let releases = Vec::from_iter(names.iter().filter_map(|name| catalogue.find(name)));
        let snapshot = Loader::new(tx, &context)?.across_teams(&releases)?;
        for release in releases {
            let readiness = release.readiness(&snapshot, &context);
            if readiness.forecast.undated == Some(Undated::UnseenWork) {
                own.note(&context.unseen.borrow().only_notes());
            }
            own.drawn_on
                .borrow_mut()
                .extend(release.projects().cloned());
            self.0.push(readiness);
        }
        Ok(())
    }
}
