//! Keeps each repository's queue moving: stack the line, check it, land what passed, send back what did not.

use std::collections::BTreeSet;

use jiff::Timestamp;
use scrumline_app::scrum::{Car, Card, Change, Checked, Fit, Job, Note, ObjectId, Phase, Queue, Setback, Stage, Task};
use scrumline_core::scrum::Timer;

use super::train::{self, Seat, Tested};
use super::{Landing, Outcome, Scheduler, Stacked};

/// A sprint does not stay open for more failures of the remote than this, or more polls for a pull request.
const PATIENCE: u32 = 3;

/// A car that fits, with its tree and the commit to check it by.
type Fitting<'a> = (&'a Change, &'a ObjectId, &'a ObjectId);

impl Scheduler {
    pub(super) fn advance_queues(&mut self) {
        let begun = self.run.cards.iter().filter(|card| card.diff.is_some());
        for repository in begun.map(|card| card.story.repository.clone()).collect::<BTreeSet<_>>() {
            let mut queue = self.run.queues.remove(&repository).unwrap_or_default();
            self.advance(&repository, &mut queue);
            self.run.queues.insert(repository, queue);
        }
    }

    fn advance(&mut self, name: &str, queue: &mut Queue) {
        let uses_remote = |task: &Task| matches!(task, Task::Stack { repository, .. } | Task::Land { repository, .. } if repository == name);
        if self.running(uses_remote) > 0 {
            return;
        }
        self.line_up(name, queue);
        if is_stacked(queue) {
            self.act_on_results(name, queue);
            self.line_up(name, queue);
        }
        let proposed: Vec<Change> = self.cards_of(name, &Stage::PullRequest).filter_map(Card::change).collect();
        let poll_due = queue.fetched.is_none_or(|fetched| self.now >= self.settings.poll.after(fetched));
        // After the watchdog there is only a restarted runner's one look at what reached the branch.
        let may_fetch = self.run.phase < Phase::Ending || queue.fetched.is_none();
        let may_use_remote = may_fetch && queue.retry_at.is_none_or(|retry| self.now >= retry);
        if queue.line.is_empty() {
            queue.cars.clear();
        }
        if !queue.line.is_empty() && !is_stacked(queue) || !proposed.is_empty() && poll_due {
            if may_use_remote {
                self.start(Task::Stack { repository: name.to_owned(), line: queue.line.clone(), proposed });
            }
        } else if self.run.phase < Phase::Ending {
            self.start_checks(name, queue);
            if may_use_remote {
                self.start_landing(name, queue);
            }
        }
    }

    /// Approved changes and those being reviewed keep their places; newcomers join at the back.
    fn line_up(&self, name: &str, queue: &mut Queue) {
        let in_review =
            self.cards_of(name, &Stage::Review).filter(|card| self.has_agent(card.key()) && !card.needs_a_yes());
        let cards = self.cards_of(name, &Stage::Merging).chain(in_review).filter(|card| card.has_code());
        let wanted: Vec<Change> = cards.filter_map(Card::change).collect();
        queue.line.retain(|change| wanted.contains(change));
        let newcomers: Vec<Change> = wanted.into_iter().filter(|change| !queue.line.contains(change)).collect();
        queue.line.extend(newcomers);
        if self.overtaking_time(queue).is_some_and(|time| self.now >= time) {
            queue.line.sort_by_key(|change| !self.is_approved(change));
        }
    }

    /// A slow review is overtaken once it has held up the cars behind it for as long as checking them again takes.
    fn overtaking_time(&self, queue: &Queue) -> Option<Timestamp> {
        let first = queue.cars.first().filter(|car| is_stacked(queue) && !self.is_approved(&car.change))?;
        queue.line.iter().find(|change| self.is_approved(change) && **change != first.change)?;
        let checked = fitting(queue).into_iter().filter_map(|(_, tree, _)| queue.checked.get(tree));
        let due = checked.map(|checked| Timer::between(checked.started, checked.ended).after(checked.ended)).min();
        if matches!(first.fit, Fit::Fits { .. }) { due } else { None }
    }

    fn act_on_results(&mut self, name: &str, queue: &Queue) {
        for Car { change, fit } in &queue.cars {
            match fit {
                Fit::Merged(commit) if self.is_approved(change) => self.finish(&change.key, Some(commit.clone())),
                Fit::Conflicts(account) => {
                    let feedback = format!("It conflicts with work that was merged meanwhile.\n{account}");
                    self.send_back(&change.key, Setback::Conflict, feedback);
                }
                _ => {}
            }
        }
        if train::first_is_culprit(&self.seats(name, queue)) {
            let (change, tree, _) = fitting(queue)[0];
            let output = queue.checked.get(tree).and_then(|checked| checked.failure.as_deref()).unwrap_or_default();
            self.send_back(&change.key, Setback::CheckFailed, format!("The check failed.\n{output}"));
        }
    }

