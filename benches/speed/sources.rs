//! One made-up team of 5,000 issues at each source, through stand-ins that add 100 ms to every request.

use std::time::Duration;

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use scrumline_standins::tracker::{Act, KINDS, Kind, Tracker};

use crate::figures::{Targets, heading, row, typical};
use crate::install::Install;

const ISSUES: u32 = 5_000;
const IN_A_SPRINT: u32 = 40;
const SPRINTS: u32 = 100;
const DAY: SignedDuration = SignedDuration::from_hours(24);
const MOST_TIMES_JIRA: f64 = 1.5;
const MOST_PERCENT: f64 = 25.0;
const SYNCS_AN_HOUR: u32 = 6;

pub fn measure(targets: &mut Targets) {
    heading(&[
        "Source",
        "First sync, ms",
        "Later standup, ms",
        "Times Jira's",
        "Requests",
        "Allowance used, %",
    ]);
    let mut jira = None;
    for kind in KINDS {
        let now = Timestamp::now();
        let mut source = team(kind, now);
        source.delay(Duration::from_millis(100));
        let install = Install::new(None).with(source.env());
        install.write(
            "scrumline.toml",
            format!("project = 'PAY'\n{}", source.settings("PAY")),
        );
        let first = install.time("sync");

        let mut requests = 0;
        let mut round = 0;
        let mut change = |source: &mut Tracker| {
            round += 1;
            let last_planned = SPRINTS * IN_A_SPRINT;
            for number in last_planned - 9..=last_planned + 10 {
                source.act(
                    number,
                    Timestamp::now(),
                    "bo",
                    &[Act::Retitle(&format!("Take {round}"))],
                );
            }
        };
        let standup = typical(|| {
            change(&mut source);
            source.take_requests();
            let time = install.time("standup");
            requests = source.take_requests().len();
            time
        });
        source.take_allowance_used();
        for _ in 0..SYNCS_AN_HOUR {
            change(&mut source);
            install.time("sync");
        }
        let used = source.take_allowance_used();
        row([
            format!("{kind:?}"),
            format!("{first:.0}"),
            format!("{standup:.0}"),
            targets.ratio_at_most(standup / *jira.get_or_insert(standup), MOST_TIMES_JIRA),
            requests.to_string(),
            used.map_or("–".to_owned(), |used| {
                targets.at_most(used * 100.0, MOST_PERCENT)
            }),
        ]);
    }
}

/// A week into its hundredth sprint, with a fifth of its issues in the backlog.
fn team(kind: Kind, now: Timestamp) -> Tracker {
    let mut source = Tracker::start(kind);
    let today = TimeZone::UTC.to_datetime(now).date();
    let midnight = TimeZone::UTC.to_timestamp(today.into()).unwrap();
    let start_of = |sprint: u32| midnight - DAY * (7 + 14 * (SPRINTS - sprint) as i32);
    let name_of = |sprint: u32| format!("Sprint {sprint}");
    source.add_sprint(&name_of(1), start_of(1), 14);
    for sprint in 1..=SPRINTS {
        let start = start_of(sprint);
        for place in 0..IN_A_SPRINT {
            let number = source.add(&format!("Story {sprint}.{place}"), start - DAY * 3);
            let person = ["ana", "bo", "cy"][place as usize % 3];
            let name = name_of(sprint);
            let planned = [
                Act::Plan(Some(&name)),
                Act::Points(f64::from(place % 5 + 1)),
                Act::Assign(person),
            ];
            source.act(number, start - DAY * 2, "ana", &planned);
            let began = start + DAY * (1 + place as i32 % 8);
            let steps = [
                (began, Act::Start),
                (began + DAY, Act::Comment("Half way")),
                (began + DAY * 3, Act::Finish),
            ];
            for (at, act) in steps.into_iter().filter(|(at, _)| *at < midnight) {
                source.act(number, at, person, &[act]);
            }
        }
        if sprint < SPRINTS {
            source.add_sprint(&name_of(sprint + 1), start_of(sprint + 1), 14);
            source.close_sprint(&name_of(sprint), start_of(sprint + 1));
        }
    }
    for place in SPRINTS * IN_A_SPRINT..ISSUES {
        source.add(&format!("Idea {place}"), now - DAY * 30);
    }
    source
}
