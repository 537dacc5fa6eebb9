//! Does one of the scheduler's tasks, on a thread of its own.

use std::fs;
use std::ops::ControlFlow::{self, Break, Continue};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Sender;

use scrumline_api::Tool;
use scrumline_api::runs::agents::{GetStoryBackground, RunAgent, StoryBackground};
use scrumline_api::runs::logs::{EndAttempt, LogState, PutStoryDiff, RunningJob};
use scrumline_api::runs::steps::{CheckLease, GetClosedRequests};
use scrumline_core::runs::{
    Backlog, Diff, JobId, ObjectId, Role, Run, StoryCard, StoryChange, Task, Windows,
};
use scrumline_core::{Code, Error, Key, Result, text};

use crate::agent::prompt::{self, Background};
use crate::agent::{Assignment, Supervisor};
use crate::attempt;
use crate::folders::io_error;
use crate::git::{Arriving, Repository, closing_nothing};
use crate::log_sender::LogSender;
use crate::process::Launch;
use crate::pull_requests::{Mishap, PullRequests};
use crate::scheduler::{AgentRun, Ending, Event, Landing, Outcome, Stacked, Tended};
use crate::team::Team;
use crate::workbench::{Ran, Readiness, Workbench};

pub(crate) struct Worker<'a> {
    pub team: &'a Team,
    /// As it was when the job started.
    pub run: Run,
    pub id: JobId,
    pub stop: Arc<AtomicBool>,
    pub events: Sender<Event>,
}

