//! Works through a team's sprints, one after another, and sums them up.

use std::collections::BTreeSet;
use std::time::Duration;

use jiff::Timestamp;
use scrumline_api::backlog::AdoptLabelled;
use scrumline_api::runs::report::{GetRunChat, GetRunReport, PostRunReport, SprintReport};
use scrumline_api::runs::steps::Takeover;
use scrumline_api::runs::summary::{GetRunSummary, PostRunSummary, RunSummary};
use scrumline_api::runs::timetable::{CommitFollowUp, GetTimetable, MarkRunMissed, Timetable};
use scrumline_core::runs::{Halt, OrderKind, Phase, Run, Timer};
use scrumline_core::{Code, Error, Key, Points, Result, text};
use serde::Serialize;

use crate::happening::Happening;
use crate::owner::Unwatched;
use crate::record::check_run;
use crate::scheduler::{Pace, Scheduler};
use crate::team::Team;

/// Between looks at the store while nothing runs, since a backlog may be committed or withdrawn meanwhile.
const REST: Duration = Duration::from_secs(1);

#[derive(Debug, Clone, Copy)]
pub struct Options<'a> {
    /// Of committed backlogs, wrapping early also means running only one.
    pub pace: Pace,
    pub takeover: Takeover,
    pub supply: Supply<'a>,
}

/// Where sprints come from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Supply<'a> {
    /// Backlogs that were committed, each in its box.
    Committed,
    /// Those at once, and then the work that is ready: all of it, or `only` these items and those below them.
    Ready { only: &'a [Key] },
}

#[derive(Debug, Serialize)]
pub struct Summary {
    pub sprints: Vec<SprintReport>,
    /// Why there is no further sprint.
    pub stopped: String,
    /// Of all those sprints. Absent if none ran.
    pub summary: Option<RunSummary>,
}

/// The sprints of one start of the runner.
#[derive(Default)]
struct Shift {
    reports: Vec<SprintReport>,
    /// When the first began. `None` if an earlier runner began it, whose work nobody has had summed up either.
    since: Option<Timestamp>,
}

impl Options<'_> {
    fn is_for_one_sprint(&self) -> bool {
        self.pace == Pace::WrapEarly && self.supply == Supply::Committed
    }
}

impl Team {
    pub fn work(&self, options: Options, tell: &mut dyn FnMut(Happening)) -> Result<Summary> {
        self.while_alive(
            || self.work_through(options, tell),
            |summary| summary.stopped.clone(),
        )
    }

    fn work_through(&self, options: Options, tell: &mut dyn FnMut(Happening)) -> Result<Summary> {
        let mut shift = Shift::default();
        let stopped = self.run_sprints(options, &mut shift, tell);
        // Whatever stopped the runner, the work before it is worth telling.
        let summary = self.sum_up(&shift, tell).unwrap_or_else(|error| {
            tell(Happening::Warning(&error));
            None
        });
        Ok(Summary {
            sprints: shift.reports,
            stopped: stopped?,
            summary,
        })
    }

    fn sum_up(&self, shift: &Shift, tell: &mut dyn FnMut(Happening)) -> Result<Option<RunSummary>> {
        if shift.reports.is_empty() {
            return Ok(None);
        }
        let since = shift.since.map(|since| since.to_string());
        let summary = self.record.call_once(GetRunSummary {
            since: since.clone(),
        })?;
        tell(Happening::Ended(&summary));
        // One sprint's report has said it all.
        if self.machine.settings.post
            && summary.sprints.len() > 1
            && let Err(error) = self.record.call_once(PostRunSummary { since })
        {
            tell(Happening::Warning(&error));
        }
        Ok(Some(summary))
    }

