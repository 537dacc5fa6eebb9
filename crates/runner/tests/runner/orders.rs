//! A supervisor's orders, step by step.

use jiff::Timestamp;
use scrumline_core::Actor;
use scrumline_core::runs::settings::RunnerSettings;
use scrumline_core::runs::{Hold, MergeClass, Order, OrderKind, Phase, Said, Stage, Task, Timer};
use scrumline_runner::scheduler::{AgentRun, Ending, Event, Outcome, Pace, Scheduler};

use crate::model::{START, built, sprint};

fn at(minutes: u64) -> Timestamp {
    Timer::minutes(minutes).after(START)
}

fn begin() -> Scheduler {
    Scheduler::begin(
        sprint(1),
        None,
        RunnerSettings::default(),
        Pace::WrapEarly,
        START,
    )
}

/// Ends the one job that the scheduler starts at that minute, and gives its task.
fn answer(scheduler: &mut Scheduler, minutes: u64, outcome: Outcome) -> Task {
    let [(id, task)] = <[_; 1]>::try_from(scheduler.decide(at(minutes)).start).unwrap();
    scheduler.observe(Event::Ended(id, outcome), at(minutes));
    task
}

#[test]
fn a_pause_that_outlasts_the_box_wraps_it_at_its_end_with_no_alarm() {
    let mut scheduler = begin();
    answer(&mut scheduler, 0, Outcome::Agent(Box::new(built("a"))));
    let order = Order {
        kind: OrderKind::Pause,
        by: Actor::person("ana"),
        at: START,
    };
    scheduler.observe(Event::Ordered(Some(order)), START);
    for minutes in [1, 111, 119] {
        assert!(scheduler.decide(at(minutes)).start.is_empty() && scheduler.run.is_running());
    }
    scheduler.decide(at(120));
    let run = scheduler.run;
    assert_eq!(
        (run.phase, run.paused, run.alarms.len()),
        (Phase::Wrapped, true, 0)
    );
    assert_eq!(run.cards[0].stage, Stage::Review);
}

#[test]
fn a_change_that_waits_for_a_yes_is_checked_twice_at_most_and_blamed_for_nothing() {
    let mut scheduler = begin();
    let mut guarded = built("a");
    guarded
        .diff
        .as_mut()
        .unwrap()
        .guarded
        .push(("a".to_owned(), MergeClass::Human));
    let approved = AgentRun {
        said: Some(Said::Approved(String::new())),
        ..AgentRun::new(String::new(), Ending::Exited)
    };
    answer(&mut scheduler, 0, Outcome::Agent(Box::new(guarded)));
    answer(&mut scheduler, 1, Outcome::Agent(Box::new(approved)));
    for minutes in [2, 3] {
        let task = answer(
            &mut scheduler,
            minutes,
            Outcome::Checked(Some(String::new())),
        );
        assert!(matches!(task, Task::Check { trial, .. } if trial.0 == "a"));
    }
    assert!(scheduler.decide(at(4)).start.is_empty() && scheduler.run.is_over());
    let card = &scheduler.run.cards[0];
    assert_eq!(
        (&card.stage, card.fix_rounds),
        (&Stage::Held(Hold::Approval), 0)
    );
}
