//! Tries what a sprint relies on, for `doctor`. No model is called, and nothing is pushed.

use std::fs;
use std::ops::ControlFlow::{Break, Continue};
use std::sync::mpsc;

use scrumline_api::setup::{Check, Finding};
use scrumline_core::runs::settings::Product;
use scrumline_core::runs::{Mechanism, ObjectId, Role, Timer};
use scrumline_core::{Code, Error, Result, text};

use crate::agent::hook::Referee;
use crate::agent::output::Transcript;
use crate::agent::preset::{self, OwnSandbox};
use crate::agent::{self, acp};
use crate::folders::io_error;
use crate::git::Repository;
use crate::machine::Machine;
use crate::process::Launch;
use crate::scheduler::Ending;
use crate::team::Team;
use crate::workbench::{Ran, Readiness, Workbench};

const TIME_TO_START: Timer = Timer::minutes(1);

impl Machine {
    pub fn try_sandbox(&self) -> Check {
        let finding = self.confinement().map(|found| match found.remedy() {
            Some(remedy) => Finding::Partial(format!("{found}. {remedy}")),
            None if found.mechanism == Mechanism::Off => Finding::Partial(found.to_string()),
            None => Finding::Works(found.to_string()),
        });
        Check::new("sandbox", finding)
    }
}

impl Team {
    /// Each repository's remote and check, and then each agent.
    pub fn check_up(&self) -> Vec<Check> {
        let mut checks = Vec::new();
        let mut reached = Vec::new();
        for name in self.machine.repositories.keys() {
            checks.extend(self.machine.try_forge(name));
            let opened = self
                .repository(name)
                .and_then(|repository| repository.try_remote().map(|()| repository));
            match opened {
                Ok(repository) => {
                    let works = format!("{name} can be fetched, and lets us connect to push");
                    checks.push(Check::new("remote", Ok(Finding::Works(works))));
                    checks.push(Check::new("check", self.try_check(&repository)));
                    reached.push(repository);
                }
                Err(error) => checks.push(Check::new("remote", Err(error))),
            }
        }
        let mut roles = vec![Role::Developer, Role::Reviewer];
        if self.machine.settings.agents.product_owner.is_some() {
            roles.push(Role::ProductOwner);
        }
        let repository: Option<&Repository> = reached.first().map(|it| &**it);
        for role in roles {
            checks.push(Check::new("agent", self.try_agent(role, repository)));
        }
        checks
    }

    fn try_check(&self, repository: &Repository) -> Result<Finding> {
        let name = &repository.name;
        let branch = &repository.settings.branch;
        self.check_commands(repository)?;
        let tip = repository.latest_tip()?;
        repository.fetch_contents(&tip)?;
        let scratch = repository.scratch("check", &tip)?;
        let log = self.folders.checkup_log(name);
        // Only the latest is kept.
        let _ = fs::remove_file(&log);
        let bench = Workbench {
            team: self,
            repository,
            folder: &scratch.folder,
            role: None,
            log: &log,
            wants_stop: &|| false,
        };
        let ran = match bench.prepare()? {
            Readiness::Ready => bench.run(&repository.settings.check)?,
            Readiness::SpoiltByChange(said) | Readiness::Broken(said) => Ran::NotStarted(said),
            Readiness::Stopped => Ran::Stopped,
        };
        if matches!(ran, Ran::Failed(_))
            && matches!(bench.run(&repository.settings.check)?, Ran::Passed)
        {
            return Ok(Finding::Partial(format!(
                "It is flaky on {branch} of {name}: it failed, and then passed"
            )));
        }
        let said = match ran {
            Ran::Passed => return Ok(Finding::Works(format!("It passes on {branch} of {name}"))),
            Ran::Failed(said) | Ran::NotStarted(said) => text::shorten(said.trim(), 600),
            Ran::Stopped => "It was stopped".to_owned(),
        };
        let message = format!("It fails on {branch} of {name}: {said}");
        Err(Error::failed(Code::Unhealthy, message).hint(format!(
            "Mend the branch, or check and setup under [repositories.{name}]. The whole log is {}",
            log.display()
        )))
    }

