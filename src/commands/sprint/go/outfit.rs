//! The repository, check and agents that the runner will use: those of the settings, and what is found for the rest.

use std::path::Path;

use scrumline_app::Workspace;
use scrumline_app::setup::additions::{self, Addition};
use scrumline_app::setup::init;
use scrumline_core::runs::Role;
use scrumline_core::runs::settings::{AgentSettings, Product};
use scrumline_core::{Code, Error, ProjectKey, Result};
use scrumline_git::Variables;
use scrumline_runner::discovery::{self, Checkout, Target, Testing};

use crate::invocation::Invocation;

/// These stand in for what would be found. They never replace a setting.
#[derive(clap::Args)]
pub struct Choices {
    /// The agent to set up [default: one that is installed]
    #[arg(long, value_name = "NAME", value_parser = ["claude", "codex", "opencode"])]
    agent: Option<String>,
    /// A variable that this agent needs, such as its API key; repeat for several
    #[arg(long, value_name = "NAME")]
    env: Vec<String>,
    /// The command that must pass before a merge [default: the repository's tests]
    #[arg(long, value_name = "COMMAND")]
    check: Option<String>,
    /// The branch to merge into [default: the remote's main one]
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
}

pub struct Outfit {
    pub workspace: Workspace,
    pub repositories: Vec<Repository>,
    pub developer: AgentSettings,
    pub reviewer: AgentSettings,
    pub warnings: Vec<String>,
    additions: Vec<Addition>,
    /// The person's own copy of the repository that is worked on.
    own_copy: Option<(Checkout, Target)>,
}

pub struct Repository {
    pub name: String,
    pub url: String,
    pub branch: String,
    pub testing: Testing,
}

impl Outfit {
    /// Changes nothing.
    pub fn find(choices: &Choices, invocation: &Invocation) -> Result<Self> {
        let environment = &invocation.environment;
        let user = Variables::bare(|name| environment.get(name), &[]);
        let mut workspace = invocation.workspace(Workspace::find_or_new)?;
        let checkout = Checkout::around(&environment.current_folder, user.clone());
        if let Some(checkout) = checkout.as_ref().filter(|_| !workspace.is_set_up()) {
            let mut at_root = environment.clone();
            at_root.current_folder.clone_from(&checkout.root);
            workspace = Workspace::here(at_root)?;
        }
        let mut outfit = Self {
            workspace,
            repositories: Vec::new(),
            developer: AgentSettings::default(),
            reviewer: AgentSettings::default(),
            warnings: Vec::new(),
            additions: Vec::new(),
            own_copy: None,
        };
        if outfit.workspace.settings.repositories.is_empty() {
            outfit.find_repository(choices, checkout)?;
        } else {
            outfit.complete_repositories(choices, checkout)?;
        }
        if let Some((checkout, target)) = &outfit.own_copy {
            outfit.warnings = checkout.surprises(target);
        }
        outfit.find_agents(choices, &user)?;
        additions::extended(&outfit.workspace.settings_file, &outfit.additions)?;
        Ok(outfit)
    }

    pub fn added_text(&self) -> String {
        Vec::from_iter(self.additions.iter().map(Addition::text)).join("\n")
    }

    /// Writes the settings, and starts the project if one is given.
    pub fn install(&self, new_project: Option<ProjectKey>) -> Result<()> {
        if let Some((checkout, target)) = &self.own_copy {
            checkout.prepare(target)?;
        }
        if let Some(key) = new_project {
            init::run(self.workspace.clone(), key)?;
        }
        additions::write(&self.workspace.settings_file, &self.additions)
    }

    fn find_repository(&mut self, choices: &Choices, checkout: Option<Checkout>) -> Result<()> {
        let checkout = checkout.ok_or_else(|| {
            Error::invalid(Code::NoRepository, "This folder is not in a git repository").hint(
                "Run it in your project's checkout, or add [repositories.NAME] to scrumline.toml",
            )
        })?;
        let target = checkout.target(choices.branch.as_deref())?;
        let testing = testing(choices, checkout.testing(&target), &target.branch)?;
        let name = target.name();
        let is_here = Path::new(&target.url) == self.workspace.settings_folder();
        let url = if is_here { "." } else { &target.url };
        let section = Addition::to(&["repositories", &name])
            .with("url", url)
            .with("branch", &target.branch);
        self.additions.push(
            section
                .with("setup", &testing.setup)
                .with("check", &testing.check),
        );
        self.repositories.push(Repository {
            name,
            url: target.url.clone(),
            branch: target.branch.clone(),
            testing,
        });
        self.own_copy = Some((checkout, target));
        Ok(())
    }

