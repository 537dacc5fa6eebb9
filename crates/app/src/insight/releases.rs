//! Whether a release is ready, and when it is due.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use jiff::civil::Date;
use scrumline_api::insight::GetRelease;
use scrumline_core::insight::{ProjectDate, Readiness};
use scrumline_core::team::{Gap, Team, Topic};
use scrumline_core::{Code, Error, Key, Origin, Project, ProjectKey, Result, Snapshot, text};
use scrumline_store::{Reader, facts, gather};
use serde::{Deserialize, Serialize};

use super::context::Context;
use super::load::Loader;
use super::source::freshness;
use crate::gate::{Admitted, Entry, Handler};
use crate::session::Session;
use crate::sync::Releases;

pub(super) const TOOLS: &[Entry] = &[Entry::of::<GetRelease>()];

/// An error lists no more releases than this.
const MOST_LISTED: usize = 8;

impl Handler for GetRelease {
    fn run(self, session: &mut Admitted) -> Result<Self::Output> {
        let teams = session.teams()?;
        let teams = session.teams_with_release(teams, &self.name)?;
        session.insight_across(&teams, None, |loader, context| {
            read(&self.name, self.date, loader, context).map(|(readiness, _)| readiness)
        })
    }
}

impl Session {
    /// Those of some teams that work in a project which has the release.
    pub(super) fn teams_with_release(&mut self, teams: Vec<Team>, name: &str) -> Result<Vec<Team>> {
        // Many teams may share one project.
        let mut has_it: HashMap<Vec<ProjectKey>, bool> = HashMap::new();
        self.teams_that(teams, |tx, directory, team| {
            if let Some(known) = has_it.get(&team.projects) {
                return Ok(*known);
            }
            let projects = team
                .projects
                .iter()
                .filter_map(|key| directory.project(key));
            let found = Catalogue::load(tx, projects)?.find(name).is_some();
            has_it.insert(team.projects.clone(), found);
            Ok(found)
        })
    }
}

/// A release's readiness, and the record that it was judged from.
pub(super) fn read(
    name: &str,
    date: Option<Date>,
    loader: Loader,
    context: &Context,
) -> Result<(Readiness, Snapshot)> {
    let catalogue = Catalogue::load(loader.tx, context.projects())?;
    let mut release = catalogue.named(name)?.clone();
    let mut dates = release.project_dates.iter();
    let own_date = dates
        .find(|it| Some(&it.project) == context.named_project)
        .map(|it| it.date);
    if date.is_some() {
        (release.due, release.due_from) = (date, None);
        release.project_dates.clear();
    } else if own_date.is_some() {
        (release.due, release.due_from) = (own_date, None);
    }
    context.topic.set(Topic::OpenWork);
    let kept_apart = kept_apart(loader.tx, &release.name, context)?;
    context.unseen.borrow_mut().extend(kept_apart);
    let snapshot = loader.across_teams(&[&release])?;
    Ok((release.readiness(&snapshot, context), snapshot))
}

/// The open work of a release with this name in the projects that the answer is not about.
fn kept_apart(tx: &Reader, name: &str, context: &Context) -> Result<Option<Gap>> {
    let directory = context.directory;
    let mut others = BTreeSet::from_iter(directory.teams.iter().flat_map(|team| &team.projects));
    for project in context.projects() {
        others.remove(&project.key);
    }
    let mut with_work = Vec::new();
    for key in others {
        let catalogue = Catalogue::load(tx, directory.project(key))?;
        if catalogue.find(name).is_some_and(Release::has_open_work) {
            with_work.push(key);
        }
    }
    Ok(Gap::of_same_release(name, &with_work))
}

/// The names of some projects' releases, and that of the one with open work which is due first.
pub(crate) fn release_names<'a>(
    tx: &Reader,
    projects: impl IntoIterator<Item = &'a Project>,
) -> Result<(Vec<String>, Option<String>)> {
    let catalogue = Catalogue::load(tx, projects)?;
    let next = catalogue.open().first().map(|it| it.name.clone());
    let names = catalogue.0.into_iter().map(|release| release.name);
    Ok((names.collect(), next))
}

/// Refuses a name that no release of these projects has.
pub(crate) fn require_release(tx: &Reader, projects: &[Project], name: &str) -> Result<()> {
    Catalogue::load(tx, projects)?.named(name).map(|_| ())
}

/// The dates that people have given a local project's releases, by name.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct ReleaseDates(pub BTreeMap<String, Date>);

impl facts::Fact for ReleaseDates {
    const NAME: &'static str = "release_dates";
}

/// The releases of some projects, as their source orders them. Those that share a name are one.
pub(super) struct Catalogue(pub Vec<Release>);

#[derive(Clone, Default)]
pub(super) struct Release {
    pub name: String,
    /// As its source has it or, in a local project, its own or that of the item which is due last. Of several projects' own, the earliest.
    pub due: Option<Date>,
    due_from: Option<Key>,
    /// Those that sources give it.
    project_dates: Vec<ProjectDate>,
    items: Vec<(ProjectKey, gather::Release)>,
}

