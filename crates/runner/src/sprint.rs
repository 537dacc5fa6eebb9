//! One sprint's loop: hear what happened, let the scheduler decide, store that, and only then act on it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread::{self, Scope};
use std::time::Duration;

use scrumline_api::runs::report::PostRunAlarm;
use scrumline_api::runs::steps::{
    GetRunNews, MergeDecision, PrepareRun, SaveRun, Saved, StartRun, Takeover,
};
use scrumline_core::Result;
use scrumline_core::runs::{JobId, Note, Phase, Run, SPRINTS_OF_LOGS, Stage, StoryOrigin, Timer};

use crate::folders::remove_folder;
use crate::happening::Happening;
use crate::jobs::Worker;
use crate::owner::Unwatched;
use crate::record::check_run;
use crate::scheduler::{Decisions, Event, Pace, Scheduler};
use crate::team::Team;

/// Between looks at the board, for rulings and approvals.
const TICK: Duration = Duration::from_millis(400);

/// Stops its job when dropped, so that no error can leave one running.
struct Leash(Arc<AtomicBool>);

impl Team {
    pub(crate) fn start_sprint(
        &self,
        mut run: Run,
        pace: Pace,
        takeover: Takeover,
    ) -> Result<Scheduler> {
        let settings = self
            .machine
            .settings
            .for_repositories(&self.machine.repositories);
        let mut scheduler = if run.phase == Phase::Committed {
            let prepared = self.record.call(PrepareRun {
                runner: self.runner(),
                sprint: run.name().to_owned(),
            })?;
            run.cards = prepared.cards;
            let previous = prepared.previous.as_ref();
            previous.into_iter().chain([&run]).try_for_each(check_run)?;
            Scheduler::begin(run, previous, settings, pace, self.record.now())
        } else {
            Scheduler::resume(run, settings, pace, self.record.now())
        };
        let run = &mut scheduler.run;
        let sandbox = self.sandbox.confinement();
        run.sandbox = Some(run.sandbox.map_or(sandbox, |earlier| earlier.min(sandbox)));
        // A repository that has left the settings takes its spillover and stretch work with it.
        run.cards.retain(|card| {
            card.origin == StoryOrigin::Committed
                || self.machine.repository(&card.story.repository).is_ok()
        });
        for card in run.cards.iter_mut().filter(|card| card.proposed.is_some()) {
            // The settings may have changed since its pull request was opened.
            if !self
                .machine
                .repository(&card.story.repository)?
                .names_a_forge()
            {
                card.request = None;
            } else if card.stage == Stage::PullRequest && card.request.is_none() {
                card.stage = Stage::Merging;
            }
        }
        let in_sprint = run.cards.iter().filter(|card| card.is_in_sprint());
        let mut reverts = Vec::new();
        for name in BTreeSet::from_iter(in_sprint.map(|card| &card.story.repository)) {
            reverts.extend(self.fit_repository(name)?.reverts()?);
        }
        for (name, repository) in &self.machine.repositories {
            let queue = run.queues.entry(name.clone()).or_default();
            if queue.check != repository.check {
                queue.check.clone_from(&repository.check);
                queue.checked.clear();
            }
        }
        let saved = self.record.call(StartRun {
            runner: self.runner(),
            run: run.clone(),
            targets: self.machine.lease_targets(),
            takeover,
            reverts,
            former_id: self.folders.former_id(),
        })?;
        adopt(run, saved)?;
        let in_review = run.cards.iter().filter(|card| card.stage == Stage::Review);
        let mut elsewhere = Vec::new();
        for card in in_review {
            let repository = self.repository(&card.story.repository)?;
            elsewhere.extend(
                card.change()
                    .filter(|change| !repository.has_commit(&change.commit)),
            );
        }
        for change in elsewhere {
            scheduler.build_again(&change.key);
        }
        self.prune_logs();
        Ok(scheduler)
    }

    /// Returns once every job has ended and its work is saved, also after an error.
    pub(crate) fn run_sprint(
        &self,
        mut scheduler: Scheduler,

        pace: Pace,
        tell: &mut dyn FnMut(Happening),
    ) -> Result<Run> {
        tell(Happening::Started(&scheduler.run));
        let planning = Unwatched::default();
        thread::scope(|scope| {
            let plans =
                pace == Pace::KeepTheBox && self.machine.settings.agents.product_owner.is_some();
            // This sprint and the next two.
            let planner = plans.then(|| scope.spawn(|| self.plan_ahead(3, &planning)));
            let followed = self.follow(&mut scheduler, scope, tell);
            planning.stop();
            if let Some(Ok(Err(error))) = planner.map(thread::ScopedJoinHandle::join) {
                tell(Happening::Warning(&error));
            }
            followed
        })?;
        if let Err(error) = self.clear_worktrees() {
            tell(Happening::Warning(&error));
        }
        Ok(scheduler.run)
    }

