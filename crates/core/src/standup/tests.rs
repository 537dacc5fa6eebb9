mod days;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::*;
use crate::absence::Absences;
use crate::blocker::{BlockerRules, Severity};
use crate::team::Team;
use crate::{
    Actor, Change, Event, ItemType, Key, Link, Origin, Priority, Project, Relation, SprintId,
    SprintState, State,
};
use crate::{Calendar, Category, History, Item, Level, Snapshot, Sprint};

/// January 2027: the 4th and the 11th are Mondays.
fn jan(day: u8, hour: u8) -> Timestamp {
    format!("2027-01-{day:02}T{hour:02}:00Z").parse().unwrap()
}

fn key(number: u32) -> Key {
    format!("PAY-{number}").parse().unwrap()
}

fn calendar() -> Calendar {
    Calendar::new(TimeZone::UTC, &[], &[])
}

fn sprint() -> Sprint {
    Sprint {
        state: SprintState::Active,
        start: Some(jan(4, 9)),
        end: Some(jan(15, 17)),
        ..Sprint::future(SprintId(1), "Sprint 1")
    }
}

/// Builds a history by making changes to an item in the sprint.
#[derive(Clone)]
struct Work(History);

fn work(number: u32) -> Work {
    let item = Item::new(
        key(number),
        "Some work",
        State::new("To Do", Category::Proposed),
        jan(1, 9),
    );
    let item = Item {
        assignee: Some(Actor::person("Ana")),
        sprints: vec![SprintId(1)],
        ..item
    };
    Work(History {
        item,
        events: Vec::new(),
    })
}

impl Work {
    fn edit(mut self, at: Timestamp, edit: impl FnOnce(&mut Item)) -> Self {
        let old = self.0.item.clone();
        edit(&mut self.0.item);
        Change::between(&old, &self.0.item)
            .into_iter()
            .fold(self, |work, change| {
                work.event(at, Actor::person("Ana"), change)
            })
    }

    fn event(mut self, at: Timestamp, actor: Actor, change: Change) -> Self {
        self.0.events.push(Event { at, actor, change });
        self
    }

    fn moved(self, at: Timestamp, name: &str, category: Category) -> Self {
        self.edit(at, |item| item.state = State::new(name, category))
    }

    fn started(self, at: Timestamp) -> Self {
        self.moved(at, "Doing", Category::InProgress)
    }

    fn blocked_by(self, at: Timestamp, number: u32) -> Self {
        self.edit(at, |item| {
            item.links.push(Link::new(Relation::BlockedBy, key(number)))
        })
    }
}

fn team() -> Team {
    let project = Project::new("PAY".parse().unwrap(), Origin::Mirror);
    Team {
        name: "PAY".to_owned(),
        is_named: false,
        has_own_sprints: false,
        is_whole_project: true,
        projects: vec![project.key.clone()],
        hidden_projects: Vec::new(),
        addresses: crate::Addresses::default(),
        project,
        board: None,
        missing_board: None,
        labels: Vec::new(),
        calendar: calendar(),
        rules: BlockerRules::default(),
    }
}

fn standup_with(
    sprint: Option<Sprint>,
    at: Timestamp,
    work: impl IntoIterator<Item = Work>,
    background: Background,
    absences: Absences,
) -> Standup {
    let histories = work.into_iter().map(|work| work.0).collect();
    let mut snapshot =
        Snapshot::new(Timestamp::MAX, Vec::from_iter(sprint.clone()), histories).rewound(at);
    snapshot.absences = absences;
    let subject = match &sprint {
        Some(sprint) => Subject::Sprint {
            sprint,
            closed: &[],
        },
        None => Subject::Board { columns: &[] },
    };
    Standup::of(&snapshot, subject, team().norms(), background)
}