    /// In the sandbox, with what a run in that repository would be given.
    fn try_agent(&self, role: Role, repository: Option<&Repository>) -> Result<Finding> {
        let agent = self.machine.agent(role)?;
        let name = role.as_str();
        let Some(repository) = repository else {
            self.check_agent(role, None)?;
            let untried = format!("The {name} was not started, since no repository was reached");
            return Ok(Finding::Partial(untried));
        };
        let tip = repository.latest_tip()?;
        self.check_agent(role, Some((repository, &tip)))?;
        if preset::dialect(agent) == Product::Acp {
            return self.try_acp_agent(role, repository, &tip);
        }
        let Some(command) = preset::version_command(agent, &self.machine.settings_folder) else {
            return Ok(Finding::Works(format!(
                "The {name}'s command is there; it was not started, since that might spend tokens"
            )));
        };
        let scratch = repository.scratch("agent", &tip)?;
        let access = self.access_of(role, agent, repository.access(&scratch.folder, Some(role)));
        let variables = self.agent_variables(&agent.env);
        let launch = Launch::new(&command, &scratch.folder, &variables);
        let finished = self
            .sandbox
            .run(&self.launcher, &launch, &access, |progress| {
                if progress.running_for > TIME_TO_START.0 {
                    Break(())
                } else {
                    Continue(())
                }
            })
            .map_err(io_error(&scratch.folder))?;
        let last_line = finished.tail.lines().next_back().unwrap_or("nothing");
        let said = text::shorten(last_line, 300);
        if finished.status == 0 && finished.stopped.is_none() {
            let works = format!("The {name} starts: {said}. Its login was not tried");
            return Ok(Finding::Works(works));
        }
        let message = format!("The {name} does not start, and last wrote: {said}");
        let hint = finished.denial.unwrap_or_else(|| {
            format!(
                "Try `{}`, and check [runner.agents.{name}]",
                command.join(" ")
            )
        });
        Err(Error::failed(Code::AgentUnusable, message).hint(hint))
    }

    /// Opens a session and gives it no prompt.
    fn try_acp_agent(
        &self,
        role: Role,
        repository: &Repository,
        tip: &ObjectId,
    ) -> Result<Finding> {
        let agent = self.machine.agent(role)?;
        let name = role.as_str();
        let scratch = repository.scratch("agent", tip)?;
        let access = self.access_of(role, agent, repository.access(&scratch.folder, Some(role)));
        let command = preset::command(agent, &self.machine.settings_folder, OwnSandbox::Blocked);
        let variables = self.agent_variables(&agent.env);
        let referee = Referee::new(None, &scratch.folder);
        let (said, to_relay) = mpsc::channel();
        let mut client = acp::Client::start(said, &referee, None);
        let mut transcript = Transcript::default();
        let launch = Launch {
            relayed: Some(&to_relay),
            ..Launch::new(&command, &scratch.folder, &variables)
        };
        let finished = self
            .sandbox
            .run(&self.launcher, &launch, &access, |progress| {
                transcript.read(Product::Acp, progress.lines);
                client.hear(progress.lines, &mut transcript);
                if transcript.finished || progress.running_for > TIME_TO_START.0 {
                    Break(())
                } else {
                    Continue(())
                }
            });
        let finished = finished.map_err(io_error(&scratch.folder))?;
        let stopped = finished.stopped.map(|()| {
            if transcript.finished {
                Ending::Exited
            } else {
                Ending::OverLimit(format!("gave no answer in {TIME_TO_START}"))
            }
        });
        let why = match client.ending(
            agent::ending(&finished, stopped, &transcript, role),
            &transcript,
        ) {
            Ending::Exited | Ending::Stopped => {
                return Ok(Finding::Works(format!(
                    "The {name} speaks ACP, and opens a session. Its model was not tried"
                )));
            }
            Ending::RateLimited(_) => {
                return Ok(Finding::Partial(format!("The {name} is at its rate limit")));
            }
            Ending::Crashed(why) | Ending::OverLimit(why) => format!("It {why}"),
            Ending::Unusable(why) => why,
        };
        let hint = finished.denial.unwrap_or_else(|| {
            format!(
                "Sign in to it, and check command, env, read and write under [runner.agents.{name}]"
            )
        });
        Err(Error::failed(
            Code::AgentUnusable,
            format!("The {name} does not start. {why}"),
        )
        .hint(hint))
    }
}
