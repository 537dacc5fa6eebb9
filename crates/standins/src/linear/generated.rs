//! A large made-up team.

use jiff::{SignedDuration, Timestamp};

use super::workspace::Workspace;

const PEOPLE: [&str; 5] = ["ana", "bo", "cy", "dee", "eli"];
const ISSUES_A_CYCLE: usize = 60;
const CYCLE: SignedDuration = SignedDuration::from_hours(14 * 24);
const DAY: SignedDuration = SignedDuration::from_hours(24);

impl Workspace {
    /// The team ENG, a week into a cycle at `now`. A fifth of its issues are in the backlog, and the rest in cycles.
    /// Half have a comment, and one in ten a blocker.
    pub fn generated(issues: usize, now: Timestamp, seed: u64) -> Self {
        let mut workspace = Self::new("ENG");
        let mut random = fastrand::Rng::with_seed(seed);
        let planned = issues - issues / 5;
        let count = planned.div_ceil(ISSUES_A_CYCLE) as i32;
        let start_of = |place: usize| now - DAY * 7 - CYCLE * (count - 1 - place as i32);
        let cycles =
            (0..count as usize).map(|it| workspace.cycle("", start_of(it), start_of(it) + CYCLE));
        let cycles = Vec::from_iter(cycles);
        for number in 0..issues {
            let place = (number / ISSUES_A_CYCLE).min(cycles.len() - 1);
            let start = start_of(place);
            let person = PEOPLE[random.usize(..PEOPLE.len())];
            let created = start - SignedDuration::from_mins(random.i64(60..20_000));
            let mut issue = workspace.add(&format!("Made-up work {number}"), created);
            issue.estimate(f64::from(random.u8(1..6)));
            if number > 0 && random.u8(..10) == 0 {
                issue.blocked_by(&format!("ENG-{number}"));
            }
            if random.bool() {
                issue.by(person).comment("A made-up remark");
            }
            if number < planned {
                let begun = start + SignedDuration::from_mins(random.i64(60..4_000));
                issue
                    .at(start)
                    .by(person)
                    .cycle(&cycles[place])
                    .assignee(person);
                issue.at(begun).state("In Progress");
                if place + 1 < cycles.len() || random.bool() {
                    issue.at(begun + DAY * 2).state("Done");
                }
            }
        }
        for (place, cycle) in cycles.iter().enumerate().take(cycles.len() - 1) {
            workspace.close_cycle(cycle, start_of(place + 1));
        }
        workspace
    }
}