fn standup_of(
    sprint: Option<Sprint>,
    at: Timestamp,
    work: impl IntoIterator<Item = Work>,
) -> Standup {
    let since = start_of_previous_working_day(&calendar(), at);
    standup_with(
        sprint,
        at,
        work,
        Background::since(since),
        Absences::default(),
    )
}

fn standup(at: Timestamp, work: impl IntoIterator<Item = Work>) -> Standup {
    standup_of(Some(sprint()), at, work)
}

/// Each listed item's number and where it is.
fn placed(standup: &Standup) -> Vec<(u32, String)> {
    let moving = standup.work.in_progress.iter().map(|m| {
        (
            &m.item,
            format!(
                "{} {}",
                if m.is_quiet { "quiet" } else { "active" },
                m.silent
            ),
        )
    });
    let blocked = standup.work.blockers.iter().map(|b| {
        (
            &b.item,
            format!("{:?}: {}", b.blocker.severity, b.blocker.why()),
        )
    });
    let lists = [
        (&standup.work.done, "done"),
        (&standup.work.removed, "removed"),
        (&standup.work.not_started, "not started"),
    ];
    let others = lists
        .into_iter()
        .flat_map(|(items, place)| items.iter().map(move |item| (item, place.to_owned())));
    let mut all: Vec<_> = moving
        .chain(blocked)
        .chain(others)
        .map(|(item, place)| (item.key.number(), place))
        .collect();
    all.sort();
    all
}

#[track_caller]
fn check(standup: &Standup, expected: &[(u32, &str)]) {
    assert_eq!(
        placed(standup),
        expected
            .iter()
            .map(|(number, place)| (*number, (*place).to_owned()))
            .collect::<Vec<_>>()
    );
}

#[test]
fn silence_is_counted_on_working_days() {
    let started = [jan(8, 16), jan(8, 9), jan(7, 10), jan(7, 9), jan(6, 9)];
    let report = standup(
        jan(11, 9),
        (1..)
            .zip(started)
            .map(|(n, at)| work(n).started(at))
            .chain([work(6)]),
    );
    check(
        &report,
        &[
            (1, "active 17h"),
            (2, "quiet 24h"),
            (3, "quiet 47h"),
            (4, "Stale: no activity for 2d"),
            (5, "Critical: no activity for 3d"),
            (6, "not started"),
        ],
    );
}

#[test]
fn housekeeping_is_not_activity_but_work_on_a_subtask_is() {
    let old = jan(4, 9);
    let fresh = jan(7, 8);
    let part = work(6).edit(jan(1, 9), |item| {
        (item.item_type, item.parent, item.sprints) = (
            ItemType::new("Sub-task", Level::Subtask),
            Some(key(5)),
            Vec::new(),
        );
    });
    let report = standup(
        jan(7, 9),
        [
            work(1)
                .started(old)
                .event(fresh, Actor::person("Ben"), Change::Ranked),
            work(2)
                .started(old)
                .edit(fresh, |item| item.sprints.push(SprintId(2))),
            work(3)
                .started(old)
                .event(fresh, Actor::system(), Change::Commented { ours: false }),
            work(4).started(old).event(
                fresh,
                Actor::person("Ben"),
                Change::Commented { ours: true },
            ),
            work(5).started(old),
            part.started(fresh),
        ],
    );
    let silent = "Critical: no activity for 3d";
    check(
        &report,
        &[
            (1, silent),
            (2, silent),
            (3, silent),
            (4, silent),
            (5, "active 1h"),
            (6, "active 1h"),
        ],
    );
}