impl Catalogue {
    pub fn load<'a>(tx: &Reader, projects: impl IntoIterator<Item = &'a Project>) -> Result<Self> {
        let mut catalogue = Self(Vec::new());
        let mut places = HashMap::new();
        for Project { key, origin, .. } in projects {
            for planned in facts::get::<Releases>(tx, key)?.map_or_else(Vec::new, |it| it.0) {
                let release = catalogue.entry(planned.name, &mut places);
                release.set_due(planned.date, None);
                release
                    .project_dates
                    .extend(planned.date.map(|date| ProjectDate {
                        project: key.clone(),
                        date,
                    }));
            }
            let mut dues = match origin {
                Origin::Mirror => BTreeMap::new(),
                Origin::Local | Origin::Export => gather::latest_dues(tx, key)?,
            };
            let own_dates = facts::get::<ReleaseDates>(tx, key)?.unwrap_or_default();
            for (name, items) in gather::releases(tx, key)? {
                let (due, from) = dues.remove(&name).unzip();
                let own_date = own_dates.0.get(&name).copied();
                let release = catalogue.entry(name, &mut places);
                release.set_due(own_date.or(due), from.filter(|_| own_date.is_none()));
                release.items.push((key.clone(), items));
            }
        }
        Ok(catalogue)
    }

    /// Those that have open work, soonest first.
    pub fn open(&self) -> Vec<&Release> {
        let mut open = Vec::from_iter(self.0.iter().filter(|it| it.has_open_work()));
        open.sort_by_key(|release| (release.due.is_none(), release.due));
        open
    }

    /// `places` holds the place of each name so far.
    fn entry(&mut self, name: String, places: &mut HashMap<String, usize>) -> &mut Release {
        let place = *places.entry(name.clone()).or_insert(self.0.len());
        if place == self.0.len() {
            self.0.push(Release {
                name,
                ..Release::default()
            });
        }
        &mut self.0[place]
    }

    pub fn find(&self, name: &str) -> Option<&Release> {
        let exact = self.0.iter().find(|known| known.name == name);
        exact.or_else(|| {
            self.0
                .iter()
                .find(|known| text::same_name(&known.name, name))
        })
    }

    pub fn named(&self, name: &str) -> Result<&Release> {
        self.find(name).ok_or_else(|| {
            let latest = self.0.iter().rev().take(MOST_LISTED);
            let hint = match text::list(latest.map(|release| text::quoted(&release.name))) {
                latest if latest.is_empty() => {
                    "No item of the project names a release. docs/sources.md says what counts as one at each source".to_owned()
                }
                latest => format!("The latest are {latest}"),
            };
            let message = format!("There is no release named {}", text::quoted(name));
            Error::invalid(Code::UnknownRelease, message).hint(hint)
        })
    }
}

impl Release {
    pub fn has_open_work(&self) -> bool {
        self.items.iter().any(|(_, items)| items.has_open_work)
    }

    /// Those whose items name it.
    pub fn projects(&self) -> impl Iterator<Item = &ProjectKey> {
        self.items.iter().map(|(project, _)| project)
    }

    pub fn readiness(&self, snapshot: &Snapshot, context: &Context) -> Readiness {
        let mut readiness = Readiness::of(&self.name, self.due, snapshot, context.norms);
        readiness.forecast.due_from.clone_from(&self.due_from);
        if self
            .project_dates
            .iter()
            .any(|it| Some(it.date) != self.due)
        {
            readiness
                .forecast
                .project_dates
                .clone_from(&self.project_dates);
        }
        readiness
    }

    /// A date that someone gave the release comes before one that is taken `from` an item.
    fn set_due(&mut self, due: Option<Date>, from: Option<Key>) {
        let prevails = match (&from, &self.due_from) {
            (None, None) => due < self.due,
            (None, Some(_)) => true,
            (Some(_), None) => false,
            (Some(_), Some(_)) => due > self.due,
        };
        if due.is_some() && (self.due.is_none() || prevails) {
            (self.due, self.due_from) = (due, from);
        }
    }
}

impl Loader<'_> {
    /// All that it takes to judge these releases for the context's teams together.
    pub(super) fn across_teams(self, releases: &[&Release]) -> Result<Snapshot> {
        let teams = self.context.teams;
        let loader = self.present()?.with_releases(releases)?;
        loader.beside(teams)?.pressing_beside()?.snapshot()
    }

    /// All that these releases hold, whoever's it is.
    pub(super) fn with_releases(mut self, releases: &[&Release]) -> Result<Self> {
        let mut members = Vec::new();
        for (project, items) in releases.iter().flat_map(|release| &release.items) {
            members.extend(gather::members(self.tx, project, items)?);
            if freshness(self.tx, project)?.is_some_and(|mirror| !mirror.complete) {
                self.unseen.extend([Gap::of_part_mirror(project)]);
            }
        }
        self.with_descendants(&members)
    }
}
