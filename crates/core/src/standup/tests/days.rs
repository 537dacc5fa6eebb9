//! One post after another, each going by what the last one told.

use std::collections::BTreeMap;

use jiff::civil::date;

use super::*;
use crate::Comment;
use crate::absence::{Absence, Absences};
use crate::message::{Message, Span};
use crate::snooze::Snooze;

const WORKING_DAYS: [u8; 20] = [
    4, 5, 6, 7, 8, 11, 12, 13, 14, 15, 18, 19, 20, 21, 22, 25, 26, 27, 28, 29,
];

struct Day {
    standup: Standup,
    message: Message,
}

/// The posts at nine on each working day of January, from the 4th.
fn month(work: &[Work], prepare: impl Fn(&mut Background, Timestamp)) -> BTreeMap<u8, Day> {
    month_with(&Absences::default(), work, prepare)
}

fn month_with(
    absences: &Absences,
    work: &[Work],
    prepare: impl Fn(&mut Background, Timestamp),
) -> BTreeMap<u8, Day> {
    let mut last = Background::since(jan(1, 9));
    let mut days = BTreeMap::new();
    for day in WORKING_DAYS {
        let at = jan(day, 9);
        prepare(&mut last, at);
        let standup = standup_with(Some(sprint()), at, work.to_vec(), last, absences.clone());
        let Post { message, memory } = standup.post(&team());
        last = Background {
            memory,
            ..Background::since(at)
        };
        days.insert(day, Day { standup, message });
    }
    days
}

impl Day {
    fn mentioned(&self) -> Vec<&str> {
        let spans = self
            .message
            .sections
            .iter()
            .flat_map(|it| &it.bullets)
            .flat_map(|line| &line.0);
        let mentions = spans.filter_map(|span| match span {
            Span::Mention(actor) => Some(actor.name.as_str()),
            _ => None,
        });
        mentions.collect()
    }

    fn section(&self, heading: &str) -> Vec<String> {
        let section = self
            .message
            .sections
            .iter()
            .find(|it| it.heading == heading)
            .unwrap();
        section
            .bullets
            .iter()
            .chain(&section.notes)
            .map(ToString::to_string)
            .collect()
    }
}

fn notified(days: &BTreeMap<u8, Day>, name: &str) -> Vec<u8> {
    days.iter()
        .filter(|(_, day)| day.mentioned().contains(&name))
        .map(|(day, _)| *day)
        .collect()
}

fn flagged(number: u32, at: Timestamp) -> Work {
    work(number)
        .started(jan(4, 7))
        .edit(at, |item| item.flagged = true)
}

#[test]
fn a_blocker_is_told_once_then_folded_and_reminders_grow_rarer() {
    let days = month(&[flagged(1, jan(4, 15)), flagged(2, jan(4, 16))], |_, _| {});
    assert_eq!(notified(&days, "Ana"), [5, 11, 20]);
    assert_eq!(
        days[&5].section("Sprint health")[1],
        "Since yesterday: PAY-1 and PAY-2 blocked."
    );
    assert_eq!(
        days[&5].section("Blockers")[0],
        "Newly blocked PAY-1 Some work (Ana): flagged for 18h"
    );
    assert_eq!(
        days[&5].section("Action items"),
        ["Ana: What would unblock PAY-1 and PAY-2?"]
    );
    assert_eq!(
        days[&7].section("Blockers"),
        ["Still blocked: PAY-1 (2d), PAY-2 (2d)"]
    );
}

