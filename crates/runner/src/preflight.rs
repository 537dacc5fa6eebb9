//! What is refused before any agent's work has been paid for.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use scrumline_core::runs::{ObjectId, Role};
use scrumline_core::{Code, Error, Result, text};

use crate::agent::preset::{self, OwnSandbox};
use crate::git::Repository;
use crate::sandbox::is_program;
use crate::team::Team;

impl Team {
    pub(crate) fn check_agents(&self) -> Result<()> {
        let owner = self
            .machine
            .settings
            .agents
            .product_owner
            .as_ref()
            .map(|_| Role::ProductOwner);
        [Role::Developer, Role::Reviewer]
            .into_iter()
            .chain(owner)
            .try_for_each(|role| self.check_agent(role, None))
    }

    /// A repository, fetched, in which stories can be built and checked.
    pub(crate) fn fit_repository(&self, name: &str) -> Result<Arc<Repository>> {
        self.machine.check_forge(name)?;
        let repository = self.repository(name)?;
        let tip = repository.latest_tip()?;
        for role in [Role::Developer, Role::Reviewer] {
            self.check_agent(role, Some((&repository, &tip)))?;
        }
        self.check_commands(&repository)?;
        repository.fetch_contents(&tip)?;
        Ok(repository)
    }

    pub(crate) fn check_commands(&self, repository: &Repository) -> Result<()> {
        let name = &repository.name;
        // A story may yet add the check's own script.
        let check = &repository.settings.check[0];
        if !self.can_start(check) {
            return Err(Error::invalid(
                Code::NoProgram,
                format!("The check's program {} is not installed", text::quoted(check)),
            )
            .hint(format!("Under [repositories.{name}], give each word by itself: check = [\"make\", \"test\"]")));
        }
        self.check_preparation(repository)
    }

    fn check_preparation(&self, repository: &Repository) -> Result<()> {
        let name = &repository.name;
        if let Some(program) = repository.settings.setup.first()
            && !self.can_start(program)
        {
            let message = format!(
                "The set-up's program {} is not installed",
                text::quoted(program)
            );
            return Err(Error::invalid(Code::NoProgram, message).hint(format!(
                "Under [repositories.{name}], give each word by itself: setup = [\"npm\", \"ci\"]"
            )));
        }
        if let Some(program) = repository.settings.format.iter().flatten().next()
            && !self.can_start(program)
        {
            let message = format!("The formatter {} is not installed", text::quoted(program));
            return Err(Error::invalid(Code::NoProgram, message).hint(format!(
                "Under [repositories.{name}], give each word by itself: format = [\"cargo\", \"fmt\"]"
            )));
        }
        for path in &repository.settings.copy {
            let is_plain = |part| match part {
                Component::Normal(name) => name != ".git" && name != ".scrumline",
                other => other == Component::CurDir,
            };
            let fault = if !path.components().all(is_plain) || path.file_name().is_none() {
                "is not one of the project's files"
            } else if !self.machine.settings_folder.join(path).exists() {
                "is not there"
            } else {
                continue;
            };
            let message = format!(
                "copy under [repositories.{name}] names {}, which {fault}",
                path.display()
            );
            return Err(Error::invalid(Code::BadSettings, message).hint(
                "Name a file or a folder below that of scrumline.toml, like copy = [\".env\"]",
            ));
        }
        Ok(())
    }

    /// A relative program that is not beside the settings is looked for in `checkout`, if that is known.
    pub(crate) fn check_agent(
        &self,
        role: Role,
        checkout: Option<(&Repository, &ObjectId)>,
    ) -> Result<()> {
        let agent = self.machine.agent(role)?;
        let program = preset::command(agent, &self.machine.settings_folder, OwnSandbox::Blocked)
            .swap_remove(0);
        let (is_there, is_executable) = match checkout {
            Some((repository, tip)) if is_in_checkout(&program) => (
                repository.has_file(tip, &program),
                !repository.has_plain_file(tip, &program),
            ),
            None if is_in_checkout(&program) => return Ok(()),
            _ => (
                self.places_of(&program).iter().any(|file| file.is_file()),
                self.can_start(&program),
            ),
        };
        let role = role.as_str();
        let named = format!("The {role} agent's program {}", text::quoted(&program));
        if !is_there {
            Err(Error::invalid(Code::NoProgram, format!("{named} is not there"))
                .hint(format!("Install it, or give its path from scrumline.toml as command under [runner.agents.{role}]")))
        } else if !is_executable {
            Err(
                Error::invalid(Code::NoProgram, format!("{named} is not executable"))
                    .hint("Run `chmod +x` on it, and commit that if it is in the repository"),
            )
        } else {
            Ok(())
        }
    }

    fn can_start(&self, program: &str) -> bool {
        is_in_checkout(program) || self.places_of(program).iter().any(|file| is_program(file))
    }

    fn places_of(&self, program: &str) -> Vec<PathBuf> {
        let variables = self.agent_variables(&[]);
        let folders = std::env::split_paths(variables.get("PATH").unwrap_or_default());
        folders.map(|folder| folder.join(program)).collect()
    }
}

fn is_in_checkout(program: &str) -> bool {
    program.contains('/') && Path::new(program).is_relative()
}
