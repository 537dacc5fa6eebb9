//! How well questions are read with no model.

use jiff::civil::{Date, date};
use scrumline_core::question::{Intent, Names, Plan, SprintAsked, name_in};
use scrumline_core::{Sprint, SprintId, SprintState, text};

/// Each question's label, what it was taken for, and its words.
fn read(questions: &str) -> Vec<(&str, String, &str)> {
    let running = Sprint {
        state: SprintState::Active,
        ..Sprint::future(SprintId(7), "PAY Sprint 7")
    };
    let names = Names {
        projects: vec!["PAY".parse().unwrap()],
        releases: vec!["2.0".to_owned(), "Winter".to_owned()],
        next_release: Some("2.0".to_owned()),
        sprints: vec![running, Sprint::future(SprintId(8), "PAY Sprint 8")],
    };
    let labelled = questions.lines().filter(|line| !line.starts_with('#'));
    let read = labelled.map(|line| {
        let (wanted, question) = line.split_once(" | ").unwrap();
        let intent = Intent::of(question, &names, date(2027, 1, 13));
        (wanted, label(intent), question)
    });
    read.collect()
}

fn label(intent: Intent) -> String {
    let by = |date: Option<Date>| date.map(|date| format!(" by {date}")).unwrap_or_default();
    let sprint = |asked: SprintAsked, usual: SprintAsked| match asked {
        _ if asked == usual => String::new(),
        SprintAsked::Running => " running".to_owned(),
        SprintAsked::Next => " next".to_owned(),
        SprintAsked::Named(name) => format!(" {name}"),
    };
    let plan = |plan: Plan| match plan {
        Plan::Sprint(asked) => sprint(asked, SprintAsked::Running),
        Plan::Release(name, date) => format!(" {name}{}", by(date)),
    };
    let words = match intent {
        Intent::Assessment => "assessment".to_owned(),
        Intent::Blockers => "blockers".to_owned(),
        Intent::Velocity => "velocity".to_owned(),
        Intent::Release(name, date) => format!("release {name}{}", by(date)),
        Intent::Finish(Some(epic), date) => format!("finish {epic}{}", by(date)),
        Intent::Finish(None, date) => format!("finish{}", by(date)),
        Intent::Forecast(of, without) => format!("forecast{} {}", plan(of), text::list(without)),
        Intent::Changes(since) => format!("changes {}", since.unwrap_or_default()),
        Intent::WhoIsOn(person) => format!("who {}", person.unwrap_or_default()),
        Intent::Item(key) => format!("item {key}"),
        Intent::Capacity(asked) => format!("capacity{}", sprint(asked, SprintAsked::Next)),
        Intent::Cut(of) => format!("cut{}", plan(of)),
        Intent::Order => "order".to_owned(),
        Intent::Unknown => "unknown".to_owned(),
    };
    words.trim_end().to_owned()
}

#[test]
fn the_questions_that_the_rules_were_written_for_are_all_read() {
    let mut all = read(include_str!("../data/questions.txt"));
    all.retain(|(wanted, got, _)| got != wanted);
    assert_eq!(all, []);
}

#[test]
fn most_questions_of_another_writer_are_read_and_none_as_something_else() {
    let mut missed = read(include_str!("../data/blind-questions.txt"));
    let asked = missed.len();
    // These labels leave out details, such as since when, and take an order for a question that is not understood.
    missed.retain(|(wanted, got, _)| {
        let got = if got == "order" {
            "unknown"
        } else {
            got.as_str()
        };
        got != *wanted && !got.starts_with(&format!("{wanted} "))
    });
    assert!(missed.len() * 100 <= asked * 15, "{missed:#?}");
    missed.retain(|(_, got, _)| got != "unknown");
    assert_eq!(missed, []);
}

#[test]
fn of_two_names_the_first_is_meant() {
    let names = ["blue", "red", "red panda"];
    let meant = |question| name_in(question, names);
    assert_eq!(meant("What is red waiting on from blue?"), Some("red"));
    assert_eq!(meant("Is Red Panda blocked?"), Some("red panda"));
    assert_eq!(meant("What was transferred?"), None);
}
