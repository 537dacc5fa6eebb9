//! The doctor's look at Jira: it signs in and surveys the project and those that are yet to be read, and stores nothing.

use std::collections::{BTreeMap, BTreeSet};

use scrumline_api::setup::Finding;
use scrumline_core::team::{BoardId, Members};
use scrumline_core::{Error, ProjectKey, Result, SprintState, text};
use scrumline_jira::{
    Account, Board, BoardList, Client, CustomField, Deployment, Landmarks, Plan, Query, Tour,
};
use scrumline_store::{Reader, items, projects};

use super::credentials::{access, is_set_up};
use super::state::is_ours;
use super::{boards, named};
use crate::Workspace;
use crate::sync::named::in_settings;
use crate::sync::source::Look;
use crate::sync::sources::is_declared;

const MOST_NAMED: usize = 3;

#[derive(Default)]
struct Seen {
    /// Of projects other than the first.
    failures: Vec<Error>,
    /// Those that were surveyed.
    projects: Vec<ProjectKey>,
    boards: BTreeMap<BoardId, Board>,
}

pub(super) fn check(workspace: &Workspace) -> Look {
    let mut seen = Seen::default();
    let first = sign_in_and_survey(workspace, &mut seen);
    let failures = seen.failures.into_iter().map(Err);
    let all = Vec::from_iter(seen.boards.values());
    Look {
        findings: [first].into_iter().chain(failures).collect(),
        projects: seen.projects,
        boards: all.iter().map(|board| board.described(&all)).collect(),
    }
}

fn sign_in_and_survey(workspace: &Workspace, seen: &mut Seen) -> Result<Finding> {
    if !is_set_up(&workspace.environment) {
        return Ok(Finding::Unused(
            "To read Jira, set JIRA_URL, JIRA_API_TOKEN and, for Cloud, JIRA_EMAIL",
        ));
    }
    let access = access(&workspace.environment)?;
    let account = Account::sign_in(&access, &workspace.settings.jira, None)?;
    let deployment = if account.server().deployment == Deployment::Cloud {
        "Cloud"
    } else {
        "Data Center"
    };
    let signed_in = format!("{deployment}, as {}", account.name());
    let chosen = project(workspace);
    let found = match &chosen {
        Some(project) => survey(workspace, &account, project, seen),
        None => Ok("add --project KEY to check a project too".to_owned()),
    };
    for other in unread_projects(workspace) {
        if chosen.as_ref() != Some(&other)
            && let Err(error) = survey(workspace, &account, &other, seen)
        {
            seen.failures.push(error);
        }
    }
    Ok(Finding::Works(format!("{signed_in}; {}", found?)))
}

/// Says what the project has.
fn survey(
    workspace: &Workspace,
    account: &Account,
    project: &ProjectKey,
    seen: &mut Seen,
) -> Result<String> {
    let client = Client::new(account.clone(), project, &workspace.settings.jira);
    let survey = client.survey(&Landmarks::default(), BoardList::Ask)?;
    let now = workspace.environment.now();
    // Searching takes a permission of its own.
    client.list(&[Query::UpdatedSince(now)])?;
    let named = named::boards_in(&workspace.settings, project);
    let tour = client.tour(
        &survey,
        seen.boards.values(),
        &Plan {
            named: &named,
            only: None,
            fresh: &BTreeSet::new(),
            now,
        },
    )?;
    let all = Vec::from_iter(tour.boards.values());
    let teams = match named::chosen_board(&workspace.settings, project, &tour)? {
        Some(chosen) => vec![chosen],
        None => all
            .iter()
            .copied()
            .filter(|board| board.is_a_teams())
            .collect(),
    };
    let sprints = BTreeMap::from_iter(
        teams
            .iter()
            .flat_map(|board| board.team_sprints(&all))
            .map(|sprint| (sprint.id, sprint.state)),
    );
    let running = if teams.iter().any(|board| board.has_sprints()) {
        text::count(
            sprints
                .values()
                .filter(|state| **state == SprintState::Active)
                .count(),
            "running sprint",
        )
    } else {
        "no sprints".to_owned()
    };
    let estimates = boards::estimates(project, &all, |_| Ok(BTreeSet::new()))?;
    let converter = client.converter(&survey, estimates, &Vec::from_iter(sprints.into_keys()))?;
    let fields = &converter.rules().fields;
    let points = source_of("points", &fields.points);
    let flags = source_of("flags", &fields.flagged);
    let boards = describe(&teams, &tour);
    seen.projects.push(project.clone());
    seen.boards.extend(tour.boards.clone());
    Ok(format!(
        "{project} has {boards}, {running}, {points}, {flags}"
    ))
}

fn describe(teams: &[&Board], tour: &Tour) -> String {
    let one = |board: &&Board| {
        let filter = match (board.members(), tour.members.get(&board.id)) {
            (Members::Listed, Some(issues)) => {
                format!(" showing {}", text::count(issues.len(), "issue"))
            }
            (Members::Unknown, _) => {
                " (its filter cannot be read or finds nothing, so the whole project counts)"
                    .to_owned()
            }
            _ => String::new(),
        };
        format!("board {}{filter}", text::quoted(&board.name))
    };
    match teams.len() {
        0 => "no board of its own".to_owned(),
        1..=MOST_NAMED => text::list(teams.iter().map(one)),
        count => format!("{count} teams' boards"),
    }
}

/// The named project unless its items come from elsewhere, or else the only mirror.
fn project(workspace: &Workspace) -> Option<ProjectKey> {
    let with_items = |tx: &Reader| {
        let mut found = Vec::new();
        for project in projects::all(tx)? {
            if !items::is_empty(tx, &project.key)? {
                found.push(project);
            }
        }
        Ok(found)
    };
    // A store that cannot be read is another check's to report.
    let stored = workspace
        .has_store()
        .then(|| workspace.open_store()?.read(with_items));
    let (mirrors, others): (Vec<_>, Vec<_>) =
        stored.into_iter().flatten().flatten().partition(is_ours);
    match (&workspace.settings.project, &mirrors[..]) {
        (Some(named), _) if is_declared(&workspace.settings, named) => None,
        (Some(named), _) => others
            .iter()
            .all(|project| project.key != *named)
            .then(|| named.clone()),
        (None, [only]) => Some(only.key.clone()),
        (None, _) => None,
    }
}

/// Those that the settings name, and of which the store cannot tell yet.
fn unread_projects(workspace: &Workspace) -> Vec<ProjectKey> {
    // A store that cannot be read is another check's to report.
    let store = workspace.find_store().unwrap_or_default();
    let stored = store.and_then(|mut store| store.read(projects::all).ok());
    let stored = stored.unwrap_or_default();
    let mut keys = in_settings(&workspace.settings);
    keys.retain(|key| !is_declared(&workspace.settings, key));
    keys.retain(|key| stored.iter().all(|project| project.key != *key));
    keys
}

fn source_of(what: &str, fields: &[CustomField]) -> String {
    match fields {
        [] => format!("no field for {what}"),
        _ => format!(
            "{what} in {}",
            text::list(
                fields
                    .iter()
                    .filter_map(|field| field.names.first())
                    .map(|n| text::quoted(n))
            )
        ),
    }
}
