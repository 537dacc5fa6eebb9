//! Linear as a source.

use scrumline_core::Result;
use scrumline_linear::{Access, LinearReader, LinearWriter, Scope, TOKEN_VARIABLE};

use super::named;
use super::tracker::Tracker;
use crate::Workspace;
use crate::settings::Settings;

pub(super) const LINEAR: Tracker = Tracker {
    name: "Linear",
    token_variable: TOKEN_VARIABLE,
    serves: |project| project.linear.is_some(),
    check_move: |_, _, _| Ok(()),
    reader: |workspace| {
        Ok(Box::new(LinearReader::new(
            access(workspace)?,
            scope(&workspace.settings),
        )?))
    },
    writer: |workspace| {
        Ok(Box::new(LinearWriter::new(
            access(workspace)?,
            scope(&workspace.settings),
        )?))
    },
};

fn access(workspace: &Workspace) -> Result<Access> {
    Access::from_variables(|name| workspace.environment.get(name))
}

fn scope(settings: &Settings) -> Scope {
    let projects = settings.projects.iter();
    let named = named::in_settings(settings).into_iter();
    Scope {
        teams: projects
            .filter_map(|(key, it)| Some((key.clone(), it.linear.clone()?)))
            .collect(),
        other_projects: named.chain(settings.projects.keys().cloned()).collect(),
        people: settings
            .people
            .values()
            .filter_map(|it| it.linear.clone())
            .collect(),
    }
}
