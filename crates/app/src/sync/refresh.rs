//! Bringing the mirrors up to date for the standups of one team or several, with no sync before.

use std::collections::BTreeMap;

use scrumline_core::{Code, Result};

use super::source::{Chosen, Failures, Focus, fail_all};
use super::{named, sources};
use crate::Session;

/// Reads what some teams' reports need, in all their projects. Reading may discover teams, so the caller should ask
/// `chosen` again afterwards. Does nothing for projects that are kept here.
pub(crate) fn refresh(session: &mut Session, chosen: Chosen, focus: Focus) -> Result<Failures> {
    let of_call = match named::of_call(session) {
        // There are several projects, and none is a mirror.
        Err(error) if error.code == Code::WhichProject => Vec::new(),
        keys => keys?,
    };
    let mut by_source = BTreeMap::<_, Vec<_>>::new();
    for key in of_call {
        if let Some(source) = named::source_of(session, &key)? {
            by_source.entry(source.name()).or_default().push(key);
        }
    }
    let mut failures = Failures::new();
    let mut errors = Vec::new();
    for source in sources::all() {
        let Some(projects) = by_source.get(&source.name()) else {
            continue;
        };
        match source.refresh(session, projects, chosen, focus) {
            Ok(failed) => failures.extend(failed),
            Err(error) => errors.push((projects, error)),
        }
    }
    for (projects, error) in errors {
        // With no team to tell of it, the error is the whole call's.
        let teams = chosen(session).map_err(|_| error.clone())?;
        failures.extend(fail_all(&teams, projects, &error));
    }
    Ok(failures)
}
