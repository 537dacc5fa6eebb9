//! Following pull requests on a forge: when each is looked at, what is done to it next, and how long it is waited for.

use jiff::Timestamp;
use scrumline_core::Key;
use scrumline_core::runs::{
    Alarm, DropReason, Errand, Outage, Phase, Queue, Request, RequestState, Stage, StoryCard, Task,
    Timer, Waiting,
};

use super::train::Tested;
use super::{PATIENCE, Scheduler};

/// One job looks at no more, so that a failure wastes little and merges do not wait long.
const LOOKS_AT_ONCE: usize = 5;
/// The longest wait between two looks, or two tries, as a multiple of `poll`.
const SLOWEST: u32 = 30;
/// How long a forge may take to start the checks of a commit.
const TIME_TO_START: Timer = Timer::minutes(1);
/// How often a forge that is away is tried before the sprint stops waiting for it.
const MOST_TRIES: u32 = 12;
/// A rate limit that lasts this long is worth an alarm.
const LONG_PAUSE: Timer = Timer::minutes(5);

impl Scheduler {
    /// Whether one was started.
    pub(super) fn start_errand(&mut self, name: &str, queue: &Queue) -> bool {
        let errands = self
            .cards_in(name)
            .filter_map(|card| Some((self.errand_for(card)?, card.key().clone())));
        // A pause must not leave in the forge's queue what a person has taken back.
        let errands =
            errands.filter(|(errand, _)| !self.is_told_to_wait || *errand == Errand::Withdraw);
        let next = errands.min_by_key(|(errand, _)| *errand);
        let Some((errand, key)) = next.filter(|_| self.may_ask_forge(queue)) else {
            return false;
        };
        self.start(Task::Tend {
            repository: name.to_owned(),
            key,
            errand,
        });
        true
    }

    pub(super) fn start_look(&mut self, name: &str, queue: &Queue) {
        let mut due: Vec<&StoryCard> = self
            .cards_in(name)
            .filter(|card| self.look_time(card).is_some_and(|time| self.now >= time))
            .collect();
        due.sort_by_key(|card| card.request.as_ref().map(|request| request.seen));
        let keys = due
            .iter()
            .take(LOOKS_AT_ONCE)
            .map(|card| card.key().clone());
        let keys: Vec<Key> = keys.collect();
        if !keys.is_empty() && self.may_ask_forge(queue) {
            self.start(Task::Look {
                repository: name.to_owned(),
                keys,
            });
        }
    }

    /// One at a time, since each merge changes the tree that the others would make.
    pub(super) fn check_next_request(&mut self, name: &str, queue: &Queue) {
        let next = self
            .cards_in(name)
            .find_map(|card| match &open(card)?.state {
                RequestState::Unchecked { tree, trial } => {
                    Some((card.key().clone(), tree.clone(), trial.clone()))
                }
                _ => None,
            });
        let Some((key, tree, trial)) = next else {
            return;
        };
        let may_start = self.now < self.run.backlog.end && self.may_start_check(queue);
        match self.tested(name, queue, &tree) {
            Tested::Passed => self.look_again(&key),
            // The line finds out whether the story or the branch is to blame.
            Tested::Failed => self.submit(&key),
            tested if tested.wants_check() && may_start => {
                self.start(Task::Check {
                    repository: name.to_owned(),
                    tree,
                    trial,
                });
            }
            _ => {}
        }
    }

    pub(super) fn has_unchecked_request(&self) -> bool {
        let mut requests = self.run.cards.iter().filter_map(open);
        requests.any(|request| matches!(request.state, RequestState::Unchecked { .. }))
    }

    /// Nothing is merged or pushed on the strength of what the forge said before.
    pub(super) fn look_again(&mut self, key: &Key) {
        let now = self.now;
        if let Some(request) = self.request_mut(key) {
            request.seen = None;
            if matches!(
                request.state,
                RequestState::Ready | RequestState::Unchecked { .. }
            ) {
                request.enter(RequestState::Unknown, now);
            }
        }
    }

    /// For when the branch has moved, or time has passed.
    pub(super) fn doubt_ready_requests(&mut self, name: &str) {
        let is_ready = |card: &&StoryCard| {
            open(card).is_some_and(|request| {
                matches!(
                    request.state,
                    RequestState::Ready | RequestState::Unchecked { .. }
                )
            })
        };
        let ready = self.cards_in(name).filter(is_ready);
        for key in Vec::from_iter(ready.map(|card| card.key().clone())) {
            self.look_again(&key);
        }
    }

    pub(super) fn forge_is_away(&mut self, name: String, cause: String, asked: Option<Timer>) {
        self.doubt_ready_requests(&name);
        let queue = self.run.queues.entry(name.clone()).or_default();
        let tries = queue.outage.map_or(1, |outage| outage.tries + 1);
        let pause = Timer(self.settings.poll.0 * tries.min(SLOWEST));
        let pause = asked.map_or(pause, |asked| asked.max(pause));
        queue.outage = Some(Outage {
            tries,
            until: pause.after(self.now),
        });
        if tries == PATIENCE || asked >= Some(LONG_PAUSE) {
            self.alarm(Alarm::CannotMerge {
                repository: name,
                cause,
            });
        }
    }

