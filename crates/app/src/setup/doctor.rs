//! Checks the set-up, and says how to mend each part.

use std::collections::BTreeSet;

use scrumline_api::insight::FailingSync;
use scrumline_api::setup::{Check, CheckSetup, CheckStatus, Diagnosis, Finding};
use scrumline_core::team::Unseen;
use scrumline_core::{Code, Error, ProjectKey, Result, SourceName, text};
use scrumline_store::{integrity, projects};

use crate::Workspace;
use crate::chat::{Chat, SET_UP_HINT};
use crate::gate::{Admitted, Entry, Handler};
use crate::sync::{self, Look};
use crate::teams::{self, Directory};

pub(super) const TOOLS: &[Entry] = &[Entry::of::<CheckSetup>()];

impl Handler for CheckSetup {
    fn run(self, session: &mut Admitted) -> Result<Diagnosis> {
        let mut workspace = Workspace::clone(&session.workspace);
        workspace.settings.project = session.default_project().cloned();
        Ok(run(Ok(workspace), session.project.clone()))
    }
}

/// Creates nothing and posts nothing. Beside the store it is called directly, since there may be none to open.
pub fn run(workspace: Result<Workspace>, project: Option<ProjectKey>) -> Diagnosis {
    let checks = match workspace {
        Err(error) => vec![Check::new("settings", Err(error))],
        Ok(mut workspace) => {
            let store = store(&workspace);
            // A project that is named for this call is no team's default.
            let as_set = workspace.clone();
            workspace.settings.project = project.or(workspace.settings.project);
            let mut checks = vec![Check::new("settings", Ok(settings(&workspace))), store];
            let sources = sync::sources().map(|source| (source.name(), source.check(&workspace)));
            let looks = Vec::from_iter(sources);
            // A store that cannot be read has failed its own check.
            let teams = teams(&as_set, &looks).unwrap_or_default().into_iter();
            let failing = failing_syncs(&workspace).unwrap_or_default();
            for (name, look) in looks {
                checks.extend(source(&name, look, &failing));
            }
            checks.extend(teams.map(|finding| Check::new("teams", Ok(finding))));
            checks.push(Check::new("chat", chat(&workspace)));
            checks.push(Check::new("model", crate::models::check(&workspace)));
            checks.extend(crate::forge::check(&workspace));
            checks
        }
    };
    Diagnosis::of(checks)
}

fn settings(workspace: &Workspace) -> Finding {
    if workspace.settings_file.exists() {
        Finding::Works(workspace.settings_file.display().to_string())
    } else {
        Finding::Unused("The defaults apply; `scrumline init KEY` writes a scrumline.toml")
    }
}

fn store(workspace: &Workspace) -> Check {
    let mut check = Check::new("store", contents(workspace));
    check.path = workspace.store_file().filter(|file| file.exists());
    if let Some(home) = workspace.awaited_move() {
        check.hint.get_or_insert(format!(
            "`git clean -x` would delete it here. Stop `serve`, `mcp` and `sprint run`, and the next command moves it to {}",
            home.display()
        ));
    }
    check
}

fn contents(workspace: &Workspace) -> Result<Finding> {
    let mut store = match workspace.find_store()? {
        Some(store) => store,
        None if workspace.expects_store() => return Err(workspace.missing_store()),
        None => {
            return Ok(Finding::Unused(
                "`scrumline init KEY`, `standup`, `sync` and `import` each create one",
            ));
        }
    };
    // A write transaction also proves that we may write. The long check keeps no writer waiting.
    let projects = store.write(|tx| projects::all(tx))?;
    let faults = store.read(integrity::faults)?;
    if let Some(fault) = faults.first() {
        return Err(
            Error::failed(Code::StoreDamaged, format!("The store is damaged: {fault}"))
                .hint("Move it aside, then `scrumline import` an export or `scrumline sync` again"),
        );
    }
    let database = if store.is_a_file() {
        "SQLite"
    } else {
        "PostgreSQL"
    };
    let keys = text::list(projects.iter().map(|project| &project.key));
    if let Some(expected) = workspace.expected_project()
        && projects.iter().all(|project| project.key != *expected)
    {
        return Err(workspace.missing_project(expected, &keys));
    }
    Ok(Finding::Works(format!(
        "{database}, {}",
        if keys.is_empty() {
            "no projects yet"
        } else {
            &keys
        }
    )))
}