    fn start_checks(&mut self, name: &str, queue: &Queue) {
        let cars = fitting(queue);
        while queue.retry_at.is_none_or(|retry| self.now >= retry)
            && let Some(next) = train::next_to_check(&self.seats(name, queue))
        {
            if self.running(|task| matches!(task, Task::Check { .. })) >= self.settings.checks {
                // An outdated check is left to finish unless its place is needed: its tree may come up again.
                let useful = &cars[..train::doomed_from(&self.seats(name, queue))];
                return self.stop(|task| {
                    matches!(task, Task::Check { repository, tree, .. } if repository == name && !useful.iter().any(|car| car.1 == tree))
                });
            }
            let (_, tree, trial) = cars[next];
            self.start(Task::Check { repository: name.to_owned(), tree: tree.clone(), trial: trial.clone() });
        }
    }

    fn start_landing(&mut self, name: &str, queue: &Queue) {
        let Some((last, base)) = train::landable(&self.seats(name, queue)).zip(queue.base.clone()) else { return };
        let cars = &fitting(queue)[..=last];
        let changes = cars.iter().map(|car| car.0.clone()).collect();
        self.start(Task::Land { repository: name.to_owned(), base, tree: cars[last].1.clone(), changes });
    }

    pub(super) fn merge_job_ended(&mut self, job: Job, outcome: Outcome) {
        let (Task::Stack { repository, .. } | Task::Check { repository, .. } | Task::Land { repository, .. }) =
            &job.task
        else {
            return;
        };
        let repository = repository.clone();
        let queue = self.run.queues.entry(repository.clone()).or_default();
        match (job.task, outcome) {
            (Task::Stack { line, .. }, Outcome::Stacked(Stacked { base, fits, merged })) => {
                queue.cars = line.into_iter().zip(fits).map(|(change, fit)| Car { change, fit }).collect();
                (queue.base, queue.fetched) = (Some(base), Some(self.now));
                merged.into_iter().for_each(|(key, commit)| self.finish(&key, Some(commit)));
            }
            (Task::Check { tree, .. }, Outcome::Checked(failure)) => {
                queue.checked.insert(tree, Checked { started: job.started, ended: self.now, failure });
            }
            (Task::Land { changes, .. }, Outcome::Landed(landing)) => {
                (queue.base, queue.failures) = (None, 0);
                for Change { key, .. } in changes {
                    match &landing {
                        Landing::Merged(commit) => self.finish(&key, Some(commit.clone())),
                        Landing::Proposed => {
                            self.enter(&key, Stage::PullRequest);
                            self.decisions.notes.push(Note::Proposed(key));
                        }
                        Landing::Moved => {}
                    }
                }
            }
            (_, Outcome::Trouble(why)) => {
                (queue.base, queue.fetched, queue.failures) = (None, Some(self.now), queue.failures + 1);
                queue.retry_at = Some(Timer(self.settings.poll.0 * queue.failures.min(30)).after(self.now));
                if queue.failures == 1 {
                    self.alarm(format!("Nothing can merge in {repository} for now. {why}"));
                }
            }
            _ => {}
        }
    }

    /// Whether it is worth staying open for a queue that has nothing running.
    pub(super) fn queues_are_busy(&self) -> bool {
        self.run.queues.iter().any(|(name, queue)| {
            let fresh = |card: &Card| self.now < Timer(self.settings.poll.0 * PATIENCE).after(card.since);
            let waits = !queue.line.is_empty() && queue.retry_at > Some(self.now);
            waits && queue.failures < PATIENCE
                || self.now < self.run.backlog.end && self.cards_of(name, &Stage::PullRequest).any(fresh)
        })
    }

    pub(super) fn queue_deadlines(&self) -> impl Iterator<Item = Timestamp> {
        self.run.queues.iter().flat_map(|(name, queue)| {
            let poll = self.cards_of(name, &Stage::PullRequest).next().and(queue.fetched);
            [queue.retry_at, self.overtaking_time(queue), poll.map(|fetched| self.settings.poll.after(fetched))]
                .into_iter()
                .flatten()
        })
    }

    fn seats(&self, name: &str, queue: &Queue) -> Vec<Seat> {
        let seat = |(change, wanted, _): Fitting| {
            let checks = |task: &Task| matches!(task, Task::Check { repository, tree, .. } if repository == name && tree == wanted);
            let tested = match queue.checked.get(wanted) {
                Some(checked) if checked.failure.is_some() => Tested::Failed,
                Some(_) => Tested::Passed,
                None if self.running(checks) > 0 => Tested::Running,
                None => Tested::Unknown,
            };
            Seat { approved: self.is_approved(change), tested }
        };
        fitting(queue).into_iter().map(seat).collect()
    }

    fn is_approved(&self, change: &Change) -> bool {
        self.run
            .card(&change.key)
            .is_some_and(|card| card.stage == Stage::Merging && card.change().as_ref() == Some(change))
    }

    fn cards_of<'a>(&'a self, name: &'a str, stage: &'a Stage) -> impl Iterator<Item = &'a Card> {
        self.run.cards.iter().filter(move |card| card.story.repository == name && card.stage == *stage)
    }
}

fn is_stacked(queue: &Queue) -> bool {
    queue.base.is_some() && queue.cars.iter().map(|car| &car.change).eq(&queue.line)
}

fn fitting(queue: &Queue) -> Vec<Fitting<'_>> {
    let fits = queue.cars.iter().filter_map(|car| match &car.fit {
        Fit::Fits { tree, trial } => Some((&car.change, tree, trial)),
        _ => None,
    });
    fits.collect()
}
