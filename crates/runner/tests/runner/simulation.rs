//! Sprints of 12 stories for 4 developers, with a 7-minute check that runs three at a time.
//! `cargo test -p scrumline-runner simulation -- --nocapture` prints the figures.

use scrumline_core::runs::{Alarm, Note, Phase, Stage, Timer};

use crate::model::{Odds, START, World};

const SPRINTS: u64 = 1000;

#[derive(Default)]
struct Figures {
    median: f64,
    upper_quartile: f64,
    /// These are for each story.
    unmerged: f64,
    merged: f64,
    developer_runs: f64,
    impediments: f64,
}

fn measure(name: &str, sprints: u64, world: impl Fn(u64) -> World) -> Figures {
    let mut waits = Vec::new();
    let mut figures = Figures::default();
    let per_story = |count: usize| count as f64 / (12 * sprints) as f64;
    for seed in 0..sprints {
        let world = wrapped(world(seed));
        let impeded = world
            .notes
            .iter()
            .filter(|note| matches!(note, Note::Impeded(..)));
        figures.impediments += per_story(impeded.count());
        figures.unmerged += per_story(world.approved_but_unmerged());
        figures.developer_runs += per_story(world.developer_runs);
        waits.extend(world.waits);
    }
    waits.sort_by(f64::total_cmp);
    figures.merged = per_story(waits.len());
    figures.median = waits[waits.len() / 2];
    figures.upper_quartile = waits[waits.len() * 3 / 4];
    println!(
        "{name}: approved to merged {:.1} min (75%: {:.1}); {:.1}% merged, {:.1}% approved but unmerged; \
         {:.2} developer runs each; {:.2}% impeded",
        figures.median,
        figures.upper_quartile,
        figures.merged * 100.0,
        figures.unmerged * 100.0,
        figures.developer_runs,
        figures.impediments * 100.0,
    );
    figures
}

/// Every sprint wraps once, by the watchdog's time, and calls done exactly what is on main.
fn wrapped(world: World) -> World {
    let world = world.run_to_wrap();
    let run = &world.scheduler.run;
    assert_eq!(run.phase, Phase::Wrapped);
    assert!(
        world.now <= Timer::minutes(141).after(START),
        "wrapped at {}",
        world.now
    );
    assert_eq!(
        world
            .notes
            .iter()
            .filter(|note| **note == Note::Wrapped)
            .count(),
        1
    );
    assert_eq!(
        world
            .notes
            .iter()
            .filter(|note| matches!(note, Note::Alarm(Alarm::Overran { .. })))
            .count(),
        usize::from(run.overran)
    );
    assert!(
        run.cards
            .iter()
            .all(|card| (card.stage == Stage::Done) == world.is_on_main(card))
    );
    world
}

#[test]
fn approved_work_merges_within_one_check() {
    compare(Odds {
        fails_check: 0.1,
        ..Odds::default()
    });
}

#[test]
#[ignore = "slow"]
fn also_when_a_quarter_of_reviews_ask_for_changes() {
    compare(Odds {
        fails_check: 0.1,
        changes_requested: 0.25,
        ..Odds::default()
    });
}

fn compare(odds: Odds) {
    let ours = measure("ours", SPRINTS, |seed| World::new(seed, odds));
    let serial = measure("one at a time", SPRINTS, |seed| {
        World::new(seed, odds).one_at_a_time()
    });
    let in_turn = measure("batches, one check at once", SPRINTS, |seed| {
        World::with_checks(seed, odds, 1)
    });
    assert!(in_turn.median < serial.median);
    assert!(ours.median <= 7.0 && ours.unmerged <= 0.05);
    assert!(ours.median < serial.median);
}

#[test]
fn good_stories_get_past_flakes_and_conflicts_without_a_ruling() {
    for checks in [1, 3] {
        let with = |name, flakes, contends| {
            let odds = Odds {
                flakes,
                contends,
                ..Odds::default()
            };
            let name = format!("{checks} at once, {name}");
            measure(&name, SPRINTS, |seed| {
                World::with_checks(seed, odds, checks)
            })
        };
        let flaky = with("10% of checks flake", 0.1, 0.0);
        assert!(flaky.merged > 0.98 && flaky.developer_runs < 1.02 && flaky.impediments < 0.001);
        let both = with("and a third of stories contend", 0.1, 0.33);
        assert!(both.merged > 0.9 && both.developer_runs < 1.3 && both.impediments < 0.001);
        // Each mends once at most, since nothing merges ahead of it meanwhile.
        let worst = with("no flakes, and all stories contend", 0.0, 1.0);
        assert!(worst.developer_runs < 2.0 && worst.impediments == 0.0);
    }
}

#[test]
fn the_rules_hold_when_agents_hang_and_crash_and_the_runner_dies() {
    let odds = Odds {
        fails_check: 0.3,
        flakes: 0.2,
        contends: 0.4,
        changes_requested: 0.3,
        agent_hangs: 0.05,
        agent_crashes: 0.15,
        runner_dies: 0.03,
    };
    let worlds: Vec<World> = (0..300)
        .map(|seed| wrapped(World::new(seed, odds)))
        .collect();
    assert!(worlds.iter().any(|world| world.scheduler.run.overran));
    assert!(worlds.iter().map(|world| world.waits.len()).sum::<usize>() > 300);
}
