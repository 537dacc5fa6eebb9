//! What lifts the stop of one story, and what does not.

use jiff::Timestamp;
use scrumline_core::Actor;
use scrumline_core::runs::settings::RunnerSettings;
use scrumline_core::runs::{
    Errand, Hold, ObjectId, Question, Ruling, RulingKind, Run, Stage, StoryCard, Task, Timer,
};
use scrumline_core::work::ImpedimentClass;
use scrumline_forge::landing::{Phase, State};
use scrumline_runner::scheduler::{Event, Outcome, Pace, Scheduler, Sighting, TakenIn, Tended};

use crate::model::{START, built, proposed, sprint};

fn at(minutes: u64) -> Timestamp {
    Timer::minutes(minutes).after(START)
}

fn begin(run: Run, previous: Option<&Run>, minutes: u64) -> Scheduler {
    let settings = RunnerSettings::default();
    Scheduler::begin(run, previous, settings, Pace::WrapEarly, at(minutes))
}

/// Its story has approved work, and a pull request only at that stage.
fn with_story_at(stage: Stage) -> Scheduler {
    let mut run = proposed();
    let card = &mut run.cards[0];
    if stage != Stage::PullRequest {
        (card.request, card.proposed) = (None, None);
    }
    card.stage = stage;
    begin(run, None, 0)
}

fn card(scheduler: &Scheduler) -> &StoryCard {
    &scheduler.run.cards[0]
}

fn rule(scheduler: &mut Scheduler, verdict: RulingKind, note: &str, minutes: u64) {
    let ruling = Ruling {
        at: at(minutes),
        by: Actor::person("ana"),
        team: "t".to_owned(),
        sprint: "s".to_owned(),
        key: card(scheduler).key().clone(),
        answers: Vec::new(),
        verdict,
        note: note.to_owned(),
    };
    let id = scheduler.run.ruled_up_to + 1;
    scheduler.observe(Event::Ruled(id, Box::new(ruling)), at(minutes));
}

fn question() -> Question {
    Question::new(ImpedimentClass::Blocker, "Which?").evidence("Two would do")
}

fn is_stopped(scheduler: &Scheduler) -> bool {
    matches!(card(scheduler).stage, Stage::Held(Hold::Stopped { .. }))
}

fn stages_that_lead_to_a_merge() -> [Stage; 5] {
    [
        Stage::Review,
        Stage::Merging,
        Stage::PullRequest,
        Stage::Held(Hold::RedBranch(question())),
        Stage::Held(Hold::Refused(question())),
    ]
}

#[test]
fn the_answer_to_a_stop_goes_to_a_developer() {
    for stage in stages_that_lead_to_a_merge() {
        let mut scheduler = with_story_at(stage.clone());
        rule(&mut scheduler, RulingKind::Stop, "", 1);
        assert!(is_stopped(&scheduler), "{stage:?}");
        rule(&mut scheduler, RulingKind::Answer, "Use euros", 2);
        let started = scheduler.decide(at(2)).start;
        let develops = |(_, task): &(_, Task)| matches!(task, Task::Develop(_));
        assert!(started.iter().any(develops), "{stage:?}");
        assert_eq!(card(&scheduler).rulings, ["ana: Use euros"]);
    }
}

#[test]
fn a_note_on_built_work_goes_to_a_developer_without_a_stop() {
    for stage in stages_that_lead_to_a_merge() {
        let mut scheduler = with_story_at(stage.clone());
        rule(&mut scheduler, RulingKind::Answer, "Use euros", 1);
        assert_eq!(card(&scheduler).stage, Stage::Ready, "{stage:?}");
    }
}

#[test]
fn a_retry_takes_a_stopped_story_on_from_where_it_was() {
    let onward = stages_that_lead_to_a_merge().map(|stage| (stage, Stage::Merging));
    for (stage, next) in onward.into_iter().chain([(Stage::Ready, Stage::Ready)]) {
        let mut scheduler = with_story_at(stage.clone());
        rule(&mut scheduler, RulingKind::Stop, "", 1);
        rule(&mut scheduler, RulingKind::Retry, "", 2);
        assert_eq!(card(&scheduler).stage, next, "{stage:?}");
    }
}

/// Wraps the sprint at its end, and begins another that lists the story and was committed at that minute.
fn next_sprint(mut scheduler: Scheduler, committed: u64) -> Scheduler {
    scheduler.decide(at(120));
    assert!(scheduler.run.is_over());
    let mut run = sprint(1);
    run.committed = at(committed);
    (run.backlog.start, run.backlog.end) = (at(130), at(250));
    begin(run, Some(&scheduler.run), 130)
}

#[test]
fn no_later_sprint_lifts_a_stop() {
    for stage in [
        Stage::Ready,
        Stage::Merging,
        Stage::Held(Hold::Refused(question())),
    ] {
        for committed in [0, 125] {
            let mut scheduler = with_story_at(stage.clone());
            rule(&mut scheduler, RulingKind::Stop, "", 10);
            let mut next = next_sprint(scheduler, committed);
            assert!(next.decide(at(130)).start.is_empty(), "{stage:?}");
            assert!(is_stopped(&next), "{stage:?}");
        }
    }
}

#[test]
fn only_a_commitment_made_after_a_question_answers_it() {
    let held = Stage::Held(Hold::Build(question()));
    let after = [5, 15, 125].map(|committed| {
        let mut scheduler = with_story_at(Stage::Ready);
        scheduler.run.cards[0].enter(held.clone(), at(10));
        card(&next_sprint(scheduler, committed)).stage.clone()
    });
    assert_eq!(after, [held, Stage::Ready, Stage::Ready]);
}

#[test]
fn a_push_lifts_no_hold_and_what_it_left_to_do_follows_the_retry() {
    let to_do = "Someone's push left conflict markers in b.";
    for hold in [
        None,
        Some(Hold::Build(question())),
        Some(Hold::Review(question())),
    ] {
        let mut scheduler = with_story_at(Stage::PullRequest);
        match hold {
            Some(hold) => scheduler.run.cards[0].enter(Stage::Held(hold), START),
            None => rule(&mut scheduler, RulingKind::Stop, "", 0),
        }
        let pushed_to = State {
            head: "b".to_owned(),
            phase: Phase::Open,
            ..State::closed()
        };
        let (look, _) = scheduler.decide(at(1)).start.remove(0);
        let seen = Outcome::Looked(vec![Sighting::of(pushed_to)]);
        scheduler.observe(Event::Ended(look, seen), at(1));
        let (tend, task) = scheduler.decide(at(1)).start.remove(0);
        assert!(matches!(
            task,
            Task::Tend {
                errand: Errand::TakeIn,
                ..
            }
        ));
        let taken = Tended::TakenIn(Box::new(TakenIn {
            head: ObjectId("b".to_owned()),
            diff: built("b").diff.unwrap(),
            to_do: Some(to_do.to_owned()),
        }));
        scheduler.observe(Event::Ended(tend, Outcome::Tended(taken)), at(1));
        assert!(card(&scheduler).is_held());

        rule(&mut scheduler, RulingKind::Retry, "", 2);
        let card = card(&scheduler);
        assert_eq!(card.stage, Stage::Ready);
        assert!(card.feedback.as_ref().unwrap().contains(to_do));
    }
}
