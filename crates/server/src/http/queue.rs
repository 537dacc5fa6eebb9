//! Waiting work, served to one party after another, so that nobody waits behind all that another has asked for.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, Thread};

const MOST_OF_ONE_PARTY: usize = 2048;
const MOST_IN_ALL: usize = 2 * MOST_OF_ONE_PARTY;

/// Whom a job is for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Party {
    /// By its folded name.
    Team(String),
    Project(scrumline_core::ProjectKey),
    Nobody,
}

pub(super) struct FairQueue<J> {
    state: Mutex<State<J>>,
}

struct State<J> {
    /// The party whose turn is next comes first. None has an empty line.
    lines: VecDeque<(Party, VecDeque<J>)>,
    /// The party of each job that is being done.
    in_hand: Vec<Party>,
    most_in_hand_each: usize,
    /// The last to have worked is the first to be woken, since its connection has the store's pages and statements at hand.
    idle: Vec<Thread>,
}

#[derive(Debug)]
pub(super) struct Full;

impl<J> FairQueue<J> {
    /// One party never has more than `most_in_hand_each` jobs being done at once.
    pub fn new(most_in_hand_each: usize) -> Self {
        Self {
            state: Mutex::new(State {
                lines: VecDeque::new(),
                in_hand: Vec::new(),
                most_in_hand_each,
                idle: Vec::new(),
            }),
        }
    }

    pub fn add(&self, party: Party, job: J) -> Result<(), Full> {
        let mut state = self.state();
        state.add(party, job)?;
        let latest = state.idle.pop();
        drop(state);
        if let Some(thread) = latest {
            thread.unpark();
        }
        Ok(())
    }

    /// Waits for the next job, and does it. `work` must not panic.
    pub fn serve_next(&self, work: impl FnOnce(J)) {
        let mut state = self.state();
        let (party, job) = loop {
            if let Some(next) = state.take() {
                break next;
            }
            state.idle.push(thread::current());
            drop(state);
            thread::park();
            state = self.state();
            // It may have woken by itself.
            state.idle.retain(|it| it.id() != thread::current().id());
        };
        drop(state);
        work(job);
        // Nobody need be woken for the party's next job: this thread is about to look for one.
        self.state().finish(&party);
    }

    fn state(&self) -> MutexGuard<'_, State<J>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<J> State<J> {
    fn add(&mut self, party: Party, job: J) -> Result<(), Full> {
        if self.lines.iter().map(|(_, jobs)| jobs.len()).sum::<usize>() >= MOST_IN_ALL {
            return Err(Full);
        }
        match self.lines.iter_mut().find(|(known, _)| *known == party) {
            Some((_, jobs)) if jobs.len() >= MOST_OF_ONE_PARTY => return Err(Full),
            Some((_, jobs)) => jobs.push_back(job),
            None => self.lines.push_back((party, VecDeque::from([job]))),
        }
        Ok(())
    }

    fn take(&mut self) -> Option<(Party, J)> {
        let has_room = |party: &Party| {
            self.in_hand.iter().filter(|it| *it == party).count() < self.most_in_hand_each
        };
        let place = self.lines.iter().position(|(party, _)| has_room(party))?;
        let (party, mut jobs) = self.lines.remove(place)?;
        let job = jobs.pop_front()?;
        if !jobs.is_empty() {
            self.lines.push_back((party.clone(), jobs));
        }
        self.in_hand.push(party.clone());
        Some((party, job))
    }

    fn finish(&mut self, party: &Party) {
        if let Some(place) = self.in_hand.iter().position(|it| it == party) {
            self.in_hand.swap_remove(place);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn team(name: &str) -> Party {
        Party::Team(name.to_owned())
    }

    fn with_jobs(counts: &[(&'static str, usize)]) -> FairQueue<(&'static str, usize)> {
        let queue = FairQueue::new(1);
        for (name, count) in counts {
            for number in 0..*count {
                queue.add(team(name), (*name, number)).unwrap();
            }
        }
        queue
    }

    #[test]
    fn teams_take_turns_and_each_keeps_its_own_order() {
        let queue = with_jobs(&[("busy", 16), ("quiet", 1), ("other", 2)]);
        let mut served = Vec::new();
        for _ in 0..6 {
            queue.serve_next(|(name, number)| served.push(format!("{name} {number}")));
        }
        assert_eq!(
            served.join(", "),
            "busy 0, quiet 0, other 0, busy 1, other 1, busy 2"
        );
    }

    #[test]
    fn a_team_with_a_job_in_hand_leaves_the_next_thread_to_the_others() {
        let queue = with_jobs(&[("busy", 16)]);
        queue.serve_next(|_| {
            assert_eq!(queue.state().take(), None);
            queue.add(team("quiet"), ("quiet", 0)).unwrap();
            queue.serve_next(|job| assert_eq!(job, ("quiet", 0)));
        });
        queue.serve_next(|job| assert_eq!(job, ("busy", 1)));
    }

    #[test]
    fn the_thread_that_worked_last_takes_the_next_job() {
        let queue = FairQueue::new(2);
        let wait_until_idle = |count| {
            while queue.state().idle.len() != count {
                thread::yield_now();
            }
        };
        let serve = || {
            let mut served = None;
            queue.serve_next(|job| served = Some(job));
            served
        };
        thread::scope(|scope| {
            let earlier = scope.spawn(serve);
            wait_until_idle(1);
            let later = scope.spawn(serve);
            wait_until_idle(2);
            queue.add(Party::Nobody, "first").unwrap();
            while !earlier.is_finished() && !later.is_finished() {
                thread::yield_now();
            }
            queue.add(Party::Nobody, "second").unwrap();
            let served = [earlier, later].map(|thread| thread.join().unwrap());
            assert_eq!(served, [Some("second"), Some("first")]);
        });
    }

    #[test]
    fn one_team_cannot_fill_the_queue_but_several_can() {
        let queue = with_jobs(&[("busy", MOST_OF_ONE_PARTY)]);
        assert!(queue.add(team("busy"), ("busy", 0)).is_err());
        assert!(queue.add(team("quiet"), ("quiet", 0)).is_ok());
        let queue = with_jobs(&[("one", MOST_OF_ONE_PARTY), ("two", MOST_OF_ONE_PARTY)]);
        assert!(queue.add(team("three"), ("three", 0)).is_err());
    }
}