    /// The forge answered. Failures still count while the step that may have caused them is still to be made.
    pub(super) fn forge_is_back(&mut self, name: &str) {
        let has_errand = self
            .cards_in(name)
            .any(|card| self.errand_for(card).is_some());
        let queue = self.run.queues.entry(name.to_owned()).or_default();
        queue.outage = None;
        if !has_errand && queue.line.is_empty() {
            queue.failures = 0;
        }
    }

    pub(super) fn may_ask_forge(&self, queue: &Queue) -> bool {
        let until = queue.retry_at.max(queue.outage.map(|outage| outage.until));
        self.run.phase < Phase::Ending && until.is_none_or(|until| self.now >= until)
    }

    /// Whether it is worth staying open for the forge. Nobody waits for people.
    pub(super) fn forge_is_awaited(&self, name: &str, queue: &Queue) -> bool {
        let is_hopeless =
            |outage: Outage| outage.tries >= MOST_TRIES || outage.until >= self.run.backlog.end;
        let is_awaited = |card: &StoryCard| {
            self.look_time(card).is_some_and(|time| self.now >= time)
                || self.errand_for(card).is_some()
                || open(card).is_some_and(|request| self.will_move(request))
                || card.stage == Stage::Merging && queue.outage.is_some()
        };
        self.now < self.run.backlog.end
            && queue.failures < PATIENCE
            && !queue.outage.is_some_and(is_hopeless)
            && self.cards_in(name).any(is_awaited)
    }

    /// The longer that a request has been as it is, the less often it is looked at, which spares the rate limit.
    pub(super) fn look_time(&self, card: &StoryCard) -> Option<Timestamp> {
        let request = card.request.as_ref().filter(|_| card.is_open())?;
        let Some(seen) = request.seen else {
            return Some(self.now);
        };
        let poll = self.settings.poll.0;
        let quiet = Timer::between(request.since, seen).0;
        Some(Timer((quiet / 4).clamp(poll, poll * SLOWEST)).after(seen))
    }

    /// Whether its request is about to merge, unless something fails. A check that never ends holds up no other.
    pub(super) fn is_about_to_merge(&self, card: &StoryCard) -> bool {
        open(card).is_some_and(|request| match request.state {
            RequestState::Ready | RequestState::Failed => true,
            RequestState::Checking | RequestState::Queued | RequestState::Unchecked { .. } => {
                self.now < self.settings.check_limit.after(request.since)
            }
            RequestState::Unknown | RequestState::Blocked => self.will_move(request),
            _ => false,
        })
    }

    pub(super) fn is_tended(&self, key: &Key) -> bool {
        self.running(|task| matches!(task, Task::Tend { key: tended, .. } if tended == key)) > 0
    }

    pub(super) fn request_mut(&mut self, key: &Key) -> Option<&mut Request> {
        self.run.card_mut(key)?.request.as_mut()
    }

    fn will_move(&self, request: &Request) -> bool {
        let is_within = |time: Timer| self.now < time.after(request.since);
        match request.state {
            RequestState::Unknown | RequestState::Blocked => is_within(TIME_TO_START),
            RequestState::AwaitsPeople => is_within(Timer(self.settings.poll.0 * PATIENCE)),
            RequestState::Ended => false,
            _ => true,
        }
    }

    fn errand_for(&self, card: &StoryCard) -> Option<Errand> {
        let request = card.request.as_ref()?;
        let is_current = request.seen.is_some() && card.waiting != Some(Waiting::FinishedOnBoard);
        let is_being_built = self.running(|task| *task == Task::Develop(card.key().clone())) > 0;
        match (&card.stage, &request.state) {
            (Stage::Done, _) | (_, RequestState::Ended) => None,
            (Stage::Dropped(DropReason::Ruling { .. } | DropReason::MergeRejected), _) => {
                Some(Errand::Close)
            }
            // Whoever took the story over may want its request.
            (Stage::Dropped(_), _) => Some(Errand::Withdraw),
            (_, RequestState::PushedTo) if is_current && !is_being_built => Some(Errand::TakeIn),
            (Stage::PullRequest, state) => match state {
                _ if !is_current => None,
                RequestState::Ready => Some(Errand::Merge),
                RequestState::Failed => Some(Errand::Retry),
                RequestState::Behind | RequestState::Conflicts => {
                    self.is_its_turn(card, state).then_some(Errand::Refresh)
                }
                _ => None,
            },
            _ => request.merges_itself.then_some(Errand::Withdraw),
        }
    }

    /// Each refresh runs the required checks again, so it waits for any merge that would undo it.
    fn is_its_turn(&self, card: &StoryCard, state: &RequestState) -> bool {
        let paths = card.diff.as_ref().map_or(&[][..], |diff| &diff.paths);
        let would_undo = |other: &StoryCard| *state == RequestState::Behind || other.touches(paths);
        !self
            .neighbours(card)
            .any(|other| self.is_about_to_merge(other) && would_undo(other))
    }
}

/// Its request, while that holds all of the story's work.
fn open(card: &StoryCard) -> Option<&Request> {
    card.request
        .as_ref()
        .filter(|_| card.stage == Stage::PullRequest)
}
