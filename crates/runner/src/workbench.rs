//! Runs a repository's own commands in one worktree, confined: its set-up, its check, and any other.

use std::fs;
use std::ops::ControlFlow::{Break, Continue};
use std::path::Path;

use scrumline_core::Result;
use scrumline_core::runs::{Network, Role};

use crate::excerpt::excerpt;
use crate::folders::io_error;
use crate::git::Repository;
use crate::guard::NOT_STARTED;
use crate::process::{Finished, Launch};
use crate::sandbox::Access;
use crate::team::Team;

#[derive(Clone, Copy)]
pub(crate) struct Workbench<'a> {
    pub team: &'a Team,
    pub repository: &'a Repository,
    pub folder: &'a Path,
    /// Whose package cache it uses. A check has no role.
    pub role: Option<Role>,
    /// Each command adds to it.
    pub log: &'a Path,
    pub wants_stop: &'a dyn Fn() -> bool,
}

/// How a command ended. A failure has an excerpt of its output, and then why it counts as one.
pub(crate) enum Ran {
    Passed,
    Failed(String),
    NotStarted(String),
    Stopped,
}

pub(crate) enum Readiness {
    Ready,
    /// Set-up works on the branch, but not with the changes in this worktree.
    SpoiltByChange(String),
    /// Set-up fails on the branch itself, so no story is to blame.
    Broken(String),
    Stopped,
}

enum Stop {
    Asked,
    OutOfTime,
}

impl Workbench<'_> {
    /// Does `copy` and `setup`. A failure is tried on the branch and then here again, which tells its cause, and
    /// outlasts a registry's hiccup.
    pub fn prepare(&self) -> Result<Readiness> {
        match self.set_up()? {
            Ran::Passed => return Ok(Readiness::Ready),
            Ran::Stopped => return Ok(Readiness::Stopped),
            Ran::Failed(_) | Ran::NotStarted(_) => {}
        }
        let name = &self.repository.name;
        let branch = self
            .repository
            .scratch("setup", &self.repository.latest_tip()?)?;
        let on_branch = Workbench {
            folder: &branch.folder,
            ..*self
        };
        Ok(match (on_branch.set_up()?, self.set_up()?) {
            (_, Ran::Passed) => Readiness::Ready,
            (Ran::Stopped, _) | (_, Ran::Stopped) => Readiness::Stopped,
            (Ran::Passed, Ran::Failed(said) | Ran::NotStarted(said)) => Readiness::SpoiltByChange(
                format!("The set-up works on the branch, but fails with this change.\n{said}"),
            ),
            (Ran::Failed(said) | Ran::NotStarted(said), _) => Readiness::Broken(format!(
                "The set-up of {name} fails on its branch, so no story is to blame. See setup under \
                 [repositories.{name}], and {}. It ended: {}",
                self.log.display(),
                last_lines(&said)
            )),
        })
    }

    /// With the repository's `env` and `network`, within the runner's `check_limit`.
    pub fn run(&self, command: &[String]) -> Result<Ran> {
        self.run_on(self.repository.settings.network, command)
    }

    pub fn access(&self) -> Access {
        self.repository.access(self.folder, self.role)
    }

    fn set_up(&self) -> Result<Ran> {
        let settings = &self.repository.settings;
        if let Err(error) = self.repository.copy_into(self.folder) {
            return Ok(Ran::Failed(format!(
                "What copy names cannot be copied: {error}"
            )));
        }
        if settings.setup.is_empty() {
            return Ok(Ran::Passed);
        }
        self.run_on(settings.network.online(), &settings.setup)
    }

    fn run_on(&self, network: Network, command: &[String]) -> Result<Ran> {
        let Team {
            machine,
            sandbox,
            launcher,
            ..
        } = self.team;
        let limit = machine.settings.check_limit;
        let command = self.resolved(command);
        let variables = machine.variables(&self.repository.settings.env);
        let launch = Launch {
            log: Some(self.log),
            ..Launch::new(&command, self.folder, &variables)
        };
        let access = Access {
            network,
            ..self.access()
        };
        let logged_before = self.log.metadata().map_or(0, |log| log.len());
        let finished = sandbox.run(launcher, &launch, &access, |progress| {
            if (self.wants_stop)() {
                Break(Stop::Asked)
            } else if progress.running_for > limit.0 {
                Break(Stop::OutOfTime)
            } else {
                Continue(())
            }
        });
        let Finished {
            status,
            tail,
            stopped,
            denial,
        } = finished.map_err(io_error(self.log))?;
        let said = || {
            let excerpt = excerpt(&self.output_since(logged_before, &tail));
            denial
                .iter()
                .fold(excerpt, |said, denial| format!("{said}\n{denial}"))
        };
        Ok(match (stopped, status) {
            (Some(Stop::Asked), _) => Ran::Stopped,
            (Some(Stop::OutOfTime), _) => {
                Ran::Failed(format!("{}\nIt had not finished after {limit}.", said()))
            }
            (None, 0) => Ran::Passed,
            // A story can mend the repository's own script, but not a program that is not installed.
            (None, NOT_STARTED) if !command[0].starts_with('.') => Ran::NotStarted(said()),
            (None, status) => Ran::Failed(format!("{}\nIt exited with status {status}.", said())),
        })
    }

    /// A log keeps only the start of a very long output, so its `tail` may have to be added.
    fn output_since(&self, logged_before: u64, tail: &str) -> String {
        let log = fs::read(self.log).unwrap_or_default();
        let own = log.get(logged_before as usize..).unwrap_or_default();
        let mut output = String::from_utf8_lossy(own).into_owned();
        if !output.trim_end().ends_with(tail) {
            output.push_str(tail);
        }
        output
    }

    /// A script that the repository lacks is looked for beside the settings.
    fn resolved(&self, command: &[String]) -> Vec<String> {
        let mut command = command.to_vec();
        let beside_settings = self.team.machine.settings_folder.join(&command[0]);
        if command[0].contains('/')
            && !self.folder.join(&command[0]).exists()
            && beside_settings.is_file()
        {
            command[0] = beside_settings.to_string_lossy().into_owned();
        }
        command
    }
}

/// Short enough for an alarm.
fn last_lines(said: &str) -> String {
    const MOST_BYTES: usize = 700;
    let start = said.ceil_char_boundary(said.len().saturating_sub(MOST_BYTES));
    let end = said[start..].trim_end_matches('.');
    match end.split_once('\n') {
        Some((_, whole)) if start > 0 => {
            format!("{}\n…\n{whole}", said.lines().next().unwrap_or_default())
        }
        _ => end.to_owned(),
    }
}
