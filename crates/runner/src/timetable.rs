//! Works through a team's committed backlogs, each in its box.

use std::collections::BTreeSet;
use std::time::Duration;

use scrumline_api::runs::report::{GetRunChat, GetRunReport, PostRunReport, SprintReport};
use scrumline_api::runs::steps::Takeover;
use scrumline_api::runs::timetable::{CommitFollowUp, GetTimetable, MarkRunMissed, Timetable};
use scrumline_core::runs::{Halt, Phase, Run, Timer};
use scrumline_core::{Code, Error, Points, Result, text};
use serde::Serialize;

use crate::happening::Happening;
use crate::owner::Unwatched;
use crate::record::check_run;
use crate::scheduler::{Pace, Scheduler};
use crate::team::Team;

/// Between looks at the store while nothing runs, since a backlog may be committed or withdrawn meanwhile.
const REST: Duration = Duration::from_secs(1);

#[derive(Debug, Clone, Copy)]
pub struct Options {
    /// Wrapping early also means running only one sprint.
    pub pace: Pace,
    pub takeover: Takeover,
}

#[derive(Debug, Serialize)]
pub struct Summary {
    pub sprints: Vec<SprintReport>,
    /// Why there is no further sprint.
    pub stopped: String,
}

impl Team {
    pub fn work(&self, options: Options, tell: &mut dyn FnMut(Happening)) -> Result<Summary> {
        let settings = &self.machine.settings;
        self.check_agents()?;
        if settings.post {
            self.record.call(GetRunChat {})?;
        }
        let mut sprints = Vec::new();
        let mut empty = 0;
        let stopped = loop {
            let Some(scheduler) = self.next_sprint(options, tell)? else {
                let timetable = self.timetable()?;
                if self.is_week_used_up(&timetable) {
                    break Halt::WeeklyWindow.to_string();
                }
                // Whoever starts the runner after giving a yes or a ruling expects it to act on that.
                if sprints.is_empty() && self.commit_follow_up()? {
                    continue;
                }
                if timetable.allowance.is_none() {
                    return Err(self.nothing_committed());
                }
                break "No further backlog is committed; `scrumline sprint plan` drafts one"
                    .to_owned();
            };
            let run = self.run_sprint(scheduler, options.pace, tell)?;
            let report = self.record.call(GetRunReport {
                name: Some(run.name().to_owned()),
            })?;
            tell(Happening::Wrapped(&report));
            if settings.post
                && let Err(error) = self.record.call_once(PostRunReport {
                    name: report.name.clone(),
                })
            {
                tell(Happening::Warning(&error));
            }
            sprints.push(report);
            empty = if run.merged_points() > Points::ZERO {
                0
            } else {
                empty + u32::from(!run.paused && !run.was_done_ahead())
            };
            match run.halt {
                Some(Halt::Agent(why)) => {
                    return Err(Error::failed(Code::AgentUnusable, why)
                        .hint("Mend that; the next sprint resumes the unfinished work"));
                }
                Some(halt) => break halt.to_string(),
                None if options.pace == Pace::WrapEarly => {
                    break "One sprint was asked for".to_owned();
                }
                None if empty >= settings.stop_after_empty_sprints.max(1) => {
                    break format!(
                        "Nothing has merged in {}",
                        text::count(empty as usize, "sprint")
                    );
                }
                None => {}
            }
        };
        Ok(Summary { sprints, stopped })
    }

    /// Waits for the next box and for its repositories, and starts it.
    fn next_sprint(
        &self,
        options: Options,
        tell: &mut dyn FnMut(Happening),
    ) -> Result<Option<Scheduler>> {
        let mut may_plan = self.machine.settings.agents.product_owner.is_some();
        let mut announced = None;
        let mut refusal = None;
        loop {
            let timetable = self.timetable()?;
            let is_interrupted = timetable.next.as_ref().is_some_and(Run::is_running);
            if !is_interrupted && self.is_week_used_up(&timetable) {
                return Ok(None);
            }
            let now = timetable.now;
            match timetable.next {
                None if may_plan => {
                    may_plan = false;
                    let wanted = match options.pace {
                        Pace::WrapEarly => 1,
                        Pace::KeepTheBox => 2,
                    };
                    self.plan_ahead(wanted, &Unwatched::default())?;
                }
                None => return Ok(None),
                Some(run) if run.phase == Phase::Committed && now >= run.backlog.end => {
                    let marked = self.record.call(MarkRunMissed {
                        runner: self.runner(),
                        sprint: run.name().to_owned(),
                    })?;
                    if marked.missed {
                        tell(Happening::Missed(&run));
                    }
                }
                Some(run) if now < run.backlog.start => {
                    if announced.replace(run.name().to_owned()).as_deref() != Some(run.name()) {
                        // A wrong setting is better found now than when nobody is there.
                        let stories = run.backlog.stories.iter();
                        for name in BTreeSet::from_iter(stories.map(|story| &story.repository)) {
                            self.fit_repository(name)?;
                        }
                        tell(Happening::Waiting(&run));
                    }
                    std::thread::sleep(Timer::between(now, run.backlog.start).0.min(REST));
                }
                Some(run) => match self.start_sprint(run, options.pace, options.takeover) {
                    // As when the last step of a runner that was killed arrived late.
                    Err(error) if error.code == Code::ChangedSinceShown => std::thread::sleep(REST),
                    Err(error)
                        if error.code == Code::Leased && options.pace == Pace::KeepTheBox =>
                    {
                        if refusal.as_ref() != Some(&error) {
                            tell(Happening::Warning(&error));
                        }
                        refusal = Some(error);
                        std::thread::sleep(REST);
                    }
                    started => return started.map(Some),
                },
            }
        }
    }

    fn timetable(&self) -> Result<Timetable> {
        let asked = GetTimetable {
            runner: self.runner(),
        };
        let timetable = self
            .record
            .call_and_set_clock(asked, |timetable| timetable.now)?;
        timetable.next.iter().try_for_each(check_run)?;
        Ok(timetable)
    }

    fn commit_follow_up(&self) -> Result<bool> {
        let committed = self.record.call(CommitFollowUp {
            runner: self.runner(),
        })?;
        Ok(!committed.names.is_empty())
    }

    fn is_week_used_up(&self, timetable: &Timetable) -> bool {
        let allowance = timetable.allowance.as_ref();
        allowance
            .and_then(|allowance| allowance.fullest(timetable.now).seven_day)
            .is_some_and(|window| window.used >= self.machine.settings.weekly_stop)
    }

    fn nothing_committed(&self) -> Error {
        let team = text::quoted(&self.name);
        Error::refused(Code::NothingCommitted, format!("The team {team} has no committed backlog to run"))
            .hint("Draft one with `scrumline sprint plan --start now`, then `scrumline sprint commit FILE`")
    }
}
