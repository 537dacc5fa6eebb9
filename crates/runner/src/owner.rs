//! The product owner agent, which is started only when there is something for it to do.

use std::path::Path;
use std::sync::PoisonError;
use std::sync::atomic::{AtomicBool, Ordering};

use scrumline_api::runs::agents::RunAgent;
use scrumline_api::runs::ready_work::WorkToTake;
use scrumline_api::runs::rulings::GetImpediments;
use scrumline_api::runs::timetable::{CommitAhead, GetShapingWork, GetTimetable, ShapingWork};
use scrumline_core::runs::{Backlog, Role, Tokens, Windows, settings};
use scrumline_core::{Code, Error, Key, Result, text};

use crate::agent::{Assignment, Supervisor, prompt};
use crate::scheduler::{AgentRun, Ending};
use crate::team::Team;
use crate::workbench::Workbench;

/// For a run that no scheduler follows.
#[derive(Default)]
pub(crate) struct Unwatched(AtomicBool);

impl Team {
    /// Has the highest-ranked items sized, briefed and scoped. Returns what that cost.
    pub fn shape(&self) -> Result<Option<Tokens>> {
        Ok(self
            .shape_under(&Unwatched::default())?
            .and_then(|ran| ran.tokens))
    }

    /// Commits one backlog of the work that is ready. Items that a person has named are taken as they are.
    pub(crate) fn take_ready_work(&self, only: &[Key]) -> Result<()> {
        let is_for_owner = self.machine.settings.agents.product_owner.is_some() && only.is_empty();
        let take = WorkToTake {
            only: only.to_vec(),
            unsized_too: !is_for_owner,
        };
        self.commit_ahead(1, Some(take), is_for_owner.then_some(&Unwatched::default()))
    }

    /// Commits backlogs until the team has `wanted`, or the Ready work runs out.
    pub(crate) fn plan_ahead(&self, wanted: usize, supervisor: &Unwatched) -> Result<()> {
        self.commit_ahead(wanted, None, Some(supervisor))
    }

    /// With a supervisor, the product owner shapes the top of the backlog first.
    fn commit_ahead(
        &self,
        wanted: usize,
        take: Option<WorkToTake>,
        supervisor: Option<&Unwatched>,
    ) -> Result<()> {
        let timetable = self.record.call(GetTimetable {
            runner: self.runner(),
        })?;
        if timetable.pending >= wanted || timetable.order.is_some() {
            return Ok(());
        }
        let is_paused = timetable
            .allowance
            .is_some_and(|allowance| allowance.pause(timetable.now).is_some());
        let shaped = supervisor
            .filter(|_| !is_paused)
            .map_or(Ok(None), |it| self.shape_under(it));
        let ran = shaped.as_ref().ok().and_then(Option::as_ref);
        // What it did shape is used even if it then failed.
        self.record.call(CommitAhead {
            runner: self.runner(),
            wanted,
            cost: ran.and_then(|ran| ran.tokens),
            bill: ran.map(|ran| ran.bill),
            take,
        })?;
        shaped.map(drop)
    }

    pub(crate) fn rule(
        &self,
        name: String,
        log: &Path,
        supervisor: &dyn Supervisor,
    ) -> Result<AgentRun> {
        let mut open = self.record.call(GetImpediments {})?.impediments;
        open.retain(|open| open.value.team == self.name && !open.value.question.is_for_a_person);
        if open.is_empty() {
            return Ok(AgentRun::new(name, Ending::Exited));
        }
        let listed = serde_json::to_string_pretty(&open).expect("impediments have only text keys");
        self.run_owner(name, log, supervisor, |checkouts| {
            prompt::ruling(&listed, checkouts)
        })
    }

    fn shape_under(&self, supervisor: &Unwatched) -> Result<Option<AgentRun>> {
        let ShapingWork { mut unready, goals } = self.record.call(GetShapingWork {
            runner: self.runner(),
        })?;
        unready.retain(|item| {
            self.offered
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .insert(item.key.clone())
        });
        if unready.is_empty() {
            return Ok(None);
        }
        let items: String = unready
            .iter()
            .map(|item| format!("{} {}\n", item.key, text::one_line(&item.title)))
            .collect();
        let log = self.folders.planning_log();
        // Only the latest is kept.
        let _ = std::fs::remove_file(&log);
        let name = Role::planner_name(&self.name);
        let ran = self.run_owner(name, &log, supervisor, |checkouts| {
            prompt::shaping(&items, checkouts, &goals.join("\n"))
        })?;
        match &ran.ending {
            Ending::Crashed(why) | Ending::OverLimit(why) | Ending::Unusable(why) => {
                Err(Error::failed(
                    Code::PlanningFailed,
                    format!("The product owner did not finish planning: {why}"),
                )
                .hint(format!("Its output is in {}", log.display())))
            }
            _ => Ok(Some(ran)),
        }
    }

    /// It works in a checkout of the first repository, and is told where the others are.
    fn run_owner(
        &self,
        name: String,
        log: &Path,
        supervisor: &dyn Supervisor,
        prompt: impl FnOnce(&str) -> String,
    ) -> Result<AgentRun> {
        settings::require_repositories(&self.machine.repositories)?;
        let repositories: Vec<_> = self
            .machine
            .repositories
            .keys()
            .map(|name| self.repository(name))
            .collect::<Result<_>>()?;
        let mut scratches = Vec::new();
        let mut checkouts = String::new();
        for repository in &repositories {
            let scratch = repository.scratch("owner", &repository.latest_tip()?)?;
            checkouts.push_str(&format!(
                "{}: {}\n",
                repository.name,
                scratch.folder.display()
            ));
            scratches.push(scratch);
        }
        let bench = Workbench {
            team: self,
            repository: &repositories[0],
            folder: &scratches[0].folder,
            role: Some(Role::ProductOwner),
            log,
            wants_stop: &|| supervisor.wants_stop(),
        };
        // It only reads, so it can do without a set-up that fails.
        bench.prepare()?;
        let mut access = bench.access();
        for (repository, scratch) in repositories.iter().zip(&scratches).skip(1) {
            access.own.read.push(scratch.folder.clone());
            access
                .own
                .extend(repository.access(&scratch.folder, bench.role).own);
        }
        self.run_agent(
            Assignment {
                role: Role::ProductOwner,
                name,
                card: None,
                access,
                prompt: prompt(&checkouts),
                log,
            },
            supervisor,
        )
    }
}

impl Unwatched {
    pub fn stop(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl Supervisor for Unwatched {
    fn agent(&self) -> RunAgent {
        RunAgent::Planner
    }

    fn wants_stop(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    fn backlog(&self) -> Option<&Backlog> {
        None
    }

    fn windows_changed(&self, _: Role, _: Windows) {}
}
