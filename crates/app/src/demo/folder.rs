//! The demo's own workspace.

use std::path::Path;

use scrumline_core::{Calendar, Origin, Project, Result, Sprint};
use scrumline_store::{Writer, full_items, projects, sprints};

use super::story::Story;
use super::team::Team;
use super::{neighbours, past, present, risks};
use crate::workspace::{DATA_FOLDER, DATABASE_URL, SETTINGS_FILE, cannot_write};
use crate::{Environment, Workspace, sync};

/// The team whose standup `scrumline demo` prints.
pub const FIRST_TEAM: &str = "Checkout";

const SETTINGS: &str = r#"# The made-up company of `scrumline demo`, which rewrites this folder each time.
project = "DEMO"

[teams]
Checkout = { projects = ["DEMO"] }
Mobile = { projects = ["APP"] }
Platform = { projects = ["OPS"] }

[people]
Ana = {}
Ben = {}
Chidi = {}
Dana = {}
Eli = {}
Farah = {}
Goran = {}
Hana = {}
Ivo = {}
"#;

/// The demo in `folder`, created if there is none.
pub fn open(folder: &Path, environment: Environment) -> Result<Workspace> {
    let workspace = own_workspace(folder, environment)?;
    if workspace.has_store() {
        Ok(workspace)
    } else {
        create(folder, workspace.environment)
    }
}

/// Replaces any earlier demo in `folder` with one dated up to now.
pub fn create(folder: &Path, environment: Environment) -> Result<Workspace> {
    let reset = || {
        std::fs::create_dir_all(folder.join(DATA_FOLDER))?;
        std::fs::remove_dir_all(folder.join(DATA_FOLDER))?;
        std::fs::write(folder.join(SETTINGS_FILE), SETTINGS)
    };
    reset().map_err(|error| cannot_write(folder, &error))?;
    let workspace = own_workspace(folder, environment)?;
    let team = |project: &str, lead| -> Result<Team> {
        Ok(Team {
            project: project.parse()?,
            lead,
            calendar: Calendar::new(workspace.environment.time_zone(), &[], &[]),
            now: workspace.environment.now(),
            stories: Vec::new(),
        })
    };
    let mut checkout = team("DEMO", "Dana")?;
    let epics = past::epics(&mut checkout);
    past::sprints(&mut checkout, &epics.habits());
    present::sprint(&mut checkout, &epics);
    present::backlog(&mut checkout, &epics);
    let partial_refunds = risks::add(&mut checkout, &epics);

    let mut platform = team("OPS", "Hana")?;
    let gateway = neighbours::platform(&mut platform);
    let mut mobile = team("APP", "Eli")?;
    let [from_gateway, from_refunds] = neighbours::mobile(&mut mobile, &gateway, &partial_refunds);
    platform
        .story(&gateway)
        .with(|item| item.links.push(from_gateway));
    checkout
        .story(&partial_refunds)
        .with(|item| item.links.push(from_refunds));

    let checkout_sprints = checkout.sprints("Sprint", "Refunds work end to end");
    let mobile_sprints = mobile.sprints("Mobile", "Buyers can get a refund in the app");
    workspace.open_or_create_store()?.write(|tx| {
        store(tx, checkout, &checkout_sprints)?;
        store(tx, platform, &[])?;
        store(tx, mobile, &mobile_sprints)
    })?;
    Ok(workspace)
}

/// A team with no sprints works by Kanban.
fn store(tx: &Writer, team: Team, its_sprints: &[Sprint]) -> Result<()> {
    let project = Project {
        kanban: its_sprints.is_empty(),
        ..Project::new(team.project, Origin::Local)
    };
    projects::put(tx, &project)?;
    for sprint in its_sprints {
        sprints::put(tx, &project.key, sprint)?;
    }
    let stories = team.stories.into_iter();
    full_items::put(tx, &Vec::from_iter(stories.map(Story::into_full_item))).map(drop)
}

/// The demo never uses the user's database or sources.
fn own_workspace(folder: &Path, environment: Environment) -> Result<Workspace> {
    Workspace::in_folder(
        folder,
        environment
            .without(DATABASE_URL)
            .without(sync::JIRA_URL)
            .without(sync::JIRA_TOKEN),
    )
}