    /// Gives why there is no further sprint.
    fn run_sprints(
        &self,
        options: Options,
        shift: &mut Shift,
        tell: &mut dyn FnMut(Happening),
    ) -> Result<String> {
        if let Some(halt) = stop_ordered(&self.timetable()?) {
            return Err(Error::refused(Code::RunnerStopped, halt.to_string())
                .hint("Let it work again with `scrumline sprint resume`"));
        }
        let settings = &self.machine.settings;
        self.check_agents()?;
        if settings.post {
            self.record.call(GetRunChat {})?;
        }
        let takes_ready_work = options.supply != Supply::Committed;
        // Whoever starts the runner after giving a yes or a ruling expects it to act on that.
        let mut may_follow_up = true;
        let mut empty = 0;
        let stopped = loop {
            let Some(scheduler) = self.next_sprint(options, tell)? else {
                let timetable = self.timetable()?;
                if let Some(halt) = stop_ordered(&timetable) {
                    break halt.to_string();
                }
                if self.is_week_used_up(&timetable) {
                    break Halt::WeeklyWindow.to_string();
                }
                if let Some(end) = pause(&timetable).filter(|_| takes_ready_work) {
                    break format!("A rate limit lasts until {end:.0}");
                }
                if std::mem::take(&mut may_follow_up) && self.commit_follow_up()? {
                    continue;
                }
                if takes_ready_work {
                    break "No work is left that agents can go on with".to_owned();
                }
                if timetable.allowance.is_none() {
                    return Err(self.nothing_committed());
                }
                break "No further backlog is committed; `scrumline sprint plan` drafts one"
                    .to_owned();
            };
            if shift.reports.is_empty() {
                shift.since = scheduler
                    .run
                    .started
                    .filter(|_| scheduler.run.jobs_started == 0);
            }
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
            shift.reports.push(report);
            // One that wrapped sooner had nothing left that could go on.
            let wrap_time = settings.wrap_time(&run.backlog);
            may_follow_up = takes_ready_work && run.wrapped >= Some(wrap_time);
            empty = if run.merged_points() > Points::ZERO {
                0
            } else {
                empty + u32::from(!run.paused && !run.was_done_ahead())
            };
            match run.halt {
                Some(Halt::Agent(why)) => {
                    return Err(Error::failed(Code::AgentUnusable, why)
                        .hint("Put that right, and try it with `scrumline doctor`. Then start the runner again, and it resumes the unfinished work"));
                }
                Some(halt) => break halt.to_string(),
                None if options.is_for_one_sprint() => {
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
        Ok(stopped)
    }

    /// Waits for the next box and for its repositories, and starts it.
    fn next_sprint(
        &self,
        options: Options,
        tell: &mut dyn FnMut(Happening),
    ) -> Result<Option<Scheduler>> {
        let has_owner = self.machine.settings.agents.product_owner.is_some();
        let mut may_plan = has_owner || options.supply != Supply::Committed;
        let mut announced = None;
        let mut refusal = None;
        let mut was_paused = false;
        loop {
            let timetable = self.timetable()?;
            let is_interrupted = timetable.next.as_ref().is_some_and(Run::is_running);
            if stop_ordered(&timetable).is_some()
                || !is_interrupted && self.is_week_used_up(&timetable)
            {
                return Ok(None);
            }
            let now = timetable.now;
            let paused_until = pause(&timetable);
            let start_of = |run: &Run| match options.supply {
                Supply::Committed if run.is_running() => now,
                Supply::Committed => run.backlog.start,
                Supply::Ready { .. } => paused_until.filter(|_| !run.is_running()).unwrap_or(now),
            };
            let has_work = timetable
                .next
                .as_ref()
                .map_or(may_plan, |run| now < run.backlog.end);
            if let Some(order) = timetable.order.filter(|_| has_work && !is_interrupted) {
                if !std::mem::replace(&mut was_paused, true) {
                    tell(Happening::Paused(&order));
                }
                std::thread::sleep(REST);
                continue;
            }
            match timetable.next {
                None if may_plan => {
                    may_plan = false;
                    // What the last sprint merged may have made more of a source's issues ready.
                    if let Err(error) = self.record.call_once(AdoptLabelled::default()) {
                        tell(Happening::Warning(&error));
                    }
                    let wanted = match options.pace {
                        Pace::WrapEarly => 1,
                        Pace::KeepTheBox => 2,
                    };
                    match options.supply {
                        Supply::Committed => self.plan_ahead(wanted, &Unwatched::default())?,
                        Supply::Ready { only } => self.take_ready_work(only)?,
                    }
                }
                None => return Ok(None),
                Some(run) if run.phase == Phase::Committed && now >= run.backlog.end => {
                    let marked = self.record.call(MarkRunMissed {
                        runner: self.runner(),
                        sprint: run.name().to_owned(),
                    })?;
                    may_plan |= options.supply != Supply::Committed;
                    if marked.missed {
                        tell(Happening::Missed(&run));
                    }
                }
                Some(run) if now < start_of(&run) => {
                    if announced.replace(run.name().to_owned()).as_deref() != Some(run.name()) {
                        // A wrong setting is better found now than when nobody is there.
                        let stories = run.backlog.stories.iter();
                        for name in BTreeSet::from_iter(stories.map(|story| &story.repository)) {
                            self.fit_repository(name)?;
                        }
                        tell(Happening::Waiting(&run));
                    }
                    std::thread::sleep(Timer::between(now, start_of(&run)).0.min(REST));
                }
                Some(run) => match self.start_sprint(run, options.pace, options.takeover) {
                    // As when the last step of a runner that was killed arrived late.
                    Err(error) if error.code == Code::ChangedSinceShown => std::thread::sleep(REST),
                    Err(error) if error.code == Code::Leased && !options.is_for_one_sprint() => {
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
        allowance.is_some_and(|it| self.machine.settings.is_week_used_up(it, timetable.now))
    }

    fn nothing_committed(&self) -> Error {
        let team = text::quoted(&self.name);
        Error::refused(Code::NothingCommitted, format!("The team {team} has no committed backlog to run"))
            .hint("Draft one with `scrumline sprint plan --start now`, then `scrumline sprint commit FILE`")
    }
}

/// A sprint that was interrupted is still taken up, so that its work is saved and it wraps.
fn stop_ordered(timetable: &Timetable) -> Option<Halt> {
    let is_interrupted = timetable.next.as_ref().is_some_and(Run::is_running);
    let order = timetable
        .order
        .as_ref()
        .filter(|order| order.kind == OrderKind::Stop && !is_interrupted)?;
    Some(Halt::Stopped {
        by: order.by.name.clone(),
    })
}

/// When the rate limit that the last sprint met ends.
fn pause(timetable: &Timetable) -> Option<Timestamp> {
    timetable.allowance.as_ref()?.pause(timetable.now)
}
