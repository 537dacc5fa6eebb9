use scrumline_api::access::{WhoAmI, You};
use scrumline_api::backlog::GetOverview;
use scrumline_api::setup::{Check, CheckSetup, CheckStatus, Diagnosis, Finding};
use scrumline_api::{Client, Tool};
use scrumline_app::Workspace;
use scrumline_app::setup::doctor;
use scrumline_core::runs::Role;
use scrumline_core::{Code, Error, Result, text};

use super::sprint::run::{machine_of, open_team, token_of};
use crate::connection::Connection;
use crate::invocation::Invocation;
use crate::terminal::{self, checks::lines};

/// Check the settings, the store, the sources, the teams, chat and the sprint runner, and say how to mend each
///
/// Where agents are set up, it also runs each repository's check on its branch. It spends no tokens.
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args, invocation: &Invocation) -> Result<()> {
    let diagnosis = match invocation.connection() {
        Ok(None) => doctor::run(
            invocation.workspace(Workspace::find_or_new),
            invocation.global.project.clone(),
        ),
        Ok(Some(connection)) => through_server(connection, invocation)?,
        Err(error) => Diagnosis::of(vec![Check::new("settings", Err(error))]),
    };
    let mut checks = diagnosis.checks;
    checks.extend(runner(invocation));
    let diagnosis = Diagnosis::of(checks);
    invocation.print(&diagnosis, |diagnosis| {
        diagnosis.checks.iter().map(lines).collect()
    })?;
    if diagnosis.ok {
        return Ok(());
    }
    let failed = diagnosis
        .checks
        .iter()
        .filter(|check| check.status == CheckStatus::Failed)
        .map(|check| &check.name);
    Err(Error::failed(
        Code::Unhealthy,
        format!("Needs mending: {}", text::list(failed)),
    )
    .hint("Follow the hints, then run `scrumline doctor` again"))
}

/// The way to the server, and then the server's own checks, for a token that may see those.
fn through_server(connection: &Connection, invocation: &Invocation) -> Result<Diagnosis> {
    let client: &dyn Client = &connection.client(invocation.global.project.as_ref())?;
    let you = client.call(WhoAmI {});
    let is_reached = you.is_ok();
    let sees_more = you
        .as_ref()
        .is_ok_and(|you| you.scope >= CheckSetup::SCOPE && you.only.is_all());
    let reached = you.map(
        |You {
             name,
             kind,
             scope,
             only,
             version,
         }| {
            let server = &connection.server;
            let name = terminal::items::who(&name, kind);
            let scope = scope.as_str();
            let limit = if only.is_all() {
                String::new()
            } else {
                format!(" in {only}")
            };
            Finding::Works(format!(
                "{server}, version {version}, as {name}, who may {scope}{limit}"
            ))
        },
    );
    let mut checks = vec![Check::new("server", reached)];
    if sees_more {
        checks.extend(client.call(CheckSetup {})?.checks);
    } else if is_reached && let Err(error) = client.call(GetOverview {}) {
        checks.push(Check::new("store", Err(error)));
    }
    Ok(Diagnosis::of(checks))
}

/// The runner is this machine's, wherever the record is. Settings that cannot be read have failed their own check.
fn runner(invocation: &Invocation) -> Vec<Check> {
    let workspace = invocation.workspace(Workspace::find_or_new);
    let Ok(workspace) = workspace else {
        return Vec::new();
    };
    if workspace.settings.runner.agent(Role::Developer).is_none() {
        let hint = "To have coding agents do the work, install claude, codex or opencode, and run `scrumline sprint go`";
        return vec![Check::new("runner", Ok(Finding::Unused(hint)))];
    }
    let untried = |error: Error| {
        let finding = Finding::Partial(format!("Not tried: {}", error.message));
        let first_step = "If there has been no backlog yet, `scrumline sprint go` starts one, and tries the runner";
        let hint = (error.code == Code::StoreMissing).then(|| first_step.to_owned());
        Check {
            hint: hint.or(error.hint),
            ..Check::new("runner", Ok(finding))
        }
    };
    // The client comes first, so that no folder is made beside a store that is missing.
    let machine = invocation
        .client()
        .and_then(|_| machine_of(&workspace, token_of(invocation)?));
    let sandbox = match machine {
        Ok(machine) => machine.try_sandbox(),
        Err(error) => return vec![untried(error)],
    };
    let is_refused = sandbox.status == CheckStatus::Failed;
    let mut checks = vec![sandbox];
    if !is_refused {
        match open_team(invocation) {
            Ok(team) => checks.extend(team.check_up()),
            Err(error) => checks.push(untried(error)),
        }
    }
    checks
}