    /// The checkout speaks for the only repository, or else for the one that has its address.
    fn complete_repositories(
        &mut self,
        choices: &Choices,
        mut checkout: Option<Checkout>,
    ) -> Result<()> {
        let all = self.workspace.settings.repositories.clone();
        for (name, set) in &all {
            let url = self.workspace.address_of(set);
            let target = checkout
                .as_ref()
                .and_then(|it| it.target(Some(&set.branch)).ok());
            let target = target.filter(|target| target.url == url || all.len() == 1);
            if choices
                .branch
                .as_ref()
                .is_some_and(|branch| *branch != set.branch)
            {
                return Err(already_set("--branch", &format!("repositories.{name}")));
            }
            let mut used = Testing {
                check: set.check.clone(),
                setup: set.setup.clone(),
            };
            if set.check.is_empty() {
                let found = checkout
                    .as_ref()
                    .zip(target.as_ref())
                    .and_then(|(it, target)| it.testing(target));
                let found = testing(choices, found, &format!("{} of {name}", set.branch))?;
                let mut addition =
                    Addition::to(&["repositories", name]).with("check", &found.check);
                used.check = found.check;
                if set.setup.is_empty() {
                    addition = addition.with("setup", &found.setup);
                    used.setup = found.setup;
                }
                self.additions.push(addition);
            } else if choices
                .check
                .as_deref()
                .is_some_and(|check| command_of(check) != set.check)
            {
                return Err(already_set("--check", &format!("repositories.{name}")));
            }
            if let Some(target) = target.filter(|target| target.url == url) {
                self.own_copy = checkout.take().map(|checkout| (checkout, target));
            }
            self.repositories.push(Repository {
                name: name.clone(),
                url,
                branch: set.branch.clone(),
                testing: used,
            });
        }
        Ok(())
    }

    fn find_agents(&mut self, choices: &Choices, user: &Variables) -> Result<()> {
        let settings = self.workspace.settings.runner.clone();
        let roles = [Role::Developer, Role::Reviewer];
        let set = roles.map(|role| settings.usable_agent(role).ok());
        let is_chosen = |agent: &&AgentSettings| {
            choices
                .agent
                .as_deref()
                .is_none_or(|name| agent.preset.map(Product::as_str) == Some(name))
                && choices.env.iter().all(|name| agent.env.contains(name))
        };
        let mut chosen = set.into_iter().flatten().filter(is_chosen);
        if set.iter().all(Option::is_some) && chosen.clone().next().is_none() {
            return Err(already_set("--agent or --env", "runner.agents"));
        }
        // A script of one's own may know only its role, and a preset knows both.
        let like = chosen.find(|agent| agent.preset.is_some_and(|preset| preset != Product::None));
        for (role, set) in roles.into_iter().zip(set) {
            let agent = match (set, settings.agent(role)) {
                (Some(set), _) => set.clone(),
                // It names a preset and lacks the command for it.
                (None, Some(part)) if part.preset.is_some() => settings.usable_agent(role)?.clone(),
                (None, part) => {
                    let agent = like
                        .cloned()
                        .map_or_else(|| installed_agent(choices, user), Ok)?;
                    self.additions.push(section_for(role, &agent, part));
                    AgentSettings {
                        env: part.map_or(agent.env.clone(), |part| part.env.clone()),
                        ..agent
                    }
                }
            };
            if role == Role::Developer {
                self.developer = agent
            } else {
                self.reviewer = agent
            }
        }
        let developer = &self.developer;
        let has_own_way = !developer.env.is_empty() || !developer.command.is_empty();
        if let Some(preset) = developer
            .preset
            .filter(|it| !has_own_way && discovery::lacks_login(*it, user))
        {
            self.warnings.push(format!(
                "No login of {} was found. Sign in to it first; an API key reaches it only if --env or its env setting names the variable",
                preset.as_str()
            ));
        }
        Ok(())
    }
}

/// `part` is a section that the role has already, with limits or the like and no program.
fn section_for(role: Role, agent: &AgentSettings, part: Option<&AgentSettings>) -> Addition {
    let section = Addition::to(&["runner", "agents", role.as_str()])
        .with("preset", agent.preset.map(Product::as_str))
        .with("command", &agent.command);
    if part.is_some_and(|part| !part.env.is_empty()) {
        return section;
    }
    let section = section.with("env", &agent.env);
    if part.is_some() {
        return section;
    }
    section
        .with("args", &agent.args)
        .with("read", &agent.read)
        .with("write", &agent.write)
}

fn installed_agent(choices: &Choices, user: &Variables) -> Result<AgentSettings> {
    let mut installed = discovery::installed_agents(user).into_iter();
    let named = choices.agent.as_deref();
    let Some(preset) = installed.find(|it| named.is_none_or(|name| it.as_str() == name)) else {
        let message = match named {
            Some(name) => format!("{name} is not on the PATH"),
            None => "No coding agent is on the PATH".to_owned(),
        };
        return Err(Error::invalid(Code::NoAgent, message).hint(
            "Install claude, codex or opencode and sign in, or give another's command under [runner.agents.developer] \
             and [runner.agents.reviewer]",
        ));
    };
    Ok(AgentSettings {
        preset: Some(preset),
        env: choices.env.clone(),
        ..AgentSettings::default()
    })
}

fn testing(choices: &Choices, found: Option<Testing>, place: &str) -> Result<Testing> {
    let mut testing = found.unwrap_or_default();
    if let Some(check) = &choices.check {
        testing.check = command_of(check);
    }
    if testing.check.is_empty() {
        let message =
            format!("No tests were found on {place}, and only work that passes a check may merge");
        return Err(Error::refused(Code::NoCheck, message)
            .hint("Name the command, as in --check \"make test\""));
    }
    Ok(testing)
}

/// More than plain words needs a shell.
fn command_of(line: &str) -> Vec<String> {
    let is_plain = |c: char| c.is_alphanumeric() || " -_./:,@+".contains(c);
    if line.chars().all(is_plain) {
        line.split_whitespace().map(str::to_owned).collect()
    } else {
        ["sh", "-c", line].map(str::to_owned).into()
    }
}

fn already_set(flag: &str, section: &str) -> Error {
    Error::invalid(
        Code::Usage,
        format!("{flag} differs from what scrumline.toml has under [{section}]"),
    )
    .hint("Change it there, or leave the flag out")
}
