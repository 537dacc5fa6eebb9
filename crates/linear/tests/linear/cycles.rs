//! Cycles as sprints, with and without history of their rollovers.

use jiff::SignedDuration;
use scrumline_core::SprintState;
use scrumline_standins::linear::Workspace;

use crate::mirror::{Bench, NOW, REPORT, hour};

const NAMES: [&str; 4] = ["Cycle 1", "Cycle 2", "Cycle 3", "Cycle 4"];
const LENGTH: i64 = 300;

/// The fourth is running.
fn add_cycles(workspace: &mut Workspace) -> [String; 4] {
    [0, 1, 2, 3].map(|place| workspace.cycle("", hour(place * LENGTH), hour((place + 1) * LENGTH)))
}

#[test]
fn a_cycle_that_closes_between_two_reports_stays_listed() {
    for logs_rollovers in [true, false] {
        let mut workspace = Workspace::new("ENG");
        workspace.logs_rollovers = logs_rollovers;
        let first = workspace.cycle("Launch", hour(900), hour(1_100));
        workspace.cycle("", hour(990), hour(1_300));
        workspace.cycle("", hour(1_300), hour(1_500));
        workspace.add("Late", hour(0)).at(hour(890)).cycle(&first);
        workspace
            .add("In time", hour(0))
            .cycle(&first)
            .at(hour(950))
            .state("Done");
        workspace
            .add("Dropped", hour(0))
            .cycle(&first)
            .at(hour(950))
            .no_cycle();
        let mut bench = Bench::synced(workspace);

        bench.linear.edit(|it| it.close_cycle(&first, hour(990)));
        assert_eq!(bench.try_sync(REPORT).unwrap(), ["ENG-1"]);
        let sprints = bench
            .replica
            .survey
            .as_ref()
            .unwrap()
            .sprints
            .as_ref()
            .unwrap();
        let states = Vec::from_iter(sprints.iter().map(|it| it.state));
        assert_eq!(
            states,
            [
                SprintState::Closed,
                SprintState::Active,
                SprintState::Future
            ]
        );
        assert_eq!(sprints[0].closed, Some(hour(990)));
        assert_eq!(bench.sprints_at(1, hour(880)), [""; 0]);
        assert_eq!(bench.sprints_at(1, hour(989)), ["Launch"]);
        assert_eq!(bench.sprints_at(1, hour(990)), ["Launch", "Cycle 2"]);
        assert_eq!(bench.sprints_at(2, hour(NOW)), ["Launch"]);
        assert_eq!(bench.sprints_at(3, hour(940)), ["Launch"]);
        assert_eq!(bench.sprints_at(3, hour(NOW)), [""; 0]);
        bench.assert_settled();
    }
}

/// Linear closes each cycle a little late, and what rolls over is still what the next one began with.
#[test]
fn any_way_through_the_cycles_is_retold_as_it_happened() {
    const ISSUES: usize = 40;
    for seed in 0..4 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut workspace = Workspace::new("ENG");
        let cycles = add_cycles(&mut workspace);
        let mut present = vec![None; ISSUES];
        let mut closed = vec![Vec::new(); ISSUES];
        let mut is_done = [false; ISSUES];
        let mut expected = Vec::new();
        for place in &mut present {
            let mut issue = workspace.add("Work", hour(-10));
            if random.bool() {
                issue.cycle(&cycles[0]);
                *place = Some(0);
            }
        }
        for hours in (0..NOW).step_by(100) {
            let running = (hours / LENGTH) as usize;
            let is_first_hour = hours % LENGTH == 0;
            if is_first_hour && running > 0 {
                workspace.logs_rollovers = random.bool();
                workspace.close_cycle(
                    &cycles[running - 1],
                    hour(hours) + SignedDuration::from_secs(40),
                );
            }
            for number in 0..ISSUES {
                let mut issue = workspace.issue(&format!("ENG-{}", number + 1));
                issue.at(hour(hours));
                if is_done[number] {
                    // It stays where it was finished.
                } else if is_first_hour {
                    if running > 0 && present[number] == Some(running - 1) {
                        closed[number].push(running - 1);
                        present[number] = Some(running);
                    }
                } else {
                    match random.u8(..12) {
                        0 => {
                            issue.state("Done");
                            is_done[number] = true;
                        }
                        1 => {
                            issue.no_cycle();
                            present[number] = None;
                        }
                        2..5 => {
                            let place = random.usize(running..cycles.len());
                            issue.cycle(&cycles[place]);
                            present[number] = Some(place);
                        }
                        _ => {}
                    }
                }
                let listed = closed[number].iter().chain(&present[number]);
                expected.push((
                    number as u32 + 1,
                    hours,
                    Vec::from_iter(listed.map(|place| NAMES[*place])),
                ));
            }
        }
        let mut bench = Bench::synced(workspace);
        for (number, hours, names) in expected {
            assert_eq!(
                bench.sprints_at(number, hour(hours)),
                names,
                "seed {seed}, ENG-{number}, hour {hours}"
            );
        }
        bench.assert_settled();
    }
}
