//! What every job of a team's runner shares.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};

use scrumline_api::Client;
use scrumline_api::runs::steps::Runner;
use scrumline_api::runs::timetable::{FindRunTeam, RunTeam};
use scrumline_core::{Error, Key, Result};
use scrumline_git::Variables;

use crate::folders::{Distance, Folders};
use crate::git::Repository;
use crate::machine::Machine;
use crate::process::Launcher;
use crate::record::{self, Record};
use crate::sandbox::Sandbox;

pub struct Team {
    pub(crate) name: String,
    pub(crate) machine: Machine,
    pub(crate) record: Record,
    pub(crate) folders: Folders,
    pub(crate) launcher: Launcher,
    pub(crate) sandbox: Arc<Sandbox>,
    /// Items that the product owner agent has been asked to shape. It is asked once.
    pub(crate) offered: Mutex<BTreeSet<Key>>,
    runner: Runner,
    repositories: Mutex<BTreeMap<String, Arc<Repository>>>,
}

impl Team {
    /// Refused while the team has another runner in these folders, and where agents cannot be confined.
    /// `on_outage` is told each time that the runner begins to wait for the record.
    pub fn open(
        client: Arc<dyn Client>,
        machine: Machine,
        name: Option<String>,
        on_outage: fn(&Error),
    ) -> Result<Self> {
        let record = Record::new(client, on_outage);
        // Someone is still watching, and would rather hear at once that the record cannot be reached.
        let RunTeam { project, team } = record.call_once(FindRunTeam { team: name })?;
        record::check_name(&team)?;
        let sandbox = Sandbox::find(&machine)?;
        let distance = if sandbox.shows_what_it_denies() {
            Distance::Distant
        } else {
            Distance::BesideSettings
        };
        let folders = Folders::claim(&machine, &team, distance)?;
        Ok(Self {
            launcher: Launcher {
                program: machine.program.clone(),
                lock: folders.programs_lock(),
                grace: machine.settings.grace,
            },
            runner: Runner {
                project,
                team: team.clone(),
                secret: folders.secret()?,
            },
            sandbox: Arc::new(sandbox),
            offered: Mutex::default(),
            repositories: Mutex::default(),
            name: team,
            machine,
            record,
            folders,
        })
    }

    /// Shows the record which runner is calling.
    pub(crate) fn runner(&self) -> Runner {
        self.runner.clone()
    }

    pub(crate) fn repository(&self, name: &str) -> Result<Arc<Repository>> {
        let mut open = self
            .repositories
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        if !open.contains_key(name) {
            let repository = Repository::open(
                name,
                &self.machine,
                &self.folders,
                &self.launcher,
                &self.sandbox,
            )?;
            open.insert(name.to_owned(), Arc::new(repository));
        }
        Ok(open[name].clone())
    }

    /// Frees the worktrees that were kept for fix rounds. No job may be running.
    pub(crate) fn clear_worktrees(&self) -> Result<()> {
        let open = self
            .repositories
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        open.values()
            .try_for_each(|repository| repository.salvage())
    }

    /// With `scrumline` first on the path.
    pub(crate) fn agent_variables(&self, named: &[String]) -> Variables {
        let variables = self.machine.variables(named);
        let path = format!(
            "{}:{}",
            self.folders.bin().display(),
            variables.get("PATH").unwrap_or("/usr/bin:/bin")
        );
        variables
            .set("PATH", &path)
            .set("SCRUMLINE_PATH", path)
            .set("BASH_ENV", self.folders.bash_startup().to_string_lossy())
    }
}
