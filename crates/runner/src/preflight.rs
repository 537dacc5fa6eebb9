//! What is refused before any agent's work has been paid for.

use std::path::{Component, Path};
use std::sync::Arc;

use scrumline_core::runs::Role;
use scrumline_core::{Code, Error, Result, text};

use crate::agent::preset::{self, OwnSandbox};
use crate::git::Repository;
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
            .try_for_each(|role| self.check_agent(role, |_| true))
    }

    /// A repository, fetched, in which stories can be built and checked.
    pub(crate) fn fit_repository(&self, name: &str) -> Result<Arc<Repository>> {
        let repository = self.repository(name)?;
        let tip = repository.latest_tip()?;
        for role in [Role::Developer, Role::Reviewer] {
            self.check_agent(role, |path| repository.has_file(&tip, path))?;
        }
        self.check_commands(&repository)?;
        repository.fetch_contents(&tip)?;
        Ok(repository)
    }

    pub(crate) fn check_commands(&self, repository: &Repository) -> Result<()> {
        let name = &repository.name;
        // A story may yet add the check's own script.
        let check = &repository.settings.check[0];
        if !self.can_start(check, |_| true) {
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
            && !self.can_start(program, |_| true)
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
            && !self.can_start(program, |_| true)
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

    pub(crate) fn check_agent(&self, role: Role, in_checkout: impl Fn(&str) -> bool) -> Result<()> {
        let program = preset::command(
            self.machine.agent(role)?,
            &self.machine.settings_folder,
            OwnSandbox::Blocked,
        )
        .swap_remove(0);
        if self.can_start(&program, in_checkout) {
            return Ok(());
        }
        let role = role.as_str();
        Err(Error::invalid(Code::NoProgram, format!("The {role} agent's program {} is not there", text::quoted(&program)))
            .hint(format!("Install it, or give its path from scrumline.toml as command under [runner.agents.{role}]")))
    }

    fn can_start(&self, program: &str, in_checkout: impl Fn(&str) -> bool) -> bool {
        if program.contains('/') && Path::new(program).is_relative() {
            return in_checkout(program);
        }
        let variables = self.agent_variables(&[]);
        std::env::split_paths(variables.get("PATH").unwrap_or_default())
            .any(|folder| folder.join(program).is_file())
    }
}