#[test]
fn worse_is_asked_at_once_and_so_is_a_new_assignee_but_not_a_flag_that_comes_back() {
    let silent_then_flagged = work(1)
        .started(jan(4, 8))
        .edit(jan(7, 12), |item| item.flagged = true);
    assert_eq!(
        notified(&month(&[silent_then_flagged], |_, _| {}), "Ana")[..3],
        [6, 7, 8]
    );

    let handed_over = flagged(1, jan(4, 8)).edit(jan(4, 12), |item| {
        item.assignee = Some(Actor::person("Ben"))
    });
    let days = month(&[handed_over], |_, _| {});
    assert_eq!(
        (notified(&days, "Ana"), notified(&days, "Ben")[0]),
        (vec![4], 5)
    );

    let back = flagged(1, jan(4, 8))
        .edit(jan(4, 12), |item| item.flagged = false)
        .edit(jan(5, 12), |item| item.flagged = true);
    let days = month(&[back], |_, _| {});
    assert_eq!(notified(&days, "Ana")[..2], [4, 8]);
    assert_eq!(
        days[&5].section("In progress"),
        ["PAY-1 Some work (Ana): no longer blocked"]
    );
    assert_eq!(days[&6].standup.work.blockers[0].news, News::New);
}

#[test]
fn a_comment_is_quoted_and_stands_in_for_the_question() {
    let with_comment = |author: &'static str| {
        month(&[flagged(1, jan(4, 8))], move |background, _| {
            let comment = Comment {
                at: jan(4, 8),
                author: Actor::person(author),
                text: "The vendor sends\nthe keys on the 15th.".to_owned(),
            };
            background.comments.insert(key(1), vec![comment]);
        })
    };
    let own = with_comment("Ana");
    assert_eq!(
        own[&4].section("Blockers"),
        [
            "Blocked PAY-1 Some work (Ana): flagged for 1h. Ana wrote: “The vendor sends the keys on the 15th.”"
        ]
    );
    assert_eq!(notified(&own, "Ana")[0], 11);
    assert_eq!(
        own[&11].section("Action items"),
        ["Ana: Is there any news on PAY-1?"]
    );
    assert_eq!(notified(&with_comment("Ben"), "Ana")[..2], [4, 11]);
}

#[test]
fn someone_away_is_neither_silent_nor_notified_and_their_blocked_work_goes_to_the_team() {
    let absences = Absences(vec![Absence {
        person: Actor::person("ana"),
        from: date(2027, 1, 5),
        until: date(2027, 1, 12),
    }]);
    let work = [work(1).started(jan(4, 8)), flagged(2, jan(5, 8))];
    let days = month_with(&absences, &work, |_, _| {});
    assert_eq!(
        days[&5].section("Action items"),
        ["Team: Ana is away until 12 Jan. Who can look after PAY-2?"]
    );
    assert_eq!(notified(&days, "Ana")[0], 13);
    let is_silent = |day: &u8| {
        days[day]
            .standup
            .work
            .blockers
            .iter()
            .any(Blocked::is_silent)
    };
    assert_eq!(WORKING_DAYS.into_iter().find(is_silent), Some(14));
}

#[test]
fn a_snoozed_blocker_stays_listed_and_nobody_is_asked_until_it_wakes() {
    let snooze = Snooze {
        key: key(1),
        until: date(2027, 1, 12),
        note: Some("Vendor".to_owned()),
        by: Actor::person("Ben"),
        at: jan(4, 12),
    };
    let days = month(&[flagged(1, jan(4, 8))], |background, at| {
        background
            .snoozes
            .extend(snooze.holds_at(at, &calendar()).then(|| snooze.clone()));
    });
    assert_eq!(notified(&days, "Ana")[..2], [4, 13]);
    assert_eq!(
        days[&5].section("Blockers"),
        ["Blocked PAY-1 Some work (Ana): flagged for 25h; snoozed until 12 Jan (Vendor)"]
    );
    assert_eq!(
        days[&6].section("Blockers"),
        ["Snoozed: PAY-1 (2d, until 12 Jan)"]
    );
}