    fn follow<'scope, 'team>(
        &'team self,
        scheduler: &mut Scheduler,

        scope: &'scope Scope<'scope, 'team>,
        tell: &mut dyn FnMut(Happening),
    ) -> Result<()> {
        let now = || self.record.now();
        let (sender, events) = mpsc::channel();
        let mut leashes = BTreeMap::<JobId, Leash>::new();
        let mut stored = None;
        loop {
            self.hear_news(scheduler)?;
            let Decisions { start, stop, notes } = scheduler.decide(now());
            if !notes.is_empty() || stored.as_ref() != Some(&scheduler.run) {
                self.store(&mut scheduler.run, &notes, tell)?;
                stored = Some(scheduler.run.clone());
            }
            leashes.retain(|id, _| scheduler.run.jobs.contains_key(id) && !stop.contains(id));
            for (id, task) in start {
                let worker = Worker {
                    team: self,
                    run: scheduler.run.clone(),
                    id,
                    stop: Arc::default(),
                    events: sender.clone(),
                };
                leashes.insert(id, Leash(worker.stop.clone()));
                scope.spawn(move || worker.work(&task));
            }
            tell(Happening::Tick(&scheduler.run));
            if scheduler.run.is_over() {
                return Ok(());
            }

            let wait = scheduler
                .next_deadline()
                .map_or(TICK, |deadline| Timer::between(now(), deadline).0.min(TICK));
            for event in events
                .recv_timeout(wait)
                .into_iter()
                .chain(events.try_iter())
            {
                scheduler.observe(event, now());
            }
            // A merge must be on the board before the board is asked what it has unblocked.
            let notes = scheduler.take_notes();
            if !notes.is_empty() {
                self.store(&mut scheduler.run, &notes, tell)?;
                stored = Some(scheduler.run.clone());
            }
        }
    }

    fn hear_news(&self, scheduler: &mut Scheduler) -> Result<()> {
        let asked = GetRunNews {
            runner: self.runner(),
            sprint: scheduler.run.name().to_owned(),
            revision: scheduler.run.revision,
        };
        let news = self.record.call_and_set_clock(asked, |news| news.now)?;
        let now = self.record.now();
        scheduler.observe(Event::Ordered(news.order), now);
        for ruling in news.rulings {
            if scheduler.is_landing(&ruling.value.key) {
                break;
            }
            scheduler.observe(Event::Ruled(ruling.id, Box::new(ruling.value)), now);
        }
        for (key, standing) in news.standings {
            scheduler.observe(Event::Board(key, standing), now);
        }
        for MergeDecision { change, approved } in news.decisions {
            scheduler.observe(Event::Decided { change, approved }, now);
        }
        Ok(())
    }

    fn store(&self, run: &mut Run, notes: &[Note], tell: &mut dyn FnMut(Happening)) -> Result<()> {
        let saved = self.record.call(SaveRun {
            runner: self.runner(),
            run: run.clone(),
            notes: notes.to_vec(),
            targets: self.machine.lease_targets(),
        })?;
        adopt(run, saved)?;
        for note in notes {
            tell(Happening::Noted(run, note));
            let followed_up = match note {
                Note::Done(key) => run.card(key).map_or(Ok(()), |card| {
                    let repository = self.repository(&card.story.repository)?;
                    repository.forget_worktree(key);
                    repository.tidy(card)
                }),
                Note::Shelved(key) => run.card(key).map_or(Ok(()), |card| {
                    self.repository(&card.story.repository)?
                        .forget_proposal(card)
                }),
                Note::Alarm(alarm) if self.machine.settings.post => self
                    .record
                    .call_once(PostRunAlarm {
                        sprint: run.name().to_owned(),
                        alarm: alarm.to_string(),
                    })
                    .map(drop),
                _ => Ok(()),
            };
            if let Err(error) = followed_up {
                tell(Happening::Warning(&error));
            }
        }
        Ok(())
    }

    fn prune_logs(&self) {
        let entries = fs::read_dir(self.folders.logs())
            .into_iter()
            .flatten()
            .flatten();
        let mut sprints: Vec<_> = entries
            .filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path())))
            .collect();
        sprints.sort();
        sprints
            .iter()
            .rev()
            .skip(SPRINTS_OF_LOGS)
            .for_each(|(_, logs)| remove_folder(logs));
    }
}

/// Makes the sprint in memory what the record now has.
fn adopt(run: &mut Run, saved: Saved) -> Result<()> {
    if let Some(amended) = saved.amended {
        check_run(&amended)?;
        *run = amended;
    }
    run.revision = saved.revision;
    Ok(())
}

impl Drop for Leash {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}
