//! A team's releases. Those that other teams have too are judged over all of them, as `release` does.

use std::collections::{BTreeMap, BTreeSet};

use scrumline_api::insight::WorkOutlook;
use scrumline_core::insight::{Census, Readiness, Undated};
use scrumline_core::team::Team;
use scrumline_core::{Result, Snapshot};
use scrumline_store::Reader;

use super::context::Context;
use super::load::Loader;
use super::releases::{Catalogue, Release};

#[derive(Clone)]
pub(super) struct Judged {
    pub readiness: Readiness,
    pub census: Census,
}

struct Shared(Vec<Judged>);

/// Each of `releases`, and the team's present, which it takes to judge them.
pub(super) fn judge(
    loader: Loader,
    context: &Context,
    releases: &[&Release],
    around: &[Team],
) -> Result<(Vec<Judged>, Snapshot)> {
    let shared = Shared::read(loader.tx, context, releases, around)?;
    let mut own = releases.to_vec();
    own.retain(|release| shared.get(release).is_none());
    let snapshot = loader.present()?.with_releases(&own)?.snapshot()?;
    let judged = releases.iter().map(|release| match shared.get(release) {
        Some(judged) => judged.clone(),
        None => Judged::of(release, &snapshot, context),
    });
    Ok((judged.collect(), snapshot))
}

impl Judged {
    fn of(release: &Release, snapshot: &Snapshot, context: &Context) -> Self {
        let readiness = release.readiness(snapshot, context);
        Self {
            census: Census::of_release(&readiness, snapshot),
            readiness,
        }
    }

    pub fn outlook(&self) -> WorkOutlook {
        WorkOutlook {
            title: self.readiness.name.clone(),
            figures: self.census.figures(),
            forecast: self.readiness.forecast.clone(),
            ready: self.readiness.ready,
        }
    }
}

impl Shared {
    /// `context` is the team's, and `around` the teams that are looked among.
    fn read(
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

    fn get(&self, release: &Release) -> Option<&Judged> {
        self.0.iter().find(|it| it.readiness.name == release.name)
    }

    fn add(&mut self, tx: &Reader, own: &Context, teams: &[Team], names: &[&str]) -> Result<()> {
        let mut context = Context::new(own.directory, &teams[0], own.at);
        context.teams = teams;
        let catalogue = Catalogue::load(tx, context.projects())?;
        let releases = Vec::from_iter(names.iter().filter_map(|name| catalogue.find(name)));
        let snapshot = Loader::new(tx, &context)?.across_teams(&releases)?;
        for release in releases {
            let judged = Judged::of(release, &snapshot, &context);
            if judged.readiness.forecast.undated == Some(Undated::UnseenWork) {
                own.note(&context.unseen.borrow().only_notes());
            }
            own.drawn_on
                .borrow_mut()
                .extend(release.projects().cloned());
            self.0.push(judged);
        }
        Ok(())
    }
}