#[test]
fn work_that_is_younger_than_usual_is_not_asked_about() {
    let december = |day| {
        format!("2026-12-{day}T09:00Z")
            .parse::<Timestamp>()
            .unwrap()
    };
    let mut work = Vec::from_iter((1..=5).map(|number| {
        let mut earlier =
            work(number)
                .started(december(10))
                .moved(december(18), "Done", Category::Done);
        earlier.0.item.created = december(10);
        earlier
    }));
    work.push(super::work(6).started(jan(4, 8)));
    let days = month(&work, |_, _| {});
    assert!(!days[&5].standup.work.in_progress[0].is_quiet);
    assert_eq!(
        (
            days[&6].standup.work.blockers.len(),
            notified(&days, "Ana")[0]
        ),
        (1, 13)
    );
}

#[test]
fn whatever_happens_every_blocker_is_listed_and_nobody_is_asked_twice_in_three_days() {
    let mut random = fastrand::Rng::with_seed(15);
    for _ in 0..10 {
        let random_work = |number| {
            let mut times = Vec::from_iter(
                (0..random.usize(1..8)).map(|_| jan(random.u8(4..29), random.u8(..24))),
            );
            times.sort();
            times
                .into_iter()
                .fold(work(number), |work, at| match random.u8(..6) {
                    0 => work.edit(at, |item| item.flagged = !item.flagged),
                    1 => work.moved(at, "Done", Category::Done),
                    2 => work.edit(at, |item| {
                        item.assignee = random.choice(["Ana", "Ben", "Cy"]).map(Actor::person)
                    }),
                    _ => work.started(at),
                })
        };
        let work = Vec::from_iter((1..=40).map(random_work));
        let mut asked = BTreeMap::new();
        for (number, day) in month(&work, |_, _| {}).values().enumerate() {
            let listed = day.section("Blockers").join(" ");
            assert!(
                day.standup
                    .work
                    .blockers
                    .iter()
                    .all(|it| listed.contains(&format!("{} ", it.item.key))),
                "{listed}"
            );
            assert!(day.message.word_count() < 400);
            let mentioned = day.mentioned();
            assert_eq!(
                mentioned.len(),
                std::collections::BTreeSet::from_iter(&mentioned).len()
            );
            for action in day.standup.actions.iter().filter(|it| it.turn == Turn::Due) {
                let name = action.addressee.clone().unwrap().name;
                if mentioned.contains(&name.as_str())
                    && let Some((then, gravity)) =
                        asked.insert((action.key.clone(), name), (number, action.gravity))
                {
                    assert!(number - then > 3 || action.gravity > gravity, "{action:?}");
                }
            }
        }
        assert!(asked.len() > 10);
    }
}

#[test]
fn the_assignees_call_for_help_goes_to_the_team() {
    let asked = |author: &'static str, text: &'static str| {
        let days = month(&[flagged(1, jan(4, 8))], move |background, _| {
            let comment = Comment {
                at: jan(4, 8),
                author: Actor::person(author),
                text: text.to_owned(),
            };
            background.comments.insert(key(1), vec![comment]);
        });
        (
            days[&4].section("Action items").join(" "),
            notified(&days, "Ana").len(),
        )
    };
    for plea in [
        "Can someone give me prod access? I am stuck",
        "I’m stuck without prod access",
        "谁有权限？谢谢",
    ] {
        let to_the_team = "Team: Who can answer the question on PAY-1?".to_owned();
        assert_eq!(asked("Ana", plea), (to_the_team, 0), "{plea}");
    }
    for answer in [
        "See https://example.test/?id=1",
        "> Any news?\nKeys come on Friday.",
        "I do not need help",
    ] {
        assert_eq!(asked("Ana", answer).0, "None.", "{answer}");
    }
    assert_eq!(
        asked("Ben", "Any news?").0,
        "Ana: Please see the latest comment on PAY-1."
    );
}

fn due_on_the_5th(mut work: Work) -> Work {
    work.0.item.due = Some(date(2027, 1, 5));
    work
}

