//! Which forge a repository's settings name, and whether we may write there.

use scrumline_api::setup::{Check, Finding};
use scrumline_core::Result;
use scrumline_forge::{Access, Writer};

use crate::machine::Machine;

impl Machine {
    /// Sends nothing yet. `None` for a repository that names no forge.
    pub(crate) fn forge(&self, name: &str) -> Result<Option<Writer>> {
        let Some(named) = self.forge_repository(name)? else {
            return Ok(None);
        };
        let variable = |name: &str| self.variable(name).filter(|value| !value.is_empty());
        let access = Access::from_variables(named.forge, variable)?;
        Writer::new(&access, &named.path).map(Some)
    }

    /// Refuses a wrong token or name. The team can build while the forge is away.
    pub(crate) fn check_forge(&self, name: &str) -> Result<()> {
        match self.forge(name)?.map(|forge| forge.check()) {
            Some(Err(failure)) if !failure.is_passing() => Err(failure.into()),
            _ => Ok(()),
        }
    }

    /// For `doctor`.
    pub(crate) fn try_forge(&self, name: &str) -> Option<Check> {
        let tried = self.forge(name).transpose()?.and_then(|forge| {
            forge.check()?;
            let works =
                format!("The forge of {name} takes the token, whose account may push there");
            Ok(Finding::Works(works))
        });
        Some(Check::new("forge", tried))
    }
}
