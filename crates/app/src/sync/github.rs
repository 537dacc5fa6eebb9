//! GitHub Issues as a source, and what people have said that a Project's statuses mean.

use std::collections::{BTreeMap, BTreeSet};

use scrumline_api::sync::{ExplainStatuses, UnexplainedStatuses};
use scrumline_core::{Category, Code, Error, Origin, Project, ProjectKey, Result};
use scrumline_forge::{Access, Forge};
use scrumline_github::{Mirrored, Reader, Writer, status_key};
use scrumline_store::facts::{self, Fact};
use serde::{Deserialize, Serialize};

use super::tracker::Tracker;
use crate::settings::ProjectSettings;
use crate::{Session, Workspace};

pub(super) const GITHUB: Tracker = Tracker {
    name: "GitHub",
    token_variable: "GITHUB_TOKEN",
    serves: |project| project.github.is_some(),
    check_move: scrumline_github::check_move,
    reader: |workspace| Ok(Box::new(reader(workspace)?)),
    writer: |workspace| {
        Ok(Box::new(Writer::new(
            &access(workspace)?,
            settings(workspace)?,
        )?))
    },
};

/// By the keys of their names.
#[derive(Debug, Default, Serialize, Deserialize)]
struct StatusAnswers(BTreeMap<String, Category>);

impl Fact for StatusAnswers {
    const NAME: &'static str = "status_answers";
}

/// For those of `projects` that are on a GitHub Project.
pub(super) fn explain(
    session: &mut Session,
    projects: &[ProjectKey],
    input: &ExplainStatuses,
) -> Result<UnexplainedStatuses> {
    let workspace = session.workspace.clone();
    let has_board = |key: &&ProjectKey| {
        workspace
            .settings
            .projects
            .get(*key)
            .is_some_and(|it| it.github_project.is_some())
    };
    let projects = Vec::from_iter(projects.iter().filter(has_board));
    if projects.is_empty() {
        return Err(Error::invalid(
            Code::BadStatus,
            "Only a GitHub Project's statuses need explaining",
        )
        .hint("Leave --status out, or name a project that has `github_project` in the settings"));
    }
    session.store.write(|tx| {
        for project in projects.iter().filter(|_| !input.statuses.is_empty()) {
            let mut answers = facts::get::<StatusAnswers>(tx, project)?.unwrap_or_default();
            answers.0.extend(
                input
                    .statuses
                    .iter()
                    .map(|it| (status_key(&it.status), it.category)),
            );
            facts::put(tx, project, &answers)?;
        }
        Ok(())
    })?;
    let reader = reader(&workspace)?;
    let mut unexplained = BTreeSet::new();
    for project in projects {
        unexplained.extend(reader.unexplained_statuses(project)?);
    }
    Ok(UnexplainedStatuses {
        unexplained: unexplained.into_iter().collect(),
    })
}

fn reader(workspace: &Workspace) -> Result<Reader> {
    Reader::new(&access(workspace)?, settings(workspace)?)
}

fn access(workspace: &Workspace) -> Result<Access> {
    let variable = |name: &str| workspace.environment.get(name);
    Access::from_variables(Forge::GitHub, variable).map_err(|error| {
        match variable(GITHUB.token_variable) {
            None => error.hint("Set it to a GitHub token; docs/github.md says which kind"),
            Some(_) => error,
        }
    })
}

fn settings(workspace: &Workspace) -> Result<scrumline_github::Settings> {
    let all = &workspace.settings;
    let answers = answers(workspace)?;
    let mirrored = |key: &ProjectKey, entry: &ProjectSettings| {
        // What is said of a board holds for every repository on it.
        let mates = all.on_github_project_of(key);
        let remembered = mates
            .iter()
            .filter_map(|(key, _)| answers.get(*key))
            .flat_map(|it| it.0.clone());
        let written = mates.iter().flat_map(|(_, it)| &it.statuses);
        Some(Mirrored {
            repository: entry.github.clone()?,
            board: entry.github_project.clone(),
            calendar: workspace.calendar(&Project::new(key.clone(), Origin::Mirror)),
            statuses: remembered
                .chain(written.map(|(name, category)| (status_key(name), *category)))
                .collect(),
            points_field: mates.iter().find_map(|(_, it)| it.points_field.clone()),
            iteration_field: mates.iter().find_map(|(_, it)| it.iteration_field.clone()),
        })
    };
    let projects = all
        .projects
        .iter()
        .filter_map(|(key, entry)| Some((key.clone(), mirrored(key, entry)?)));
    let on_github = all
        .pull_request_repositories()
        .into_iter()
        .filter(|it| it.forge == Forge::GitHub);
    Ok(scrumline_github::Settings {
        projects: projects.collect(),
        usual_project: all.project.clone(),
        pull_repositories: on_github.map(|it| it.path).collect(),
        account_kinds: all.account_kinds(Forge::GitHub),
    })
}

/// The doctor asks before there is a store, and is given none.
fn answers(workspace: &Workspace) -> Result<BTreeMap<ProjectKey, StatusAnswers>> {
    let has_board = workspace
        .settings
        .projects
        .values()
        .any(|it| it.github_project.is_some());
    let store = if has_board {
        workspace.find_store()?
    } else {
        None
    };
    store.map_or(Ok(BTreeMap::new()), |mut store| store.read(facts::of_all))
}