impl Worker<'_> {
    /// Always ends with an event, so that the scheduler never waits for a job that is gone.
    pub fn work(self, task: &Task) {
        let done = catch_unwind(AssertUnwindSafe(|| self.carry_out_logged(task)));
        let done = done.unwrap_or_else(|_| {
            Err(Error::failed(Code::Bug, "The runner has a fault").hint("Please report it"))
        });
        let outcome = done.unwrap_or_else(|error| match task.role() {
            Some(role) => Outcome::Agent(Box::new(AgentRun::new(
                self.name(role),
                Ending::Crashed(format!("could not be run: {error}")),
            ))),
            None => Outcome::Trouble(error.to_string()),
        });
        if let Some(end) = attempt::end_of(task, &outcome, self.team.record.now()) {
            // The outcome counts whether or not people can read of it later.
            let _ = self.keep(EndAttempt {
                job: self.as_job(),
                end,
            });
        }
        // Nobody listens once the loop has failed.
        let _ = self.events.send(Event::Ended(self.id, outcome));
    }

    fn carry_out_logged(&self, task: &Task) -> Result<Outcome> {
        if task.remote().is_some() {
            return self.carry_out(task);
        }
        let log = self.log(task)?;
        LogSender::open(&self.team.record, self.as_job(), &log)?
            .during(&self.stop, || self.carry_out(task))
    }

    fn carry_out(&self, task: &Task) -> Result<Outcome> {
        let agent = |ran| Outcome::Agent(Box::new(ran));
        let repository = |name| self.team.repository(name);
        match task {
            Task::Develop(key) => self.develop(self.card(key), task).map(agent),
            Task::Review(change) => self.review(change, task).map(agent),
            Task::Rule => self
                .team
                .rule(self.name(Role::ProductOwner), &self.log(task)?, self)
                .map(agent),
            Task::Stack {
                repository: name,
                line,
                proposed,
            } => self
                .stack(&*repository(name)?, line, proposed)
                .map(Outcome::Stacked),
            Task::Check {
                repository: name,
                trial,
                ..
            } => self.check(&*repository(name)?, trial, task),
            Task::Land {
                repository: name,
                base,
                changes,
                ..
            } if repository(name)?.settings.names_a_forge() => self.on_forge(name, |requests| {
                let propose = |StoryChange { key, commit }: &StoryChange| {
                    let issue = self.on_the_board(key)?.issue;
                    requests.propose(self.card(key), commit, issue.as_ref())
                };
                changes
                    .iter()
                    .map(propose)
                    .collect::<Result<_, _>>()
                    .map(Outcome::Landed)
            }),
            Task::Land {
                repository: name,
                base,
                changes,
                ..
            } => self
                .land(&*repository(name)?, base, changes)
                .map(Outcome::Landed),
            Task::Look { repository, keys } => self.on_forge(repository, |requests| {
                let look = |key| requests.look(self.card(key));
                keys.iter()
                    .map(look)
                    .collect::<Result<_, _>>()
                    .map(Outcome::Looked)
            }),
            Task::Tend {
                repository,
                key,
                errand,
            } => self.on_forge(repository, |requests| {
                let card = self.card(key);
                let tended = requests.tend(card, *errand)?;
                if let Tended::TakenIn(taken) = &tended {
                    // A person may have to say yes to it, and must be able to read it.
                    self.send_diff(requests.repository, card, &taken.diff)?;
                }
                Ok(Outcome::Tended(tended))
            }),
        }
    }

    /// A runner without the lease leaves the repository's pull requests alone.
    fn on_forge(
        &self,
        name: &str,
        work: impl FnOnce(&PullRequests) -> Result<Outcome, Mishap>,
    ) -> Result<Outcome> {
        let repository = &*self.team.repository(name)?;
        self.check_lease(repository)?;
        let forge = self.team.machine.forge(name)?;
        let forge = forge.expect("only a repository that names a forge has requests to follow");
        work(&PullRequests { repository, forge }).or_else(Mishap::outcome)
    }

    fn check_lease(&self, repository: &Repository) -> Result<()> {
        let check = CheckLease {
            runner: self.team.runner(),
            repository: repository.name.clone(),
            target: self.team.machine.lease_target(&repository.settings),
        };
        self.team.record.call(check).map(drop)
    }

    fn develop(&self, card: &StoryCard, task: &Task) -> Result<AgentRun> {
        let repository = self.team.repository(&card.story.repository)?;
        let log = self.log(task)?;
        let background = self.background(card)?;
        let mut ticket = repository.workplace(card)?;
        let role = Role::Developer;
        let about_set_up = match self.prepare_for(role, &repository, &ticket.folder, &log)? {
            Continue(about) => about,
            Break(not_run) => return Ok(not_run),
        };
        repository.hand_over(&mut ticket)?;
        let prompt = prompt::developer(
            card,
            &background,
            &repository.settings,
            ticket.conflicts.as_deref(),
        ) + &about_set_up;
        let ran = self.team.run_agent(
            Assignment {
                role,
                name: self.name(role),
                card: Some(card),
                access: repository.access(&ticket.folder, Some(role)),
                prompt,
                log: &log,
            },
            self,
        );
        let bench = Workbench {
            team: self.team,
            repository: &repository,
            folder: &ticket.folder,
            role: Some(role),
            log: &log,
            wants_stop: &|| self.wants_stop(),
        };
        let passes = |command: &[String]| {
            Ok(!self.wants_stop() && matches!(bench.run(command)?, Ran::Passed))
        };
        let diff = repository.close(&ticket).and_then(|(saved, held_back)| {
            let commit = repository.formatted(&ticket, saved, passes)?;
            repository.diff(card, &ticket, commit, held_back)
        });
        if let Ok(diff) = &diff {
            // The work is saved, and is not thrown away for want of a copy to read.
            let _ = self.send_diff(&repository, card, diff);
        }
        Ok(match diff {
            Ok(diff) => AgentRun {
                diff: Some(diff),
                ..ran?
            },
            Err(error) => AgentRun {
                ending: Ending::Crashed(format!("left work that could not be committed: {error}")),
                ..ran?
            },
        })
    }

    fn send_diff(
        &self,
        repository: &Repository,
        card: &StoryCard,
        diff: &Diff,
    ) -> Result<LogState> {
        self.keep(PutStoryDiff {
            job: self.as_job(),
            diff: repository.patch(card.key(), diff)?,
        })
    }

    /// Waits out an outage, unless the job was told to stop.
    fn keep<T: Tool>(&self, input: T) -> Result<T::Output> {
        if self.wants_stop() {
            self.team.record.call_once(input)
        } else {
            self.team.record.call(input)
        }
    }

    fn as_job(&self) -> RunningJob {
        RunningJob {
            runner: self.team.runner(),
            sprint: self.run.name().to_owned(),
            id: self.id,
        }
    }

    fn review(&self, change: &StoryChange, task: &Task) -> Result<AgentRun> {
        let card = self.card(&change.key);
        let role = Role::Reviewer;
        let repository = self.team.repository(&card.story.repository)?;
        let scratch = repository.scratch("review", &change.commit)?;
        let log = self.log(task)?;
        let about_set_up = match self.prepare_for(role, &repository, &scratch.folder, &log)? {
            Continue(about) => about,
            Break(not_run) => return Ok(not_run),
        };
        let mended_from = repository.before_mending(card)?;
        let prompt =
            prompt::reviewer(card, &self.background(card)?, mended_from.as_ref()) + &about_set_up;
        self.team.run_agent(
            Assignment {
                role,
                name: self.name(role),
                card: Some(card),
                access: repository.access(&scratch.folder, Some(role)),
                prompt,
                log: &log,
            },
            self,
        )
    }

    /// Gives what the agent should be told of the set-up, or how its run ends without starting.
    fn prepare_for(
        &self,
        role: Role,
        repository: &Repository,
        folder: &Path,
        log: &Path,
    ) -> Result<ControlFlow<AgentRun, String>> {
        let bench = Workbench {
            team: self.team,
            repository,
            folder,
            role: Some(role),
            log,
            wants_stop: &|| self.wants_stop(),
        };
        let not_run = |ending| Break(AgentRun::new(self.name(role), ending));
        Ok(match bench.prepare()? {
            Readiness::Ready => Continue(String::new()),
            Readiness::SpoiltByChange(said) => Continue(prompt::failed_set_up(&said)),
            Readiness::Broken(why) => not_run(Ending::Unusable(why)),
            Readiness::Stopped => not_run(Ending::Stopped),
        })
    }

    fn stack(
        &self,
        repository: &Repository,
        line: &[StoryChange],
        proposed: &[StoryChange],
    ) -> Result<Stacked> {
        let mut closed = Vec::new();
        if !proposed.is_empty() {
            let pushed = repository.pushed_branches()?;
            let requests = self.team.record.call(GetClosedRequests {
                runner: self.team.runner(),
                sprint: self.run.name().to_owned(),
            })?;
            for card in proposed.iter().map(|change| self.card(&change.key)) {
                if !pushed.contains(&card.branch()) || requests.stories.contains(card.key()) {
                    closed.push(card.key().clone());
                }
            }
        }
        let diffs: Vec<_> = line
            .iter()
            .filter_map(|change| self.card(&change.key).diff.as_ref())
            .collect();
        repository.stack(&diffs, proposed, closed)
    }

    fn check(&self, repository: &Repository, trial: &ObjectId, task: &Task) -> Result<Outcome> {
        let scratch = repository.scratch("check", trial)?;
        let bench = Workbench {
            team: self.team,
            repository,
            folder: &scratch.folder,
            role: None,
            log: &self.log(task)?,
            wants_stop: &|| self.wants_stop(),
        };
        let ran = match bench.prepare()? {
            Readiness::Ready => bench.run(&repository.settings.check)?,
            Readiness::SpoiltByChange(said) => Ran::Failed(said),
            Readiness::Broken(why) => Ran::NotStarted(why),
            Readiness::Stopped => Ran::Stopped,
        };
        Ok(match ran {
            Ran::Passed => Outcome::Checked(None),
            Ran::Failed(said) => Outcome::Checked(Some(format!(
                "{}\nThe whole log: scrumline sprint log --sprint {} --job {}",
                said.trim_start(),
                self.run.name(),
                self.id.0
            ))),
            Ran::NotStarted(why) => Outcome::Trouble(why),
            Ran::Stopped => Outcome::Stopped,
        })
    }

    fn land(
        &self,
        repository: &Repository,
        base: &ObjectId,
        changes: &[StoryChange],
    ) -> Result<Vec<Landing>> {
        let cars = self.run.queues[&repository.name].fitting();
        let batch = cars
            .iter()
            .filter(|car| changes.contains(car.change))
            .filter_map(|car| {
                let card = self.card(&car.change.key);
                Some(Arriving {
                    card,
                    diff: card.diff.as_ref()?,
                    tree: car.tree,
                })
            });
        let batch: Vec<Arriving> = batch.collect();
        let may_merge = || self.check_lease(repository);
        if repository.settings.pull_request.is_empty() {
            return repository.land(base, &batch, may_merge);
        }
        may_merge()?;
        let propose = |card| repository.propose(card, || self.open_pull_request(repository, card));
        batch.iter().map(|story| propose(story.card)).collect()
    }

    fn open_pull_request(&self, repository: &Repository, card: &StoryCard) -> Result<()> {
        let title = format!("{} {}", card.key(), text::one_line(&card.title));
        let body = format!(
            "{}\n\nApproved by {}.",
            card.story.brief,
            text::list(&card.approvers)
        );
        let values = [
            ("branch", card.branch()),
            ("base", repository.settings.branch.clone()),
            ("title", closing_nothing(&title)),
            ("body", closing_nothing(&body)),
        ];
        let fill = |word: &String| {
            values
                .iter()
                .find(|(name, _)| *word == format!("{{{name}}}"))
                .map_or(word, |(_, value)| value)
                .clone()
        };
        let command: Vec<String> = repository.settings.pull_request.iter().map(fill).collect();
        let variables = repository
            .remote
            .clone()
            .set("SCRUMLINE_ITEM", card.key().as_str());
        let variables = values.iter().fold(variables, |all, (name, value)| {
            all.set(&format!("SCRUMLINE_{}", name.to_uppercase()), value)
        });
        let launch = Launch::new(&command, &self.team.machine.settings_folder, &variables);
        self.team
            .launcher
            .run_within(&launch, self.team.machine.settings.git_limit)
            .map_err(|said| {
                Error::failed(
                    Code::PullRequestFailed,
                    format!(
                        "The pull request for {} was not opened: {}",
                        card.key(),
                        text::shorten(&said, 400)
                    ),
                )
                .hint(format!(
                    "Check pull_request under [repositories.{}]",
                    repository.name
                ))
            })
    }

    fn background(&self, card: &StoryCard) -> Result<Background<'_>> {
        let StoryBackground {
            board,
            handoff,
            rejections,
            ..
        } = self.on_the_board(card.key())?;
        Ok(Background {
            goal: &self.run.backlog.goal,
            board,
            handoff,
            rejections,
        })
    }

    fn on_the_board(&self, key: &Key) -> Result<StoryBackground> {
        self.team.record.call(GetStoryBackground {
            runner: self.team.runner(),
            sprint: self.run.name().to_owned(),
            key: key.clone(),
        })
    }

    fn card(&self, key: &Key) -> &StoryCard {
        self.run
            .card(key)
            .expect("tasks name only the sprint's cards")
    }

    fn name(&self, role: Role) -> String {
        self.run.agent_name(role, self.id)
    }

    fn log(&self, task: &Task) -> Result<PathBuf> {
        let folder = self.team.folders.logs().join(self.run.name());
        fs::create_dir_all(&folder).map_err(io_error(&folder))?;
        Ok(folder.join(task.log_name(self.id)))
    }
}

impl Supervisor for Worker<'_> {
    fn agent(&self) -> RunAgent {
        RunAgent::Job {
            sprint: self.run.name().to_owned(),
            id: self.id,
        }
    }

    fn wants_stop(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    fn backlog(&self) -> Option<&Backlog> {
        Some(&self.run.backlog)
    }

    fn windows_changed(&self, role: Role, windows: Windows) {
        let _ = self.events.send(Event::Windows(role, windows));
    }
}