#[test]
fn declared_blockers_are_critical_and_say_since_when() {
    let start = jan(5, 9);
    let then = jan(6, 7);
    let report = standup(
        jan(6, 9),
        [
            work(1).edit(then, |item| item.flagged = true),
            work(2)
                .started(start)
                .edit(then, |item| item.labels.push("Blocked".into())),
            work(3).moved(start, "Waiting (Blocked)", Category::InProgress),
            work(4).started(start).blocked_by(then, 1),
            work(5).blocked_by(then, 1),
            work(6).started(start).blocked_by(then, 7),
            work(7)
                .edit(start, |item| item.flagged = true)
                .moved(then, "Done", Category::Done),
            work(8).moved(then, "Unblocked", Category::InProgress),
            work(9).moved(then, "Not blocked", Category::InProgress),
        ],
    );
    check(
        &report,
        &[
            (1, "Critical: flagged for 2h"),
            (2, "Critical: labelled Blocked for 2h"),
            (3, "Critical: in state Waiting (Blocked) for 24h"),
            (4, "Critical: waiting on PAY-1 for 2h"),
            (5, "not started"),
            (6, "active 2h"),
            (7, "done"),
            (8, "active 2h"),
            (9, "active 2h"),
        ],
    );
}

#[test]
fn only_newly_delivered_work_is_done() {
    let report = standup(
        jan(11, 9),
        [
            work(1).moved(jan(7, 23), "Done", Category::Done),
            work(2).moved(jan(8, 1), "Done", Category::Done),
            work(3).moved(jan(8, 9), "Won't Do", Category::Removed),
            work(4).moved(jan(5, 9), "Resolved", Category::Done).moved(
                jan(8, 9),
                "Closed",
                Category::Done,
            ),
        ],
    );
    check(&report, &[(2, "done"), (3, "removed")]);
}

#[test]
fn a_past_report_knows_nothing_of_what_came_later() {
    let late_joiner = work(2)
        .edit(jan(1, 9), |item| item.sprints.clear())
        .edit(jan(6, 9), |item| item.sprints.push(SprintId(1)));
    let work = || {
        [
            work(1)
                .started(jan(5, 8))
                .moved(jan(6, 8), "Done", Category::Done),
            Work(late_joiner.0.clone()),
        ]
    };
    check(&standup(jan(5, 9), work()), &[(1, "active 1h")]);
    let later = standup(jan(6, 10), work());
    check(&later, &[(1, "done"), (2, "not started")]);
    assert_eq!(
        (later.health.added_items, later.health.days_left),
        (1, Some(7))
    );
}

#[test]
fn unassigned_started_or_urgent_work_is_put_to_the_team() {
    let unassigned = |number| work(number).edit(jan(1, 9), |item| item.assignee = None);
    let urgent = unassigned(2).edit(jan(1, 9), |item| {
        item.priority = Some(Priority::named("High"))
    });
    let report = standup(
        jan(5, 9),
        [
            unassigned(1).started(jan(5, 8)),
            urgent,
            unassigned(3),
            work(4).started(jan(5, 8)),
        ],
    );
    let asked: Vec<_> = report
        .actions
        .iter()
        .map(|action| (action.key.number(), action.addressee.is_some()))
        .collect();
    assert_eq!(asked, [(1, false), (2, false)]);
}

#[test]
fn nobody_is_asked_to_pick_up_work_that_waits() {
    let urgent = |number| {
        work(number).edit(jan(1, 9), |item| {
            item.assignee = None;
            item.priority = Some(Priority::named("Highest"));
        })
    };
    let report = standup(jan(13, 9), [urgent(1), urgent(2).blocked_by(jan(4, 9), 1)]);
    let asked = Vec::from_iter(report.actions.iter().map(|action| &action.key));
    assert_eq!(asked, [&key(1)]);
}

#[test]
fn a_kanban_report_leaves_out_the_backlog_and_takes_its_health_from_blockers() {
    let board = |stuck: u32| {
        standup_of(
            None,
            jan(8, 9),
            (1..=4)
                .map(|n| work(n).started(if n <= stuck { jan(4, 9) } else { jan(8, 8) }))
                .chain([work(5)]),
        )
    };
    assert_eq!(
        [0, 1, 2].map(|stuck| board(stuck).health.call),
        [Call::OnTrack, Call::AtRisk, Call::OffTrack]
    );
    assert!(board(0).work.not_started.is_empty());
}

