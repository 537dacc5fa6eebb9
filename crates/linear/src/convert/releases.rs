//! Linear's projects and their milestones, as releases.

use std::collections::{BTreeSet, HashMap};

use scrumline_core::text::same_name;
use scrumline_source::Release;

use crate::wire::{Milestone, Progress, Project};

pub(crate) struct Releases {
    /// Of the projects that hold the team's issues, and are not canceled.
    pub listed: Vec<Release>,
    /// By a project's or a milestone's id.
    names: HashMap<String, String>,
}

impl Releases {
    /// `used` has the ids of the projects that hold the team's issues. No two of their releases get one name.
    pub fn new(projects: &[&Project], milestones: &[Milestone], used: &BTreeSet<String>) -> Self {
        let of_projects = projects.iter().map(|it| (it.id.clone(), it.name.clone()));
        let of_milestones = milestones.iter().map(|it| (it.id.clone(), it.name.clone()));
        let mut releases = Self {
            listed: Vec::new(),
            names: of_projects.chain(of_milestones).collect(),
        };
        let projects = Vec::from_iter(projects.iter().copied().filter(|it| used.contains(&it.id)));
        let milestones = Vec::from_iter(
            milestones
                .iter()
                .filter(|it| projects.iter().any(|project| it.is_of(project))),
        );
        let projects_named = |name: &str| {
            projects
                .iter()
                .filter(|it| same_name(&it.name, name))
                .count()
        };
        let milestones_named = |name: &str| {
            milestones
                .iter()
                .filter(|it| same_name(&it.name, name))
                .count()
        };
        for project in &projects {
            let progress = project.status.progress;
            let project_name = match projects_named(&project.name) {
                1 => project.name.clone(),
                _ => format!("{} ({:.8})", project.name, project.id),
            };
            let release = Release {
                name: project_name.clone(),
                date: project.target_date,
                released: progress == Progress::Completed,
            };
            releases.add(&project.id, release, progress);
            for milestone in milestones.iter().filter(|it| it.is_of(project)) {
                let name = match projects_named(&milestone.name) + milestones_named(&milestone.name)
                {
                    1 => milestone.name.clone(),
                    _ => format!("{project_name}: {}", milestone.name),
                };
                let release = Release {
                    name,
                    date: milestone.target_date,
                    released: progress == Progress::Completed
                        || milestone.status == Progress::Completed,
                };
                releases.add(&milestone.id, release, progress);
            }
        }
        releases.listed.sort_by(|a, b| {
            (a.date.is_none(), a.date, &a.name).cmp(&(b.date.is_none(), b.date, &b.name))
        });
        releases
    }

    /// Those that have been deleted are left out.
    pub(super) fn names(&self, project: Option<&str>, milestone: Option<&str>) -> Vec<String> {
        let ids = project.into_iter().chain(milestone);
        ids.filter_map(|id| self.names.get(id).cloned()).collect()
    }

    fn add(&mut self, id: &str, release: Release, of_project: Progress) {
        self.names.insert(id.to_owned(), release.name.clone());
        if of_project != Progress::Canceled {
            self.listed.push(release);
        }
    }
}
