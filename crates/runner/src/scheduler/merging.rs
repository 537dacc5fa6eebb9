//! Keeps each repository's queue moving: stack the line, check it, land what passed, send back what did not.

use std::collections::BTreeSet;

use jiff::Timestamp;
use scrumline_core::runs::{
    Alarm, Car, Fit, Job, JobId, Phase, Queue, Stage, StoryCard, StoryChange, Task, Timer,
};

use super::checking::{CheckRun, is_held_by_red_branch};
use super::{Outcome, PATIENCE, Scheduler, Stacked, landing};

impl Scheduler {
    pub(super) fn advance_queues(&mut self) {
        let is_begun = |card: &&StoryCard| card.diff.is_some() || card.request.is_some();
        let begun = self.run.cards.iter().filter(is_begun);
        for repository in begun
            .map(|card| card.story.repository.clone())
            .collect::<BTreeSet<_>>()
        {
            self.retry_refused(&repository);
            let mut queue = self.run.queues.remove(&repository).unwrap_or_default();
            self.advance(&repository, &mut queue);
            self.run.queues.insert(repository, queue);
        }
    }

    fn advance(&mut self, name: &str, queue: &mut Queue) {
        let is_using_remote = |it: &Self| it.running(|task| task.remote() == Some(name)) > 0;
        if is_using_remote(self) || self.start_errand(name, queue) || self.is_told_to_wait {
            return;
        }
        self.check_next_request(name, queue);
        self.advance_line(name, queue);
        if !is_using_remote(self) {
            self.start_look(name, queue);
        }
    }

    fn advance_line(&mut self, name: &str, queue: &mut Queue) {
        self.line_up(name, queue);
        if queue.is_stacked() {
            self.act_on_results(name, queue);
            self.line_up(name, queue);
        }
        let proposed: Vec<StoryChange> = self
            .cards_in(name)
            .filter(|card| is_watched_in_git(card))
            .filter_map(StoryCard::change)
            .collect();
        let poll_due = self
            .poll_time(name, queue)
            .is_some_and(|time| self.now >= time);
        // After the watchdog there is only a restarted runner's one look at what reached the branch.
        let may_fetch = self.run.phase < Phase::Ending || queue.fetched.is_none();
        let may_use_remote = may_fetch && queue.retry_at.is_none_or(|retry| self.now >= retry);
        if queue.line.is_empty() {
            queue.cars.clear();
        }
        if !queue.line.is_empty() && !queue.is_stacked() || poll_due {
            if may_use_remote {
                self.start(Task::Stack {
                    repository: name.to_owned(),
                    line: queue.line.clone(),
                    proposed,
                });
            }
        } else if self.run.phase < Phase::Ending {
            self.start_checks(name, queue);
            if self.may_ask_forge(queue) {
                self.start_landing(name, queue);
            }
        }
    }

    /// Approved changes and those being reviewed keep their places; newcomers join at the back.
    fn line_up(&self, name: &str, queue: &mut Queue) {
        let in_review = self
            .cards_of(name, &Stage::Review)
            .filter(|card| self.has_agent(card.key()) && !card.needs_a_yes());
        let cards = self
            .cards_of(name, &Stage::Merging)
            .chain(in_review)
            .filter(|card| card.has_code() && !card.is_overtaken());
        let mut wanted: Vec<&StoryCard> = cards.collect();
        queue.line.retain(|change| {
            wanted
                .iter()
                .any(|card| card.change().as_ref() == Some(change))
        });
        wanted.sort_by_key(|card| card.mending.is_none());
        for card in wanted {
            if !self.gives_way(card, &queue.line) {
                let newcomer = card.change().filter(|change| !queue.line.contains(change));
                queue.line.extend(newcomer);
            }
        }
        if self
            .overtaking_time(queue)
            .is_some_and(|time| self.now >= time)
        {
            queue.line.sort_by_key(|change| !self.is_approved(change));
        }
    }

    /// A slow review is overtaken once it has held up the cars behind it for as long as checking them again takes.
    fn overtaking_time(&self, queue: &Queue) -> Option<Timestamp> {
        let cars = queue.fitting();
        let is_held_up = queue.is_stacked()
            && !self.is_approved(cars.first()?.change)
            && queue.line.iter().any(|change| self.is_approved(change));
        let checked = cars.iter().filter_map(|car| queue.checked.get(car.tree));
        let due = checked
            .map(|checked| Timer::between(checked.started, checked.ended).after(checked.ended));
        due.min().filter(|_| is_held_up)
    }

    fn act_on_results(&mut self, name: &str, queue: &mut Queue) {
        for Car { change, fit } in &queue.cars {
            match fit {
                Fit::Elsewhere => self.build_again(&change.key),
                // A review that has begun is worth finishing, since only the mending is reviewed after it.
                _ if !self.is_approved(change) => {}
                Fit::Merged(commit) => self.finish(&change.key, Some(commit.clone())),
                Fit::Conflicts(conflict) => self.send_to_mend(change, conflict),
                Fit::Fits { .. } | Fit::Waits => {}
            }
        }
        self.blame(name, queue);
    }