#[test]
fn started_work_stays_on_a_kanban_board_in_a_blocked_state_of_any_category() {
    let started = |number| work(number).started(jan(4, 9));
    let work = [
        (started(1), "Blocked"),
        (started(2), "To Do"),
        (work(3), "Blocked"),
    ];
    let work = work.map(|(work, state)| work.moved(jan(5, 7), state, Category::Proposed));
    check(
        &standup_of(None, jan(5, 9), work),
        &[(1, "Critical: in state Blocked for 2h")],
    );
}

#[test]
fn a_withheld_assignee_is_not_called_missing() {
    let restricted = |number, at| {
        let mut work = work(number).started(at);
        (work.0.item.assignee, work.0.item.visibility) = (None, crate::Visibility::Restricted);
        work
    };
    let report = standup(
        jan(8, 9),
        [restricted(1, jan(8, 8)), restricted(2, jan(4, 9))],
    );
    let message = report.post(&team()).message;
    assert!(
        !format!("{message:?}").contains("unassigned"),
        "{message:?}"
    );
    assert_eq!(
        report
            .actions
            .iter()
            .map(|action| action.key.number())
            .collect::<Vec<_>>(),
        [2]
    );
}

#[test]
fn a_report_of_any_size_stays_under_400_words_and_counts_what_it_leaves_out() {
    let mut random = fastrand::Rng::with_seed(1);
    for size in [0, 1, 5, 20, 60, 500] {
        let items: Vec<_> = (1..=size)
            .map(|n| {
                let title = "a ".repeat(random.usize(1..200));
                let name = "b ".repeat(random.usize(1..50));
                let work = work(n).edit(jan(1, 9), |item| {
                    (item.title, item.assignee) = (title, Some(Actor::person(name)))
                });
                let work = work.started(jan(random.u8(4..9), 8));
                if random.u8(..4) == 0 {
                    work.moved(jan(8, 8), "Done", Category::Done)
                } else {
                    work
                }
            })
            .collect();
        let report = standup(jan(8, 9), items);
        let message = report.post(&team()).message;
        assert!(
            message.word_count() < 400,
            "{size}: {}",
            message.word_count()
        );

        let blockers = &message.sections[2];
        let named = blockers
            .bullets
            .iter()
            .flat_map(|line| &line.0)
            .filter(|span| matches!(span, crate::message::Span::Key(_)));
        let left_out = report.work.blockers.len() - named.count();
        assert_eq!(left_out > 0, size == 500);
        assert_eq!(
            blockers
                .notes
                .iter()
                .any(|note| note.to_string() == format!("and {left_out} more")),
            left_out > 0
        );
        assert!(
            report
                .work
                .blockers
                .is_sorted_by_key(|blocked| blocked.blocker.severity == Severity::Stale)
        );
    }
}

#[test]
fn a_kanban_call_never_improves_as_more_gets_stuck() {
    let call = |moving: u32, stale: u32, critical: u32| {
        let starts = [
            (moving, jan(8, 8)),
            (stale, jan(6, 8)),
            (critical, jan(4, 9)),
        ];
        let starts = starts
            .into_iter()
            .flat_map(|(count, at)| (0..count).map(move |_| at));
        standup_of(
            None,
            jan(8, 9),
            (1..).zip(starts).map(|(n, at)| work(n).started(at)),
        )
        .health
        .call
    };
    assert_eq!(
        [call(2, 0, 2), call(2, 3, 0), call(9, 1, 0), call(0, 0, 0)],
        [Call::OffTrack, Call::OffTrack, Call::OnTrack, Call::Unknown]
    );
    for moving in 1..7 {
        for stale in 0..4 {
            for critical in 0..4 {
                let here = call(moving, stale, critical);
                assert!(
                    call(moving - 1, stale + 1, critical) >= here
                        && call(moving, stale, critical + 1) >= here
                        && call(moving + 1, stale, critical) <= here
                );
            }
        }
    }
}