fn source(name: &SourceName, look: Look, failing: &[(SourceName, FailingSync)]) -> Vec<Check> {
    let failing = failing.iter().filter(|(source, _)| source == name);
    let failures = failing.map(|(_, it)| Ok(Finding::Partial(it.words())));
    let name = name.0.to_lowercase();
    let findings = look.findings.into_iter().chain(failures);
    let mut checks = Vec::from_iter(findings.map(|finding| Check::new(&name, finding)));
    // Signing in is not enough for a tick.
    if checks.len() > 1 && checks[0].status == CheckStatus::Ok {
        checks[0].status = CheckStatus::Warning;
    }
    checks
}

fn failing_syncs(workspace: &Workspace) -> Result<Vec<(SourceName, FailingSync)>> {
    let Some(mut store) = workspace.find_store()? else {
        return Ok(Vec::new());
    };
    store.read(|tx| {
        let teams = Directory::load(tx, workspace)?.teams;
        let of_teams = teams.iter().flat_map(|team| &team.projects);
        let projects = BTreeSet::from_iter(of_teams.chain(&workspace.settings.project));
        let mut failing = Vec::new();
        for sync in sync::failing(tx, projects)? {
            let source = sync::source_in(tx, workspace, &sync.project)?;
            failing.extend(source.map(|source| (source.name(), sync)));
        }
        Ok(failing)
    })
}

/// As of the last sync, and by the boards that have just been looked at. Where each team is a whole project and sees all
/// of its work, there is nothing to say.
fn teams(workspace: &Workspace, looks: &[(SourceName, Look)]) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    let mut unseen = Unseen::default();
    let mut stored = Vec::new();
    if let Some(mut store) = workspace.find_store()? {
        store.read(|tx| {
            stored = projects::all(tx)?;
            let directory = Directory::load(tx, workspace)?;
            let listing = teams::describe(tx, &directory, &directory.teams)?;
            if directory.teams.iter().any(|team| !team.is_whole_project) {
                let count = text::count(listing.teams.len(), "team");
                findings.push(Finding::Works(format!(
                    "{count}; `scrumline teams` lists each"
                )));
            }
            unseen = listing.unseen;
            Ok(())
        })?;
    }
    for (source, look) in looks {
        let boards = look.boards.clone();
        let foreseen = teams::foresee(workspace, &stored, source, &look.projects, boards);
        unseen.extend(foreseen.gaps().iter().cloned());
    }
    findings.extend(unseen.notes().map(str::to_owned).map(Finding::Partial));
    Ok(findings)
}

fn chat(workspace: &Workspace) -> Result<Finding> {
    const UNTRIED: &str = "nothing was posted, so try `scrumline standup --post`";
    // A store that cannot be read has failed its own check.
    let store = workspace.find_store().unwrap_or_default();
    let directory =
        store.and_then(|mut store| store.read(|tx| Directory::load(tx, workspace)).ok());
    let teams = directory.map(|it| it.teams).unwrap_or_default();
    let mut channels = BTreeSet::new();
    let mut without = Vec::new();
    for team in &teams {
        match Chat::of_team(workspace, team)? {
            Some(chat) => _ = channels.insert(chat.name()),
            None => without.push(text::quoted(&team.name)),
        }
    }
    if teams.is_empty() {
        channels.extend(Chat::configured(workspace)?.map(|chat| chat.name()));
    }
    Ok(if channels.is_empty() {
        Finding::Unused(SET_UP_HINT)
    } else if without.is_empty() {
        Finding::Works(format!("{}; {UNTRIED}", text::list(channels)))
    } else {
        Finding::Partial(format!(
            "There is no channel for {}; docs/chat.md says how to give each team one",
            text::list(without)
        ))
    })
}
