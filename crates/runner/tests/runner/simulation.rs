//! Sprints of 12 stories for 4 developers, with a 7-minute check that runs three at a time.
//! `cargo test -p scrumline-runner simulation -- --nocapture` prints the figures.

use scrumline_core::runs::{Alarm, Note, Phase, Stage, Timer};

use crate::model::{FROM_A_STRANGER, ForgeOdds, Odds, START, World, sprint};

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
    looks: f64,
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
        figures.looks += per_story(world.looks);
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
    for card in &run.cards {
        let is_done = card.stage == Stage::Done;
        if card.request.is_some() {
            // The forge and its people go on when the sprint has ended.
            assert!(!is_done || world.has_merged(card.key()));
        } else {
            assert_eq!(is_done, world.is_on_main(card));
        }
    }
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
        forge: None,
    };
    let worlds: Vec<World> = (0..300)
        .map(|seed| wrapped(World::new(seed, odds)))
        .collect();
    assert!(worlds.iter().any(|world| world.scheduler.run.overran));
    assert!(worlds.iter().map(|world| world.waits.len()).sum::<usize>() > 300);
}

#[test]
fn good_stories_land_through_pull_requests_without_a_ruling() {
    let with = |name, forge| {
        let odds = Odds {
            flakes: 0.1,
            forge: Some(forge),
            ..Odds::default()
        };
        let figures = measure(name, 200, |seed| World::with_checks(seed, odds, 1));
        assert!(
            figures.developer_runs < 1.05 && figures.impediments < 0.002,
            "{name}"
        );
        println!("{name}: {:.0} looks at each pull request", figures.looks);
        assert!(figures.looks < 40.0, "{name}");
        figures.merged
    };
    let checked = ForgeOdds {
        requires_checks: true,
        ..ForgeOdds::default()
    };
    assert!(with("required checks", checked) > 0.97);
    assert!(
        with(
            "and a queue",
            ForgeOdds {
                has_queue: true,
                ..checked
            }
        ) > 0.97
    );
    assert!(
        with(
            "and a changelog",
            ForgeOdds {
                has_changelog: true,
                ..checked
            }
        ) > 0.75
    );
    assert!(with("no required checks", ForgeOdds::default()) > 0.85);
}

#[test]
fn pull_requests_keep_the_rules_whatever_people_the_forge_and_the_runner_do() {
    let mut notes = Vec::new();
    for seed in 0..200 {
        let forge = ForgeOdds {
            requires_checks: seed % 4 != 0,
            has_queue: seed % 4 == 1,
            has_changelog: seed % 3 == 0,
            fails_there: 0.2,
            is_away: 0.02,
            people_act: 0.03,
        };
        let odds = Odds {
            fails_check: 0.1,
            flakes: 0.1,
            contends: 0.3,
            changes_requested: 0.1,
            agent_hangs: 0.02,
            agent_crashes: 0.05,
            runner_dies: 0.005,
            forge: Some(forge),
        };
        let world = wrapped(World::new(seed, odds)).followed_up().run_to_wrap();
        // Given time and peace, nothing stalls but for a question, and no merge goes unnoticed.
        for card in &world.scheduler.run.cards {
            let is_settled = matches!(card.stage, Stage::Done | Stage::Dropped(_) | Stage::Held(_));
            assert!(is_settled, "seed {seed}: {card:?}");
            assert_eq!(
                card.stage == Stage::Done,
                world.has_merged(card.key()),
                "seed {seed}: {card:?}"
            );
        }
        for card in sprint(12).cards {
            let opened = Note::Proposed(card.key().clone());
            assert!(world.notes.iter().filter(|note| **note == opened).count() <= 1);
        }
        notes.extend(world.notes);
    }
    let was_told = |words| {
        notes
            .iter()
            .any(|note| matches!(note, Note::SentBack(_, told) if told.contains(words)))
    };
    assert!(was_told("Rename it") && was_told("Required checks failed") && was_told("conflicts"));
    assert!(!was_told(FROM_A_STRANGER));
    assert!(notes.iter().any(|note| matches!(note, Note::Overtaken(_))));
    assert!(
        notes
            .iter()
            .any(|note| matches!(note, Note::MergedEarly(_)))
    );
}