#[test]
fn unstarted_trouble_is_named_and_put_to_someone() {
    let from_birth = |number, set: fn(&mut Item)| {
        let mut work = work(number);
        set(&mut work.0.item);
        work
    };
    let work = || {
        [
            from_birth(1, |item| item.due = Some(jiff::civil::date(2027, 1, 4))),
            from_birth(2, |item| {
                item.item_type = ItemType::new("Bug", Level::Standard);
                item.priority = Some(Priority::named("Highest"));
            }),
            from_birth(3, |item| {
                item.item_type = ItemType::new("Incident", Level::Standard);
                item.assignee = None;
            }),
            from_birth(4, |item| {
                item.links
                    .push(Link::new(Relation::BlockedBy, "OPS-1".parse().unwrap()))
            }),
            work(5).blocked_by(jan(4, 9), 1),
            work(6),
        ]
    };
    let asks =
        |report: &Standup| Vec::from_iter(report.actions.iter().map(|it| it.words().to_string()));
    let in_sprint = standup(jan(6, 9), work());
    assert_eq!(
        asks(&in_sprint),
        [
            "Who can pick up PAY-3 (urgent or overdue, and unassigned)?",
            "When can you start PAY-2?",
            "Please start PAY-1, or agree a new date.",
            "Please check on OPS-1, which blocks PAY-4."
        ]
    );
    assert_eq!(
        (
            in_sprint.work.attention[1].why.as_str(),
            in_sprint.work.not_started.len()
        ),
        ("top-priority bug, open for 3d", 6)
    );
    let on_a_board = standup_of(None, jan(6, 9), work());
    assert_eq!(
        (asks(&on_a_board).len(), on_a_board.health.call),
        (3, Call::AtRisk)
    );
}

#[test]
fn a_sprint_that_shed_most_of_its_work_says_so() {
    let story = |number| {
        work(number).edit(jan(1, 9), |item| {
            item.points = Some(crate::Points::whole(3))
        })
    };
    let done = (1..=4).map(|n| story(n).moved(jan(7, 9), "Done", Category::Done));
    let taken_out = (5..=9).map(|n| story(n).edit(jan(8, 9), |item| item.sprints.clear()));
    let dropped = story(10).moved(jan(8, 9), "Won't Do", Category::Removed);
    let message = standup(jan(11, 9), done.chain(taken_out).chain([dropped]))
        .post(&team())
        .message;
    assert_eq!(
        Vec::from_iter(message.sections[0].notes.iter().map(ToString::to_string)),
        [
            "✅ On Track: 12 of 12 points done, but only after much of the plan was taken out.",
            "4 working days left. Since the start: 6 items removed (18 pts)."
        ]
    );
}

#[test]
fn a_kanban_report_names_the_columns_that_break_their_limits() {
    let column = |name: &str, least, most| crate::team::Column {
        name: name.to_owned(),
        states: vec![name.to_owned()],
        least,
        most,
    };
    let columns = &[
        column("To Do", Some(2), None),
        column("Doing", None, Some(2)),
        column("Done", Some(1), None),
    ];
    let work = (1..=3).map(|n| work(n).started(jan(5, 8))).chain([work(4)]);
    let snapshot = Snapshot::new(jan(5, 9), Vec::new(), work.map(|work| work.0).collect());
    let report = Standup::of(
        &snapshot,
        Subject::Board { columns },
        team().norms(),
        Background::since(jan(4, 0)),
    );
    assert_eq!(report.health.call, Call::AtRisk);
    assert_eq!(
        report.post(&team()).message.sections[0]
            .notes
            .last()
            .unwrap()
            .to_string(),
        "Doing holds 3, over its limit of 2. To Do holds 1, under its minimum of 2."
    );
}