    /// When to look at the remote, for a pull request's end or a mended branch.
    fn poll_time(&self, name: &str, queue: &Queue) -> Option<Timestamp> {
        let is_watched = |card: &StoryCard| is_watched_in_git(card) || is_held_by_red_branch(card);
        let time = queue
            .fetched
            .map_or(self.now, |fetched| self.settings.poll.after(fetched));
        self.cards_in(name).any(is_watched).then_some(time)
    }

    pub(super) fn merge_job_ended(&mut self, id: JobId, job: Job, outcome: Outcome) {
        match (job.task, outcome) {
            (
                Task::Stack {
                    repository, line, ..
                },
                Outcome::Stacked(stacked),
            ) => {
                self.stacking_ended(&repository, line, stacked);
            }
            (
                Task::Check {
                    repository, tree, ..
                },
                Outcome::Checked(failure),
            ) => {
                let ran = CheckRun {
                    job: id,
                    tree,
                    started: job.started,
                    failure,
                };
                self.check_ended(&repository, ran);
            }
            (
                Task::Land {
                    repository,
                    changes,
                    ..
                },
                Outcome::Landed(landings),
            ) => {
                let landed = changes.into_iter().zip(landings).collect();
                self.landing_ended(&repository, job.started, landed);
            }
            (Task::Look { repository, keys }, Outcome::Looked(sightings)) => {
                self.requests_seen(&repository, keys.into_iter().zip(sightings));
            }
            (
                Task::Tend {
                    repository,
                    key,
                    errand,
                },
                Outcome::Tended(tended),
            ) => {
                self.errand_ended(&repository, &key, errand, tended);
            }
            (Task::Check { repository, .. }, Outcome::Trouble(cause)) => {
                self.back_off(repository, cause);
            }
            (ref task, Outcome::Trouble(cause)) if let Some(name) = task.remote() => {
                self.back_off(name.to_owned(), cause);
            }
            (ref task, Outcome::ForgeAway { cause, pause }) if let Some(name) = task.remote() => {
                self.forge_is_away(name.to_owned(), cause, pause);
            }
            _ => {}
        }
    }

    fn stacking_ended(&mut self, name: &str, line: Vec<StoryChange>, stacked: Stacked) {
        let queue = self.run.queues.entry(name.to_owned()).or_default();
        let cars = line.into_iter().zip(stacked.fits);
        queue.cars = cars.map(|(change, fit)| Car { change, fit }).collect();
        queue.base = Some(stacked.base);
        queue.base_tree = Some(stacked.base_tree);
        queue.fetched = Some(self.now);
        if queue
            .base_checked()
            .is_none_or(|branch| branch.failure.is_none())
        {
            self.resume_held(name, is_held_by_red_branch);
        }
        for (key, commit) in stacked.merged {
            self.finish(&key, Some(commit));
        }
        stacked
            .closed
            .iter()
            .for_each(|key| self.request_closed(key));
    }

    fn back_off(&mut self, repository: String, cause: String) {
        self.doubt_ready_requests(&repository);
        let queue = self.run.queues.entry(repository.clone()).or_default();
        queue.base = None;
        queue.fetched = Some(self.now);
        queue.failures += 1;
        queue.retry_at = Some(Timer(self.settings.poll.0 * queue.failures.min(30)).after(self.now));
        if queue.failures == 1 {
            self.alarm(Alarm::CannotMerge { repository, cause });
        }
    }

    /// Whether it is worth staying open for a queue that has nothing running.
    pub(super) fn queues_are_busy(&self) -> bool {
        self.run.queues.iter().any(|(name, queue)| {
            let fresh = |card: &StoryCard| {
                is_watched_in_git(card)
                    && self.now < Timer(self.settings.poll.0 * PATIENCE).after(card.since)
            };
            let waits = !queue.line.is_empty() && queue.retry_at > Some(self.now);
            waits && queue.failures < PATIENCE
                || self.now < self.run.backlog.end && self.cards_in(name).any(fresh)
                || self.forge_is_awaited(name, queue)
        })
    }

    pub(super) fn queue_deadlines(&self) -> impl Iterator<Item = Timestamp> {
        let of_queues = self.run.queues.iter().flat_map(|(name, queue)| {
            [
                queue.retry_at,
                queue.outage.map(|outage| outage.until),
                self.overtaking_time(queue),
                self.poll_time(name, queue),
            ]
        });
        of_queues
            .chain(self.run.cards.iter().map(landing::retry_time))
            .chain(self.run.cards.iter().map(|card| self.look_time(card)))
            .flatten()
    }

    pub(super) fn is_approved(&self, change: &StoryChange) -> bool {
        self.run.card(&change.key).is_some_and(|card| {
            card.stage == Stage::Merging && card.change().as_ref() == Some(change)
        })
    }

    pub(super) fn cards_in<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a StoryCard> {
        self.run
            .cards
            .iter()
            .filter(move |card| card.story.repository == name)
    }

    fn cards_of<'a>(
        &'a self,
        name: &'a str,
        stage: &'a Stage,
    ) -> impl Iterator<Item = &'a StoryCard> {
        self.cards_in(name).filter(move |card| card.stage == *stage)
    }
}

/// Whether a command opened its pull request, so that only the branch can show the merge.
fn is_watched_in_git(card: &StoryCard) -> bool {
    card.stage == Stage::PullRequest && card.request.is_none()
}
