//! Which trees are checked, and who is to blame for a failure: chance, the branch, or a change.

use jiff::Timestamp;
use scrumline_core::runs::{
    Alarm, Checked, Flake, Hold, JobId, Note, ObjectId, Question, Queue, Setback, Stage, StoryCard,
    Task,
};
use scrumline_core::text;
use scrumline_core::work::ImpedimentClass;

use super::train::{self, Seat, Tested};
use super::{SECOND_LOOK, Scheduler};

/// A run of the check that has ended.
pub(super) struct CheckRun {
    pub job: JobId,
    pub tree: ObjectId,
    pub started: Timestamp,
    pub failure: Option<String>,
}

impl Scheduler {
    /// A check whose tree has left the line is left to finish, since that tree may come up again.
    pub(super) fn start_checks(&mut self, name: &str, queue: &Queue) {
        while self.may_start_check(queue)
            && let Some((tree, trial)) = self.next_to_check(name, queue)
        {
            self.start(Task::Check {
                repository: name.to_owned(),
                tree: tree.clone(),
                trial: trial.clone(),
            });
        }
    }

    pub(super) fn may_start_check(&self, queue: &Queue) -> bool {
        queue.retry_at.is_none_or(|retry| self.now >= retry)
            && self.running(|task| matches!(task, Task::Check { .. }))
                < self.settings.checks_at_once()
    }

    /// A tree, and the commit to check it by. The branch alone is checked only before a change is blamed,
    /// and now and then while it holds stories up.
    fn next_to_check<'a>(
        &self,
        name: &str,
        queue: &'a Queue,
    ) -> Option<(&'a ObjectId, &'a ObjectId)> {
        let seats = self.seats(name, queue);
        let cars = queue.fitting();
        let branch = queue.base_tree.as_ref().zip(queue.base.as_ref());
        if train::first_has_failed(&seats) {
            let mut trees = [(cars[0].tree, cars[0].trial)].into_iter().chain(branch);
            return trees.find(|(tree, _)| self.tested(name, queue, tree).wants_check());
        }
        if let Some(place) = train::next_to_check(&seats) {
            return Some((cars[place].tree, cars[place].trial));
        }
        let is_due = |checked: &Checked| {
            checked.failure.is_some() && self.now >= SECOND_LOOK.after(checked.ended)
        };
        let is_in_doubt = queue.base_checked().is_some_and(is_due)
            && self.cards_in(name).any(is_held_by_red_branch);
        branch.filter(|(tree, _)| is_in_doubt && !self.is_being_checked(name, tree))
    }

    pub(super) fn check_ended(&mut self, name: &str, ran: CheckRun) {
        let queue = self.run.queues.entry(name.to_owned()).or_default();
        let failed_before = queue
            .checked
            .remove(&ran.tree)
            .filter(|it| it.failure.is_some());
        let earlier_failures = failed_before
            .as_ref()
            .map_or(0, |it| it.earlier_failures + 1);
        if let Some(Checked {
            job,
            failure: Some(output),
            ..
        }) = failed_before
            && ran.failure.is_none()
        {
            if queue.base_tree.as_ref() == Some(&ran.tree) {
                // Whatever ailed the branch may have failed the changes on it.
                queue.forget_failures();
                queue.fetched = None;
            }
            let flake = Flake {
                repository: name.to_owned(),
                job,
                error: text::shorten(output.lines().next().unwrap_or_default(), 200),
            };
            self.run.flakes.push(flake.clone());
            self.decisions.notes.push(Note::Flaked(flake));
        }
        let checked = Checked {
            job: Some(ran.job),
            earlier_failures,
            started: ran.started,
            ended: self.now,
            failure: ran.failure,
        };
        queue.checked.insert(ran.tree, checked);
    }

    /// Acts on the first car's failure, once chance is ruled out for it and for the branch.
    pub(super) fn blame(&mut self, name: &str, queue: &mut Queue) {
        let (Some(first), Some(branch)) = (queue.fitting().first().copied(), &queue.base_tree)
        else {
            return;
        };
        if self.tested(name, queue, first.tree) != Tested::Failed {
            return;
        }
        let change = first.change.clone();
        let tree = first.tree.clone();
        let output = queue.checked[&tree].failure.clone().unwrap_or_default();
        match self.tested(name, queue, branch) {
            Tested::Passed => {
                // If its developer finds nothing to change, the same tree gets a fresh hearing.
                queue.checked.remove(&tree);
                self.send_back(
                    &change.key,
                    Setback::CheckFailed,
                    format!("The check failed.\n{output}"),
                );
            }
            Tested::Failed if self.is_approved(&change) => {
                self.alarm(Alarm::RedBranch {
                    repository: name.to_owned(),
                });
                let asked = "The check fails on the branch even without it. It goes on once that is mended. Should it mend that itself?";
                let question = Question::new(ImpedimentClass::Blocker, asked).evidence(output);
                self.hold(&change.key, Hold::RedBranch(question.clone()), question);
            }
            _ => {}
        }
    }

    pub(super) fn seats(&self, name: &str, queue: &Queue) -> Vec<Seat> {
        let seats = queue.fitting().into_iter().map(|car| Seat {
            approved: self.is_approved(car.change),
            tested: self.tested(name, queue, car.tree),
            alone: self
                .run
                .card(&car.change.key)
                .is_some_and(|card| card.refusals > 0),
        });
        seats.collect()
    }

    pub(super) fn tested(&self, name: &str, queue: &Queue, tree: &ObjectId) -> Tested {
        let is_running = self.is_being_checked(name, tree);
        match queue.checked.get(tree) {
            None if is_running => Tested::Running,
            None => Tested::Unknown,
            Some(checked) if checked.failure.is_none() => Tested::Passed,
            Some(_) if is_running => Tested::Retrying,
            Some(checked) if checked.earlier_failures < self.second_chances(name) => {
                Tested::Suspect
            }
            Some(_) => Tested::Failed,
        }
    }

    /// A check that has failed by chance in this sprint is believed less.
    pub(super) fn second_chances(&self, name: &str) -> u32 {
        let is_flaky = self.run.flakes.iter().any(|flake| flake.repository == name);
        if is_flaky { 2 } else { 1 }
    }

    fn is_being_checked(&self, name: &str, wanted: &ObjectId) -> bool {
        let checks = |task: &Task| matches!(task, Task::Check { repository, tree, .. } if repository == name && tree == wanted);
        self.running(checks) > 0
    }
}

pub(super) fn is_held_by_red_branch(card: &StoryCard) -> bool {
    matches!(card.stage, Stage::Held(Hold::RedBranch(_)))
}