#[test]
fn started_work_that_goes_overdue_leads_once_and_is_asked_for_a_date() {
    let busy = WORKING_DAYS
        .into_iter()
        .fold(work(1).started(jan(4, 7)), |work, day| {
            work.event(
                jan(day, 8),
                Actor::person("Ana"),
                Change::Commented { ours: false },
            )
        });
    let days = month(&[due_on_the_5th(busy)], |_, _| {});
    assert_eq!(
        days[&6].section("Sprint health")[1],
        "Since yesterday: PAY-1 overdue."
    );
    assert_eq!(
        days[&6].section("In progress"),
        ["PAY-1 Some work (Ana): overdue by 1 day (due 5 Jan); active 1h ago"]
    );
    assert_eq!(
        days[&6].section("Action items"),
        ["Ana: What is the new due date for PAY-1 (overdue)?"]
    );
    assert_eq!(
        days[&7].section("In progress"),
        ["Carrying on: PAY-1 (3d; overdue by 2 days)"]
    );
    assert_eq!(notified(&days, "Ana")[..2], [6, 12]);

    let blocked = month(&[due_on_the_5th(flagged(1, jan(4, 8)))], |_, _| {});
    assert_eq!(notified(&blocked, "Ana")[..2], [4, 6]);
    assert_eq!(
        blocked[&7].section("Blockers"),
        ["Still blocked: PAY-1 (3d; overdue by 2 days)"]
    );
}

#[test]
fn folded_work_says_how_late_it_is_and_starting_it_asks_nothing_again() {
    let days = month(&[due_on_the_5th(work(1)).started(jan(8, 8))], |_, _| {});
    assert_eq!(
        days[&7].section("Blockers"),
        ["Still not started: PAY-1 (overdue by 2 days)"]
    );
    assert_eq!(
        days[&8].section("Action items"),
        ["Already asked about PAY-1."]
    );
    assert_eq!(
        days[&11].section("In progress"),
        ["PAY-1 Some work (Ana): overdue by 6 days (due 5 Jan); quiet for 25h, still active?"]
    );
}

#[test]
fn work_that_is_dropped_or_taken_out_is_named_on_its_day() {
    let dropped = work(1).moved(jan(5, 12), "Won't Do", Category::Removed);
    let taken_out = work(2).edit(jan(5, 12), |item| item.sprints.clear());
    let never_planned = work(3).edit(jan(4, 8), |item| item.sprints.clear());
    let days = month(&[dropped, taken_out, never_planned, work(4)], |_, _| {});
    assert_eq!(
        days[&6].section("Done"),
        [
            "Dropped, not delivered: PAY-1 Some work (Ana)",
            "Taken out of the sprint: PAY-2 Some work (Ana)"
        ]
    );
    for day in [4, 5, 7] {
        assert_eq!(days[&day].section("Done"), ["Nothing new."]);
    }
}

#[test]
fn a_new_sprint_tells_carried_work_in_full_once_and_notifies_nobody_again() {
    let next = Sprint {
        id: SprintId(2),
        start: Some(jan(5, 8)),
        ..sprint()
    };
    let carried = flagged(1, jan(4, 8)).edit(jan(5, 7), |item| item.sprints.push(next.id));
    let mut last = Background::since(jan(1, 9));
    let mut days = BTreeMap::new();
    for (day, sprint) in [(4, sprint()), (5, next.clone()), (6, next)] {
        let standup = standup_with(
            Some(sprint),
            jan(day, 9),
            [carried.clone()],
            last,
            Absences::default(),
        );
        let Post { message, memory } = standup.post(&team());
        last = Background {
            memory,
            ..Background::since(jan(day, 9))
        };
        days.insert(day, Day { standup, message });
    }
    assert_eq!(
        days[&5].section("In progress"),
        ["Started, and listed under Blockers: PAY-1."]
    );
    assert_eq!(
        days[&5].section("Blockers"),
        ["Blocked PAY-1 Some work (Ana): flagged for 25h"]
    );
    assert_eq!(days[&6].section("Blockers"), ["Still blocked: PAY-1 (2d)"]);
    assert_eq!(notified(&days, "Ana"), [4]);
}
