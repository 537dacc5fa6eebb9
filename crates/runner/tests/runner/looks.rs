//! What follows from a look at a pull request, step by step.

use jiff::Timestamp;
use scrumline_core::Actor;
use scrumline_core::pull_request::Checks;
use scrumline_core::runs::settings::RunnerSettings;
use scrumline_core::runs::{Errand, Fit, ObjectId, Order, OrderKind, Task, Timer};
use scrumline_forge::landing::{Check, Mergeability, Phase, State};
use scrumline_runner::scheduler::{Event, Outcome, Pace, Scheduler, Sighting};

use crate::model::{START, proposed};

fn at(minutes: u64) -> Timestamp {
    Timer::minutes(minutes).after(START)
}

fn begin() -> Scheduler {
    let settings = RunnerSettings::default();
    Scheduler::begin(proposed(), None, settings, Pace::WrapEarly, START)
}

fn with_one_check(mergeability: Mergeability, outcome: Checks, is_required: bool) -> State {
    let check = Check {
        name: "test".to_owned(),
        outcome,
        is_required,
        url: None,
        summary: None,
        job: None,
    };
    State {
        head: "a".to_owned(),
        phase: Phase::Open,
        mergeability,
        checks: vec![check],
        ..State::closed()
    }
}

fn ready(passed_a_required_check: bool) -> State {
    State {
        passed_a_required_check,
        ..with_one_check(Mergeability::Ready, Checks::Passing, true)
    }
}

/// The scheduler must start a look at that minute, and nothing else.
fn look(scheduler: &mut Scheduler, minutes: u64, state: State) {
    let [(id, task)] = <[_; 1]>::try_from(scheduler.decide(at(minutes)).start).unwrap();
    assert!(matches!(task, Task::Look { .. }), "{task:?}");
    let fit = Fit::Fits {
        tree: ObjectId("tree".to_owned()),
        trial: ObjectId("trial".to_owned()),
    };
    let sighting = Sighting {
        fit: Some(fit),
        ..Sighting::of(state)
    };
    let seen = Event::Ended(id, Outcome::Looked(vec![sighting]));
    scheduler.observe(seen, at(minutes));
}

fn merges(task: &Task) -> bool {
    matches!(
        task,
        Task::Tend {
            errand: Errand::Merge,
            ..
        }
    )
}

#[test]
fn only_a_check_that_is_known_to_be_required_replaces_the_runners_own() {
    let [unknown, known] = [false, true].map(|is_known| {
        let mut scheduler = begin();
        look(&mut scheduler, 0, ready(is_known));
        scheduler.decide(START).start.remove(0).1
    });
    assert!(matches!(unknown, Task::Check { .. }), "{unknown:?}");
    assert!(merges(&known), "{known:?}");
}

#[test]
fn a_blocked_request_is_waited_for_while_any_check_runs() {
    let waits = [Checks::Running, Checks::Passing].map(|outcome| {
        let mut scheduler = begin();
        for minutes in [0, 5] {
            let blocked = with_one_check(Mergeability::Blocked, outcome, false);
            look(&mut scheduler, minutes, blocked);
        }
        scheduler.decide(at(5));
        scheduler.run.is_running()
    });
    assert_eq!(waits, [true, false]);
}

#[test]
fn after_a_pause_a_request_is_looked_at_again_before_it_merges() {
    let mut scheduler = begin();
    look(&mut scheduler, 0, ready(true));
    let order = Order {
        kind: OrderKind::Pause,
        by: Actor::person("ana"),
        at: START,
    };
    scheduler.observe(Event::Ordered(Some(order)), START);
    assert!(scheduler.decide(START).start.is_empty());
    scheduler.observe(Event::Ordered(None), at(30));
    look(&mut scheduler, 30, ready(true));
    scheduler.observe(Event::Ordered(None), at(30));
    assert!(merges(&scheduler.decide(at(30)).start[0].1));
}
